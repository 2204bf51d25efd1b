"""The exact tests beside SciPy's `odds_ratio`, its interval and `fisher_exact`.

SciPy covers equally hard binary items. For crowds, its time is scaled up from 500 people.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import fisher_exact
from scipy.stats.contingency import odds_ratio
from timing import median_seconds, peak_megabytes

import gainbook as gb

# SciPy takes milliseconds a person, so beyond this many it is timed on a sample.
MOST_FOR_SCIPY = 4000
SCIPY_SAMPLE = 500


def equal_items(count: int) -> gb.ItemBank:
    return gb.ItemBank.from_thresholds({i: [0.3] for i in range(count)})


def scipy_odds_ratios(pairs: list[list[int]], items: int) -> list[list[float]]:
    """The estimate and the limits for each pair of scores."""
    results = []
    for r1, r2 in pairs:
        table = np.array([[r2, items - r2], [r1, items - r1]])
        fisher_exact(table)  # for its time, since gainbook gives a p-value too
        result = odds_ratio(table)
        results.append([result.statistic, *result.confidence_interval()])
    return results


def compare(
    work: str,
    ours: Callable[[], pd.DataFrame],
    items: int,
    scores: NDArray[Any],
    *,
    at_least: int,
    aim: int,
) -> dict[str, Any]:
    """Time both, and check that they agree. `scores` has a row for each occasion."""
    people = scores.shape[1]
    if people > MOST_FOR_SCIPY:
        scores = scores[:, :SCIPY_SAMPLE]
        work += " (SciPy scaled up)"
    pairs = scores.T.tolist()

    our_time = median_seconds(ours)
    theirs = deque[list[list[float]]](maxlen=1)  # the last timed result, to save another slow call
    sample_time = median_seconds(lambda: theirs.append(scipy_odds_ratios(pairs, items)))
    their_time = sample_time * people / len(pairs)

    odds = np.exp(ours()[["eta", "low", "high"]].to_numpy()[: len(pairs)])
    np.testing.assert_allclose(odds, theirs[0], rtol=1e-6, atol=1e-11)
    return {
        "work": work,
        "ms": 1000 * our_time,
        "MB": peak_megabytes(ours),
        "SciPy ms": 1000 * their_time,
        "ratio": their_time / our_time,
        "at least": at_least,
        "aim": aim,
    }


def compare_on_one_form(
    work: str, items: int, scores: NDArray[Any], *, at_least: int, aim: int
) -> dict[str, Any]:
    ours = partial(gb.change_test, scores[0], scores[1], equal_items(items))
    return compare(work, ours, items, scores, at_least=at_least, aim=aim)


def compare_on_own_forms(rng: np.random.Generator) -> dict[str, Any]:
    """Each person gets other items from the bank on each occasion."""
    people = 10_000
    form_length = 20
    bank = equal_items(100)
    theta = rng.normal(size=people)
    first_items = np.tile(np.arange(len(bank)) < form_length, (people, 1))
    forms = [rng.permuted(first_items, axis=1) for _ in range(2)]
    before, after = (gb.simulate(bank, theta, rng=rng).where(given) for given in forms)
    return compare(
        f"{people:,} people with {form_length} items of their own",
        lambda: gb.assess_change(before, after, bank, forms="fixed").persons,
        form_length,
        np.array([before.sum(axis=1), after.sum(axis=1)], int),
        at_least=100,
        aim=400,
    )


def rows() -> Iterator[dict[str, Any]]:
    for items, r1, r2 in [(17, 7, 12), (60, 25, 38), (200, 90, 120)]:
        work = f"One person, maximum score {items}"
        yield compare_on_one_form(work, items, np.array([[r1], [r2]]), at_least=3, aim=8)

    all_pairs = np.indices((61, 61)).reshape(2, -1)
    yield compare_on_one_form("All pairs, maximum score 60", 60, all_pairs, at_least=300, aim=1000)

    rng = np.random.default_rng(1)
    chance_of_success = rng.beta(3, 3, 10**6)
    crowd = rng.binomial(60, chance_of_success, (2, 10**6))
    yield compare_on_one_form("1,000,000 people", 60, crowd, at_least=10_000, aim=50_000)

    yield compare_on_own_forms(rng)
