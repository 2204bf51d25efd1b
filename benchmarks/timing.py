"""The clocks that the benchmarks share."""

import json
import resource
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median


def median_seconds(job: Callable[[], object], budget: float = 1.0) -> float:
    """The median time of as many calls as fit the budget. The first of several is not counted."""
    times: list[float] = []
    while sum(times) < budget:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return median(times[1:] or times)


def peak_megabytes(job: Callable[[], object]) -> float:
    """The most megabytes that a call holds at once."""
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


@dataclass(frozen=True)
class Finished:
    """A process's time, peak memory and output, which is None if it failed or ran out of time."""

    seconds: float
    megabytes: float
    output: str | None


def run_process(
    command: Sequence[str | Path], limit: float = 600, cwd: Path | None = None
) -> Finished:
    """Run a command from a small process, since a child starts with its parent's peak memory."""
    launch = [sys.executable, __file__, str(limit), *command]
    return Finished(*json.loads(subprocess.check_output(launch, cwd=cwd)))


def _launch(limit: str, *command: str) -> None:
    """Run the command, and print the fields of `Finished` as JSON."""
    output = None
    start = time.perf_counter()
    with suppress(subprocess.SubprocessError):
        output = subprocess.run(
            command, capture_output=True, text=True, timeout=float(limit), check=True
        ).stdout
    spent = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    units_per_megabyte = 2**20 if sys.platform == "darwin" else 2**10  # bytes, or kilobytes
    print(json.dumps([spent, peak / units_per_megabyte, output]))


if __name__ == "__main__":
    _launch(*sys.argv[1:])
