"""The exact tests beside SciPy's `odds_ratio`, its interval and `fisher_exact`.

SciPy covers equally hard binary items. For crowds, its time is scaled up from 500 people.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import fisher_exact
from scipy.stats.contingency import odds_ratio
from timing import allocated, seconds

import gainbook as gb


def equal_items(count: int) -> gb.ItemBank:
    return gb.ItemBank.from_thresholds({i: [0.3] for i in range(count)})


def compare(
    name: str, ours: Callable[[], pd.DataFrame], items: int, scores: NDArray[Any], *goals: int
) -> dict[str, Any]:
    pairs, theirs = scores.T[: 500 if scores.shape[1] > 4000 else None].tolist(), {}

    def by_scipy() -> None:
        for i, (r1, r2) in enumerate(pairs):
            table = np.array([[r2, items - r2], [r1, items - r1]])
            fisher_exact(table)
            result = odds_ratio(table)
            theirs[i] = [result.statistic, *result.confidence_interval()]

    our_time, their_time = seconds(ours), seconds(by_scipy) * scores.shape[1] / len(pairs)
    odds = np.exp(ours()[["eta", "low", "high"]].to_numpy()[: len(pairs)])
    np.testing.assert_allclose(odds, list(theirs.values()), rtol=1e-6, atol=1e-11)
    times = {"ms": 1000 * our_time, "MB": allocated(ours), "SciPy ms": 1000 * their_time}
    name += " (SciPy scaled up)" * (len(pairs) < scores.shape[1])
    return {
        "work": name,
        **times,
        "ratio": their_time / our_time,
        "at least": goals[0],
        "aim": goals[1],
    }


def rows() -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng(1)
    for name, items, scores, *goals in [
        ("One person, maximum score 17", 17, np.array([[7], [12]]), 3, 8),
        ("One person, maximum score 60", 60, np.array([[25], [38]]), 3, 8),
        ("One person, maximum score 200", 200, np.array([[90], [120]]), 3, 8),
        ("All pairs, maximum score 60", 60, np.indices((61, 61)).reshape(2, -1), 300, 1000),
        (
            "1,000,000 people",
            60,
            rng.binomial(60, rng.beta(3, 3, 10**6), (2, 10**6)),
            10_000,
            50_000,
        ),
    ]:
        yield compare(
            name,
            partial(gb.change_test, scores[0], scores[1], equal_items(items)),
            items,
            scores,
            *goals,
        )

    bank, theta = equal_items(100), rng.normal(size=10_000)
    own = [rng.permuted(np.tile(np.arange(100) < 20, (10_000, 1)), axis=1) for _ in range(2)]
    before, after = (gb.simulate(bank, theta, rng=rng).where(given) for given in own)
    yield compare(
        "10,000 people with 20 items of their own",
        lambda: gb.assess_change(before, after, bank, forms="fixed").persons,
        20,
        np.array([before.sum(axis=1), after.sum(axis=1)], int),
        100,
        400,
    )
