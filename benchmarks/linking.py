"""`link` beside TAM's Haebara link, on simulated answers.

Both are processor times, without the calibrations. Run it as

    python benchmarks/linking.py [RSCRIPT]
"""

import subprocess
import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import gainbook as gb

PEOPLE = 2000
# The number of anchors, which is half of each form, and each item's steps about its location.
CASES = [(15, [0.0]), (15, [-0.8, 0.0, 0.8]), (60, [0.0])]


def two_years(anchors: int, steps: list[float]) -> list[pd.DataFrame]:
    """Last year's answers and this year's, in which three anchors are 0.8 logits harder."""
    rng = np.random.default_rng(1)
    locations = rng.uniform(-1.5, 1.5, 3 * anchors)
    thresholds = pd.DataFrame(np.add.outer(locations, steps)).rename(index=lambda i: f"q{i}")
    later = thresholds.iloc[anchors:].copy()
    later.iloc[:3] += 0.8
    forms = map(gb.ItemBank.from_thresholds, [thresholds.iloc[: 2 * anchors], later])
    return [gb.simulate(form, rng.normal(0, 1, PEOPLE), rng=rng) for form in forms]


def tam_seconds(rscript: str, years: list[pd.DataFrame]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "old.csv"), Path(folder, "new.csv")]
        for path, answers in zip(paths, years, strict=True):
            answers.to_csv(path, index=False)
        return float(subprocess.check_output([rscript, Path(__file__).with_name("link.R"), *paths]))


def main(rscript: str = "Rscript") -> None:
    print("| Anchors | Steps | gainbook, ms | TAM, ms | Ratio |\n|---|---|---|---|---|")
    for anchors, steps in CASES:
        years = two_years(anchors, steps)
        old, new = (gb.calibrate(answers).bank for answers in years)
        timer = timeit.Timer(partial(gb.link, new, old), timer=time.process_time)
        ours = 1000 * median(timer.repeat(repeat=7, number=1))
        theirs = 1000 * tam_seconds(rscript, years)
        print(f"| {anchors} | {len(steps)} | {ours:.1f} | {theirs:.0f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
