"""The clock that the benchmarks share."""

import time
from collections.abc import Callable

import numpy as np


def seconds(job: Callable[[], object], repeats: int) -> float:
    """The median time of a call."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return float(np.median(times))
