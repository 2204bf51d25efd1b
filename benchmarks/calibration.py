"""CML and MML calibration beside the peers. Each program reads the same file in its own process."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from timing import process
from workloads import WORKLOADS, workload

HERE = Path(__file__).parent
# Each method's peers, the ratio to reach, the one to aim at, and how far thresholds may differ.
METHODS = {
    "cml": (["dexter", "psychotools", "eRm"], 3, 10, 0.001),
    "mml": (["TAM", "mirt"], 2, 10, 0.1),
}
Programs = dict[str, tuple[list[str | Path], str]]


def find_programs(rscripts: Sequence[str]) -> Programs:
    """The command and the version of each program that is installed."""
    found = {}
    for name in [
        "gainbook-cml",
        "gainbook-mml",
        *(x for peers, *_ in METHODS.values() for x in peers),
    ]:
        in_python = name.startswith(("gainbook", "mirt"))
        for runner in [sys.executable] if in_python else filter(shutil.which, rscripts):
            command: list[str | Path] = [runner, HERE / ("fit.py" if in_python else "fit.R"), name]
            if version := process(command).output:
                found[name] = command, version.strip()
                break
        else:
            print(f"Not found, and left out: {name}")
    return found


def rows(programs: Programs, folder: Path, limit: float) -> Iterator[dict[str, Any]]:
    """A row for each workload, method and program. A peer's `difference` is from gainbook."""
    for name, shape in WORKLOADS.items():
        workload(*shape)[1].astype("Int8").to_csv(path := folder / "answers.csv", index=False)
        for method, (peers, *_) in METHODS.items():
            for program in filter(programs.__contains__, [f"gainbook-{method}", *peers]):
                run = process([*programs[program][0], path], limit)
                row: dict[str, Any] = {
                    "work": name,
                    "method": method,
                    "program": program.split("-")[0],
                }
                if run.output is None:
                    yield row | {"note": f"over {limit:g} s" if run.seconds >= limit else "failed"}
                    continue
                spent, *thresholds = map(float, run.output.split()[1:])
                centred = np.subtract(thresholds, np.mean(thresholds))
                if program not in peers:
                    ours = centred
                yield row | {
                    "ms": 1000 * spent,
                    "MB": run.megabytes,
                    "difference": abs(centred - ours).max(),
                }
