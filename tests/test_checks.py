"""DIF, person fit, dimensions, and the checks under routing. Rates are in validation/."""

import brute
import numpy as np
import pandas as pd
import pytest
from samples import rasch
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from scipy.stats import norm

import gainbook as gb
from gainbook.calibration.checks import calibration_checks
from gainbook.calibration.conditioning import find_modules
from gainbook.support.skew import normal_score

THIRTY = rasch(np.concatenate([np.linspace(-1, 1, 10) + at for at in (0, -1, 1)]))
MODULES = [THIRTY.items[at : at + 10] for at in (0, 10, 20)]
MIXED = gb.ItemBank.from_betas(
    {"a": [0, 0.8], "b": [0, 1, 0.5], "c": [0, -np.inf, -1], "d": [0, -0.4, -2], "e": [0, -1]},
    start=0,
)


def complete(bank, people, seed=1):
    rng = np.random.default_rng(seed)
    return gb.simulate(bank, rng.normal(0, 1.2, people), rng=rng).astype(float)


@pytest.fixture(scope="module")
def routed():
    answers = complete(THIRTY, 3000, seed=2)
    goes_up = answers[list(MODULES[0])].sum(axis=1) > 5
    answers.loc[goes_up, list(MODULES[1])] = np.nan
    answers.loc[~goes_up, list(MODULES[2])] = np.nan
    return answers


def like(pattern, betas):
    """All patterns with the same score, their log weights and their probabilities."""
    patterns, weights = brute.patterns(betas)
    same = patterns.sum(axis=1) == pattern.sum()
    return patterns[same], weights[same], softmax(weights[same])


def test_modules_are_found_despite_skipping_and_skipping_alone_makes_none(routed):
    skipped = np.random.default_rng(3).random(routed.shape) < 0.1
    assert find_modules(gb.Responses.of(routed.mask(skipped))) == MODULES
    assert find_modules(gb.Responses.of(complete(THIRTY, 3000).mask(skipped))) == [THIRTY.items]


def test_the_modules_of_a_third_stage_are_told_from_those_of_the_second():
    answers = complete(THIRTY, 2000)
    answers.loc[answers.iloc[:, :10].sum(axis=1) < 2, list(MODULES[1] + MODULES[2])] = np.nan
    answers.loc[answers.iloc[:, :20].sum(axis=1) < 8, list(MODULES[2])] = np.nan
    assert find_modules(gb.Responses.of(answers)) == MODULES


@pytest.mark.parametrize(("cut", "withheld"), [(0, MODULES[1] + MODULES[2]), (3, ("q30",))])
def test_routing_of_few_people_or_of_one_item_is_seen(cut, withheld):
    answers = complete(THIRTY, 2000)
    answers.loc[answers.iloc[:, :10].sum(axis=1) <= cut, list(withheld)] = np.nan
    assert find_modules(gb.Responses.of(answers))[1:] == [withheld]


def test_sound_routed_answers_pass_every_check_by_default(routed):
    responses = gb.Responses.of(routed)
    fit = gb.calibrate(responses, method="mml", forms="adaptive")
    checks = calibration_checks(fit, responses, np.arange(3000) % 2)
    assert [check.code for check in checks if check.items or check.code == "not possible"] == []
    assert "score on each module" in gb.calibration_report(fit, routed).html
    declared_fixed = calibration_checks(fit, responses, None, "fixed")
    assert len(next(x for x in declared_fixed if x.code == "item fit").items) > 3


def test_a_check_within_modules_is_the_check_of_each_module_alone(routed):
    group = np.arange(3000) % 2
    alone = [routed[list(module)] for module in MODULES]
    np.testing.assert_allclose(
        gb.item_fit(routed, THIRTY).infit_z,
        pd.concat([gb.item_fit(x, THIRTY) for x in alone]).infit_z,
    )
    np.testing.assert_allclose(
        gb.item_differences(routed, group)["shift"],
        pd.concat([gb.item_differences(x, group) for x in alone])["shift"],
    )
    test = gb.andersen_test(routed, group)
    assert test.df == 27
    assert test.statistic == pytest.approx(sum(gb.andersen_test(x, group).statistic for x in alone))
    pairs = gb.residual_correlations(routed, THIRTY).sort_index()
    assert pairs.expected["q1", "q11"] == 0
    assert pairs.z["q1", "q2"] == pytest.approx(
        gb.residual_correlations(alone[0], THIRTY).z["q1", "q2"]
    )


def test_paths_given_as_groups_do_not_hide_the_routing(routed):
    table = gb.item_differences(routed, routed["q11"].isna())
    assert table.p_adjusted.min() > 0.05
    assert table.p[10:].isna().all()


def test_an_adaptive_test_gets_a_reason_and_no_check():
    answers = complete(rasch(np.linspace(-2, 2, 11)), 2000)
    given = np.zeros(answers.shape, bool)
    everyone = np.arange(2000)
    item = np.full(2000, 5)
    for _ in range(5):  # up after a success and down after a failure, to the next unused item
        given[everyone, item] = True
        solved = answers.to_numpy()[everyone, item] == 1
        item = np.where(solved, 11 - given[:, ::-1].argmax(axis=1), given.argmax(axis=1) - 1)
    responses = gb.Responses.of(answers.where(given))
    fit = gb.calibrate(responses, method="mml")
    for check in (gb.item_fit, gb.residual_correlations, gb.person_fit, gb.dimension_test):
        with pytest.raises(gb.InputError, match="forms='fixed'"):
            check(responses, fit.bank)
    codes = [check.code for check in calibration_checks(fit, responses, None)]
    assert codes == ["reliability", "not possible"]


def test_a_large_shift_maximizes_the_enumerated_likelihood():
    bank = rasch([-1, -0.5, 0, 0.5, 1])
    parts = [complete(bank, 600), complete(rasch([-1, -0.5, 1.5, 0.5, 1]), 600, seed=2)]
    patterns, _ = brute.patterns(bank.betas)

    def deviance(x):
        total = 0
        for part, shift in zip(parts, (0, x[4]), strict=True):
            difficulties = np.append(0, x[:4]) + shift * np.eye(5)[2]
            log_gamma = np.array(
                [logsumexp(-patterns[patterns.sum(axis=1) == r] @ difficulties) for r in range(6)]
            )
            total += (
                part.to_numpy() @ difficulties + log_gamma[part.sum(axis=1).astype(int)]
            ).sum()
        return total

    best = minimize(deviance, np.zeros(5)).x
    steps = 0.01 * np.eye(5)
    curvature = [
        [
            deviance(best + a + b)
            - deviance(best + a - b)
            - deviance(best - a + b)
            + deviance(best - a - b)
            for a in steps
        ]
        for b in steps
    ]
    se = 0.02 * np.sqrt(np.linalg.inv(curvature)[4, 4])
    ours = gb.item_differences(pd.concat(parts), np.repeat([0, 1], 600)).loc["q3"]
    np.testing.assert_allclose(ours[["shift", "se"]], [best[4], se], atol=1e-3)


def test_a_group_that_never_saw_an_item_has_no_shift_and_one_that_never_solved_it_a_vague_one():
    answers = complete(rasch(np.linspace(-1, 1, 8)), 900)
    group = np.repeat([*"abc"], 300)
    answers.loc[group == "c", "q1"] = np.nan
    answers.loc[group == "a", "q2"] = np.nan
    answers.loc[group == "b", "q3"] = 0
    table = gb.item_differences(answers, group, forms="fixed", trust="direction")
    assert table.loc["q1", ["shift_b", "shift_c", "se_c"]].isna().tolist() == [False, True, True]
    assert table.loc["q2", ["shift_b", "shift_c", "p"]].isna().tolist() == [True, True, False]
    assert table.shift_b["q3"] > 5 and table.se_b["q3"] > 2
    by_default = gb.item_differences(answers.drop(columns=["q2", "q3"]), group).loc["q1"]
    assert by_default[["shift_b", "shift_c"]].isna().tolist() == [False, True]


def test_andersens_test_cuts_the_phq9_at_the_mean():
    answers = gb.nhanes_phq9()
    assert gb.andersen_test(answers).statistic == gb.andersen_test(answers, "mean").statistic
    with pytest.raises(gb.InputError, match="Fewer than two items"):
        gb.andersen_test(answers, "median")


def test_person_fit_matches_enumeration():
    answers = complete(MIXED, 40).mask(np.random.default_rng(1).random((40, 5)) < 0.1)
    ours = gb.person_fit(answers, MIXED, forms="fixed")
    assert ours.z.notna().sum() > 20
    for row, result in zip(answers.to_numpy(), ours.itertuples(), strict=True):
        given = ~np.isnan(row)
        patterns, weights, p = like(row[given], MIXED.betas[given])
        if np.ptp(weights) < 1e-9:
            assert np.isnan(result.p)
            continue
        deviations = weights - p @ weights
        own = deviations[(patterns == row[given]).all(axis=1)]
        z = normal_score(own, p @ deviations**2, p @ deviations**3)
        assert result.p == pytest.approx(norm.cdf(z[0]), abs=1e-3)
        squares = ((row[given] - p @ patterns) ** 2).sum()
        assert result.infit == pytest.approx(squares / (p @ (patterns - p @ patterns) ** 2).sum())


def test_a_report_counts_people_who_misfit_and_names_none():
    answers = complete(THIRTY, 300).rename(index="pupil-{}".format)
    answers.iloc[0] = np.repeat([0, 0, 1], 10)
    fit = gb.calibrate(answers)
    assert gb.person_fit(answers, fit.bank).p.idxmin() == "pupil-0"
    html = gb.calibration_report(fit, answers).html
    assert "Person fit" in html and "pupil-" not in html


def test_the_variance_ratio_of_a_subscore_matches_enumeration():
    answers = complete(MIXED, 200)
    squares = 0
    variances = 0
    for row in answers.to_numpy():
        patterns, _, p = like(row, MIXED.betas)
        subscores = patterns[:, :2].sum(axis=1)
        squares += (row[:2].sum() - p @ subscores) ** 2
        variances += p @ (subscores - p @ subscores) ** 2
    test = gb.dimension_test(answers, MIXED, ["a", "b"])
    assert test.ratio == pytest.approx(squares / variances)
    assert test.z == pytest.approx(gb.dimension_test(answers, MIXED, ["c", "d", "e"]).z)


@pytest.mark.parametrize(
    ("items", "message"),
    [(["q0"], "no answers to q0"), ([], "Name some"), (MODULES[0], "only within modules")],
)
def test_sets_that_cannot_be_tested_are_refused(routed, items, message):
    with pytest.raises(gb.InputError, match=message):
        gb.dimension_test(routed, THIRTY, items)


def test_the_slope_test_is_the_score_test_of_a_logistic_regression():
    """In a logistic regression with the conditional log odds as offset, on known items."""
    answers = complete(rasch(np.linspace(-1, 1, 6)), 2000)
    group = np.arange(2000) % 2
    bank = gb.calibrate(answers).bank
    scores = answers.sum(axis=1).astype(int).to_numpy()
    by_score = [like(np.arange(6) < r, bank.betas) for r in range(7)]
    chance = np.array([p @ patterns[:, 0] for patterns, _, p in by_score])[scores]
    level = gb.person_estimates(bank).theta.to_numpy()[scores]
    design = np.column_stack([np.ones(2000), group, level, level * group])
    gradient = design.T @ (answers["q1"] - chance)
    information = design.T * chance * (1 - chance) @ design
    full = gradient @ np.linalg.solve(information, gradient)
    nuisance = gradient[:3] @ np.linalg.solve(information[:3, :3], gradient[:3])
    assert gb.slope_differences(answers, group).chi2["q1"] == pytest.approx(full - nuisance)
