"""The latent regression over occasions, against quadrature, ANCOVA and simulated truths."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scenarios import (
    ADMITTED,
    FLOOR,
    MID_SCALE,
    PHQ9,
    ancova,
    by_quadrature,
    expected_total,
    last_row,
    whole_classes,
    with_dropout,
)
from scipy.stats import binomtest, ttest_rel
from trials import CHANGE, occasions, refused, run, save, stacked

import gainbook as gb


def words(result):
    return " ".join(str(result).split())


def codes(result):
    return [finding.code for finding in result.findings]


@pytest.mark.parametrize(("scenario", "randomized"), [(MID_SCALE, False), (FLOOR, True)])
def test_two_occasions_agree_with_quadrature(scenario, randomized):
    rng = np.random.default_rng(1)
    waves, arm = scenario.draw(rng)
    waves = with_dropout(waves, arm, rng)
    course = gb.growth(waves, PHQ9, arms=arm, randomized=randomized).course
    np.testing.assert_allclose(course.theta, by_quadrature(waves, arm, randomized), atol=0.01)


def test_with_complete_answers_points_are_ancova_and_the_paired_t_test():
    waves, arm = MID_SCALE.draw(np.random.default_rng(2))
    row = last_row(waves, arms=arm, randomized=True)
    difference, p = ancova(waves, arm)
    assert row.points == pytest.approx(difference) and row.p == row.points_p
    assert np.log(row.p) == pytest.approx(np.log(p), rel=0.1)
    paired = ttest_rel(waves["post"].sum(axis=1), waves["pre"].sum(axis=1))
    alone = last_row(waves)[["points_low", "points_high", "points_p"]]
    np.testing.assert_allclose(alone, [*paired.confidence_interval(), paired.pvalue])


def test_the_mean_in_points_is_right_when_a_few_respond():
    rng = np.random.default_rng(1)
    theta, eta = rng.normal(-0.5, 1, 20_000), np.resize([-2, 0.5, 0.5, 0.5, 0.5], 20_000)
    tables = [gb.simulate(PHQ9, x, rng=rng) for x in (theta, theta + eta)]
    row = gb.assess_change(*tables, PHQ9).means.loc["all"]
    truth = np.mean(expected_total(theta + eta) - expected_total(theta))
    assert row.points_low < truth < row.points_high


def test_all_features_together_recover_the_truth():
    """Three arms and waves, classes, a covariate, skips, dropout and latecomers; no bank."""
    rng = np.random.default_rng(3)
    people = pd.DataFrame({"class": np.arange(1800) // 20, "age": rng.normal(size=1800)})
    arm = pd.Series(np.array(["usual", "a", "b"])[people["class"] % 3])
    effect = arm.map({"usual": 0, "a": -0.8, "b": 0})
    start = rng.normal(0, 0.7, 1800) + 0.4 * people.age
    levels = {week: start + rng.normal(0, 0.5, 1800) + effect * week / 8 for week in (0, 4, 8)}
    waves = {}
    for week, theta in levels.items():
        answers = gb.simulate(PHQ9, theta, rng=rng).mask(rng.random((1800, 9)) < 0.03)
        waves[week] = answers[rng.random(1800) > 0.05 + week / 40].sample(frac=1, random_state=1)
    design = {"arms": arm, "control": "usual", "randomized": True, "better": "lower"}
    design |= {"covariates": people[["age"]], "clusters": people["class"]}
    trial = gb.growth(waves, **design)

    means = trial.means.loc[0, 8]
    truth = np.mean(
        expected_total(levels[8][arm == "b"] - 0.8) - expected_total(levels[8][arm == "b"])
    )
    assert means.points_low["a - usual"] < truth < means.points_high["a - usual"]
    assert means.low["a - usual"] < -0.8 < means.high["a - usual"]
    assert trial.across_arms.p < 1e-6 and trial.across_arms.df1 == 2
    assert trial.conclusion.startswith("Arm a (at occasion 4 and 8) did better than the control")
    assert means.n[:3].sum() == len(set().union(*(x.index for x in waves.values())))
    assessed = gb.assess_waves(waves, **design)
    pd.testing.assert_frame_equal(assessed.means, trial.means)
    pd.testing.assert_frame_equal(assessed.comparisons[0, 8].means, means, check_names=False)


def test_changes_from_the_previous_wave_add_up():
    rng = np.random.default_rng(4)
    theta = rng.normal(size=100)
    waves = {t: gb.simulate(PHQ9, theta - t / 4, rng=rng)[t * 10 :] for t in range(8)}
    steps, whole = (gb.growth(waves, PHQ9, against=x).means for x in ("previous", "baseline"))
    np.testing.assert_allclose(steps[["eta", "points"]].cumsum(), whole[["eta", "points"]])
    assert whole.low.iloc[-1] < -7 / 4 < whole.high.iloc[-1]


def test_totals_alone_give_the_means_of_the_answers(in_empty_folder):
    before, after = occasions()
    totals = stacked(*(x.sum(axis=1).to_frame("total") for x in (before, after)))
    save(totals)
    answers = gb.read_answers(
        "a.csv", person="id", time="visit", totals="total", occasions=["pre", "post"]
    )
    bank = gb.read_bank("bank.csv")
    expected = gb.assess_change(before, after, bank).means
    pd.testing.assert_frame_equal(gb.assess_change(answers, bank).means, expected, atol=1e-4)


def test_the_reliability_of_the_gain_is_its_share_of_true_variance():
    rng = np.random.default_rng(5)
    theta = rng.multivariate_normal([-0.5, -1], [[1, 0.8], [0.8, 1]], 20_000).T
    waves = dict(enumerate(gb.simulate(PHQ9, x, rng=rng) for x in theta))
    true_gain = expected_total(theta[1]) - expected_total(theta[0])
    gain = waves[1].sum(axis=1) - waves[0].sum(axis=1)
    trial = gb.growth(waves, PHQ9)
    assert trial.reliability.gain.iloc[0] == pytest.approx(true_gain.var() / gain.var(), abs=0.015)
    np.testing.assert_allclose(trial.covariance, [[1, 0.8], [0.8, 1]], atol=0.04)


def test_no_logits_are_given_from_beyond_the_floor():
    rng = np.random.default_rng(6)
    before = gb.simulate(PHQ9, rng.normal(-1, 1, 30), rng=rng)
    after = 0 * before
    after.iloc[0, :2] = 1
    result = gb.assess_change(before, after, PHQ9, better="lower")
    row = result.means.loc["all"]
    assert np.isnan(row[["eta", "low", "high"]]).all() and row.p == row.points_p < 0.001
    assert row.points == pytest.approx((after - before).sum(axis=1).mean())
    assert "floor or ceiling" in codes(result) and "logits their" not in words(result)


def test_a_cohort_that_was_cut_is_not_tested_until_the_cut_is_stated():
    waves, arm = replace(ADMITTED.null(), correlation=1, change=0).draw(np.random.default_rng(7))
    unstated = gb.assess_change(*waves.values(), PHQ9, arms=arm, randomized=True, include="common")
    assert unstated.means.p.isna().tolist() == [True, True, False]
    assert "possible entry cut" in codes(unstated) and "10 or more" in words(unstated)
    assert "No common change is shown" in words(unstated)
    assert unstated.persons.p.notna().all()
    denied, stated = (last_row(waves, entry=x) for x in (False, 10))
    assert denied.p < 0.01 and stated.low < 0 < stated.high
    assert "beyond regression to the mean" in gb.growth(waves, PHQ9, entry=10).conclusion
    for too_low in (None, 5):
        assert "not tested" in gb.growth(waves, PHQ9, entry=too_low).conclusion


@pytest.mark.parametrize(("wave", "message"), [("pre", "first total"), ("post", "outcome itself")])
def test_a_total_is_no_covariate(wave, message):
    waves, _ = MID_SCALE.draw(np.random.default_rng(1))
    with pytest.raises(gb.InputError, match=message):
        gb.growth(waves, PHQ9, covariates=waves[wave].sum(axis=1).to_frame("total"))


def test_clusters_that_agree_by_luck_do_not_narrow_an_interval():
    """Each arm's two classes are copies of one another."""
    waves, arm = MID_SCALE.draw(np.random.default_rng(1))
    twice = {name: pd.concat([x, x], ignore_index=True) for name, x in waves.items()}
    arms = np.tile(arm, 2).astype(float)
    plain = last_row(twice, arms=arms, control="0")
    clustered = last_row(twice, arms=arms, clusters=arms + 2 * (np.arange(256) // 128))
    assert clustered.points_low < plain.points_low < plain.points_high < clustered.points_high


def test_an_upper_cut_mirrors_a_lower_one():
    waves, _ = ADMITTED.draw(np.random.default_rng(8))
    mirror = gb.ItemBank.from_thresholds(
        {k: -x[::-1].to_numpy() for k, x in PHQ9.thresholds.iterrows()}
    )
    lower = last_row(waves, entry=10)
    upper = last_row({k: 3 - x for k, x in waves.items()}, mirror, entry=(None, 17))
    np.testing.assert_allclose(
        lower[["eta", "low", "high"]], -upper[["eta", "high", "low"]], atol=0.01
    )


def test_an_arm_in_one_cluster_gets_no_interval():
    waves, arm, classes = whole_classes(np.random.default_rng(9), sizes=(30, 30))
    trial = gb.growth(waves, PHQ9, arms=arm, clusters=classes)
    assert trial.means.p.isna().all() and "could not be compared" in trial.conclusion


def test_a_link_without_a_covariance_is_said_to_be_exact():
    rng = np.random.default_rng(10)
    estimated = gb.calibrate(gb.simulate(PHQ9, rng.normal(0, 1, 150), rng=rng)).bank
    theta = rng.normal(size=400)
    forms = [PHQ9[PHQ9.items[:4]], PHQ9[PHQ9.items[4:]]]
    waves = dict(enumerate(gb.simulate(form, theta, rng=rng) for form in forms))
    exact = gb.ItemBank.from_thresholds(estimated.thresholds)
    wide, narrow = (gb.growth(waves, bank, trust=["bank"]) for bank in (estimated, exact))
    assert "exact link" in codes(narrow) and "exact link" not in codes(wide)
    assert (wide.means.high - wide.means.low > 1.5 * (narrow.means.high - narrow.means.low)).all()


def test_responders_have_wilsons_intervals_and_clusters_widen_them():
    waves, arm, classes = whole_classes(np.random.default_rng(11), effect=-1.5)
    options = {"arms": arm, "better": "lower"}
    result = gb.assess_change(*waves.values(), PHQ9, **options)
    improved = int((result.persons.verdict[arm == 1] == "improved").sum())
    table = result.responders
    wilson = binomtest(improved, 120).proportion_ci(method="wilson")
    np.testing.assert_allclose(table.loc["1"], [120, improved / 120, *wilson])
    assert table.share["1 - 0"] == table.share["1"] - table.share["0"] and table.low["1 - 0"] > 0
    clustered = gb.assess_change(*waves.values(), PHQ9, clusters=classes, **options).responders
    assert (clustered.high - clustered.low > table.high - table.low).all()


def test_a_common_change_is_not_printed_when_people_changed_unlike():
    rng = np.random.default_rng(12)
    theta = rng.normal(size=200)
    tables = [gb.simulate(PHQ9, x, rng=rng) for x in (theta, theta - 0.5, rng.normal(size=200))]
    alike, unlike = (gb.assess_change(tables[0], x, PHQ9, include="common") for x in tables[1:])
    assert "if all changed alike" in words(alike)
    assert "if all changed alike" not in words(unlike) and "did not change alike" in words(unlike)


def test_the_planned_size_matches_the_textbook_on_a_long_test():
    """With nearly no error of measurement, ANCOVA needs 2 (1 - rho²) (z + z)² / d² an arm."""
    long = gb.ItemBank.from_thresholds({i: [x] for i, x in enumerate(np.linspace(-3, 3, 990))})
    setting = {"mean": 0, "sd": 0.8, "correlation": 0.5}
    size = gb.trial_size(long, 0.2, **setting)
    assert size == pytest.approx(2 * 0.75 * 2.8016**2 / 0.25**2, rel=0.04)
    assert gb.trial_size(long, 0.2, dropout=0.5, **setting) == 2 * size
    with pytest.raises(gb.InputError, match="not in points"):
        gb.trial_size(PHQ9, -6, **setting)


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"randomized": True}, "Only arms"),
        ({"arms": [0, 1] * 64, "randomized": "yes"}, "True or False"),
        ({"entry": 10}, "began outside"),
        ({"entry": "ten"}, "entry must be"),
        ({"clusters": [1] * 128}, "same cluster"),
        ({"covariates": ["age"]}, "no column 'age'"),
        ({"covariates": {"age": [*range(127), None]}}, "127 has no age"),
        ({"covariates": {"age": [*map(str, range(127)), "old"]}}, "'old' for age"),
        ({"covariates": {"age": [str(20 + i % 40) for i in range(128)]}}, "numbers as text"),
        ({"arms": ["drug", "Drug ", "placebo", "placebo"] * 32}, "differ only in spelling"),
        ({"arms": [0, 1] * 64, "covariates": {"site": ["a", "b"] * 64}}, "follows from the arms"),
    ],
)
def test_a_bad_design_names_its_cause(design, message):
    waves, _ = MID_SCALE.draw(np.random.default_rng(1))
    for analyse in (gb.growth, gb.assess_waves):
        with pytest.raises(gb.InputError, match=message):
            analyse(waves, PHQ9, **design)


def test_too_many_waves_get_verdicts_and_no_means():
    before, _ = occasions(12)
    waves = dict.fromkeys(range(61), before)
    with pytest.raises(gb.InputError, match="at most 60"):
        gb.growth(waves, trust=["direction"])
    assert "No means are given" in words(gb.assess_waves(waves, trust=["direction"]))


def test_the_command_gives_the_packages_summary(in_empty_folder):
    before, after = occasions(120)
    people = pd.DataFrame(
        {"arm": ["a", "b"] * 60, "age": np.arange(120) % 7, "ward": np.arange(120) // 5},
        before.index,
    )
    save(stacked(before, after[:100]).join(people, on="id"))
    flags = "--bank bank.csv --better lower --arm arm --covariates age --clusters ward --out v.csv"
    printed = run(f"{CHANGE} {flags} --randomized --entry none").stdout
    trial = gb.growth(
        {"pre": before, "post": after[:100]},
        gb.read_bank("bank.csv"),
        arms=people.arm,
        randomized=True,
        covariates=people[["age"]],
        clusters=people.ward,
        better="lower",
    )
    assert words(printed).startswith(trial.conclusion) and "24 clusters" in words(printed)
    assert "say so with --randomized" in words(run(f"{CHANGE} {flags}").stdout)
    assert "Correct --entry" in words(refused(f"{CHANGE} {flags} --entry ,12"))
    assert "as in 10" in words(refused(f"{CHANGE} {flags} --entry ten"))


def test_the_people_may_be_described_in_the_first_file_or_in_their_own(in_empty_folder):
    before, after = occasions(80)
    people = pd.DataFrame(
        {"arm": ["a", "b"] * 40, "age": range(80), "ward": np.arange(80) // 5}, before.index
    )
    save(stacked(before, after).join(people, on="id"))
    files = {
        "pre": before.join(people),
        "both": after.join(people),
        "post": after,
        "people": people,
        "bare": before,
    }
    for name, table in files.items():
        table.to_csv(f"{name}.csv")
    flags = "--bank bank.csv --arm arm --covariates age --clusters ward --out v.csv"
    expected = words(run(f"{CHANGE} {flags}").stdout).partition("The arms are compared")[0]
    for given in (
        "pre.csv post.csv",
        "pre.csv both.csv",
        "bare.csv post.csv --arm-file people.csv",
    ):
        assert words(run(f"change {given} --person id --items q* {flags}").stdout).startswith(
            expected
        )
    assert "difference is" in expected


def test_the_growth_on_pie_allows_for_its_link(shared):
    where = {"person": "student", "time": "time", "item_column": "task", "answer_column": "score"}
    answers = gb.read_answers(shared / "data" / "pie_long.csv", ordered=False, **where)
    unlinked = ["81175", "88063"]  # the field test does not connect these to the other items
    linked = gb.calibrate(answers.stacked.drop(columns=unlinked), forms="fixed").bank
    waves = {x: answers[x].drop(columns=unlinked, errors="ignore") for x in ("baseline", "midway")}
    exact = gb.ItemBank.from_thresholds(linked.thresholds)
    with_error, without = (gb.growth(waves, bank).means.iloc[0] for bank in (linked, exact))
    assert without.p < 0.01 and 0.05 < with_error.p < 0.25
