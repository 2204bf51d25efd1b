"""Simulated multistage tests and booklets, for the tests of routing."""

import numpy as np
import pandas as pd

import gainbook as gb

TWO_STAGES = {"low": [("start", 0, 3), "easy"], "high": [("start", 4, 8), "hard"]}
CENTRES = {"start": 0.0, "easy": -1.2, "hard": 1.2}


def bank_of(centres, length, steps=(0.0,)):
    """So many items a module, spread around its centre. Item 0 of `easy` is `easy_0`."""
    spread = np.linspace(-0.7, 0.7, length)
    return gb.ItemBank.from_thresholds(
        {
            f"{name}_{i}": centre + spread[i] + np.array(steps)
            for name, centre in centres.items()
            for i in range(length)
        }
    )


def routing_of(paths, score="module"):
    stages = [stage for path in paths.values() for stage in path]
    modules = [stage if isinstance(stage, str) else stage[0] for stage in stages]
    return gb.Routing({name: [f"{name}_*"] for name in modules}, paths, score=score)


def skewed_levels(people, rng):
    return 1.5 * (rng.exponential(size=people) - 1)


def two_stages(people, rng):
    """The bank, the routing, and answers from a skewed population."""
    bank = bank_of(CENTRES, 8)
    routing = routing_of(TWO_STAGES)
    return bank, routing, gb.simulate_routed(bank, skewed_levels(people, rng), routing, rng=rng)


def two_grades(people, growth, rng, shared=5):
    """Each grade has 15 items of its own. Returns the answers and the grades."""
    sizes = [15, shared, 15]
    bank = gb.ItemBank.from_thresholds(pd.DataFrame(np.repeat([-0.5, 0.5, 1.5], sizes)))
    upper = np.arange(people) % 2 == 1
    given = np.column_stack([~upper, np.ones(people, bool), upper]).repeat(sizes, axis=1)
    return gb.simulate(bank, rng.normal(growth * upper), rng=rng).where(given), upper


def rotated_booklets(levels, blocks, rng):
    """Each booklet has two neighbouring blocks of six items, and goes out at random."""
    bank = gb.ItemBank.from_thresholds(pd.DataFrame(rng.normal(size=6 * blocks)))
    booklet = rng.integers(blocks, size=len(levels))
    given = (np.arange(blocks) - booklet[:, None]) % blocks < 2
    return gb.simulate(bank, levels, rng=rng).where(given.repeat(6, axis=1))


def with_skips(answers, levels, rng):
    """Weak people skip more, and stop sooner."""
    weakness = 1 / (1 + np.exp(levels))
    skipped = rng.random(answers.shape) < 0.25 * weakness[:, None]
    stops = rng.random(len(levels)) < 0.6 * weakness
    reached = np.where(stops, rng.uniform(0.4, 1, len(levels)), 1)
    position = answers.notna().cumsum(axis=1).div(answers.count(axis=1), axis=0)
    return answers.mask(skipped | position.gt(reached, axis=0))
