"""Tables at the limit of a million cells: the p-values alone, and with every interval."""

import time

import numpy as np

import gainbook as gb
from gainbook.change.inference import METHODS
from gainbook.change.tables import MAX_TABLE_SCORE


def form(steps: int, seed: int) -> gb.ItemBank:
    """A form of the greatest maximum score, in items with so many steps."""
    locations = np.random.default_rng(seed).normal(size=MAX_TABLE_SCORE // steps)
    spacing = np.arange(steps) - (steps - 1) / 2
    return gb.ItemBank.from_thresholds({i: at + spacing for i, at in enumerate(locations)})


def main() -> None:
    pre, post = form(steps=1, seed=1), form(steps=4, seed=2)
    r1, r2 = np.indices((MAX_TABLE_SCORE + 1,) * 2).reshape(2, -1)
    print("| Method | `significance_table` (s) | Every interval, in logits and points (s) |")
    print("|---|---|---|")
    for method in METHODS:
        start = time.process_time()
        gb.significance_table(pre, post, method=method, rng=1)
        middle = time.process_time()
        gb.change_test(r1, r2, pre, post, method=method, rng=1, points=True)
        print(f"| {method} | {middle - start:.2g} | {time.process_time() - middle:.2g} |")


if __name__ == "__main__":
    main()
