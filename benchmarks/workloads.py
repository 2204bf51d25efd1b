"""Simulated banks and answers."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import gainbook as gb


class Shape(NamedTuple):
    """The arguments of `workload`."""

    people: int
    items: int
    categories: int
    missing: float = 0.0
    booklets: int = 1


WORKLOADS = {
    "W1": Shape(people=1_000, items=20, categories=2),
    "W2": Shape(people=100_000, items=60, categories=2),
    "W3": Shape(people=5_000, items=30, categories=5),
    "W4": Shape(people=100_000, items=40, categories=4),
    "W5": Shape(people=50_000, items=200, categories=2, booklets=20),
    "W6": Shape(people=2_000, items=30, categories=2, missing=0.1),
    "W7": Shape(people=5_000, items=500, categories=2),
    "W8": Shape(people=8_000, items=22, categories=5),
}


def random_bank(items: int, categories: int) -> gb.ItemBank:
    """Centred items: Rasch ones from U(-2, 2), and others from U(-1, 1) with steps from -1 to 1."""
    rng = np.random.default_rng(0)
    steps = categories - 1
    thresholds = rng.uniform(-2, 2, (items, 1))
    if steps > 1:
        noise = rng.normal(0, 0.2, (items, steps))
        thresholds = thresholds / 2 + np.linspace(-1, 1, steps) + noise
    centred = thresholds - thresholds.mean()
    return gb.ItemBank.from_thresholds({f"q{i}": row for i, row in enumerate(centred)})


def with_missing(answers: pd.DataFrame, share: float, rng: np.random.Generator) -> pd.DataFrame:
    """The answers with this share of them missing at random."""
    if not share:
        return answers
    return answers.mask(rng.random(answers.shape) < share)


def in_chained_booklets(answers: pd.DataFrame, booklets: int) -> pd.DataFrame:
    """People get the booklets in turn. Each holds two neighbouring blocks from a ring of blocks."""
    people, items = answers.shape
    booklet = np.arange(people)[:, None] % booklets
    first_item = booklet * (items // booklets)
    place_in_booklet = (np.arange(items) - first_item) % items
    return answers.mask(place_in_booklet >= 2 * items // booklets)


def workload(
    people: int, items: int, categories: int, missing: float = 0.0, booklets: int = 1
) -> tuple[gb.ItemBank, pd.DataFrame]:
    """A bank, and answers to it from a standard normal population. `missing` is a share."""
    rng = np.random.default_rng(1)
    bank = random_bank(items, categories)
    answers = gb.simulate(bank, rng.normal(size=people), rng=rng)
    answers = with_missing(answers, missing, rng)
    if booklets > 1:
        answers = in_chained_booklets(answers, booklets)
    return bank, answers


def trial(people: int, bank: gb.ItemBank, missing: float = 0.0) -> dict[str, pd.DataFrame]:
    """Two occasions, between which people gain half a logit on average."""
    rng = np.random.default_rng(2)
    theta = pd.Series(rng.normal(size=people), pd.RangeIndex(1, people + 1, name="id"))
    levels = {"pre": theta, "post": theta + rng.normal(0.5, 0.5, people)}
    complete = {time: gb.simulate(bank, level, rng=rng) for time, level in levels.items()}
    return {time: with_missing(answers, missing, rng) for time, answers in complete.items()}


def stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One row a person and occasion."""
    return pd.concat(tables, names=["time"]).reset_index()
