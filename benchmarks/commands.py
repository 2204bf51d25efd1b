"""Whole commands, beside the time that Python needs to import pandas or to read the same file."""

import shlex
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
from timing import Finished, median_seconds, run_process
from workloads import random_bank, stacked, trial

CESD = Path(__file__).parents[2] / "shared" / "data" / "ahi-cesd.csv"
CESD_OPTIONS = (
    "--person id --time occasion --pre 0 --post 1 --items cesd[0-9]* --lowest 1 --highest 4 "
    "--reverse cesd04,cesd08,cesd12,cesd16 --missing 99 --better lower --out verdicts.csv"
)
TRIAL_OPTIONS = "--person id --time time --pre pre --post post --items q* --out verdicts.csv"
# A short run's time varies more, so its median needs more runs.
SHORT_REPEATS = 9
LONG_REPEATS = 5


def run_gainbook(arguments: str, folder: Path) -> Finished:
    program = Path(sys.executable).with_name("gainbook")
    run = run_process([program, *shlex.split(arguments)], cwd=folder)
    if run.output is None:
        sys.exit(f"gainbook {arguments} failed.")
    return run


def script_seconds(code: str, folder: Path, repeats: int) -> float:
    """The median time of a new Python process that runs this code."""
    command = [sys.executable, "-c", code]
    return median(run_process(command, cwd=folder).seconds for _ in range(repeats))


def result_row(
    work: str, runs: list[Finished], baseline: float, at_most: int | None
) -> dict[str, Any]:
    """The runs' median time beside a baseline, and the highest ratio that is allowed."""
    spent = median(run.seconds for run in runs)
    return {
        "work": work,
        "s": spent,
        "MB": runs[0].megabytes,
        "baseline s": baseline,
        "ratio": spent / baseline,
        "at most": at_most,
    }


def start_up_rows(folder: Path) -> Iterator[dict[str, Any]]:
    importing = script_seconds("import numpy, pandas", folder, SHORT_REPEATS)
    runs = [run_gainbook("--help", folder) for _ in range(SHORT_REPEATS)]
    yield result_row("--help, beside import numpy, pandas", runs, importing, at_most=2)

    if not CESD.exists():
        print("Not found, and left out: the CES-D trial")
        return
    arguments = f"change {shlex.quote(str(CESD))} {CESD_OPTIONS}"
    runs = [run_gainbook(arguments, folder) for _ in range(SHORT_REPEATS)]
    yield result_row("change on the CES-D trial, beside the same", runs, importing, at_most=3)


def large_file_rows(folder: Path) -> Iterator[dict[str, Any]]:
    path = folder / "million.csv"
    stacked(trial(10**6, random_bank(20, 4))).to_csv(path, index=False)

    script = script_seconds("import pandas; pandas.read_csv('million.csv')", folder, LONG_REPEATS)
    arguments = f"change million.csv {TRIAL_OPTIONS}"
    runs = [run_gainbook(arguments, folder) for _ in range(LONG_REPEATS)]
    work = "change on 1,000,000 people, beside a script that calls read_csv"
    yield result_row(work, runs, script, at_most=5)

    call_alone = median_seconds(partial(pd.read_csv, path), budget=3)
    work = "the same, beside that call alone, repeated in a running process"
    yield result_row(work, runs, call_alone, at_most=None)


def rows(folder: Path) -> Iterator[dict[str, Any]]:
    yield from start_up_rows(folder)
    yield from large_file_rows(folder)
