"""The review of a calibration's items: its page, its printed summary and its pictures."""

import cProfile
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from browsing import (
    DESKTOP,
    column,
    label_faults,
    long_names,
    page_faults,
    picture_labels,
    printed,
    sort_by_keyboard,
)
from trials import run

import gainbook as gb
from gainbook.calibration.checks import calibration_checks
from gainbook.calibration.conditioning import GivenModuleScores
from gainbook.calibration.item_review import Concern, ItemReview
from gainbook.model.persons import row_estimates
from gainbook.report.item_curves import score_bands
from gainbook.report.pages import Report, picture


def simulated(names, people, seed=1):
    rng = np.random.default_rng(seed)
    places = rng.permutation(np.linspace(-1.5, 1.5, len(names)))
    bank = gb.ItemBank.from_thresholds({x: [b] for x, b in zip(names, places, strict=True)})
    return gb.simulate(bank, rng.normal(0, 1.4, people), rng=rng)


def reviewed(answers, groups=None):
    fit = gb.calibrate(answers)
    return ItemReview(fit, calibration_checks(fit, gb.Responses.of(answers), groups))


@pytest.fixture(scope="module")
def faulty():
    """Simulated answers, in which the last item is half noise and two others are often alike."""
    answers = simulated([f"q{i}" for i in range(30)], 1500)
    answers.loc[:749, "q29"] = np.random.default_rng(2).integers(0, 2, 750)
    answers.loc[1000:, "q21"] = answers["q20"]
    return answers


def test_planted_faults_come_first_with_the_figures_of_the_public_checks(faulty):
    review = reviewed(faulty)
    items = review.items
    fit = gb.item_fit(faulty, review.fit.bank).loc["q29"]
    excess = gb.residual_correlations(faulty, review.fit.bank).excess["q20", "q21"]
    assert review.conclusion.startswith("3 of the 30 items need a look: q29, ")
    assert set(items.index[:3]) == {"q29", "q20", "q21"}
    assert items["size"]["q29"] == pytest.approx((fit.outfit - 1) / 0.3)
    assert items["size"]["q21"] == pytest.approx(excess / 0.2)
    assert items.reason["q20"].startswith("Depends on q21")


def test_size_and_significance_are_kept_apart(faulty):
    few = reviewed(faulty[690:750].drop(columns="q29"))
    assert few.with_concern(Concern.UNCLEAR) and few.conclusion.startswith("None of the 29 items")
    many = simulated(list("abcdefgh"), 20_000)
    many.loc[:1499, "h"] = np.random.default_rng(2).integers(0, 2, 1500)
    worst = reviewed(many).items.loc["h"]
    assert worst.concern == Concern.SMALL and worst.p < 0.001 and worst["size"] < 1


def test_an_item_that_is_harder_in_one_group_names_the_group():
    rng = np.random.default_rng(3)
    thresholds = {f"q{i}": [i / 5 - 1] for i in range(10)}
    banks = [thresholds, thresholds, thresholds | {"q2": [0.8]}]
    parts = [
        gb.simulate(gb.ItemBank.from_thresholds(x), rng.normal(size=600), rng=rng) for x in banks
    ]
    worst = reviewed(pd.concat(parts, ignore_index=True), np.repeat(list("abc"), 600)).items.iloc[0]
    assert worst.name == "q2" and worst.reason.startswith("Harder in group c than in")
    assert worst["size"] * 0.64 == pytest.approx(1.4, abs=0.35)


def test_a_reversal_has_the_standard_error_of_the_difference():
    fit = gb.calibrate(gb.nhanes_phq9())
    contrast = np.array([0, 1, -1])
    fall, se = fit.reversals.loc["sleep"]
    assert fall == pytest.approx(contrast @ fit.bank.thresholds.loc["sleep"])
    assert se**2 == pytest.approx(contrast @ fit.cov.loc["sleep", "sleep"] @ contrast)
    assert "Thresholds are reversed in every item" in " ".join(str(fit).split()[:30])


def test_the_curves_match_a_count_by_hand():
    """With two items, a score of 1 is the only one that leaves an answer open."""
    responses = gb.Responses.of(np.repeat([[1, 0], [0, 1], [1, 1]], [30, 10, 5], axis=0))
    bank = gb.ItemBank.from_thresholds(dict(zip(responses.items, [[0], [np.log(2)]], strict=True)))
    given = GivenModuleScores(responses, bank, [bank.items])
    (bands,) = score_bands(given, np.zeros(45), bank.items[:1]).values()
    assert np.allclose(bands.mean_scores(), [[3 / 4], [2 / 3]])


def test_the_page_opens_with_the_answer_and_sorts_by_keyboard(visit, faulty):
    page = visit(gb.calibration_report(gb.calibrate(faulty), faulty, source="a.csv"), DESKTOP)
    table = page.locator("#items")
    first_picture = page.locator("img").first.bounding_box()
    assert "q29" in page.inner_text("#conclusion")
    assert first_picture["y"] + first_picture["height"] < DESKTOP["height"]
    assert column(table, "item")[0] == "q29" and table.locator("svg").count() == 30
    sort_by_keyboard(table, "item")
    assert column(table, "item") == list(faulty)
    sort_by_keyboard(table, "outfit")
    assert column(table, "item")[-1] == "q29"
    page.get_by_text("The thresholds", exact=True).press("Enter")
    assert page.locator("#thresholds").is_visible()
    assert not [x for x in page.locator("thead th").all_text_contents() if "_" in x]
    assert "a.csv: 1,500 people and 30 items" in page.inner_text("#about")
    assert "verdict" in printed(page)[1]  # the headings are repeated on the next sheet


@pytest.mark.parametrize("count", [30, 150])
def test_long_names_stay_apart_and_distinct(visit, count):
    answers = simulated(long_names(count), 400)
    page = visit(gb.calibration_report(gb.calibrate(answers), answers))
    labels = [text for _, own in picture_labels(page) for text, _ in own if text.startswith("In t")]
    assert len(set(labels)) == len(labels) == count
    assert not (page_faults if count == 30 else label_faults)(page)


@pytest.mark.parametrize("count", [30, 150])
def test_the_single_pictures_leave_no_labels_overlapping(visit, count):
    answers = simulated(long_names(count), 600)
    answers.iloc[:300] = np.roll(answers.iloc[:300], 1, axis=1)  # so that most items differ
    fit = gb.calibrate(answers)
    plots = [
        partial(gb.plot_model_check, gb.andersen_test(answers, np.arange(600) < 300)),
        partial(gb.plot_person_item_map, fit.bank, answers),
        partial(gb.plot_standard_errors, fit),
    ]
    assert not label_faults(visit(Report("".join(f'<img src="{picture(x)}">' for x in plots))))
    ax = gb.plot_person_item_map(fit.bank, answers)
    plt.close(ax.figure)
    assert len(ax.get_yticklabels()) == count


def test_a_page_without_valid_checks_claims_no_fit(faulty):
    answers = faulty.mask(np.random.default_rng(1).random(faulty.shape) < 0.5)
    page = gb.calibration_report(gb.calibrate(answers), answers, forms="adaptive").html
    assert "their fit could not be checked" in page and "no fault seen" not in page


@pytest.mark.parametrize("by_command", [False, True])
def test_the_page_takes_its_levels_and_chances_from_the_checks(by_command, in_empty_folder):
    answers = simulated(list("abcde"), 200)
    answers.to_csv("a.csv", index=False)
    with cProfile.Profile() as profile:
        if by_command:
            assert run("calibrate a.csv --items * --checks --report r.html").exit_code == 0
        else:
            gb.calibration_report(gb.calibrate(answers), answers)
    calls = {entry.code: entry.callcount for entry in profile.getstats()}
    assert calls[row_estimates.__code__] == 1
    # Once for everybody, and once for the half in which a second dimension is sought.
    assert calls[GivenModuleScores.by_module.func.__code__] == 2


def test_pisa_opens_with_its_worst_items_and_its_reversed_thresholds(shared, in_empty_folder):
    path = shared / "data" / "pisa2009_usa_math.csv"
    result = run(f"calibrate {path} --items m* --out bank.csv --checks")
    opening = " ".join(result.stdout.partition("\n\n")[0].split())
    assert opening.startswith("10 of the 35 items need a look, above all m800q01, m406q02")
    assert "reversed in m462q01d, m155q02d and m155q03d" in opening
    assert "_p" not in result.stdout and "p_" not in result.stdout
