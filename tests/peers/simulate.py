"""Write the simulated answers that the peers are run on, as CSV files beside this script.

They are drawn with numpy alone, so that they do not depend on the code under test.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

SEED = 1


def draw(rng, thresholds, theta):
    """Answers under the partial credit model, given a row of thresholds for each item."""
    columns = {}
    for number, steps in enumerate(thresholds, start=1):
        scores = np.arange(len(steps) + 1)
        logits = np.outer(theta, scores) - np.cumsum([0, *steps])
        cumulative = softmax(logits, axis=1).cumsum(axis=1)
        columns[f"q{number:02}"] = (rng.random((len(theta), 1)) > cumulative).sum(axis=1)
    return pd.DataFrame(columns)


def unequal_items(rng, top_scores):
    """Thresholds for items with these highest scores. Some come out disordered."""
    locations = rng.uniform(-1, 1, len(top_scores))
    return [
        location + 0.6 * (np.arange(top) - (top - 1) / 2) + rng.normal(0, 0.4, top)
        for location, top in zip(locations, top_scores, strict=True)
    ]


def rasch(rng):
    """All high scorers solve the very easy first item, so Andersen's test leaves it out."""
    difficulties = [-5.5, *np.linspace(-2, 2, 13)]
    return draw(rng, np.c_[difficulties], rng.normal(0, 1.3, 400))


def partial_credit(rng):
    thresholds = unequal_items(rng, [2, 1, 3, 4, 1, 2, 3, 2, 4, 1])
    return draw(rng, thresholds, rng.normal(0.2, 1, 600))


def rating_scale(rng):
    thresholds = np.add.outer(np.linspace(-0.8, 0.8, 8), [-1, 0.2, 0.8])
    return draw(rng, thresholds, rng.normal(-0.3, 0.9, 500))


def booklets(rng):
    """Three blocks of four items. Each booklet lacks one block."""
    answers = draw(rng, unequal_items(rng, [1, 2, 3, 2] * 3), rng.normal(0, 1.2, 600))
    booklet = np.arange(len(answers)) % 3
    block = np.arange(answers.shape[1]) // 4
    return answers.mask(np.equal.outer(booklet, block))


def missing(rng):
    """Rating scale items, with 8% of the answers missing at random."""
    thresholds = np.add.outer(np.linspace(-1, 1, 8), [-0.6, 0.6])
    answers = draw(rng, thresholds, rng.normal(0.4, 1.1, 400))
    return answers.mask(rng.random(answers.shape) < 0.08)


if __name__ == "__main__":
    for design in (rasch, partial_credit, rating_scale, booklets, missing):
        answers = design(np.random.default_rng(SEED))
        path = Path(__file__).with_name(f"{design.__name__}.csv")
        answers.astype("Int8").to_csv(path, index=False, lineterminator="\n")
