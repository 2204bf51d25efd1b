"""Time gainbook's exact tests beside SciPy's, in one run, and check that they agree.

SciPy covers the case of equally hard binary items, with `odds_ratio`, its interval and
`fisher_exact`. gainbook is timed through its public calls, validation included.
"""

import platform
import sys
from functools import partial

import numpy as np
import pandas as pd
import scipy
from scipy.stats import fisher_exact
from scipy.stats.contingency import odds_ratio
from timing import seconds

import gainbook as gb


def by_scipy(items: int, pairs: list[tuple[int, int]]) -> list[list[float]]:
    """The odds ratio and its limits for each pair. The p-value is computed for its cost."""
    results = []
    for r1, r2 in pairs:
        table = np.array([[r2, items - r2], [r1, items - r1]])
        fisher_exact(table)
        result = odds_ratio(table)
        interval = result.confidence_interval()
        results.append([result.statistic, interval.low, interval.high])
    return results


def compare(name: str, items: int, r1: list[int], r2: list[int], target: int) -> dict[str, object]:
    """One row of the report. Past 4,000 pairs, SciPy's time is scaled up from the first 500."""
    form = gb.ItemBank.from_thresholds({i: [0.3] for i in range(items)})
    pairs = list(zip(r1, r2, strict=True))[: 500 if len(r1) > 4000 else None]
    ours = partial(gb.change_test, np.array(r1), np.array(r2), form)
    theirs: list[list[list[float]]] = []
    ours()
    our_time = seconds(ours, 200 if len(r1) == 1 else 7)
    their_time = seconds(lambda: theirs.append(by_scipy(items, pairs)), 50 if len(r1) == 1 else 1)
    their_time *= len(r1) / len(pairs)
    odds = np.exp(ours().to_numpy()[: len(pairs), :3])
    np.testing.assert_allclose(odds, theirs[0], rtol=1e-6, atol=1e-11)
    return {
        "work": name,
        "gainbook ms": round(1000 * our_time, 2),
        "SciPy ms": round(1000 * their_time, 1),
        "ratio": round(their_time / our_time, 1),
        "target": target,
    }


def main() -> None:
    every = np.indices((61, 61)).reshape(2, -1).tolist()
    crowd = np.random.default_rng(1).binomial(60, 0.5, (2, 1_000_000)).tolist()
    rows = [
        compare("one person, maximum score 17", 17, [7], [12], 3),
        compare("one person, maximum score 60", 60, [25], [38], 3),
        compare("one person, maximum score 200", 200, [90], [120], 3),
        compare("all pairs, maximum score 60", 60, every[0], every[1], 300),
        compare("1,000,000 people (SciPy from 500)", 60, crowd[0], crowd[1], 10_000),
    ]
    report = pd.DataFrame(rows)
    print(report.to_string(index=False))
    versions = [f"{module.__name__} {module.__version__}" for module in (np, scipy, pd)]
    print(f"\n{platform.machine()}, Python {platform.python_version()}, {', '.join(versions)}")
    if (report["ratio"] < report["target"]).any():
        sys.exit("A ratio is below its target.")


if __name__ == "__main__":
    main()
