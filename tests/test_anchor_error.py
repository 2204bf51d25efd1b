"""The error of anchors in an anchored calibration, against refits with the anchors moved."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gainbook as gb

TRUTH = gb.ItemBank.from_thresholds({f"q{i}": np.cos(i) + np.array([-0.6, 0.6]) for i in range(7)})
ANCHORS = ["q4", "q1", "q2"]


def answers(people, seed):
    rng = np.random.default_rng(seed)
    return gb.simulate(TRUTH, rng.normal(0.2, 1, people), rng=rng)


def codes(fit):
    return [finding.code for finding in fit.findings]


def estimates(fit):
    populations = [] if fit.mean is None else np.c_[fit.mean, fit.sd].ravel()
    return np.append(fit.bank.thresholds.to_numpy().ravel(), populations)


def covariance_by_refits(table, anchors, **options):
    """Move the anchors a little along each axis of their covariance, and calibrate again."""
    exact = gb.calibrate(table, anchors=replace(anchors, cov=None), **options)
    covariance = exact.cov.to_numpy().copy()
    variances, axes = np.linalg.eigh(anchors.cov)
    for variance, axis in zip(variances, axes.T, strict=True):
        if variance > 1e-10:
            moved = gb.ItemBank.from_thresholds(anchors.thresholds + 1e-3 * axis.reshape(-1, 2))
            slope = estimates(gb.calibrate(table, anchors=moved, **options)) - estimates(exact)
            covariance += variance * np.outer(slope, slope) / 1e-6
    return covariance


@pytest.mark.parametrize("model", ["pcm", "rsm"])
@pytest.mark.parametrize(
    "options", [{}, {"method": "mml"}, {"method": "mml", "groups": np.arange(6000) % 2}]
)
def test_the_covariance_is_that_of_refits(model, options):
    anchors = gb.calibrate(answers(3000, 1), model=model).bank[ANCHORS]
    table = answers(6000, 2)
    fit = gb.calibrate(table, anchors=anchors, model=model, **options)
    expected = covariance_by_refits(table, anchors, model=model, **options)
    # The two take their derivatives at the free and at the anchored peak, which differ a little.
    scale = np.sqrt(np.outer(expected.diagonal(), expected.diagonal()))
    assert (abs(fit.cov.to_numpy() - expected) / scale).max() < 0.03
    assert fit.bank[ANCHORS].cov.to_numpy() == pytest.approx(anchors.cov.to_numpy())
    assert fit.se.to_numpy().ravel() ** 2 == pytest.approx(np.diag(fit.bank.cov))
    assert codes(fit) == ["anchors"]


def test_one_anchor_adds_its_variance_to_every_item_and_to_the_mean():
    table = answers(500, 2).clip(upper=1)
    anchor = gb.calibrate(answers(200, 1).clip(upper=1)).bank[["q1"]]
    fit = gb.calibrate(table, method="mml", anchors=anchor)
    exact = gb.calibrate(table, method="mml", anchors=replace(anchor, cov=None))
    added = np.diag(fit.cov) - np.diag(exact.cov)
    assert added == pytest.approx([anchor.cov.iloc[0, 0]] * 8 + [0])


def test_a_small_old_sample_raises_no_alarm_but_a_moved_anchor_does():
    old = gb.calibrate(answers(300, 1)).bank[[*ANCHORS, "q5"]]
    table = answers(6000, 2)
    assert codes(gb.calibrate(table, anchors=old)) == ["anchors"]
    as_exact = gb.calibrate(table, anchors=replace(old, cov=None), trust=["bank"])
    assert codes(as_exact) == ["anchors", "exact anchors", "anchors disagree"]
    moved = gb.ItemBank.from_thresholds(old.thresholds.add([0, 0.6, 0, 0], axis=0))
    alarm = gb.calibrate(table, anchors=replace(moved, cov=old.cov), trust=["bank"]).findings[-1]
    assert (alarm.code, alarm.items) == ("anchors disagree", ("q1",))


def test_an_anchor_category_that_nobody_chose_this_year():
    anchors = gb.calibrate(answers(3000, 1)).bank[ANCHORS]
    table = answers(3000, 2)
    table["q4"] = table["q4"].where(table["q4"] < 2)
    fit = gb.calibrate(table, anchors=anchors)
    expected = covariance_by_refits(table, anchors).diagonal() ** 0.5
    assert fit.se.to_numpy().ravel() == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("options", [{}, {"model": "rsm"}, {"weights": 1 + np.arange(800) % 3}])
def test_booklets_that_only_the_anchors_join_carry_each_anchors_error(options):
    earlier = gb.calibrate(answers(300, 1), model=options.get("model", "pcm"))
    anchors = earlier.bank[["q1", "q4"]]
    table = pd.concat([answers(400, 2).iloc[:, :3], answers(400, 3).iloc[:, 3:]], ignore_index=True)
    fit = gb.calibrate(table, anchors=anchors, **options)
    assert fit.cov.to_numpy() == pytest.approx(
        covariance_by_refits(table, anchors, **options), abs=2e-4
    )
    assert "untested anchors" in codes(fit)
