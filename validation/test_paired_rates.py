"""Level and power of the paired test, of margins, and of a reference from few people."""

import numpy as np
import pandas as pd
import pytest

import gainbook as gb
from gainbook.change.conditional import score_pairs
from gainbook.change.inference import Rule, all_p
from gainbook.change.paired import RepeatedAnswers, fit_widening, paired_scores, widened
from gainbook.change.reference import reference_p

LOCATIONS = np.linspace(-1, 1, 20)
REPEATING = {"steps": [-2.6, 0, 2.6], "people_sd": 1.8, "view_sd": 1.5}
INDEPENDENT = {"steps": [-1, 0, 1], "people_sd": 1.0, "view_sd": 0.0}
NEAR_THE_FLOOR = {"steps": [3, 5.5, 6], "people_sd": 1.8, "view_sd": 1.5}


def retest(rng, eta, steps, people_sd, view_sd):
    """Two simulated tables, for people with a lasting view of each item."""
    shape = (len(eta), len(LOCATIONS))
    levels = rng.normal(0, people_sd, (len(eta), 1)) + rng.normal(-LOCATIONS, view_sd, shape)
    betas = -np.cumsum([0, *steps])
    tables = []
    for at in (levels, levels + eta[:, None]):
        logits = at[..., None] * np.arange(len(betas)) + betas
        tables.append((logits + rng.gumbel(size=logits.shape)).argmax(axis=-1))
    return tables


@pytest.mark.parametrize(
    ("scenario", "change", "least_power", "least_gain"),
    [(REPEATING, 1.2, 0.44, 0.15), (INDEPENDENT, 0.75, 0, -0.03)],
)
def test_level_and_power_beside_fischers(scenario, change, least_power, least_gain):
    eta = np.repeat([0, change], 10_000)
    tables = [pd.DataFrame(x) for x in retest(np.random.default_rng(1), eta, **scenario)]
    p = {paired: gb.assess_change(*tables, paired=paired).persons.p for paired in (False, True)}
    rates = (pd.DataFrame(p) <= 0.05).groupby(eta).mean()
    print(rates.rename_axis(index="change", columns="paired"))
    assert rates[True][0] <= 0.05
    assert rates[True][change] >= max(least_power, rates[False][change] + least_gain)


@pytest.mark.parametrize("scenario", [REPEATING, INDEPENDENT, NEAR_THE_FLOOR])
@pytest.mark.parametrize("others_sd", [0, 1.5])
def test_the_level_with_a_spacing_from_50_people(scenario, others_sd):
    """Half of each study are unchanged. They are tested, and count towards the spacing too."""
    rng = np.random.default_rng(2)
    betas = gb.calibrate(np.vstack(retest(rng, np.zeros(1000), **scenario))).bank.betas
    flagged = []
    for _ in range(150):
        eta = np.concatenate([np.zeros(25), rng.normal(others_sd, others_sd, 25)])
        answers = RepeatedAnswers(*retest(rng, eta, **scenario), betas)
        p, _ = all_p(paired_scores(widened(answers, fit_widening(answers))), Rule(), None)
        flagged.append(p[eta == 0] <= 0.05)
    print(f"others' sd {others_sd}: level {np.mean(flagged):.3f}")
    assert np.mean(flagged) <= 0.05


@pytest.mark.parametrize("sd", [0, 0.3, 0.6, 1.0])
@pytest.mark.parametrize("items", [9, 20])
def test_a_reference_from_25_controls(items, sd):
    rng = np.random.default_rng(3)
    form = gb.ItemBank.from_thresholds(
        {i: [at - 1, at, at + 1] for i, at in enumerate(np.linspace(-1, 1, items))}
    )

    def untreated(count):
        theta = rng.normal(size=count)
        levels = theta, theta + rng.normal(0.3, sd, count)
        return [gb.simulate(form, x, rng=rng).sum(axis=1).to_numpy() for x in levels]

    (r1, r2), counts = np.unique(untreated(100_000), axis=1, return_counts=True)
    pairs = score_pairs(r1, r2, form)

    def flagged(reference):
        p, _ = reference_p(pairs, reference, "two-sided")
        return np.average(p <= 0.05, weights=counts)

    references = [gb.retest_reference(*untreated(25), form) for _ in range(300)]
    ours = np.mean([flagged(x) for x in references])
    as_known = np.mean([flagged(gb.RetestReference(x.shift, x.sd)) for x in references])
    true = flagged(gb.RetestReference(0.3, sd))
    print(f"{items} items, sd {sd}: {ours:.3f}; taken as known {as_known:.3f}; true {true:.3f}")
    assert ours <= 0.05 and abs(ours - true) <= 0.01


@pytest.mark.parametrize("theta", [-2, -1, 0, 1, 2])
def test_false_claims_at_a_margin_in_points(theta):
    """People whose expected total falls or rises by exactly the margin, on the PHQ-9."""
    bank = gb.calibrate(gb.nhanes_phq9()).bank
    rng = np.random.default_rng(4)
    grid = np.linspace(-8, 8, 801)
    expected = gb.score_distribution(bank, grid) @ np.arange(28)
    start = np.interp(theta, grid, expected)
    for end in [x for x in (start - 5, start + 5) if 0 < x < 27]:
        levels = theta, np.interp(end, expected, grid)
        tables = [gb.simulate(bank, np.full(20_000, x), rng=rng) for x in levels]
        trust = ["lowest", "direction", "bank"]  # with everyone at one level, no item correlates
        persons = gb.assess_change(*tables, bank, margin_points=5, trust=trust).persons
        rate = persons.verdict.str.contains("margin").mean()
        print(f"from {start:.1f} to {end:.1f} points: {rate:.3f}")
        assert rate <= 0.05
