"""Level, power and coverage of anchoring, linking and equating, on simulated answers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

import gainbook as gb

Z = 1.959964
ITEMS = [f"q{i + 1}" for i in range(45)]
OLD_FORM = ITEMS[:30]
NEW_FORM = ITEMS[15:]
ANCHORS = ITEMS[15:30]
MOVED = ANCHORS[:3]
NEW_MEAN = 0.3


def true_thresholds(steps):
    """Item by step, on the scale on which the old form is centred."""
    locations = np.random.default_rng(0).uniform(-1.5, 1.5, len(ITEMS))
    table = pd.DataFrame(np.add.outer(locations, steps), ITEMS)
    return table - table.loc[OLD_FORM].to_numpy().mean()


RASCH = true_thresholds([0.0])
PARTIAL_CREDIT = true_thresholds([-0.8, 0.0, 0.8])


def answers(thresholds, people, mean, rng):
    return gb.simulate(
        gb.ItemBank.from_thresholds(thresholds), rng.normal(mean, 1, people), rng=rng
    )


def rates(title, studies):
    means = pd.DataFrame(studies).mean()
    print(f"\n{title}, {len(studies)} studies: {means.round(3).to_dict()}")
    return means


def anchored_study(truth, old_people, new_people, rng):
    old = gb.calibrate(answers(truth.loc[OLD_FORM], old_people, 0, rng)).bank
    new_answers = answers(truth.loc[NEW_FORM], new_people, NEW_MEAN, rng)
    outcome = {}
    for name, anchors in {"": old, "as exact: ": replace(old, cov=None)}.items():
        fit = gb.calibrate(new_answers, method="mml", anchors=anchors)
        errors = fit.bank.thresholds.to_numpy() - truth.loc[NEW_FORM].to_numpy()
        covered = abs(errors) < Z * fit.se.to_numpy()
        outcome[f"{name}alarm"] = any(x.code == "anchors disagree" for x in fit.findings)
        outcome[f"{name}mean covered"] = abs(fit.mean - NEW_MEAN) < Z * fit.cov.iloc[-2, -2] ** 0.5
        outcome[f"{name}new items covered"] = covered[len(ANCHORS) :].mean()
    return outcome


@pytest.mark.parametrize(
    ("truth", "old_people", "new_people"),
    [(RASCH, 2000, 2000), (RASCH, 500, 5000), (PARTIAL_CREDIT, 500, 5000)],
    ids=["rasch 2000 2000", "rasch 500 5000", "partial credit 500 5000"],
)
def test_sound_anchors_keep_the_alarm_at_its_level_and_intervals_cover(
    truth, old_people, new_people, request
):
    rng = np.random.default_rng(1)
    studies = [anchored_study(truth, old_people, new_people, rng) for _ in range(300)]
    found = rates(request.node.callspec.id, studies)
    assert found["alarm"] <= 0.025 < found["as exact: alarm"]  # its level is 1%
    assert 0.925 <= found["mean covered"] <= 0.975
    assert 0.935 <= found["new items covered"] <= 0.965


def linked_study(old, truth, later, rng):
    new = gb.calibrate(answers(later.loc[NEW_FORM], 2000, NEW_MEAN, rng)).bank
    true_shift = later.loc[NEW_FORM].to_numpy().mean()
    is_sound = (later == truth).all(axis=1)[ANCHORS]

    outcome = {}
    linked = gb.link(new, old)
    for name, one in {"": linked, "no cov: ": gb.link(new, replace(old, cov=None))}.items():
        outcome[f"{name}all found"] = not one.anchors.kept[MOVED].any()
        outcome[f"{name}sound set aside"] = not one.anchors.kept[is_sound].all()
        outcome[f"{name}covered"] = abs(one.shift - true_shift) < Z * one.se
    outcome["bias"] = linked.shift - true_shift
    outcome["mean-mean bias"] = linked.mean_mean - true_shift
    plain_se = np.mean(old[ANCHORS].cov.to_numpy() + new[ANCHORS].cov.to_numpy()) ** 0.5
    outcome["mean-mean covered"] = abs(linked.mean_mean - true_shift) < Z * plain_se

    errors = (linked.bank.thresholds.to_numpy() - later.to_numpy()).ravel()
    outcome["joined covered"] = np.mean(abs(errors) < Z * np.sqrt(np.diag(linked.bank.cov)))
    mark = gb.equate(linked, "*", "*").table.loc[pass_mark(truth)]
    outcome["pass mark covered"] = abs(mark.equated - true_equivalent(truth, later)) < Z * mark.se
    return outcome


def pass_mark(truth):
    return 18 * truth.shape[1]


def true_equivalent(truth, later):
    def true_score(thresholds, theta):
        odds = np.exp(np.cumsum(theta - thresholds, axis=1))
        return np.sum(odds @ np.arange(1, odds.shape[1] + 1) / (1 + odds.sum(axis=1)))

    first = truth.loc[OLD_FORM].to_numpy()
    theta = brentq(lambda level: true_score(first, level) - pass_mark(truth), -5, 5)
    return true_score(later.loc[NEW_FORM].to_numpy(), theta)


@pytest.mark.parametrize("truth", [RASCH, PARTIAL_CREDIT], ids=["rasch", "partial credit"])
def test_a_link_finds_drifted_anchors_and_covers(truth, request):
    rng = np.random.default_rng(2)
    drifted = truth.add(0.8 * truth.index.isin(MOVED), axis=0)
    olds = [gb.calibrate(answers(truth.loc[OLD_FORM], 2000, 0, rng)).bank for _ in range(700)]
    found = {}
    for name, later in {"no drift": truth, "3 of 15 moved": drifted}.items():
        studies = [linked_study(old, truth, later, rng) for old in olds]
        found[name] = rates(f"{request.node.callspec.id}, {name}", studies)
    found = pd.DataFrame(found).T
    assert (found[["sound set aside", "no cov: sound set aside"]] <= 0.07).all(axis=None)
    covered = found[["covered", "no cov: covered", "joined covered", "pass mark covered"]]
    assert (covered >= 0.92).all(axis=None)
    assert found.loc["3 of 15 moved", "all found"] >= 0.9
    assert found.loc["3 of 15 moved", "mean-mean covered"] < 0.05
