import brute
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from samples import alike, banks
from scipy.special import logsumexp, roots_hermitenorm, softmax
from scipy.stats import hypergeom

import gainbook as gb
from gainbook.model.cases import bundle_by_form, bundle_together
from gainbook.model.fourier import ConditionalSums
from gainbook.model.moments import add_up, category_columns, conditional_moments
from gainbook.model.population import marginal_blocks, normal_population
from gainbook.model.symmetric import log_gammas
from gainbook.support.multiplicity import benjamini_hochberg, holm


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


def simulated_counts(bank, forms, people):
    """People by form and score, who take the forms in turn."""
    rng = np.random.default_rng(1)
    answers = gb.simulate(bank, rng.normal(0, 1.5, people), rng=rng).to_numpy()
    form = np.arange(people) % len(forms)
    counts = np.zeros((len(forms), bank.max_score + 1))
    np.add.at(counts, (form, (answers * forms[form]).sum(axis=1)), 1)
    return counts


@pytest.mark.parametrize(
    ("items", "thresholds", "form_count"),
    [
        pytest.param(22, [-1, 0, 0.3, 1], 1, id="one form, all tilts at once"),
        pytest.param(300, [0], 1, id="one form, tilt by tilt"),
        pytest.param(12, [-1, 1], 5, id="few forms, all tilts at once"),
        pytest.param(30, [0], 600, id="many forms, tilt by tilt"),
        pytest.param(6, [15, -15], 3, id="odd scores are unlikely at every tilt"),
    ],
)
def test_sums_on_the_circle_match_the_passes(items, thresholds, form_count):
    rng = np.random.default_rng(0)
    bank = gb.ItemBank.from_thresholds({i: np.add(thresholds, rng.normal()) for i in range(items)})
    forms = rng.random((form_count, items)) < np.linspace(0.3, 1, items)
    forms[0] = True
    counts = simulated_counts(bank, forms, 1000)
    counts[0, 1] += 1
    before = counts.copy()
    sums = ConditionalSums(forms, counts)
    # The second call finds its tilts far from the items, and the third lays out new ones.
    for shift in (0, 6, 6):
        betas = bank.betas + shift * np.arange(bank.betas.shape[1])
        ours, plain = sums(betas), conditional_moments(betas, forms, counts)
        assert ours.log_normalizer == pytest.approx(plain.log_normalizer, rel=1e-11)
        np.testing.assert_allclose(ours.mean, plain.mean, atol=1e-8)
        np.testing.assert_allclose(ours.information, plain.information, atol=1e-8)
    np.testing.assert_array_equal(counts, before)


def test_sums_for_ratings_from_0_to_100_match_the_closed_form():
    """Binomial items are sums of equal Rasch items, so given the score they are hypergeometric."""
    k = np.arange(1, 101)
    bank = alike(5, np.log(k / (101 - k)))
    counts = np.zeros((1, 501))
    counts[0, [3, 250, 480]] = 1
    sums = ConditionalSums(np.ones((1, 5), bool), counts)(bank.betas)
    chances = hypergeom.pmf(k, 500, 100, np.array([[3], [250], [480]]))
    np.testing.assert_allclose(sums.mean[:100], chances.sum(axis=0), atol=1e-11)
    expected = np.diag(chances.sum(axis=0)) - chances.T @ chances
    np.testing.assert_allclose(sums.information[:100, :100], expected, atol=1e-11)


def test_marginal_sums_match_differences_of_the_plain_likelihood():
    bank = gb.ItemBank.from_thresholds({"a": [0.4], "b": [-1, 0.5, 0], "c": [1, -0.5]})
    forms = np.array([[1, 1, 1], [1, 0, 1], [0, 1, 1], [1, 0, 0]], bool)
    counts = simulated_counts(bank, forms, 30)
    people = normal_population(bank.betas, forms, 0.3, 1.4)
    columns = category_columns(bank.betas)
    z, weights = roots_hermitenorm(150)

    def log_normalizer(x):
        betas = bank.betas.copy()
        betas[columns] = x[:-2]
        theta = x[-2] + x[-1] * z
        log_d = logsumexp(betas + theta[:, None, None] * np.arange(4), axis=2)
        logs = np.outer(np.arange(7), theta) - (forms @ log_d.T)[:, None]
        return -(counts * logsumexp(logs, b=weights / weights.sum(), axis=2)).sum()

    def gradient(x):
        steps = 5e-4 * np.eye(8)
        return np.array([log_normalizer(x + h) - log_normalizer(x - h) for h in steps]) / 1e-3

    x = np.append(bank.betas[columns], [0.3, 1.4])
    hessian = np.array([gradient(x + h) - gradient(x - h) for h in 5e-4 * np.eye(8)]) / 1e-3
    for bundles in (bundle_together(forms, counts), bundle_by_form(forms, counts, len(people.z))):
        sums = add_up(marginal_blocks(bank.betas, bundles, people), 8, information=True)
        assert sums.log_normalizer == pytest.approx(log_normalizer(x), rel=1e-9)
        np.testing.assert_allclose(sums.mean, gradient(x), atol=1e-6)
        np.testing.assert_allclose(sums.information, hessian, atol=1e-5)


p_values = st.lists(st.sampled_from([0, 0.01, 0.5, 1]) | st.floats(0, 1), max_size=12)


@given(p_values)
def test_holm_follows_its_definition(p):
    """The least level at which this test and all with smaller p-values are rejected."""
    expected = [min(1, max(q * sum(x >= q for x in p) for q in p if q <= own)) for own in p]
    assert holm(np.array(p, float)).tolist() == pytest.approx(expected)


@given(p_values)
@example([])
@example([0.3])
def test_benjamini_hochberg_follows_its_definition(p):
    """The least estimated false discovery rate of any cut-off that takes this test in."""
    expected = [min(q * len(p) / sum(x <= q for x in p) for q in p if q >= own) for own in p]
    assert benjamini_hochberg(np.array(p, float)).tolist() == pytest.approx(expected)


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
