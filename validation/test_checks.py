"""False alarms and power of the checks on the model, on simulated answers.

An alarm is what a report would flag: any item or pair after Holm's correction, or an overall test
at 5%. For person fit it is the share of people with p <= .05.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import gainbook as gb
from gainbook.support.multiplicity import holm

MOST_FALSE_ALARMS = 0.07
STUDIES = 200  # in each setting, which takes two minutes for all


@dataclass(frozen=True)
class Setting:
    thresholds: np.ndarray
    people: int
    mean: float = 0.0
    sd: float = 1.2
    design: str = "complete"


THREE_MODULES = np.concatenate([np.linspace(-1, 1, 10) + at for at in (0, -1, 1)])[:, None]
SETTINGS = {
    "mid-scale": Setting(np.linspace(-1, 1, 10)[:, None] + [-0.6, 0.6], 500),
    "floor": Setting(np.linspace(-1, 1, 9)[:, None] + [-0.7, 0.3, 0.4], 100, -2.4, 1.5),
    "booklets": Setting(THREE_MODULES, 900, design="booklets"),
    "routed": Setting(THREE_MODULES, 2000, design="routed"),
}
FAULTY = 4  # the item that gets the fault, with the next one if it takes two


def simulated(setting, rng, fault=None):
    """Answers and groups. The second group's mean is 0.5 higher."""
    people = setting.people
    items = len(setting.thresholds)
    group = np.repeat([0, 1], people // 2)
    theta = rng.normal(setting.mean - 0.25 + 0.5 * group, setting.sd)
    levels = np.tile(theta[:, None], items)
    location = setting.thresholds[FAULTY].mean()
    if fault == "flat item":
        levels[:, FAULTY] = location + 0.3 * (theta - location)
    if fault == "shift":
        levels[:, FAULTY] -= 0.8 * group
    if fault == "slopes":
        levels[:, FAULTY] = location + np.where(group, 2, 0.4) * (theta - location)
    if fault == "two dimensions":  # which correlate 0.5
        own = rng.normal(0, setting.sd * np.sqrt(0.75), people)
        levels[:, ::2] = (setting.mean + 0.5 * (theta - setting.mean) + own)[:, None]

    logits = np.cumsum(levels[:, :, None] - setting.thresholds, axis=2)
    logits = np.pad(logits, [(0, 0), (0, 0), (1, 0)])
    scores = (logits + rng.gumbel(size=logits.shape)).argmax(axis=2).astype(float)
    if fault == "copied answers":
        copies = rng.random(people) < 0.3
        scores[copies, FAULTY + 1] = scores[copies, FAULTY]
    if fault == "random answers":
        scores[::20] = rng.integers(logits.shape[2], size=scores[::20].shape)

    module = np.arange(items) // 10
    if setting.design == "booklets":
        scores[rng.integers(3, size=people)[:, None] == module] = np.nan
    if setting.design == "routed":
        withheld = np.where(scores[:, :10].sum(axis=1) > 5, 1, 2)
        scores[withheld[:, None] == module] = np.nan
    return pd.DataFrame(scores).add_prefix("q"), group


TRUST = ["lowest", "highest", "items", "direction"]


def any_flagged(table):
    return (table["p_adjusted"] <= 0.05).any()


RULES = gb.Routing(
    modules={"start": "q?", "easy": "q1?", "hard": "q2?"},
    paths={"low": [("start", 0, 5), "easy"], "high": [("start", 6, 10), "hard"]},
    score="module",
)


def checks(answers, group, forms=None, routing=None):
    """Each check, as a function that says whether it raises an alarm."""
    rows = gb.Responses.of(answers)
    bank = gb.calibrate(rows, forms=forms, routing=routing, trust=TRUST).bank
    stated = {"forms": forms}
    trusted = {"forms": forms, "trust": TRUST}

    def item_fit():
        return (holm(gb.item_fit(rows, bank, **stated).infit_p.dropna().to_numpy()) <= 0.05).any()

    return {
        "item fit": item_fit,
        "dependence": lambda: any_flagged(gb.residual_correlations(rows, bank, **stated)),
        "one dimension": lambda: gb.dimension_test(rows, bank, **stated).p <= 0.05,
        "person fit": lambda: (gb.person_fit(rows, bank, **stated).p.dropna() <= 0.05).mean(),
        "random people": lambda: (gb.person_fit(rows, bank, **stated).p[::20] <= 0.05).mean(),
        "Andersen, by score": lambda: gb.andersen_test(rows, **trusted).p <= 0.05,
        "Andersen, by group": lambda: gb.andersen_test(rows, group, **trusted).p <= 0.05,
        "shifts, by score": lambda: any_flagged(gb.item_differences(rows, **trusted)),
        "shifts, by group": lambda: any_flagged(gb.item_differences(rows, group, **trusted)),
        "slopes": lambda: any_flagged(gb.slope_differences(rows, group, **trusted)),
    }


def alarm_rates(setting, studies, names, fault=None, forms=None):
    """By check: the share of alarms among the studies that allow it, and their number."""
    rng = np.random.default_rng(1)
    routing = RULES if setting.design == "routed" and forms is None else None
    outcomes = {name: [] for name in names}
    for _ in range(studies):
        with suppress(gb.InputError):  # the answers may not determine the items
            jobs = checks(*simulated(setting, rng, fault), forms, routing)
            for name in names:
                with suppress(gb.InputError):
                    outcomes[name].append(float(jobs[name]()))
    return pd.DataFrame(
        {name: pd.Series(x, dtype=float).agg(["mean", "size"]) for name, x in outcomes.items()}
    ).T


PLANTED = {
    "item fit": "flat item",
    "dependence": "copied answers",
    "one dimension": "two dimensions",
    "random people": "random answers",
    "Andersen, by score": "flat item",
    "Andersen, by group": "shift",
    "shifts, by score": "flat item",
    "shifts, by group": "shift",
    "slopes": "slopes",
}
ALL_CHECKS = [name.replace("random people", "person fit") for name in PLANTED]


def test_false_alarms():
    rates = pd.concat({name: alarm_rates(x, STUDIES, ALL_CHECKS) for name, x in SETTINGS.items()})
    print(f"\nFalse alarms:\n{rates.round(3).to_string()}")
    assert (rates["size"].drop("floor") == STUDIES).all()
    # 200 studies cannot tell 5% from 7%, so a cell above the bar is run on to ten times as many.
    for setting, check in rates.index[rates["mean"] > MOST_FALSE_ALARMS]:
        rate = alarm_rates(SETTINGS[setting], 10 * STUDIES, [check]).loc[check, "mean"]
        print(f"{setting}, {check}, in {10 * STUDIES} studies: {rate:.3f}")
        assert rate <= MOST_FALSE_ALARMS


def test_conditioning_on_the_total_fails_under_routing():
    rates = alarm_rates(SETTINGS["routed"], 10, ALL_CHECKS, forms="fixed")
    print(f"\nFalse alarms, routed but declared fixed:\n{rates.round(3)}")
    assert rates.loc["item fit", "mean"] > 0.9


@pytest.mark.parametrize("name", SETTINGS)
def test_power(name):
    by_check = [alarm_rates(SETTINGS[name], 30, [check], fault) for check, fault in PLANTED.items()]
    rates = pd.concat(by_check).assign(fault=list(PLANTED.values()))
    print(f"\nPower, {name}:\n{rates.round(2)}")
    if name == "mid-scale":
        assert rates["mean"].drop("random people").min() > 0.6
    # Person fit has only one person's answers to go by.
    assert rates.loc["random people", "mean"] > 0.25


def test_slopes_of_0_4_against_2_are_found():
    setting = Setting(np.linspace(-1.5, 1.5, 10)[:, None], 2000, sd=1.0)
    rng = np.random.default_rng(1)
    outcomes = []
    for _ in range(100):
        answers, group = simulated(setting, rng, "slopes")
        flagged = gb.slope_differences(answers, group).p_adjusted <= 0.05
        outcomes.append(
            {
                "found": flagged.iloc[FAULTY],
                "another flagged": flagged.drop(f"q{FAULTY}").any(),
                "by the test of a shift": gb.item_differences(answers, group).p_adjusted.iloc[
                    FAULTY
                ]
                <= 0.05,
            }
        )
    rates = pd.DataFrame(outcomes).mean()
    print(f"\nSlopes of 0.4 against 2:\n{rates}")
    assert rates["found"] >= 0.9


def test_a_large_shift_is_estimated_without_bias():
    rng = np.random.default_rng(1)
    bank = gb.ItemBank.from_thresholds({f"q{i}": [i / 4 - 1.7, i / 4 - 0.5] for i in range(10)})
    harder = gb.ItemBank.from_thresholds(bank.thresholds.add(1.5 * (np.arange(10) == 4), axis=0))
    rows = []
    for _ in range(1000):
        answers = pd.concat([gb.simulate(x, rng.normal(size=500), rng=rng) for x in (bank, harder)])
        rows.append(gb.item_differences(answers, np.repeat([0, 1], 500)).loc["q4"])
    table = pd.DataFrame(rows)
    coverage = (abs(table["shift"] - 1.5) <= 1.96 * table["se"]).mean()
    print(f"\nA shift of 1.5: mean {table['shift'].mean():.3f}, coverage {coverage:.3f}")
    assert table["shift"].mean() == pytest.approx(1.5, abs=0.04)
    assert coverage >= 0.92
