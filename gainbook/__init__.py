"""Exact tests of change, calibration and booklet design for Rasch and partial credit models."""

from .calibration.calibrate import Calibration, calibrate
from .calibration.dependence import residual_correlations
from .calibration.groups import AndersenTest, andersen_test, item_differences
from .calibration.residuals import item_fit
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
from .model.persons import information_curve, person_estimates, separation_reliability
from .model.simulation import simulate
from .model.symmetric import score_distribution
from .report.designs import plot_design
from .report.items import (
    plot_categories,
    plot_expected_score,
    plot_information,
    plot_model_check,
    plot_person_item_map,
)
from .report.tables import plot_significance
from .study import Assessment, assess_change
from .support.errors import InputError

__all__ = [
    "AndersenTest",
    "Assessment",
    "Calibration",
    "Design",
    "Diagnosis",
    "Information",
    "InputError",
    "ItemBank",
    "SignificanceTable",
    "andersen_test",
    "assess_change",
    "calibrate",
    "change_test",
    "compare_designs",
    "diagnose_design",
    "efficiency",
    "fischer_forms",
    "gain_reliability",
    "information",
    "information_curve",
    "item_differences",
    "item_fit",
    "nhanes_phq9",
    "optimize_design",
    "person_estimates",
    "plot_categories",
    "plot_design",
    "plot_expected_score",
    "plot_information",
    "plot_model_check",
    "plot_person_item_map",
    "plot_significance",
    "read_bank",
    "read_design",
    "residual_correlations",
    "score",
    "score_distribution",
    "separation_reliability",
    "significance_table",
    "simulate",
]
