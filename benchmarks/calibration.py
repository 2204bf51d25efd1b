"""CML and MML calibration beside the peers. Each program reads the same file in its own process."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from timing import run_process
from workloads import WORKLOADS, workload

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Method:
    """A method's peers and targets. A ratio is the fastest peer's time over gainbook's."""

    peers: list[str]
    least_ratio: int
    aimed_ratio: int
    tolerance: float  # in logits, between our thresholds and a peer's at its default settings


METHODS = {
    "cml": Method(["dexter", "psychotools", "eRm"], least_ratio=3, aimed_ratio=10, tolerance=0.001),
    "mml": Method(["TAM", "mirt"], least_ratio=2, aimed_ratio=10, tolerance=0.1),
}


@dataclass(frozen=True)
class Program:
    """An installed program. Its command fits the file whose path is added to it."""

    command: list[str | Path]
    version: str


def find_program(name: str, rscripts: Sequence[str]) -> Program | None:
    """The program in this Python, or in the first of these Rs that has it."""
    commands: list[list[str | Path]]
    if name.startswith(("gainbook", "mirt")):
        commands = [[sys.executable, HERE / "fit.py", name]]
    else:
        commands = [[r, HERE / "fit.R", name] for r in rscripts if shutil.which(r)]
    for command in commands:
        version = run_process(command).output
        if version:
            return Program(command, version.strip())
    return None


def find_programs(rscripts: Sequence[str]) -> dict[str, Program]:
    """The programs that are installed. It names the others."""
    ours = [f"gainbook-{method}" for method in METHODS]
    peers = [peer for method in METHODS.values() for peer in method.peers]
    found = {}
    for name in ours + peers:
        program = find_program(name, rscripts)
        if program is None:
            print(f"Not found, and left out: {name}")
        else:
            found[name] = program
    return found


def time_fits(
    method: str, programs: dict[str, Program], path: Path, limit: float
) -> Iterator[dict[str, Any]]:
    """A row for gainbook's fit, and then for each peer's. `difference` is from our thresholds."""
    our_name = f"gainbook-{method}"
    thresholds = {}
    for name in [our_name, *METHODS[method].peers]:
        if name not in programs:
            continue
        run = run_process([*programs[name].command, path], limit)
        row = {"method": method, "program": name.removesuffix(f"-{method}")}
        if run.output is None:
            note = f"over {limit:g} s" if run.seconds >= limit else "failed"
            yield {**row, "note": note}
            continue
        _version, seconds, *printed = run.output.split()
        uncentred = np.array(printed, dtype=float)
        thresholds[name] = uncentred - uncentred.mean()
        ours = thresholds.get(our_name, np.nan)  # our own fit may have failed
        yield {
            **row,
            "ms": 1000 * float(seconds),
            "MB": run.megabytes,
            "difference": abs(thresholds[name] - ours).max(),
        }


def rows(programs: dict[str, Program], folder: Path, limit: float) -> Iterator[dict[str, Any]]:
    """A row for each workload, method and program."""
    path = folder / "answers.csv"
    for work, shape in WORKLOADS.items():
        _, answers = workload(*shape)
        answers.astype("Int8").to_csv(path, index=False)
        for method in METHODS:
            for row in time_fits(method, programs, path, limit):
                yield {"work": work, **row}
