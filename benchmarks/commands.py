"""Whole commands, beside the time that Python needs to import pandas or to read the same file."""

import shlex
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import pandas as pd
from timing import Finished, process, seconds
from workloads import random_bank, stacked, trial

CESD = Path(__file__).parents[2] / "shared" / "data" / "ahi-cesd.csv"
CHANGE = "--person id --time time --pre pre --post post --items q* --out verdicts.csv"


def gainbook(arguments: str, folder: Path) -> Finished:
    run = process([Path(sys.executable).with_name("gainbook"), *shlex.split(arguments)], cwd=folder)
    if run.output is None:
        sys.exit(f"gainbook {arguments} failed.")
    return run


def rows(folder: Path) -> Iterator[dict[str, Any]]:
    def row(name: str, arguments: str, repeats: int, beside: float, most: int) -> dict[str, Any]:
        runs = [gainbook(arguments, folder) for _ in range(repeats)]
        spent = median(run.seconds for run in runs)
        times = {"s": spent, "MB": runs[0].megabytes, "baseline s": beside}
        return {"work": name, **times, "ratio": spent / beside, "at most": most}

    start = median(
        process([sys.executable, "-c", "import numpy, pandas"]).seconds for _ in range(9)
    )
    yield row("--help, beside import numpy, pandas", "--help", 9, start, 2)
    if CESD.exists():
        cesd = (
            f"change {shlex.quote(str(CESD))} --person id --time occasion --pre 0 --post 1 "
            "--items cesd[0-9]* --lowest 1 --highest 4 --reverse cesd04,cesd08,cesd12,cesd16 "
            "--missing 99 --better lower --out verdicts.csv"
        )
        yield row("change on the CES-D trial, beside the same", cesd, 9, start, 3)
    else:
        print("Not found, and left out: the CES-D trial")
    stacked(trial(10**6, random_bank(20, 4))).to_csv(folder / "million.csv", index=False)
    script = [sys.executable, "-c", "import pandas; pandas.read_csv('million.csv')"]
    reading = median(process(script, cwd=folder).seconds for _ in range(5))
    million = row(
        "change on 1,000,000 people, beside a script that calls read_csv",
        f"change million.csv {CHANGE}",
        5,
        reading,
        5,
    )
    yield million
    alone = seconds(partial(pd.read_csv, folder / "million.csv"), 3)
    work = "the same, beside that call alone, repeated in a running process"
    yield million | {
        "work": work,
        "baseline s": alone,
        "ratio": million["s"] / alone,
        "at most": None,
    }
