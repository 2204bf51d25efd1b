import brute
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import alike, banks
from scipy.special import softmax

import gainbook as gb
from gainbook.model.moments import category_columns, conditional_moments
from gainbook.model.symmetric import log_gammas


@given(banks, st.floats(-4, 4))
def test_score_distribution_matches_enumeration(bank, theta):
    x, weight = brute.patterns(bank.betas)
    expected = np.bincount(x.sum(axis=1), softmax(weight + theta * x.sum(axis=1)))
    np.testing.assert_allclose(gb.score_distribution(bank, theta), expected, rtol=1e-11)


@given(banks, st.integers(0, 99))
def test_forms_in_a_batch_match_enumeration(bank, seed):
    rng = np.random.default_rng(seed)
    forms = rng.random((5, len(bank))) < 0.7
    forms[:, 0] |= ~forms.any(axis=1)
    ours = log_gammas(bank.betas, forms)
    counts = np.where(ours > -np.inf, rng.random(ours.shape), 0)
    item, category = category_columns(bank.betas)
    mean, information = 0, 0
    for form, row, n in zip(forms, ours, counts, strict=True):
        expected = brute.log_gamma(bank.betas[form])
        assert list(np.flatnonzero(row > -np.inf)) == list(expected)
        np.testing.assert_allclose(row[list(expected)], list(expected.values()), atol=1e-12)
        own, weight = brute.patterns(bank.betas[form])
        x = np.zeros((len(own), len(bank)), int)
        x[:, form] = own
        for r in expected:
            y, p = x[x.sum(axis=1) == r][:, item] == category, softmax(weight[x.sum(axis=1) == r])
            mean += n[r] * p @ y
            information += n[r] * (y.T * p @ y - np.outer(p @ y, p @ y))
    sums = conditional_moments(bank.betas, forms, counts)
    np.testing.assert_allclose(sums.mean, mean, atol=1e-12)
    np.testing.assert_allclose(sums.information, information, atol=1e-12)


def test_thresholds_and_betas_describe_one_bank():
    first = gb.ItemBank.from_thresholds({"a": [-1, 0.5], "b": [2]})
    second = gb.ItemBank.from_betas({"a": [1, 0.5], "b": [-2, -np.inf]})
    assert first == second == gb.ItemBank.from_thresholds(first.thresholds)
    np.testing.assert_array_equal(second.thresholds, [[-1, 0.5], [2, np.nan]])
    assert second[["b"]].thresholds.shape == first[["b"]].thresholds.shape == (1, 1)


def test_a_bank_cannot_be_changed_through_its_inputs_or_outputs():
    values = np.array([0.5, 1.0])
    bank = gb.ItemBank.from_thresholds({"a": values})
    values[0], table = 9, bank.thresholds
    table.iloc[0, 1] = 9
    assert bank.thresholds.to_numpy().tolist() == [[0.5, 1.0]]
    with pytest.raises(ValueError, match="read-only"):
        bank.betas[0, 0] = 1


@pytest.mark.parametrize(
    ("thresholds", "message"),
    [
        ({}, "no items"),
        ({"a": []}, "a needs at least two"),
        ({"a": [np.nan]}, "a needs at least two"),
        ({"a": [np.inf]}, "a has a threshold that is infinite"),
        ({"a": [np.nan, 1]}, "a has a blank"),
        ({"a": ["x"]}, "thresholds of a"),
        ({1: [0], "1": [0]}, "repeated: 1"),
        ({"a": np.zeros(5000)}, "limit"),
        ([[0, 1]], "by item"),
    ],
)
def test_bad_thresholds_are_named(thresholds, message):
    with pytest.raises(gb.InputError, match=message):
        gb.ItemBank.from_thresholds(thresholds)


def test_a_table_whose_header_names_another_convention_is_refused():
    table = gb.ItemBank.from_thresholds({1: [0.5]}).to_frame()
    with pytest.raises(gb.InputError, match="starts with threshold_1"):
        gb.ItemBank.from_betas(table)
    with pytest.raises(gb.InputError, match="starts with item"):
        gb.ItemBank.from_thresholds(table.reset_index())
    with pytest.raises(gb.InputError, match="starts with beta_0"):
        gb.ItemBank.from_betas(pd.DataFrame({"beta_0": [0.0], "beta_1": [1.0]}))


def test_a_form_past_the_limit_is_refused():
    with pytest.raises(gb.InputError, match="limit is 2,000"):
        gb.change_test(1, 2, alike(2001, [0]))


def test_simulation_is_seeded_and_follows_the_model():
    bank = gb.ItemBank.from_betas({"a": [-np.inf, 0, -np.inf, 0.5]}, start=0)
    answers = gb.simulate(bank, np.zeros(20_000), rng=3)
    assert answers.equals(gb.simulate(bank, np.zeros(20_000), rng=3))
    assert set(answers["a"]) == {1, 3}
    assert (answers["a"] == 3).mean() == pytest.approx(softmax([0, 0.5])[1], abs=0.012)


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float32", "bool", "Int64", "boolean", "str"])
def test_scores_come_in_any_type(dtype):
    answers = pd.DataFrame({"a": [0, 1], "b": [1, 0]}).astype(dtype)
    assert gb.score(answers).to_numpy().tolist() == [[0, 1], [1, 0]]


def test_every_spelling_of_missing_is_missing():
    cells = [None, np.nan, pd.NA, pd.NaT, "", " NA ", "refused", -9, "99", "2"]
    scores = gb.score(pd.DataFrame({"a": cells}), missing=["Refused", -9, 99])
    assert scores["a"].isna().tolist() == [True] * 9 + [False]


@pytest.mark.parametrize("cell", [1.5, -1, np.inf, "often", 1e9, "1_0"])
def test_a_cell_that_is_no_score_is_named(cell):
    with pytest.raises(gb.InputError, match="Person p2, item b"):
        gb.score(pd.DataFrame({"a": [0, 1], "b": [1, cell]}, index=["p1", "p2"]))


def test_scoring_leaves_its_input_alone():
    raw = pd.DataFrame({"a": [1.0, 4.0], "b": [2.0, 9.0]})
    scores = gb.score(raw, lowest=1, highest=4, reverse="a", missing=9)
    assert scores["a"].tolist() == [3, 0]
    assert raw.to_numpy().tolist() == [[1, 2], [4, 9]]
    with pytest.raises(gb.InputError, match="highest"):
        gb.score(raw, reverse=["a"])
