"""Exact tests of change and item calibration for Rasch and partial credit models."""

from .calibration.cml import Calibration, calibrate
from .change.inference import change_test
from .change.reliability import gain_reliability
from .change.tables import SignificanceTable, significance_table
from .files.banks import read_bank
from .files.examples import fischer_forms, nhanes_phq9
from .model.answers import score
from .model.bank import ItemBank
from .model.simulation import simulate
from .model.symmetric import score_distribution
from .report.plots import plot_significance
from .study import Assessment, assess_change
from .support.errors import InputError

__all__ = [
    "Assessment",
    "Calibration",
    "InputError",
    "ItemBank",
    "SignificanceTable",
    "assess_change",
    "calibrate",
    "change_test",
    "fischer_forms",
    "gain_reliability",
    "nhanes_phq9",
    "plot_significance",
    "read_bank",
    "score",
    "score_distribution",
    "significance_table",
    "simulate",
]
