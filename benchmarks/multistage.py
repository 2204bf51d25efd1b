"""Multistage CML beside dexter's plain CML and TAM's MML, on the same simulated answers.

    python benchmarks/multistage.py RSCRIPT

Neither peer conditions on the routing. dexterMST and tmt do, but neither Debian nor conda-forge
has them. So the errors are shown beside the times.
"""

import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from timing import median_seconds, run_process

import gainbook as gb

PEERS = ["dexter", "TAM"]
# People, stages, items a module, and steps an item.
WORKLOADS = [(2000, 2, 10, 1), (20_000, 3, 15, 1), (20_000, 3, 8, 3), (200_000, 3, 15, 1)]


def multistage_test(stages: int, length: int, steps: int) -> tuple[gb.ItemBank, gb.Routing]:
    """After each stage, the lower half of the running totals leads to the easy module."""
    centres = {"start": 0.0}
    for stage in range(1, stages):
        centres |= {f"easy{stage}": -1.0, f"hard{stage}": 1.0}
    kappas = np.arange(steps) - (steps - 1) / 2
    thresholds = {
        f"{module}_{i:02}": centre + shift + kappas
        for module, centre in centres.items()
        for i, shift in enumerate(np.linspace(-0.7, 0.7, length))
    }
    paths = {}
    for turns in product(["easy", "hard"], repeat=stages - 1):
        modules = ["start", *(f"{turn}{stage}" for stage, turn in enumerate(turns, 1))]
        ranges = []
        for stage, turn in enumerate(turns, 1):
            top = stage * length * steps
            ranges.append((0, top // 2) if turn == "easy" else (top // 2 + 1, top))
        earlier = [(module, *scores) for module, scores in zip(modules, ranges, strict=False)]
        paths["-".join(turns)] = [*earlier, modules[-1]]
    routing = gb.Routing({module: [f"{module}_*"] for module in centres}, paths, score="total")
    return gb.ItemBank.from_thresholds(thresholds), routing


def largest_error(thresholds: np.ndarray, bank: gb.ItemBank) -> float:
    """The largest error of an item's location, once the origins agree."""
    errors = (thresholds.reshape(len(bank), -1) - bank.thresholds.to_numpy()).mean(axis=1)
    return float(abs(errors - errors.mean()).max())


def compare(rscript: str, people: int, stages: int, length: int, steps: int) -> pd.DataFrame:
    bank, routing = multistage_test(stages, length, steps)
    rng = np.random.default_rng(1)
    skewed_levels = 1.5 * (rng.exponential(size=people) - 1)
    answers = gb.simulate_routed(bank, skewed_levels, routing, rng=rng)
    fit = partial(gb.calibrate, answers, routing=routing)
    ours = median_seconds(fit)
    rows = {"gainbook": (ours, largest_error(fit().bank.thresholds.to_numpy(), bank))}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "answers.csv"
        answers.astype("Int64").to_csv(path, index=False)
        for peer in PEERS:
            output = run_process([rscript, Path(__file__).with_name("fit.R"), peer, path]).output
            if output is None:
                print(f"Failed, and left out: {peer}")
                continue
            seconds, *thresholds = map(float, output.splitlines()[-1].split())
            rows[peer] = (seconds, largest_error(np.array(thresholds), bank))
    table = pd.DataFrame.from_dict(rows, "index", columns=["seconds", "largest error"])
    return table.assign(ratio=table["seconds"] / ours)


if __name__ == "__main__":
    for people, stages, length, steps in WORKLOADS:
        print(f"{people:,} people, {stages} stages of {length} items scored 0 to {steps}")
        print(compare(sys.argv[1], people, stages, length, steps).round(3), end="\n\n")
