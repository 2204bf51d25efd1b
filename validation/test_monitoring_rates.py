"""False alarms and power of `monitor` on simulated PHQ-9 courses, beside the plain tests."""

import numpy as np
import pandas as pd
import pytest

import gainbook as gb

PHQ9 = gb.calibrate(gb.nhanes_phq9()).bank
LEVELS = [-5, -3, -2, -1, 0, 1, 2, 4]  # expected totals from 0.1 to 26.9


def courses(levels, people, rng, fluctuation=0.0):
    theta = rng.normal(levels, fluctuation, (people, len(levels))).ravel()
    index = pd.MultiIndex.from_product([range(people), range(len(levels))])
    return gb.simulate(PHQ9, pd.Series(theta, index), rng=rng)


def alarmed(answers, **options):
    return (gb.monitor(answers, PHQ9, **options).persons["alarms"] > 0).mean()


def against_the_first(answers):
    """Person by later visit: whether Fischer's test flags it."""
    totals = answers.sum(axis=1).unstack().to_numpy().T
    return np.array([gb.change_test(totals[0], x, PHQ9).p <= 0.05 for x in totals[1:]]).T


@pytest.mark.parametrize("level", LEVELS)
def test_false_alarms_over_20_visits(level):
    rng = np.random.default_rng(1)
    answers = courses([level] * 20, 4000, rng)
    complete = alarmed(answers)
    skipping = alarmed(answers.mask(rng.random(answers.shape) < 0.2))
    plain = against_the_first(answers).any(axis=1).mean()
    print(f"\nlevel {level}: {complete:.3f}, 20% skipped {skipping:.3f}; plain {plain:.3f}")
    assert max(complete, skipping) <= 0.05


@pytest.mark.parametrize("fluctuation", [0.3, 0.5, 1.0])
def test_false_alarms_with_fluctuation_and_its_reference(fluctuation):
    rng = np.random.default_rng(2)
    reference = gb.RetestReference(-0.3, fluctuation * np.sqrt(2))
    rates = []
    for level in LEVELS:
        answers = courses([level + 0.3] + [level] * 19, 2000, rng, fluctuation)
        rates.append(alarmed(answers, reference=reference))
    without = alarmed(courses([0] * 20, 1000, rng, fluctuation))
    print(f"\nfluctuation {fluctuation}: {np.round(rates, 3)}; no reference, at 0: {without:.3f}")
    assert max(rates) <= 0.07


@pytest.mark.parametrize("controls", [25, 100])
def test_false_alarms_on_average_over_estimated_references(controls):
    rng = np.random.default_rng(3)
    rates = []
    for _ in range(100):
        theta = rng.normal(-0.5, 1, controls)
        twice = [gb.simulate(PHQ9, rng.normal(theta, 0.5), rng=rng).sum(axis=1) for _ in range(2)]
        reference = gb.retest_reference(*twice, PHQ9)
        rates.append(alarmed(courses([0] * 20, 150, rng, 0.5), reference=reference))
    print(f"\nreferences from {controls} people: {np.mean(rates):.3f}")
    assert np.mean(rates) <= 0.05


@pytest.mark.parametrize(("step", "least"), [(-1, 0.65), (1, 0.75)])
def test_power_for_a_step_after_four_of_eight_visits(step, least):
    answers = courses([0] * 4 + [step] * 4, 10_000, np.random.default_rng(4))
    power = alarmed(answers)
    plain = against_the_first(answers)[:, -1].mean()
    short = alarmed(answers, horizon=8)
    print(f"\nstep {step}: {power:.3f}, horizon 8 {short:.3f}; first against last {plain:.3f}")
    assert power >= least


@pytest.mark.parametrize("step", [-0.5, -1, -2])
def test_false_relapses_after_a_real_improvement(step):
    answers = courses([0] * 4 + [step] * 16, 3000, np.random.default_rng(5))
    verdicts = gb.monitor(answers, PHQ9, better="lower").visits["verdict"]
    rate = verdicts.eq("worsened").groupby(level=0).any().mean()
    print(f"\nstep {step}: ever called worsened {rate:.3f}")
    assert rate <= 0.05


def test_a_relapse_is_seen():
    answers = courses([0] * 4 + [-1.5] * 6 + [0] * 4, 3000, np.random.default_rng(6))
    rate = gb.monitor(answers, PHQ9, better="lower").persons["attention"].eq("relapse").mean()
    print(f"\nrelapses seen within four visits: {rate:.3f}")
    assert rate >= 0.85


def test_the_review_holds_its_level_and_dates_the_step():
    rng = np.random.default_rng(7)
    steady = gb.monitor(courses([0] * 8, 4000, rng), PHQ9).review
    stepped = gb.monitor(courses([0] * 4 + [-1] * 4, 2000, rng), PHQ9).review
    level, power = ((x[["p_trend", "p_step"]] <= 0.05).mean() for x in (steady, stepped))
    dated = stepped.dropna()
    covered = ((dated["earliest"] <= 4) & (dated["latest"] >= 4)).mean()
    print(f"\nlevel {level.round(3).to_dict()}, power {power.round(3).to_dict()}")
    print(
        f"the step is dated exactly in {dated['step_at'].eq(4).mean():.3f}, covered {covered:.3f}"
    )
    assert level.max() <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 4000)
    assert power["p_step"] >= 0.9 and covered >= 0.95


@pytest.mark.parametrize("level", LEVELS)
def test_a_visit_s_band_covers(level):
    rng = np.random.default_rng(8)
    answers = courses([level], 4000, rng)
    visits = gb.monitor(answers.mask(rng.random(answers.shape) < 0.1), PHQ9).visits
    true = gb.score_distribution(PHQ9, level) @ np.arange(28)
    covered = ((visits["points_low"] <= true) & (true <= visits["points_high"])).mean()
    print(f"\nlevel {level}: {covered:.3f}")
    assert covered >= 0.95
