"""Slow, plain references. They read a bank's betas and share no code with the package."""

import itertools
from collections import defaultdict

import numpy as np
from scipy.optimize import brentq, linprog
from scipy.special import logsumexp, softmax


def patterns(betas):
    """Every possible pattern of answers, and its log weight."""
    x = np.array(list(itertools.product(*(np.flatnonzero(row > -np.inf) for row in betas))))
    return x, betas[np.arange(len(betas)), x].sum(axis=1)


def log_gamma(betas):
    """By enumeration: {score: log gamma}."""
    x, weight = patterns(betas)
    scores = x.sum(axis=1)
    return {int(r): logsumexp(weight[scores == r]) for r in np.unique(scores)}


def log_gamma_by_recursion(betas):
    """One item at a time, in logarithms, for forms too long to enumerate."""
    total = np.zeros(1)
    for row in betas:
        grown = np.full(len(total) + len(row) - 1, -np.inf)
        for j, beta in enumerate(row):
            grown[j : j + len(total)] = np.logaddexp(grown[j : j + len(total)], total + beta)
        total = grown
    return total


class Conditional:
    """(4.7) at one total."""

    def __init__(self, first, second, total):
        self.support = np.array([r for r in sorted(second) if total - r in first])
        self.logs = np.array([first[total - r] + second[r] for r in self.support])

    def p(self, eta):
        return softmax(self.logs + eta * self.support)

    def upper(self, r2, eta, u=0.0):
        return self.p(eta) @ np.clip(self.support + 1 - r2 - u, 0, 1)

    def lower(self, r2, eta, u=1.0):
        return self.p(eta) @ np.clip(r2 + u - self.support, 0, 1)

    def estimate(self, r2):
        return root(lambda eta: self.p(eta) @ (self.support - r2))

    def rejection(self, alpha, eta):
        """The two-sided UMPU test, as the most powerful test under (7.5) and (7.6)."""
        p, centred = self.p(eta), self.support - self.p(eta) @ self.support
        conditions = {"A_eq": [p, p * centred], "b_eq": [alpha, 0], "bounds": (0, 1)}
        return linprog(-p * centred**2, **conditions).x


def root(increasing):
    if increasing(-80) >= 0:
        return -np.inf
    return np.inf if increasing(80) <= 0 else brentq(increasing, -80, 80, xtol=1e-13)


def estimates_exist(rows):
    """Whether CML has one finite maximum, from the differences to every rival pattern."""
    used = [sorted(set(column[column >= 0])) for column in rows.T]
    cells = [(i, j) for i, categories in enumerate(used) for j in categories]
    rivals = defaultdict(list)
    differences = [np.zeros(len(cells))]
    for row in np.unique(rows, axis=0):
        options = tuple(tuple(c) if x >= 0 else (-1,) for c, x in zip(used, row, strict=True))
        if options not in rivals:
            rivals[options] = list(itertools.product(*options))
        for rival in rivals[options]:
            if sum(rival) == row.sum():
                differences.append([int(row[i] == j) - int(rival[i] == j) for i, j in cells])
    return only_zero_escapes(np.array(differences), flat=len(used) + 1)


def only_zero_escapes(a, flat=0):
    """Whether a @ z >= 0 holds only in `flat` directions, in which it is 0."""
    slack = linprog(-a.sum(axis=0), -a, np.zeros(len(a)), bounds=(-1, 1)).fun
    return slack > -1e-7 and np.linalg.matrix_rank(a) == a.shape[1] - flat


def conditional_loglik(betas, rows):
    total = 0.0
    for row in rows:
        own, x = betas[row >= 0], row[row >= 0]
        if len(x):
            total += own[np.arange(len(x)), x].sum() - log_gamma(own)[x.sum()]
    return total


def design_information(design, bank, method, populations):
    """F-information on the steps, from the score statistics of every response pattern.

    `populations` gives each booklet's (group, mean, sd). The nuisance is the mean and variance.
    """
    steps = [
        (i, a, b)
        for i, row in enumerate(bank.betas)
        for a, b in itertools.pairwise(np.flatnonzero(row > -np.inf))
    ]
    n, z = len(steps), np.linspace(-11, 11, 441)
    fisher = np.zeros([n + 2 * (1 + max(g for g, _, _ in populations))] * 2)
    for (name, items), (g, mean, sd) in zip(design.booklets.items(), populations, strict=True):
        own = [bank.items.index(item) for item in items]
        x, weight = patterns(bank.betas[own])
        r = x.sum(axis=1)
        y = np.array(
            [-(b - a) * (x[:, own.index(i)] >= b) if i in own else 0 * r for i, a, b in steps]
        ).T
        at_node = softmax(weight[:, None] + np.outer(r, mean + sd * z), axis=0)
        joint = at_node * softmax(-(z**2) / 2)
        chance, statistics = joint.sum(axis=1), np.zeros((len(x), len(fisher)))
        if method == "cml":
            rivals = (r[:, None] == r) * chance
            statistics[:, :n] = y - rivals @ y / rivals.sum(axis=1, keepdims=True)
        else:
            posterior = joint / chance[:, None]
            statistics[:, :n] = y - posterior @ (at_node.T @ y)
            statistics[:, n + 2 * g] = posterior @ z / sd
            statistics[:, n + 2 * g + 1] = posterior @ (z**2 - 1) / (2 * sd**2)
        fisher += design.persons[name] * (statistics.T * chance @ statistics)
    return fisher[:n, :n] - fisher[:n, n:] @ np.linalg.pinv(fisher[n:, n:]) @ fisher[n:, :n]


def marginal_loglik(betas, rows, means, sds):
    """Each row with its own population, on a fine grid."""
    z, total = np.linspace(-10, 10, 401), 0.0
    cases, counts = np.unique(np.column_stack([rows, means, sds]), axis=0, return_counts=True)
    for (*row, mean, sd), count in zip(cases, counts, strict=True):
        logs = -(z**2) / 2 - logsumexp(-(z**2) / 2)
        for item, x in zip(betas, map(int, row), strict=True):
            if x >= 0:
                logits = item + np.outer(mean + sd * z, np.arange(len(item)))
                logs = logs + logits[:, x] - np.logaddexp.reduce(logits, axis=1)
        total += count * logsumexp(logs)
    return total
