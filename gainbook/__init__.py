"""Exact tests of change, calibration and booklet design for Rasch and partial credit models."""

from .calibration.calibrate import Calibration, calibrate
from .calibration.dependence import residual_correlations
from .calibration.groups import AndersenTest, andersen_test, item_differences
from .calibration.residuals import item_fit
from .change.classical import classical_change
from .change.groups import GroupChange, group_change
from .change.inference import change_test
from .change.planning import choose_posttest, detectable_change
from .change.power import fuzzy_test, power
from .change.reference import RetestReference, retest_reference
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
from .study.assess import assess_change, assess_waves
from .study.results import Assessment, Waves
from .support.errors import InputError

__all__ = [
    "AndersenTest",
    "Assessment",
    "Calibration",
    "Design",
    "Diagnosis",
    "GroupChange",
    "Information",
    "InputError",
    "ItemBank",
    "RetestReference",
    "SignificanceTable",
    "Waves",
    "andersen_test",
    "assess_change",
    "assess_waves",
    "calibrate",
    "change_test",
    "choose_posttest",
    "classical_change",
    "compare_designs",
    "detectable_change",
    "diagnose_design",
    "efficiency",
    "fischer_forms",
    "fuzzy_test",
    "gain_reliability",
    "group_change",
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
    "power",
    "read_bank",
    "read_design",
    "residual_correlations",
    "retest_reference",
    "score",
    "score_distribution",
    "separation_reliability",
    "significance_table",
    "simulate",
]
