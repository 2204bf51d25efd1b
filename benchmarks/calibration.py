"""Time CML and MML calibration, with standard errors, on simulated workloads."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
from timing import seconds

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


def workload(
    people: int, items: int, categories: int, missing: float, booklets: int
) -> tuple[gb.ItemBank, pd.DataFrame]:
    """A centred bank, and simulated answers to it from a standard normal population."""
    rng, steps = np.random.default_rng(1), categories - 1
    thresholds = rng.uniform(-2, 2, (items, 1))
    if steps > 1:
        thresholds = thresholds / 2 + np.linspace(-1, 1, steps) + rng.normal(0, 0.2, (items, steps))
    bank = gb.ItemBank.from_thresholds(dict(enumerate(thresholds - thresholds.mean())))
    answers = gb.simulate(bank, rng.normal(size=people), rng=rng)
    if missing:
        answers = answers.mask(rng.random(answers.shape) < missing)
    if booklets > 1:
        start = np.arange(people)[:, None] % booklets * (items // booklets)
        answers = answers.mask((np.arange(items) - start) % items >= 2 * items // booklets)
    return bank, answers


def main() -> None:
    rows = []
    for name, shape in WORKLOADS.items():
        bank, answers = workload(*shape)
        for method in ("cml", "mml"):
            job = partial(gb.calibrate, answers, method=method)
            tracemalloc.start()
            fit = job()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            worst = ((fit.bank.thresholds - bank.thresholds) / fit.se).abs().to_numpy().max()
            rows.append([name, method, 1000 * seconds(job, 5), peak / 1e6, worst])
    columns = ["workload", "method", "ms", "peak MB", "largest error / se"]
    print(pd.DataFrame(rows, columns=columns).round(1).to_string(index=False))


if __name__ == "__main__":
    main()
