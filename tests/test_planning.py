"""Known items, rough guesses, any population, multistage designs, and the limit."""

import itertools
from pathlib import Path

import brute
import numpy as np
import pandas as pd
import pretests
import pytest
from click.testing import CliRunner
from samples import alike, rasch
from scipy.optimize import minimize
from scipy.special import softmax

import gainbook as gb
from gainbook.cli.app import main

SPREAD = rasch(np.delete(np.arange(-9, 10), 9) / 4)
MIXED = gb.ItemBank.from_thresholds(
    {"a": [-1], "b": [-0.5, 1], "c": [0.4], "d": [0, 0.3], "x": [0.5], "y": [-1, 0]}
)
APART = gb.Design({"A": [*"abx"], "B": [*"cdy"]}, [300, 500])
MODULES = {"start": [*"abc"], "easy": ["y"], "hard": ["d", "x"]}
PATHS = {"low": [("start", 0, 1), "easy"], "high": [("start", 2, 4), "hard"]}


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_known_items_match_enumeration_and_link_the_booklets(method):
    whole = brute.design_information(APART, MIXED, method, [(0, 0, 1)] * 2)
    sampling = np.linalg.inv(whole[:6, :6])
    exact = gb.information(APART, MIXED, method=method, known=["x", "y"])
    np.testing.assert_allclose(exact.cov, sampling, atol=1e-9)
    assert len(exact.diagnosis.parts) == 1 and len(gb.diagnose_design(APART).parts) == 2

    known = pretests.calibrated(MIXED[["x", "y"]], np.random.default_rng(1))
    true = gb.ItemBank.from_thresholds(pd.concat([MIXED.thresholds[:4], known.thresholds]))
    whole = brute.design_information(APART, true, method, [(0, 0, 1)] * 2)
    sampling = np.linalg.inv(whole[:6, :6])
    slopes = sampling @ whole[:6, 6:]
    info = gb.information(APART, MIXED, method=method, known=known)
    expected = sampling + slopes @ known.cov.to_numpy() @ slopes.T
    np.testing.assert_allclose(info.cov, expected, atol=1e-9)


def test_the_sample_size_counts_the_error_of_known_items():
    known = pretests.calibrated(MIXED[["x", "y"]], np.random.default_rng(1))
    info = gb.information(APART, MIXED, known=known)
    enlarged = APART.with_persons(APART.sizes * info.sample_size(0.12) / 800)
    worst = gb.information(enlarged, MIXED, known=known).se.max(axis=None)
    assert worst == pytest.approx(0.12, rel=1e-3)
    with pytest.raises(gb.InputError, match="however many people"):
        info.sample_size(0.99 * info.least_se())


def test_a_search_may_link_booklets_through_known_items_alone():
    design = gb.optimize_design(MIXED, booklets=2, length=3, known=["x", "y"], effort=0.05, rng=1)
    first, second = map(set, design.booklets.values())
    assert not first & second and len(first & {"x", "y"}) == 1


def test_a_sample_for_rough_guesses_is_enough_as_often_as_it_says():
    design = gb.Design.item_interlaced(SPREAD.items, 6)
    planned = gb.information(design, SPREAD).sample_size(0.15, guess_sd=0.5)
    guesses = SPREAD.thresholds[1].to_numpy()
    truths = np.random.default_rng(5).normal(guesses, 0.5, (100, 18))
    needed = np.array([gb.information(design, rasch(x)).sample_size(0.15) for x in truths])
    assert 0.7 <= (needed <= planned).mean() <= 0.9


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_points_on_a_normal_curve_give_the_normal_result(method):
    design = gb.Design({"A": [*"abxy"], "B": [*"cdy"]}, groups=["g", "h"])
    means = {"g": -0.5, "h": 1.0}
    z = np.linspace(-9, 9, 181)
    points = pd.concat(
        pd.DataFrame({"theta": mean + 1.3 * z, "weight": np.exp(-(z**2) / 2), "group": group})
        for group, mean in means.items()
    )
    np.testing.assert_allclose(
        gb.information(design, MIXED, method=method, population=points).matrix,
        gb.information(design, MIXED, method=method, mean=means, sd=1.3).matrix,
        atol=1e-9,
    )


def test_cml_information_in_a_skewed_population_is_the_mean_over_its_points():
    points = pd.DataFrame({"theta": [-1, 0, 3], "weight": [6, 3, 1]})
    design = gb.Design({"A": [*"abxy"], "B": [*"cdy"]})
    expected = sum(
        weight / 10 * brute.design_information(design, MIXED, "cml", [(0, theta, 0)] * 2)
        for theta, weight in points.to_numpy()
    )
    found = gb.information(design, MIXED, population=points).matrix
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_multistage_cml_information_matches_enumeration():
    z = np.linspace(-9, 9, 181)
    steps = [
        (item, k)
        for item, top in zip("abcdxy", [1, 2, 1, 2, 1, 2], strict=True)
        for k in range(top)
    ]
    expected = np.zeros((9, 9))
    for (_, lowest, highest), module in PATHS.values():
        items = MODULES["start"] + MODULES[module]
        x, weight = brute.patterns(MIXED[items].betas)
        chance = softmax(weight[:, None] + np.outer(x.sum(axis=1), z), 0) @ softmax(-(z**2) / 2)
        answers = pd.DataFrame(x, columns=items).reindex(columns=MIXED.items, fill_value=0)
        passed = np.column_stack([answers[item] > k for item, k in steps])
        on_path = answers[MODULES["start"]].sum(axis=1).between(lowest, highest).to_numpy()
        for total in np.unique(x[on_path].sum(axis=1)):
            rows = on_path & (x.sum(axis=1) == total)
            covariance = np.cov(passed[rows].T, aweights=chance[rows], bias=True)
            expected += chance[rows].sum() * covariance
    info = gb.routed_information(gb.Routing(MODULES, PATHS, score="module"), MIXED)
    np.testing.assert_allclose(info.matrix, expected, atol=1e-9)


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_routing_by_lot_is_a_design_of_booklets(method):
    by_lot = {"low": ["start", "easy"], "high": ["start", "hard"]}
    routing = gb.Routing(MODULES, by_lot, score="module")
    routed = gb.routed_information(routing, MIXED, persons=200, method=method, known=["a"])
    booklets = gb.Design({"low": [*"abcy"], "high": [*"abcdx"]}, 100)
    plain = gb.information(booklets, MIXED, method=method, known=["a"])
    np.testing.assert_allclose(routed.cov, plain.cov, atol=1e-9)


@pytest.mark.usefixtures("in_empty_folder")
def test_the_command_takes_a_population_known_items_and_rough_guesses():
    MIXED.to_csv("bank.csv")
    MIXED[["x", "y"]].to_csv("known.csv")
    APART.to_csv("layout.csv")
    Path("levels.csv").write_text("theta,weight\n-1,3\n2,1\n")
    command = "design evaluate bank.csv layout.csv --known known.csv --population levels.csv"
    result = CliRunner().invoke(main, f"{command} --target-se 0.2 --guess-sd 0.5".split())
    points = pd.DataFrame({"theta": [-1, 2], "weight": [3, 1]})
    info = gb.information(APART, MIXED, known=["x", "y"], population=points)
    for guess_sd in (0, 0.5):
        assert f"{info.sample_size(0.2, guess_sd=guess_sd):,}" in result.stdout


@pytest.mark.parametrize(
    ("length", "low", "high"),
    [(2, 3.298, 3.307), (3, 4.648, 4.661), (4, 5.369, 5.383), (5, 5.812, 5.82), (6, 6.111, 6.119)],
)
def test_the_limit_lies_in_the_range_of_a_separate_linear_programme(length, low, high):
    """The ranges come from a separate program, which solves for the prices exactly."""
    limit = gb.design_limit(SPREAD, length=length)
    assert limit.certified and low <= 1000 * limit <= high


@pytest.mark.parametrize("method", ["cml", "mml"])
@pytest.mark.parametrize("thresholds", [[0], [-1, 0.5]])
def test_the_limit_for_equal_items_is_the_balanced_design(method, thresholds):
    bank = alike(7, thresholds)
    info = gb.information(gb.Design.balanced_blocks(bank.items, 1, 3), bank, method=method)
    limit = gb.design_limit(bank, length=3, method=method)
    assert limit == pytest.approx(info.standardized_det / info.design.responses, rel=1e-6)


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_the_limit_for_any_exposure_is_what_a_general_optimizer_finds(method):
    bank = MIXED[[*"abcx"]]
    booklets = dict(enumerate(itertools.combinations(bank.items, 2)))

    def loss(log_shares):
        design = gb.Design(booklets, softmax(log_shares))
        return -np.log(gb.information(design, bank, method=method).standardized_det / 2)

    best = np.exp(-minimize(loss, np.zeros(6), method="L-BFGS-B", bounds=[(-9, 9)] * 6).fun)
    limit = gb.design_limit(bank, length=2, equal_exposure=False, method=method)
    assert best <= limit <= 1.0005 * best


def test_a_search_reports_its_share_of_the_limit_and_whether_that_is_certified():
    design = gb.optimize_design(SPREAD, booklets=18, length=3, effort=0.1, rng=1, progress=False)
    reached = gb.information(design, SPREAD).standardized_det / design.responses
    share = reached / gb.design_limit(SPREAD, length=3)
    assert design.search.certified
    assert share - 0.02 < design.search.share_of_limit < share + 3e-4
    large = gb.optimize_design(alike(40, [0]), booklets=8, length=10, effort=0.05, progress=False)
    assert not large.search.certified and "estimated limit" in str(large)
