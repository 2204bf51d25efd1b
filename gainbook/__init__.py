"""Exact tests of change, calibration and booklet design for Rasch and partial credit models."""

from .calibration.cml import Calibration, calibrate
from .change.inference import change_test
from .change.reliability import gain_reliability
from .change.tables import SignificanceTable, significance_table
from .design.booklets import Design
from .design.diagnostics import Diagnosis, diagnose_design
from .design.information import Information, compare_designs, efficiency, information
from .design.search import optimize_design
from .files.banks import read_bank
from .files.examples import fischer_forms, nhanes_phq9
from .files.layouts import read_design
from .model.answers import score
from .model.bank import ItemBank
from .model.simulation import simulate
from .model.symmetric import score_distribution
from .report.designs import plot_design
from .report.tables import plot_significance
from .study import Assessment, assess_change
from .support.errors import InputError

__all__ = [
    "Assessment",
    "Calibration",
    "Design",
    "Diagnosis",
    "Information",
    "InputError",
    "ItemBank",
    "SignificanceTable",
    "assess_change",
    "calibrate",
    "change_test",
    "compare_designs",
    "diagnose_design",
    "efficiency",
    "fischer_forms",
    "gain_reliability",
    "information",
    "nhanes_phq9",
    "optimize_design",
    "plot_design",
    "plot_significance",
    "read_bank",
    "read_design",
    "score",
    "score_distribution",
    "significance_table",
    "simulate",
]
