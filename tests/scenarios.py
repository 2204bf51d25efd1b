"""Simulated trials on the PHQ-9, with their true effects, and the plain analysis beside ours."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import minimize

import gainbook as gb

PHQ9 = gb.ItemBank.from_thresholds(gb.calibrate(gb.nhanes_phq9()).bank.thresholds)
TRUSTED = ["lowest", "highest", "items", "direction", "bank"]


def expected_total(theta, bank=PHQ9):
    return gb.score_distribution(bank, theta) @ np.arange(bank.max_score + 1)


@dataclass(frozen=True)
class Scenario:
    """Normal levels on two occasions. Arm 1 is treated."""

    mean: float
    sd: float
    correlation: float
    effect: float
    size: int
    change: float = 0.0
    entry: int = 0

    def null(self, **others):
        return replace(self, effect=0.0, **others)

    def people(self, count, rng):
        """Those admitted: their first answers, and their later levels untreated and treated."""
        z, noise = rng.normal(size=(2, count * (12 if self.entry else 1)))
        before = gb.simulate(PHQ9, self.mean + self.sd * z, rng=rng)
        admitted = np.flatnonzero(before.sum(axis=1) >= self.entry)[:count]
        z = self.correlation * z + np.sqrt(1 - self.correlation**2) * noise
        later = (self.mean + self.change + self.sd * z)[admitted]
        return before.iloc[admitted].reset_index(drop=True), later, later + self.effect

    def draw(self, rng):
        arm = np.arange(2 * self.size) % 2
        before, untreated, treated = self.people(len(arm), rng)
        after = gb.simulate(PHQ9, np.where(arm, treated, untreated), rng=rng)
        return {"pre": before, "post": after}, arm

    def true_points(self):
        _, untreated, treated = self.people(30_000, np.random.default_rng(0))
        return np.mean(expected_total(treated) - expected_total(untreated))


class SomeRespond(Scenario):
    """All drift by N(-0.3, 0.4), and 35% of the treated move by the effect besides."""

    def people(self, count, rng):
        theta = rng.normal(self.mean, self.sd, count)
        later = theta + rng.normal(-0.3, 0.4, count)
        responds = rng.random(count) < 0.35
        return gb.simulate(PHQ9, theta, rng=rng), later, later + self.effect * responds


MID_SCALE = Scenario(-0.5, 1, 0.5, -0.5, 64)
ADMITTED = Scenario(-1, 1, 0.6, -0.5, 64, change=-0.3, entry=10)
FLOOR = Scenario(-2.4, 1.47, 0.7, -0.6, 100)
SOME_RESPOND = SomeRespond(0, 0.6, np.nan, -4.5, 150)


def with_dropout(waves, arm, rng):
    """About 27% leave. In arm 1, those who began higher leave more often."""
    first = waves["pre"].sum(axis=1)
    logit = -1 + arm * (first - first.mean()) / first.std()
    return {**waves, "post": waves["post"][rng.random(len(arm)) > 1 / (1 + np.exp(-logit))]}


def whole_classes(rng, sizes=(20,) * 12, effect=0.0):
    """Classes that are assigned whole. Change has sd 0.7, and an intraclass correlation of .15."""
    classes = np.repeat(np.arange(len(sizes)), sizes)
    arm = classes % 2
    theta = rng.normal(-0.5, 1, len(classes))
    shared = rng.normal(0, 0.7 * np.sqrt(0.15), len(sizes))[classes]
    later = theta + shared + rng.normal(0, 0.7 * np.sqrt(0.85), len(classes)) + effect * arm
    waves = {"pre": gb.simulate(PHQ9, theta, rng=rng), "post": gb.simulate(PHQ9, later, rng=rng)}
    return waves, arm, classes


def ancova(waves, arm):
    """The coefficient of the arm and its p-value, on the totals of those who stayed."""
    second = waves["post"].sum(axis=1)
    first = waves["pre"].sum(axis=1)[second.index]
    arm = pd.Series(np.asarray(arm), waves["pre"].index)[second.index]
    design = np.column_stack([arm, first, np.ones(len(first))])
    coefficients, (squares,), *_ = np.linalg.lstsq(design, second)
    df = len(design) - 3
    se = np.sqrt(squares / df * np.linalg.inv(design.T @ design)[0, 0])
    return coefficients[0], 2 * stats.t.sf(abs(coefficients[0] / se), df)


def by_quadrature(waves, arm, randomized):
    """Each arm's two mean levels, from the full sum over a square grid."""
    z = np.linspace(-6, 6, 61)
    weights = stats.norm.pdf(z)
    first = waves["pre"].sum(axis=1).to_numpy(int)
    second = waves["post"].sum(axis=1).reindex(waves["pre"].index, fill_value=-1).to_numpy(int)

    def by_arm(x):
        parameters = x.reshape(2, 5).copy()
        if randomized:
            parameters[1, [0, 2]] = parameters[0, [0, 2]]
        return parameters

    def loss(x):
        total = 0
        for own, (mu1, mu2, l1, l2, l3) in enumerate(by_arm(x)):
            before = gb.score_distribution(PHQ9, mu1 + l1 * z)
            after = weights @ gb.score_distribution(PHQ9, mu2 + l2 * z[:, None] + l3 * z)
            joint = before.T * weights @ np.column_stack([after, after.sum(axis=1)])
            total -= np.log(joint[first, second][arm == own]).sum()
        return total

    return by_arm(minimize(loss, [-1, -1, 1, 0.5, 0.8] * 2, tol=1e-2).x)[:, :2].ravel()


def last_row(waves, bank=PHQ9, **design):
    """The last difference; or without arms, the change."""
    return gb.growth(waves, bank, trust=TRUSTED, **design).means.iloc[-1]
