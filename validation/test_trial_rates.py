"""Level, power and coverage of the latent regression, beside the plain analyses of totals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from real_answers import depression_trials, retests
from scenarios import (
    ADMITTED,
    FLOOR,
    MID_SCALE,
    PHQ9,
    SOME_RESPOND,
    TRUSTED,
    ancova,
    expected_total,
    last_row,
    whole_classes,
    with_dropout,
)
from scipy import stats

import gainbook as gb

TRIALS = 1000
EFFECTS = {"mid-scale": MID_SCALE, "admitted": ADMITTED, "floor": FLOOR}
NULLS = {name: x.null() for name, x in EFFECTS.items()} | {"15 an arm": MID_SCALE.null(size=15)}


def rates(title, study, runs=TRIALS):
    rng = np.random.default_rng(2027)
    means = pd.DataFrame([study(rng) for _ in range(runs)]).mean()
    print(f"\n{title}, {runs} runs: {means.round(3).to_dict()}")
    return means


def beside_ancova(waves, arm, truth=0.0, **design):
    row = last_row(waves, arms=arm, **{"randomized": True, "entry": False, **design})
    return {
        "ours": row.points_p <= 0.05,
        "in logits": row.p <= 0.05,
        "ancova": ancova(waves, arm)[1] <= 0.05,
        "covered": row.points_low <= truth <= row.points_high,
    }


def holds_level(found):
    return found[["ours", "in logits"]].between(0.03, 0.07).all()


@pytest.mark.parametrize("name", EFFECTS)
def test_power_is_ancovas(name):
    scenario = EFFECTS[name]
    truth = scenario.true_points()
    found = rates(name, lambda rng: beside_ancova(*scenario.draw(rng), truth))
    assert found["ours"] >= found["ancova"] - 0.02 and found["covered"] >= 0.92


@pytest.mark.parametrize("name", NULLS)
def test_the_level_without_an_effect(name):
    assert holds_level(rates(f"{name}, null", lambda rng: beside_ancova(*NULLS[name].draw(rng))))


@pytest.mark.parametrize("randomized", [True, False])
def test_the_level_when_dropout_depends_on_the_baseline(randomized):
    def study(rng):
        waves, arm = MID_SCALE.null(size=150).draw(rng)
        return beside_ancova(with_dropout(waves, arm, rng), arm, randomized=randomized)

    assert holds_level(rates(f"dropout, randomized={randomized}", study))


@pytest.mark.parametrize("sizes", [(20,) * 12, (5, 10, 20, 45, 45, 20, 10, 5, 10, 30, 30, 10)])
def test_the_level_when_classes_are_assigned_whole(sizes):
    def study(rng):
        waves, arm, classes = whole_classes(rng, sizes)
        return beside_ancova(waves, arm, clusters=classes)

    assert holds_level(rates(f"classes of {sizes}", study))


def test_the_level_when_groups_differ_from_the_start():
    def study(rng):
        arm = np.arange(128) % 2
        theta = rng.multivariate_normal([-1, -1], [[1, 0.5], [0.5, 1]], 128).T + arm
        waves = {
            "pre": gb.simulate(PHQ9, theta[0], rng=rng),
            "post": gb.simulate(PHQ9, theta[1], rng=rng),
        }
        return beside_ancova(waves, arm, randomized=False)

    assert holds_level(rates("unlike groups", study, 2 * TRIALS))


def test_points_are_covered_when_some_respond_greatly():
    truth = SOME_RESPOND.true_points()
    found = rates("some respond", lambda rng: beside_ancova(*SOME_RESPOND.draw(rng), truth))
    assert found["covered"] >= 0.89


@pytest.mark.parametrize(("change", "correlation"), [(0, 1), (0, 0.6), (-0.5, 1)])
def test_a_cohort_that_was_admitted_by_its_score(change, correlation):
    scenario = replace(ADMITTED.null(size=32), change=change, correlation=correlation)

    def study(rng):
        waves, _ = scenario.draw(rng)
        stated = last_row(waves, entry=10)
        return {
            "stated": stated.p <= 0.05,
            "covered": stated.low <= change <= stated.high,
            "unstated": last_row(waves).p <= 0.05,
            "t test": stats.ttest_rel(*(x.sum(axis=1) for x in waves.values())).pvalue <= 0.05,
        }

    found = rates(f"entry, change {change}, correlation {correlation}", study, 500)
    assert found["covered"] >= 0.91
    assert found["stated"] > 0.5 if change else found["stated"] <= 0.09


def test_no_cut_is_seen_in_answers_that_have_none(real_data):
    rng = np.random.default_rng(1)
    asked = {}
    for name, tables in retests(real_data):
        bank = gb.assess_change(*tables, forms="fixed").bank
        people = tables[0].dropna(how="all").index
        samples = [people, *(people[rng.permutation(len(people))[:50]] for _ in range(20))]
        waves = [{t: x[x.index.isin(own)] for t, x in enumerate(tables)} for own in samples]
        results = [gb.assess_waves(x, bank, forms="fixed", trust=TRUSTED) for x in waves]
        asked[name] = [bool(x.growth.cuts) for x in results]
    table = pd.DataFrame(asked)
    print(f"\nasked on whole sets: {list(table.columns[table.iloc[0]])}")
    print(f"on samples of 50: {table[1:].mean(axis=None):.3f}", table[1:].mean().to_dict())
    assert table[1:].mean(axis=None) < 0.05


@pytest.mark.parametrize("name", ["CES-D", "HELP"])
def test_the_level_on_real_answers_with_arms_shuffled(real_data, name):
    waves = dict(enumerate(dict(depression_trials(real_data))[name]))
    waves = {t: x.astype(float) for t, x in waves.items()}
    bank = gb.assess_waves(waves).bank
    people = pd.concat(waves.values()).index.unique()

    def study(rng):
        arms = pd.Series(rng.permutation(len(people)) % 2, people)
        trial = gb.growth(waves, bank, arms=arms, randomized=True, entry=False, trust=TRUSTED)
        p = trial.means.xs("1 - 0", level="arm").p
        return {
            "each wave": (p <= 0.05).mean(),
            "across arms": trial.across_arms.p <= 0.05,
            "conclusion": not trial.conclusion.startswith("Nothing"),
        }

    found = rates(f"{name}, shuffled", study, 500)
    assert found[:2].between(0.03, 0.07).all() and found["conclusion"] <= 0.08


def test_coverage_with_an_estimated_bank_and_different_forms():
    bank = gb.ItemBank.from_thresholds(
        {i: [x - 0.7, x + 0.7] for i, x in enumerate(np.linspace(-1, 1, 16))}
    )
    forms = [bank[bank.items[:10]], bank[bank.items[6:]]]
    levels = np.random.default_rng(0).normal(size=100_000)
    truth = np.mean(expected_total(levels + 0.5, bank) - expected_total(levels, bank))

    def study(rng):
        theta = rng.multivariate_normal([0, 0.5], [[1, 0.7], [0.7, 1]], 200).T
        waves = {t: gb.simulate(form, theta[t], rng=rng) for t, form in enumerate(forms)}
        earlier = gb.calibrate(gb.simulate(bank, rng.normal(size=150), rng=rng), trust=TRUSTED).bank
        banks = {"here": None, "earlier": earlier}
        banks["taken as exact"] = gb.ItemBank.from_thresholds(earlier.thresholds)
        covered = {}
        for name, given in banks.items():
            row = last_row(waves, given, entry=False)
            covered[f"{name}, logits"] = row.low <= 0.5 <= row.high
            covered[f"{name}, points"] = row.points_low <= truth <= row.points_high
        return covered

    assert rates("estimated banks", study)[:4].min() >= 0.92


@pytest.mark.parametrize(("scenario", "dropout"), [(MID_SCALE, 0), (FLOOR, 0.25)])
def test_a_planned_trial_has_its_power(scenario, dropout):
    setting = {"mean": scenario.mean, "sd": scenario.sd, "correlation": scenario.correlation}
    size = gb.trial_size(PHQ9, scenario.effect, dropout=dropout, **setting)

    def study(rng):
        waves, arm = replace(scenario, size=size).draw(rng)
        waves["post"] = waves["post"][rng.random(len(arm)) >= dropout]
        return beside_ancova(waves, arm)

    assert 0.76 < rates(f"planned, {size} an arm, dropout {dropout}", study)["ours"] < 0.85


@pytest.mark.parametrize("effect", [0, -1])
def test_the_difference_in_responders(effect):
    def study(rng):
        waves, arm, classes = whole_classes(rng, effect=effect)
        found = {}
        for name, clusters in {"ours": classes, "classes ignored": None}.items():
            options = {"arms": arm, "clusters": clusters, "better": "lower", "trust": TRUSTED}
            row = gb.assess_change(*waves.values(), PHQ9, **options).responders.iloc[-1]
            found[name] = not row.low <= 0 <= row.high
        return found

    found = rates(f"responders, effect {effect}", study, 500)
    assert found["ours"] > 0.5 if effect else found["ours"] <= 0.07


def test_a_survey_with_weights_and_schools():
    """Schools of higher levels are sampled more often, and weighted down."""
    share_above = 1 - stats.norm.cdf(1, [-0.5, -0.2], np.hypot(0.5, 0.8)).mean()

    def study(rng):
        schools = rng.normal(0.25, 0.5, 40)
        school = np.arange(800) // 20
        weights = (stats.norm.pdf(schools, 0, 0.5) / stats.norm.pdf(schools, 0.25, 0.5))[school]
        pupils = pd.DataFrame({"girl": np.arange(800) % 2})
        theta = rng.normal(schools[school] - 0.5 + 0.3 * pupils.girl, 0.8)
        answers = gb.simulate(PHQ9, theta, rng=rng)
        fit = gb.regress(answers, PHQ9, pupils, weights=weights, clusters=school, trust=TRUSTED)
        above = fit.above(1).iloc[0]
        intercept, girl = abs(fit.coef.estimate - [-0.5, 0.3]) < 2.02 * fit.coef.se
        estimates = gb.person_estimates(PHQ9, responses=answers, trust=TRUSTED).theta
        return {
            "intercept": intercept,
            "slope": girl,
            "share": abs(above.estimate - share_above) < 2.02 * above.se,
            "found": fit.coef.estimate["girl"] > 2.02 * fit.coef.se["girl"],
            "bias of the share": above.estimate - share_above,
            "by estimates": np.average(estimates > 1, weights=weights) - share_above,
        }

    found = rates("survey", study)
    assert found[:3].min() >= 0.92 and abs(found["bias of the share"]) < 0.003
