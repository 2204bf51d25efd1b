"""`monitor` on simulated courses of 20 visits, beside testing each visit against the first.

All are processor times. Run it as

    python benchmarks/monitoring.py
"""

import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from click.testing import CliRunner

import gainbook as gb
from gainbook.cli.app import main as commands

VISITS = 20
PHQ9 = gb.calibrate(gb.nhanes_phq9()).bank
LONGER = gb.ItemBank.from_thresholds(
    {f"q{i}": np.array([-1.0, 0, 1]) + at for i, at in enumerate(np.linspace(-1, 1, 20))}
)
USUAL = gb.RetestReference(shift=0, sd=0.5)
# The bank, the share of answers that are skipped, and the reference.
CASES = {
    "PHQ-9": (PHQ9, 0.0, None),
    "PHQ-9, 10% skipped": (PHQ9, 0.1, None),
    "PHQ-9, 10% skipped, with a reference": (PHQ9, 0.1, USUAL),
    "20 items, 3% skipped": (LONGER, 0.03, None),
}


def caseload(bank: gb.ItemBank, people: int, skipped: float) -> pd.DataFrame:
    """Everyone improves at some visit, by a logit on average, and has dates of their own."""
    rng = np.random.default_rng(1)
    is_later = np.arange(VISITS) >= rng.integers(1, VISITS, (people, 1))
    theta = rng.normal(0, 1, (people, 1)) + is_later * rng.normal(-1, 1, (people, 1))
    days = rng.integers(0, 365, (people, 1)) + rng.integers(5, 10, (people, VISITS)).cumsum(axis=1)
    dates = np.datetime64("2025-01-01") + days.ravel()
    index = pd.MultiIndex.from_arrays([np.arange(people).repeat(VISITS), dates], names=["id", "on"])
    answers = gb.simulate(bank, pd.Series(theta.ravel(), index), rng=rng)
    return answers.mask(rng.random(answers.shape) < skipped)


def seconds(job: Callable[[], object], repeat: int = 1) -> float:
    return median(timeit.Timer(job, timer=time.process_time).repeat(repeat, number=1))


def command_seconds(answers: pd.DataFrame, bank: gb.ItemBank, *options: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        source, stored, out = (str(Path(folder, f"{name}.csv")) for name in ("a", "bank", "out"))
        answers.to_csv(source, float_format="%g")
        bank.to_csv(stored)
        where = [source, "--person", "id", "--time", "on", "--items", "*", "--bank", stored]
        start = time.process_time()
        result = CliRunner().invoke(commands, ["monitor", *where, "--out", out, *options])
        if result.exit_code:
            sys.exit(result.output)
        return time.process_time() - start


def main() -> None:
    one_course = "One course, ms | With its review, ms | Its sheet, ms"
    print(f"| Case | {one_course} | 10,000, s | As a command, s | 500 sheets, s | Plain, s |")
    print("|---" * 8 + "|")
    for name, (bank, skipped, reference) in CASES.items():
        answers = caseload(bank, 10_000, skipped)
        one = partial(gb.monitor, answers.loc[0], bank, reference=reference)
        options = ["--reference", f"{reference.shift},{reference.sd}"] if reference else []
        by_number = answers.groupby(answers.groupby("id").cumcount())
        waves = {number: table.droplevel("on") for number, table in by_number}
        times = [
            1000 * seconds(one, repeat=7),
            1000 * seconds(lambda one=one: one().review, repeat=7),  # type: ignore[misc]
            1000 * seconds(partial(gb.course_report, one()), repeat=7),
            seconds(partial(gb.monitor, answers, bank, reference=reference)),
            command_seconds(answers, bank, *options),
            seconds(partial(gb.course_report, gb.monitor(answers.loc[:499], bank))),
            seconds(partial(gb.assess_waves, waves, bank, reference=reference)),
        ]
        print(f"| {name} | {' | '.join(f'{spent:.1f}' for spent in times)} |", flush=True)


if __name__ == "__main__":
    main()
