"""The report on a study, in a browser."""

import shlex

import numpy as np
import pandas as pd
import pytest
from browsing import (
    DESKTOP,
    column,
    label_faults,
    long_names,
    page_faults,
    printed,
    sort_by_keyboard,
)
from scenarios import PHQ9
from trials import run

import gainbook as gb


def trial(arms=("placebo", "drug", "diet"), people=150, bank=PHQ9, weeks=(0, 6, 12), **options):
    """The second arm improves. Person 1 misses the last week, and person 10 all but the first."""
    rng = np.random.default_rng(1)
    arm = np.resize(arms, people)
    theta = rng.normal(0, 0.8, people)
    effect = -1.2 * (arm == arms[1])
    waves = {x: gb.simulate(bank, theta + effect * (x != weeks[0]), rng=rng) for x in weeks}
    for week in weeks[1:]:
        waves[week] = waves[week].drop([1, 10] if week == weeks[-1] else [10])
    design = {"arms": arm, "control": arms[0], "randomized": True, "better": "lower"}
    return gb.assess_waves(waves, bank, **design, **options)


@pytest.fixture(scope="module")
def result():
    return trial()


@pytest.fixture(scope="module")
def report(result):
    return gb.change_report(result, source="A simulated trial")


def test_the_first_screen_has_the_conclusion_and_the_differences(visit, result, report):
    page = visit(report, DESKTOP)
    assert page.inner_text("#conclusion").startswith("Arm drug (at occasion 6 and 12) did better")
    assert str(result).replace("\n", " ").startswith(page.inner_text("#conclusion"))
    first_picture = page.locator("img").first.bounding_box()
    assert first_picture["y"] + first_picture["height"] < DESKTOP["height"]
    table = page.locator("#differences")
    points = result.means.points.xs("drug - placebo", level="arm")
    shown = pd.Series(column(table, "points"), column(table, "arm"))
    assert shown["drug"].tolist() == [f"▲\N{NO-BREAK SPACE}{x:.1f}" for x in points]
    assert "▲" not in "".join(shown["diet"]) and "A simulated trial" in page.inner_text("#about")
    assert not page_faults(page)


def test_one_search_finds_a_person_on_every_wave_with_the_exact_id_first(visit, result, report):
    page = visit(report)
    page.keyboard.press("Tab")
    page.keyboard.type("1")
    found = page.locator("#search table")
    assert column(found, "person")[:3] == ["1", "1", "10"]
    at_six, at_twelve = column(found, "verdict")[:2]
    assert at_six.endswith(result.comparisons[0, 6].persons.verdict[1])
    assert at_twelve.endswith("not assessed: no answers at occasion 12")
    page.keyboard.type("x")
    assert page.inner_text("#search .status") == "No id is exactly 1x." and not found.is_visible()


def test_filters_and_sorting_work_by_keyboard_and_a_print_names_them(visit, result, report):
    page = visit(report)
    everyone = page.locator("#everyone")
    everyone.get_by_label("Comparison").press("Home")
    everyone.get_by_label("Arm").press("d")  # diet
    everyone.get_by_label("Arm").press("ArrowDown")
    everyone.get_by_label("Verdict").press("ArrowDown")
    sort_by_keyboard(everyone.locator("table"), "change, in points")
    improved = result.comparisons[0, 6].persons.query("arm == 'drug' and verdict == 'improved'")
    assert column(everyone, "change, in points") == [
        f"{x:.1f}" for x in improved.points.sort_values()
    ]
    sheets = " ".join(" ".join(printed(page)).split())
    assert "From occasion 0 to 6. Filtered from 150 people: arm drug, improved." in sheets


def test_after_going_back_the_filter_and_the_list_agree(visit, report):
    page = visit(report)
    page.locator("[name=kind]").select_option("0")
    page.goto("about:blank")
    page.go_back()
    is_filtered = page.locator("[name=kind]").input_value() != ""
    assert (page.locator("#everyone tbody tr").count() < 150) == is_filtered


def test_paging_through_people_with_odd_names(visit, reports):
    page = visit(reports / "change.html")
    page.get_by_text("Next").press("Enter")
    assert page.inner_text("#everyone .status").endswith("Showing 501 to 700 of 700.")
    page.get_by_label("Find a person").fill("<b>x")
    row = pd.read_csv(reports / "verdicts.csv").query("post == 2 and id == '<b>x</b>'").iloc[0]
    found = page.locator("#search table")
    assert column(found, "person") == ["<b>x</b>"] * 2
    assert column(found, "logits from")[1] == f"{row.low:.2f}"


@pytest.mark.parametrize(("items", "faults"), [(30, page_faults), (150, label_faults)])
def test_long_names_neither_overlap_nor_overflow(visit, items, faults):
    bank = gb.ItemBank.from_thresholds(dict.fromkeys(long_names(items), (0.0,)))
    arms = [f"The programme as it was offered at site number {i}" for i in range(4)]
    weeks = [f"the visit after {i} months of treatment" for i in range(3)]
    assert not faults(visit(gb.change_report(trial(arms, 48, bank, weeks))))


@pytest.mark.parametrize(
    "options",
    [
        {"reference": "control", "adjust": "holm", "include": ["classical", "common"]},
        {"margin": 0.5, "alternative": "less", "clusters": np.arange(150) // 5},
        {"paired": True, "method": "randomized", "rng": 1, "against": "previous"},
    ],
)
def test_the_page_has_every_finding_of_the_summary(visit, options):
    result = trial(**options)
    text = " ".join(visit(gb.change_report(result)).text_content("main").split())
    for finding in [*result.summary.on_means, *result.summary.on_verdicts]:
        assert str(finding) in text and str(finding) in " ".join(str(result).split())


@pytest.mark.parametrize("people", [1, 40])
def test_without_arms_the_verdicts_come_first(visit, people):
    rng = np.random.default_rng(2)
    tables = [gb.simulate(PHQ9, np.full(people, level), rng=rng) for level in (1, -2)]
    page = visit(gb.change_report(gb.assess_change(*tables, PHQ9, better="lower")))
    assert "improved" in page.inner_text("#conclusion") and not page_faults(page)


def test_each_wave_is_reported_with_its_own_reference():
    waves = trial(reference="control")
    page = gb.change_report(waves).html
    for (first, later), result in waves.comparisons.items():
        shift, sd = result.reference.shift, result.reference.sd
        words = f"mean {shift:.2f} and standard deviation {sd:.2f} logits"
        assert f"{words} from occasion {first} to {later}" in page


def test_the_real_trial_shows_no_treatment_better_than_the_placebo(
    visit, shared, in_empty_folder, tmp_path
):
    answers = shlex.quote(str(shared / "data" / "ahi-cesd.csv"))
    run(
        f"change {answers} --person id --time occasion --pre 0 --post 1,3,5 --items cesd[0-9]* "
        "--lowest 1 --highest 4 --reverse cesd04,cesd08,cesd12,cesd16 --better lower "
        "--arm intervention --control 4 --exclude 8,64 --out v.csv --report r.html"
    )
    page = visit(tmp_path / "r.html")
    assert page.inner_text("#conclusion").startswith("Nothing shows that any arm did better")
    text = page.text_content("main")
    assert "shift at occasion 5" in text and "behaved alike" not in text and "1 - 4" not in text
    page.get_by_label("Find a person").fill("8")
    assert "excluded: 8 and 64" in page.inner_text("#search")
