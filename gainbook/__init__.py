"""Exact tests of change, calibration and booklet design for Rasch and partial credit models."""

from importlib.metadata import version as _installed_version

from .calibration.aberrance import person_fit
from .calibration.calibrate import calibrate
from .calibration.dependence import residual_correlations
from .calibration.dimensions import DimensionTest, dimension_test
from .calibration.invariance import AndersenTest, andersen_test, item_differences
from .calibration.item_analysis import distractors, item_statistics
from .calibration.nesting import compare_models
from .calibration.nonuniform import slope_differences
from .calibration.equating import Equating, equate
from .calibration.linking import Link, link
from .calibration.residuals import item_fit
from .calibration.result import Calibration, LikelihoodRatioTest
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
from .design.information import Information, efficiency, information
from .design.ranking import compare_designs
from .design.limit import DesignLimit, design_limit
from .design.record import SearchRecord
from .design.search import optimize_design
from .files.answers import AnswerFile, read_answers, read_arms
from .files.banks import read_bank
from .files.blueprints import read_attributes, read_limits, read_population
from .files.design_matrices import read_design_matrix
from .files.examples import fischer_bank, fischer_forms, nhanes_phq9
from .files.layouts import read_design
from .files.routings import read_routing
from .files.scorings import read_key, read_scoring
from .files.writing import write_table
from .model.bank import ItemBank
from .model.measures import person_estimates
from .model.persons import information_curve, separation_reliability
from .model.responses import Responses, score
from .model.routing import Routing, simulate_routed
from .model.scoring import Scoring
from .model.simulation import simulate
from .model.symmetric import score_distribution
from .report.change_page import change_report
from .report.changes import plot_change, plot_intervals
from .report.trial_plots import plot_means
from .report.designs import plot_design
from .report.items import (
    plot_categories,
    plot_expected_score,
    plot_information,
    plot_model_check,
    plot_person_item_map,
)
from .report.items import plot_standard_errors
from .report.calibration_page import calibration_report
from .report.course_page import course_report
from .report.design_page import design_report
from .report.table_page import table_report
from .report.pages import Report
from .report.table_plots import plot_power, plot_significance
from .study.assess import assess_change, assess_waves
from .study.conversion import conversion_tables
from .study.course import Course
from .study.monitoring import monitor
from .population.sample_size import trial_size
from .study.growth import growth
from .study.growth_result import Growth
from .study.regression import Regression, regress
from .study.results import Assessment, Waves
from .study.routed_designs import routed_information
from .support.errors import InputError
from .support.findings import Finding

__version__ = _installed_version("gainbook")

__all__ = [
    "AndersenTest",
    "AnswerFile",
    "Assessment",
    "Calibration",
    "Course",
    "Design",
    "DesignLimit",
    "Diagnosis",
    "DimensionTest",
    "Equating",
    "Finding",
    "GroupChange",
    "Information",
    "InputError",
    "ItemBank",
    "Regression",
    "regress",
    "Growth",
    "growth",
    "trial_size",
    "LikelihoodRatioTest",
    "Link",
    "Report",
    "Responses",
    "RetestReference",
    "Routing",
    "Scoring",
    "SearchRecord",
    "SignificanceTable",
    "Waves",
    "andersen_test",
    "assess_change",
    "assess_waves",
    "calibrate",
    "calibration_report",
    "change_report",
    "change_test",
    "choose_posttest",
    "classical_change",
    "compare_designs",
    "conversion_tables",
    "compare_models",
    "design_limit",
    "course_report",
    "design_report",
    "detectable_change",
    "diagnose_design",
    "distractors",
    "dimension_test",
    "efficiency",
    "equate",
    "fischer_bank",
    "fischer_forms",
    "fuzzy_test",
    "gain_reliability",
    "group_change",
    "information",
    "information_curve",
    "item_differences",
    "item_fit",
    "item_statistics",
    "link",
    "monitor",
    "nhanes_phq9",
    "optimize_design",
    "person_estimates",
    "person_fit",
    "plot_categories",
    "plot_change",
    "plot_design",
    "plot_expected_score",
    "plot_information",
    "plot_intervals",
    "plot_means",
    "plot_model_check",
    "plot_person_item_map",
    "plot_power",
    "plot_significance",
    "plot_standard_errors",
    "power",
    "read_answers",
    "read_arms",
    "read_attributes",
    "read_bank",
    "read_design",
    "read_design_matrix",
    "read_key",
    "read_limits",
    "read_population",
    "read_routing",
    "read_scoring",
    "residual_correlations",
    "retest_reference",
    "routed_information",
    "score",
    "score_distribution",
    "separation_reliability",
    "significance_table",
    "simulate",
    "simulate_routed",
    "slope_differences",
    "table_report",
    "write_table",
]
