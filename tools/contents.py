"""What the site holds: the public names by task, and the notebooks that are no chapters."""

import inspect
from pathlib import Path

import yaml

import gainbook as gb

NOTEBOOKS = Path(__file__).parents[1] / "nbs"

# A result's class needs no entry, since it goes with the function that returns it.
TASKS = {
    "Read answers, and score them": (
        "read_answers read_arms read_key read_scoring Scoring score Responses"
    ),
    "Get a bank of items": "ItemBank read_bank nhanes_phq9 fischer_bank fischer_forms",
    "Test one person's change": (
        "change_test monitor course_report classical_change fuzzy_test gain_reliability"
    ),
    "Assess a study": (
        "assess_change assess_waves growth group_change retest_reference change_report "
        "plot_change plot_intervals plot_means"
    ),
    "Plan a study of change": "trial_size power detectable_change choose_posttest plot_power",
    "Make a table for a manual": (
        "significance_table table_report plot_significance conversion_tables"
    ),
    "Calibrate items": (
        "calibrate compare_models read_design_matrix Routing read_routing calibration_report "
        "plot_categories plot_expected_score plot_person_item_map plot_standard_errors"
    ),
    "Check the model": (
        "item_statistics distractors item_fit person_fit residual_correlations dimension_test "
        "andersen_test item_differences slope_differences plot_model_check"
    ),
    "Measure people and populations": (
        "person_estimates regress separation_reliability information_curve plot_information "
        "score_distribution"
    ),
    "Link years and equate forms": "link equate",
    "Plan booklets": (
        "Design read_design optimize_design design_limit information efficiency compare_designs "
        "diagnose_design design_report plot_design routed_information read_attributes read_limits "
        "read_population SearchRecord"
    ),
    "Simulate answers": "simulate simulate_routed",
    "Save results and handle errors": "write_table Report Finding InputError",
}


def returned_class(name: str) -> str:
    """The name of the type that a public function returns; empty for a class."""
    thing = getattr(gb, name)
    if inspect.isclass(thing):
        return ""
    annotation = inspect.signature(thing).return_annotation
    return str(getattr(annotation, "__name__", annotation))


def names_by_task() -> dict[str, list[str]]:
    """The public names of each task: those that are listed, and then their results."""
    placed = set(" ".join(TASKS.values()).split())
    by_task = {}
    for task, listed in TASKS.items():
        names = [name for name in listed.split() if name in gb.__all__]
        results = dict.fromkeys(map(returned_class, names))
        names += [name for name in results if name in gb.__all__ and name not in placed]
        placed.update(names)
        by_task[task] = names
    return by_task


def plumbing_by_job() -> dict[str, list[str]]:
    """The notebooks of the sidebar `plumbing`, by its sections."""
    settings = yaml.safe_load((NOTEBOOKS / "_quarto.yml").read_text("utf-8"))
    (sidebar,) = (x for x in settings["website"]["sidebar"] if x["id"] == "plumbing")
    (package,) = sidebar["contents"]
    return {job["section"]: job["contents"] for job in package["contents"]}
