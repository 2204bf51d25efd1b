"""Linear models, weights and split items beside eRm and TAM, in processor time.

Usage: python benchmarks/linear.py [RSCRIPT ...], where each peer is in one of these Rs.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from timing import run_process
from workloads import WORKLOADS, Shape, workload

import gainbook as gb

SCRIPT = Path(__file__).with_suffix(".R")
PEER_OF = {"cml": "eRm", "mml": "TAM"}
SHAPES = {
    "W1": WORKLOADS["W1"],
    "short": Shape(people=2_000, items=10, categories=4),
    "W8": WORKLOADS["W8"],
}
FEATURES = 5
SAME_FIT = 0.1  # logits; a peer that ends further off has not converged, and gets no ratio
REPEATS = 9
LIMIT = 120  # seconds for a peer


@dataclass(frozen=True)
class Job:
    """A call of `calibrate`, and the tables from which a peer makes the same fit."""

    title: str
    answers: pd.DataFrame
    options: dict[str, Any]
    tables: dict[str, pd.DataFrame]


def random_design(bank: gb.ItemBank) -> pd.DataFrame:
    """Random features of the items, and a column for each step after the first."""
    steps = bank.thresholds.columns
    index = pd.MultiIndex.from_product([bank.items, steps], names=["item", "step"])
    features = np.random.default_rng(3).integers(0, 2, (len(bank), FEATURES))
    later_steps = np.tile(np.eye(len(steps))[:, 1:], (len(bank), 1))
    design = np.hstack([features.repeat(len(steps), axis=0), later_steps])
    return pd.DataFrame(design, index).add_prefix("x")


def jobs(work: str) -> Iterator[Job]:
    bank, answers = workload(*SHAPES[work])
    design = random_design(bank)
    for method in PEER_OF:
        tables = {"answers": answers, "design": design.reset_index()}
        yield Job(f"linear, {method}", answers, {"model": design, "method": method}, tables)

    weights = pd.DataFrame({"weight": np.random.default_rng(4).uniform(0.5, 3, len(answers))})
    options = {"weights": weights["weight"], "method": "mml"}
    yield Job("weighted, mml", answers, options, {"answers": answers, "weights": weights})

    # Our time holds both fits and their test; the peer's only the split fit.
    item = bank.items[0]
    groups = np.arange(len(answers)) % 2
    copies = {f"copy{group}": answers[item].where(groups == group) for group in (0, 1)}
    by_hand = pd.DataFrame(copies).join(answers.drop(columns=item))
    options = {"split": [item], "groups": groups, "method": "cml"}
    yield Job("split, cml", answers, options, {"answers": by_hand})


def our_fit(job: Job) -> tuple[float, gb.Calibration]:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        fit = gb.calibrate(job.answers, **job.options)
        times.append(time.process_time() - start)
    return median(times), fit


def comparison(job: Job, peer: str, rscript: str) -> dict[str, float]:
    """Both times, and the largest difference in a centred threshold."""
    seconds, fit = our_fit(job)
    with tempfile.TemporaryDirectory() as folder:
        for name, table in job.tables.items():
            table.to_csv(Path(folder) / f"{name}.csv", index=False)
        output = run_process([rscript, SCRIPT, peer, folder], LIMIT).output
    if output is None:
        return {"ms": 1000 * seconds}
    _version, printed_seconds, *printed = output.split()
    peer_seconds = float(printed_seconds)
    thresholds = np.array(printed, float)
    differences = thresholds - thresholds.mean() - fit.bank.thresholds.to_numpy().ravel()
    difference = abs(differences).max()
    return {
        "ms": 1000 * seconds,
        "peer's ms": 1000 * peer_seconds,
        "ratio": peer_seconds / seconds if difference < SAME_FIT else np.nan,
        "difference": difference,
    }


def main(rscripts: list[str]) -> None:
    rscript_of = {}
    for peer in PEER_OF.values():
        having_it = [r for r in rscripts if run_process([r, SCRIPT, peer]).output]
        if not having_it:
            sys.exit(f"None of {rscripts} has {peer}. Name an Rscript that does.")
        rscript_of[peer] = having_it[0]
    rows = {}
    for work in SHAPES:
        for job in jobs(work):
            peer = PEER_OF[job.options["method"]]
            rows[work, job.title, peer] = comparison(job, peer, rscript_of[peer])
    print(pd.DataFrame(rows).T.to_string(float_format="{:.4g}".format, na_rep="no result"))


if __name__ == "__main__":
    main(sys.argv[1:] or ["Rscript"])
