"""Simulated banks and answers."""

import numpy as np
import pandas as pd

import gainbook as gb

# people, items, categories, share missing, booklets
WORKLOADS = {
    "W1": (1_000, 20, 2, 0.0, 1),
    "W2": (100_000, 60, 2, 0.0, 1),
    "W3": (5_000, 30, 5, 0.0, 1),
    "W4": (100_000, 40, 4, 0.0, 1),
    "W5": (50_000, 200, 2, 0.0, 20),
    "W6": (2_000, 30, 2, 0.1, 1),
    "W7": (5_000, 500, 2, 0.0, 1),
}


def random_bank(items: int, categories: int) -> gb.ItemBank:
    """Centred items: Rasch ones from U(-2, 2), and others from U(-1, 1) with steps from -1 to 1."""
    rng, steps = np.random.default_rng(0), categories - 1
    thresholds = rng.uniform(-2, 2, (items, 1))
    if steps > 1:
        thresholds = thresholds / 2 + np.linspace(-1, 1, steps) + rng.normal(0, 0.2, (items, steps))
    return gb.ItemBank.from_thresholds(
        {f"q{i}": x for i, x in enumerate(thresholds - thresholds.mean())}
    )


def workload(
    people: int, items: int, categories: int, missing: float = 0.0, booklets: int = 1
) -> tuple[gb.ItemBank, pd.DataFrame]:
    """A bank, and answers to it from a standard normal population. Booklets form a chain."""
    rng, bank = np.random.default_rng(1), random_bank(items, categories)
    answers = gb.simulate(bank, rng.normal(size=people), rng=rng)
    if missing:
        answers = answers.mask(rng.random(answers.shape) < missing)
    if booklets > 1:
        start = np.arange(people)[:, None] % booklets * (items // booklets)
        answers = answers.mask((np.arange(items) - start) % items >= 2 * items // booklets)
    return bank, answers


def trial(people: int, bank: gb.ItemBank, missing: float = 0.0) -> dict[str, pd.DataFrame]:
    """Two occasions, between which people gain half a logit on average."""
    rng = np.random.default_rng(2)
    theta = pd.Series(rng.normal(size=people), pd.RangeIndex(1, people + 1, name="id"))
    levels = {"pre": theta, "post": theta + rng.normal(0.5, 0.5, people)}
    tables = {name: gb.simulate(bank, x, rng=rng) for name, x in levels.items()}
    return {k: x.mask(rng.random(x.shape) < missing) if missing else x for k, x in tables.items()}


def stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One row a person and occasion."""
    return pd.concat(tables, names=["time"]).reset_index()
