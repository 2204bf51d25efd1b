"""python fit.py PROGRAM [ANSWERS.csv]: the same as fit.R, for gainbook and for PyPI's mirt."""

import sys
from collections import deque
from importlib import import_module
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from timing import median_seconds


def main(program: str, path: str = "") -> None:
    package, _, method = program.partition("-")
    library = import_module(package)
    print(version(package))
    if not path:
        return
    answers = pd.read_csv(path)
    latest = deque[Any](maxlen=1)  # keeping every timed fit would add to the peak memory
    if package == "gainbook":
        spent = median_seconds(lambda: latest.append(library.calibrate(answers, method=method)))
        thresholds = latest[0].bank.thresholds
    else:
        model = "1PL" if answers.max(axis=None) == 1 else "PCM"
        spent = median_seconds(lambda: latest.append(library.fit_mirt(answers, model=model)))
        thresholds = latest[0].model.parameters["difficulty" if model == "1PL" else "steps"]
    print(spent, *np.ravel(thresholds))


if __name__ == "__main__":
    main(*sys.argv[1:])
