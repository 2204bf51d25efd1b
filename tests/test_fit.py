"""Person estimates and checks of the model. Their levels are simulated in the notebooks."""

import brute
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from samples import alike, banks, rasch
from scipy.special import softmax
from scipy.stats import chi2_contingency

import gainbook as gb


@given(banks)
def test_person_estimates_maximize_their_likelihoods(bank):
    gamma, theta = brute.log_gamma(bank.betas), np.linspace(-14, 14, 5601)
    scores = np.array(list(gamma))

    def heights(theta, weighted):
        p = softmax(np.array(list(gamma.values())) + np.outer(theta, scores), axis=1)
        variance = (p * (scores - (p @ scores)[:, None]) ** 2).sum(axis=1)
        return np.log(p) + weighted * np.log(variance)[:, None] / 2, variance

    for method, inside in [("wle", slice(None)), ("ml", slice(1, -1))]:
        table = gb.person_estimates(bank, method)
        assert list(table.index) == list(scores)
        ours, variance = heights(table.theta.replace([-np.inf, np.inf], 0), method == "wle")
        assert (ours.diagonal() > heights(theta, method == "wle")[0].max(axis=0) - 1e-9)[
            inside
        ].all()
        np.testing.assert_allclose(table.se.to_numpy()[inside], variance[inside] ** -0.5, rtol=1e-8)


@pytest.fixture(scope="module")
def gappy():
    rng = np.random.default_rng(1)
    bank = gb.ItemBank.from_betas(
        {"a": [0, 0.3], "b": [0, 1, 0.5], "c": [0, -np.inf, 0], "d": [-np.inf, 0, -1]}, start=0
    )
    answers = gb.simulate(bank, rng.normal(size=150), rng=rng).mask(rng.random((150, 4)) < 0.2)
    answers.iloc[0] = np.nan
    return answers, bank


def test_people_are_estimated_on_their_own_items(gappy):
    answers, bank = gappy
    ours = gb.person_estimates(bank, responses=answers)
    assert ours.iloc[0].isna().all()
    for person, row in answers[1:30].dropna(how="all").iterrows():
        alone = gb.person_estimates(bank[row.dropna().index]).loc[row.sum()]
        np.testing.assert_allclose(ours.loc[person], alone, atol=1e-9)


def test_conditional_residuals_match_enumeration(gappy):
    answers, bank = gappy
    residuals, covariances = [], []
    for row in answers.dropna(how="all").to_numpy():
        own, weight = brute.patterns(bank.betas[~np.isnan(row)])
        x = np.zeros((len(own), 4))
        x[:, ~np.isnan(row)] = own
        x, p = x[x.sum(axis=1) == np.nansum(row)], softmax(weight[x.sum(axis=1) == np.nansum(row)])
        residuals.append(np.nan_to_num(row) - p @ x)
        covariances.append((x - p @ x).T * p @ (x - p @ x))
    e, v = np.array(residuals), np.einsum("nii->ni", np.array(covariances))
    ours = gb.item_fit(answers, bank)
    np.testing.assert_allclose(ours.infit, (e**2).sum(axis=0) / v.sum(axis=0))
    np.testing.assert_allclose(
        ours.outfit, np.nanmean(e**2 / np.where(v > 1e-12, v, np.nan), axis=0)
    )

    both = answers.dropna(how="all")[["a", "b"]].notna().all(axis=1).to_numpy()
    pair = gb.residual_correlations(answers, bank).loc["a", "b"]
    assert pair.correlation == pytest.approx(
        e[:, 0] @ e[:, 1] / np.sqrt((e[both, :2] ** 2).sum(axis=0).prod())
    )
    assert pair.expected == pytest.approx(
        np.sum(covariances, axis=0)[0, 1] / np.sqrt(v[both, :2].sum(axis=0).prod())
    )


def test_on_two_items_both_tests_are_those_of_a_contingency_table():
    counts = np.array([[30, 12], [18, 22], [9, 11]])
    answers = np.repeat([[1, 0], [0, 1]] * 3, counts.ravel(), axis=0)
    group = np.repeat([*"xyz"], counts.sum(axis=1))
    pearson, ratio = (chi2_contingency(counts, lambda_=power) for power in (1, 0))
    ours = gb.item_differences(answers, group, trust="direction").iloc[0]
    np.testing.assert_allclose(ours[["chi2", "df", "p"]], [pearson.statistic, 2, pearson.pvalue])
    test = gb.andersen_test(answers, group, trust="direction")
    np.testing.assert_allclose(
        [test.statistic, test.df, test.p], [ratio.statistic, 2, ratio.pvalue]
    )


def test_the_rating_scale_andersen_test_counts_its_parameters():
    answers = gb.simulate(alike(5, [-1, 0, 1]), np.linspace(-2, 2, 400), rng=1)
    assert gb.andersen_test(answers, np.arange(400) % 3, model="rsm").df == 2 * (4 + 2)
    with pytest.raises(gb.InputError, match="at least two groups"):
        gb.andersen_test(answers, np.ones(400))


def test_the_summary_says_which_item_drifted_and_drags_no_other():
    rng, difficulty = np.random.default_rng(2), np.linspace(-1, 1, 8)
    theta = rng.normal(size=20_000)
    before = gb.simulate(rasch(difficulty), theta, rng=rng)
    same, drifted = (
        gb.simulate(rasch(difficulty + by * np.eye(8)[2]), theta + 1, rng=rng) for by in (0, 0.5)
    )
    assert "No single item was found to differ" in str(gb.assess_change(before, same))
    result = gb.assess_change(before, drifted)
    assert "alike on both occasions: q3 (lower at the posttest" in " ".join(result.notes)
    assert list(result.drift.query("p_adjusted <= 0.05").index) == ["q3"]
    assert result.drift["shift"]["q3"] == pytest.approx(0.5, abs=0.08)
    partly = gb.assess_change(before.iloc[:, 1:], same.iloc[:, :-1]).drift
    assert list(partly.index[partly.p.isna()]) == ["q8", "q1"]


def test_every_picture_draws_with_unused_categories_and_missing_answers(gappy):
    from matplotlib.figure import Figure

    answers, bank = gappy
    axes = Figure().subplots(4)
    gb.plot_categories(bank, "c", answers, axes[0])
    gb.plot_expected_score(bank, "d", answers, axes[1])
    gb.plot_person_item_map(bank, answers, axes[2])
    gb.plot_information(bank, axes[3])
    assert [line.get_label() for line in axes[0].lines[:2]] == ["score 0", "score 2"]
    assert pd.Series(axes[1].lines[1].get_ydata()).between(1, 2 + 1e-12).all()
    theta, curve = axes[3].lines[0].get_data()
    assert np.trapezoid(curve, theta) == pytest.approx(6, abs=0.3)  # the range of the score


def test_item_fit_keeps_its_level_far_into_both_tails_on_a_wide_bank():
    rng, bank = np.random.default_rng(1), rasch(np.linspace(-3, 3, 20))
    samples = (gb.simulate(bank, rng.normal(0, 1.5, 300), rng=rng) for _ in range(60))
    p = pd.concat([gb.item_fit(x, gb.calibrate(x).bank) for x in samples])[["infit_p", "outfit_p"]]
    assert (p <= 0.05).mean().between(0.03, 0.07).all() and ((p <= 0.001).mean() < 0.005).all()


def test_a_calibrations_own_answers_and_groups_without_answers_are_accepted():
    answers = (
        gb.simulate(alike(6, [0]), np.linspace(-2, 2, 300), rng=1).assign(same=1).astype(float)
    )
    answers.iloc[::3] = np.nan
    assert len(gb.item_fit(answers, gb.calibrate(answers).bank)) == 6
    assert list(gb.andersen_test(answers, np.arange(300) % 3).fits) == [1, 2]


def test_notes_on_a_wrong_anchor_an_unanchored_part_and_a_lone_score():
    bank = rasch(np.linspace(-1, 1, 8))
    answers = gb.simulate(bank, np.linspace(-2, 2, 2000), rng=2)
    anchors = bank.thresholds[:4]
    assert "disagree" not in str(
        gb.calibrate(answers, anchors=gb.ItemBank.from_thresholds(anchors))
    )
    wrong = gb.ItemBank.from_thresholds(anchors.add([0, 0.5, 0, 0], axis=0))
    assert "Item q2 is furthest off" in " ".join(gb.calibrate(answers, anchors=wrong).notes)
    apart = answers.where((np.arange(2000) % 2 == 0)[:, None] == (np.arange(8) < 4))
    assert "equal populations" in " ".join(gb.calibrate(apart, method="mml", anchors=wrong).notes)
    answers.loc[1000, "q3"] = 2
    assert "The score 2 occurs only once, on item q3" in " ".join(gb.calibrate(answers).notes)
