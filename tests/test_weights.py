"""Sampling weights, against repeated rows and against each person's influence on the fit."""

import numpy as np
import pandas as pd
import pytest

import gainbook as gb
from gainbook.calibration import sandwich

BANK = gb.ItemBank.from_thresholds(
    {"a": [-0.8, 0.3], "b": [-0.2, 0.1], "c": [-0.5, 0.9], "d": [0.2, 0.4]}
)
GROUPS = np.resize(["x", "y"], 80)
FITS = [
    {},
    {"model": "rsm"},
    {"anchors": BANK[["a"]]},
    {"method": "mml"},
    {"method": "mml", "model": "rsm", "groups": GROUPS},
]


def sample(people=80):
    rng = np.random.default_rng(2)
    answers = gb.simulate(BANK, rng.normal(0, 1.3, people), rng=rng)
    answers["d"] = answers["d"].replace(1, 2)  # a step of width 2
    return answers.mask(rng.random(answers.shape) < 0.1), rng.integers(1, 5, people)


def estimates(fit):
    thresholds = fit.model.steps.thresholds(fit.bank.betas)
    if fit.mean is None:
        return thresholds
    return np.append(thresholds, np.column_stack([fit.mean, fit.sd]))


@pytest.mark.parametrize("options", FITS)
def test_whole_weights_give_the_estimates_of_repeated_rows(options):
    answers, weights = sample()
    weights[:3] = 0
    fit = gb.calibrate(answers, weights=weights, **options)
    rows = np.repeat(np.arange(len(answers)), weights)
    if "groups" in options:
        options = options | {"groups": GROUPS[rows]}
    repeated = gb.calibrate(answers.iloc[rows], trust=["bank"], **options)
    assert fit.is_weighted and not repeated.is_weighted
    assert np.allclose(estimates(fit), estimates(repeated), atol=1e-6)
    assert np.isclose(fit.loglik / fit.rows, repeated.loglik / repeated.rows)


@pytest.mark.parametrize("options", FITS)
@pytest.mark.parametrize("factor", [1e-200, 1e307])
def test_rescaling_the_weights_changes_nothing(options, factor):
    answers, weights = sample()
    fit = gb.calibrate(answers, weights=weights, **options)
    scaled = gb.calibrate(answers, weights=weights * factor, **options)
    assert np.allclose(estimates(fit), estimates(scaled), atol=1e-9)
    assert np.allclose(fit.cov, scaled.cov, atol=1e-9)


def influence_covariance(answers, weights, person, **options):
    """The infinitesimal jackknife, by refitting with each person's weight a little larger."""
    fit = gb.calibrate(answers, weights=weights, **options)
    step = 1e-3
    moves = []
    for who in np.unique(person):
        moved = gb.calibrate(answers, weights=weights * (1 + step * (person == who)), **options)
        moves.append((estimates(moved) - estimates(fit)) / step)
    return fit, np.transpose(moves) @ moves


@pytest.mark.parametrize("options", [FITS[0], FITS[2], FITS[4]])
def test_the_sandwich_is_the_sum_of_each_persons_squared_influence(options):
    answers, weights = sample()
    fit, expected = influence_covariance(answers, weights, np.arange(80), **options)
    assert np.allclose(fit.cov, expected, atol=2e-3 * expected.max())
    steps = len(fit.bank.cov)
    assert np.array_equal(fit.bank.cov, fit.cov.iloc[:steps, :steps])


def test_a_persons_occasions_count_as_one_draw_in_batches_of_any_size(monkeypatch):
    answers, weights = sample()
    tables = {"first": answers[:40], "second": answers[40:].reset_index(drop=True)}
    person = np.tile(np.arange(40), 2)
    fit, expected = influence_covariance(tables, weights[person], person, method="mml")
    assert np.allclose(fit.cov, expected, atol=2e-3 * expected.max())
    monkeypatch.setattr(sandwich, "_GRADIENTS_AT_ONCE", 30)
    by_person = pd.Series(weights[:40])
    assert np.allclose(gb.calibrate(tables, weights=by_person, method="mml").cov, fit.cov)


def test_weights_come_as_an_array_a_series_or_a_column():
    answers, weights = sample()
    expected = gb.calibrate(answers, weights=weights).cov
    table = answers.assign(w=weights / 7)
    assert np.allclose(gb.calibrate(answers, weights=table["w"][::-1]).cov, expected)
    assert np.allclose(gb.calibrate(table, weights="w").cov, expected)
    assert np.allclose(gb.calibrate(gb.Responses.of(table, columns="w"), weights="w").cov, expected)


def test_a_row_of_weight_zero_supplies_no_category():
    answers, weights = sample()
    answers.loc[0, "d"] = 1
    weights[0] = 0
    fit = gb.calibrate(answers, weights=weights)
    assert np.isneginf(fit.bank.betas[3, 1]) and fit.rows == 79


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, 2, -1], "has a negative weight"),
        ([1, None, 1], "has no weight"),
        ([1, np.inf, 1], "has an infinite weight"),
        ([1, "heavy", 1], "'heavy', which is not a number"),
        ([0, 0, 0], "No row with an answer has a weight above 0"),
        ([1, 2], "one weight for each of the 3 rows"),
        (pd.date_range("2020", periods=3), "dates or times"),
        (2.0, "one weight for each of the 3 rows"),
        (pd.Series([1, 2], [0, 1]), "has no weight"),
        (pd.Series([1, 2, 3], [0, 1, 1]), "index of the weights repeats"),
        ("w", "no column 'w'"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(gb.InputError, match=message):
        gb.calibrate(pd.DataFrame({"a": [0, 1, 1], "b": [1, 0, 0]}), weights=weights)
