"""Inputs that several test files use."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.special import expit

import gainbook as gb

B = "100 100 100 100 010 010 001"


def people(text):
    """One word a person, one character an item, and '.' for no answer."""
    rows = [[np.nan if x == "." else int(x) for x in word] for word in text.split()]
    return pd.DataFrame(rows, columns=[f"q{i + 1}" for i in range(len(rows[0]))])


def rasch(difficulties):
    return gb.ItemBank.from_thresholds({f"q{i + 1}": [t] for i, t in enumerate(difficulties)})


def alike(count, thresholds):
    return gb.ItemBank.from_thresholds({f"q{i + 1}": thresholds for i in range(count)})


def all_pairs(pre, post):
    possible = [np.flatnonzero(gb.score_distribution(form, 0.0)) for form in (pre, post)]
    return np.array(np.meshgrid(*possible, indexing="ij")).reshape(2, -1)


def adaptive_answers(difficulty, theta, length, rng):
    nodes, rows = np.linspace(-5, 5, 41), np.arange(len(theta))
    posterior = np.tile(np.exp(-(nodes**2) / 2), (len(theta), 1))
    answers = np.full((len(theta), len(difficulty)), np.nan)
    for _ in range(length):
        distance = abs(difficulty - (posterior @ nodes / posterior.sum(axis=1))[:, None])
        item = np.where(np.isnan(answers), distance, np.inf).argmin(axis=1)
        answers[rows, item] = x = rng.random(len(theta)) < expit(theta - difficulty[item])
        posterior *= expit((2 * x - 1)[:, None] * (nodes - difficulty[item, None]))
    return answers


_beta = st.integers(-300, 300).map(lambda n: n / 100)
_item = st.lists(st.one_of(_beta, _beta, _beta, st.just(-np.inf)), min_size=2, max_size=4)
banks = st.lists(_item.filter(lambda x: np.isfinite(x).sum() > 1), min_size=1, max_size=4).map(
    lambda items: gb.ItemBank.from_betas(dict(enumerate(items)), start=0)
)
levels = st.sampled_from([0.001, 0.01, 0.05, 0.1, 0.25, 0.45])
