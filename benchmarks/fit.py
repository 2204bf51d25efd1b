"""python fit.py PROGRAM [ANSWERS.csv]: the same as fit.R, for gainbook and for PyPI's mirt."""

import sys
from collections import deque
from importlib import import_module
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from timing import seconds


def main(program: str, path: str = "") -> None:
    package, _, method = program.partition("-")
    library, last = import_module(package), deque[Any](maxlen=1)
    print(version(package))
    if not path:
        return
    answers = pd.read_csv(path)
    if package == "gainbook":
        spent = seconds(lambda: last.append(library.calibrate(answers, method=method)))
        thresholds = last[0].bank.thresholds
    else:
        model = "1PL" if answers.max(axis=None) == 1 else "PCM"
        spent = seconds(lambda: last.append(library.fit_mirt(answers, model=model)))
        thresholds = last[0].model.parameters["difficulty" if model == "1PL" else "steps"]
    print(spent, *np.ravel(thresholds))


if __name__ == "__main__":
    main(*sys.argv[1:])
