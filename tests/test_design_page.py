"""The page on a design, in a browser, and the summary that the commands print."""

import cProfile
from pathlib import Path

import numpy as np
import pandas as pd
import pretests
import pytest
from browsing import DESKTOP, column, long_names, page_faults, printed, sort_by_keyboard
from click.testing import CliRunner
from matplotlib.figure import Figure
from samples import rasch

import gainbook as gb
from gainbook.cli.app import main
from gainbook.design.advice import comparison_advice
from gainbook.design.guesses import possible_betas
from gainbook.report.designs import draw_costs

pytestmark = pytest.mark.usefixtures("in_empty_folder")

BANK = rasch(np.linspace(-2, 2, 12))
RINGS = {f"ring{n}": gb.Design.item_interlaced(BANK.items, n).with_persons(50) for n in (3, 8, 5)}


def run(command):
    BANK.to_csv("bank.csv")
    for name, design in RINGS.items():
        design.to_csv(f"{name}.csv")
    result = CliRunner().invoke(main, ["design", *command.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return " ".join(result.stdout.split())


def conclusion_of(**options):
    info = gb.information(RINGS["ring3"], BANK)
    html = gb.design_report(info, **options).html
    return html.partition('id="conclusion">')[2].partition("</p>")[0]


def test_a_default_target_is_called_so():
    assert "default target of 0.2" in run("evaluate bank.csv ring5.csv")
    assert "default target of 0.2" in run("compare bank.csv ring5.csv ring8.csv")
    assert "default" not in run("compare bank.csv ring5.csv ring8.csv --target-se 0.1")


@pytest.mark.parametrize("cost", ["response", "person", {"person": 10, "response": 1}])
def test_a_comparison_shows_the_cost_that_it_ranks_by(cost):
    comparison = gb.compare_designs(RINGS, BANK, cost=cost)
    costs = [f"{x:,.0f} " for x in sorted(comparison.cost_needed)]
    ax = Figure().subplots()
    draw_costs(comparison, ax)
    assert all(x.get_text().startswith(y) for x, y in zip(ax.texts, costs, strict=True))
    advice = comparison_advice(comparison)
    assert f": {costs[0]}" in advice.conclusion and f"more: {costs[1]}" in advice.details[0]


@pytest.mark.parametrize("command", ["evaluate", "compare"])
def test_items_that_the_bank_lacks_get_advice_that_can_be_followed(command):
    BANK[BANK.items[1:]].to_csv("fewer.csv")
    RINGS["ring5"].to_csv("ring5.csv")
    arguments = f"{command} fewer.csv ring5.csv"
    message = CliRunner().invoke(main, ["design", *arguments.split()]).stderr
    assert "--only-bank-items" in message and "--by-position" not in message
    assert "people" in run(f"{arguments} --only-bank-items")


def test_the_target_opens_the_page_and_the_summary(visit):
    summary = run("evaluate bank.csv ring5.csv --target-se 0.12 --report a.html")
    page = visit(Path("a.html"))
    people = gb.information(RINGS["ring5"], BANK).sample_size(0.12)
    conclusion = page.inner_text("#conclusion")
    assert f"{people:,} people" in conclusion and "0.12" in conclusion
    assert summary.startswith(conclusion)
    table = page.locator("#sample-sizes")
    row = column(table, "standard error").index("0.12")
    assert column(table, "for every threshold")[row] == f"{people:,}"
    assert "bank.csv and ring5.csv" in page.inner_text("#about")


def test_with_no_target_the_page_opens_with_what_the_people_reach():
    largest = gb.information(RINGS["ring3"], BANK).se.max(axis=None)
    assert "600 people" in conclusion_of() and f"{largest:.3g}" in conclusion_of()


def test_a_comparison_names_the_winner_and_gives_every_sample_size(visit):
    layouts = "ring3.csv ring8.csv ring5.csv"
    summary = run(f"compare bank.csv {layouts} --target-se 0.1 --report a.html")
    needed = {n: gb.information(RINGS[f"ring{n}"], BANK).sample_size(0.1) for n in (8, 5, 3)}
    page = visit(Path("a.html"), DESKTOP)
    conclusion = page.inner_text("#conclusion")
    assert conclusion.startswith("ring8.csv is the cheapest") and summary.startswith(conclusion)
    assert f"{8 * needed[8]:,} responses, from {needed[8]:,} people" in conclusion
    assert page.inner_text("h2") == "ring8.csv in detail"

    table = page.locator("#comparison")
    assert column(table, "people needed") == [f"{people:,}" for people in needed.values()]
    assert all(f"{people:,}" in summary for people in needed.values())
    sort_by_keyboard(table, "design")
    assert column(table, "design") == ["ring3.csv", "ring5.csv", "ring8.csv"]


def test_a_design_that_misses_the_blueprint_does_not_win():
    designs = {name: x.with_blueprint(None, {"items": (None, 6)}) for name, x in RINGS.items()}
    conclusion = conclusion_of(comparison=gb.compare_designs(designs, BANK))
    assert conclusion.startswith("ring5 is the cheapest way within the blueprint")


def test_a_sample_size_that_one_threshold_sets_names_it():
    bank = rasch([0, 0.2, -0.2, 0.5, -0.5, 0.1, -0.1, 0.3, -0.3, 6])
    info = gb.information(gb.Design.complete(bank.items), bank)
    html = gb.design_report(info).html
    assert "above all item q10" in html and f"Precision with {info.sample_size(0.2):,}" in html
    assert info.se_with(info.sample_size(0.2)).max(axis=None) == pytest.approx(0.2, rel=1e-3)


def test_equal_designs_tie():
    twins = {"one": RINGS["ring3"], "other": RINGS["ring3"].with_persons(7)}
    assert "about equally cheap" in conclusion_of(comparison=gb.compare_designs(twins, BANK))


def test_a_target_below_the_error_of_the_known_items_is_out_of_reach():
    known = pretests.calibrated(BANK[["q1", "q6", "q12"]], np.random.default_rng(1))
    info = gb.information(RINGS["ring3"], BANK, known=known)
    assert "No number of people can" in gb.design_report(info, target_se=0.001).html
    comparison = gb.compare_designs(RINGS, BANK, known=known, target_se=0.001)
    assert "No design can" in gb.design_report(info, comparison=comparison).html


def test_the_booklets_stand_against_the_blueprint_on_screen_and_in_print(visit):
    minutes = pd.DataFrame({"minutes": range(1, 13)}, BANK.items)
    design = gb.Design({"A": BANK.items[:7], "B": BANK.items[:5:-1]}, 200, ["young", "old"])
    design = design.with_blueprint(minutes, {"minutes": (20, 40), "items": {"old": (6, 6)}})
    page = visit(gb.design_report(gb.information(design, BANK, known=["q7"])))
    assert "B has 57 for minutes (20 to 40)" in page.inner_text(".findings")
    bounds = page.locator("#bounds")
    assert column(bounds, "found") == ["28 to 57", "6"]
    assert column(bounds, "verdict") == ["▼\xa0missed by B", "▲\xa0met"]
    assert column(page.locator("#sums1"), "minutes") == ["28", "57"]
    assert column(page.locator("#contents"), "items")[1] == "q12, q11, q10, q9, q8, q7*"

    errors = page.locator("#errors")
    assert not errors.is_visible() and "the largest first" in "".join(printed(page))
    page.locator("summary").press("Enter")
    largest_first = column(errors, "standard error")
    sort_by_keyboard(errors, "standard error")
    assert column(errors, "standard error") == sorted(largest_first) == largest_first[::-1]


@pytest.mark.parametrize("count", [30, 150])
def test_long_names_fit_a_phone_a_sheet_and_the_pictures(visit, count):
    names = long_names(count)
    bank = rasch(np.linspace(2, -3, count)).renamed(names)
    areas = pd.DataFrame({"content area": np.resize([*"abcdefgh"], count)}, names)
    designs = {
        f"The plan of the working group, with blocks of {size}": gb.Design.block_interlaced(
            names, size
        )
        .with_persons(200)
        .with_blueprint(areas, {"content area": (1, 3)})
        for size in (5, 15)
    }
    info = gb.information(next(iter(designs.values())), bank)
    report = gb.design_report(info, comparison=gb.compare_designs(designs, bank))
    assert not page_faults(visit(report))


def test_rough_guesses_are_drawn_once_for_the_summary_and_the_page():
    with cProfile.Profile() as profile:
        summary = run("evaluate bank.csv ring5.csv --guess-sd 0.5 --report a.html")
    calls = {entry.code: entry.callcount for entry in profile.getstats()}
    assert calls[possible_betas.__code__] == 201  # a generator of 200 banks, which then ends
    assert "enough in 80% of cases" in summary


def test_a_multistage_test_is_compared_with_booklets():
    Path("stages.toml").write_text(
        'score = "module"\n[modules]\nstart = ["q5", "q6", "q7", "q8"]\n'
        'easy = ["q1", "q2", "q3", "q4"]\nhard = ["q9", "q10", "q11", "q12"]\n'
        '[paths]\nlow = [["start", 0, 2], "easy"]\nhigh = [["start", 3, 4], "hard"]\n'
    )
    summary = run("compare bank.csv stages.toml ring3.csv --cost person --report a.html")
    people = gb.routed_information(gb.read_routing("stages.toml"), BANK).sample_size(0.2)
    assert summary.startswith("stages.toml is the cheapest") and f"{people:,} people." in summary
    assert "a path of a multistage test" in Path("a.html").read_text("utf-8")
