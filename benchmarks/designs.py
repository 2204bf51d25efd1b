"""Time the evaluation of designs and the search for them."""

import time
from functools import partial

import numpy as np
import pandas as pd
from timing import seconds

import gainbook as gb


def per_1000(design: gb.Design, bank: gb.ItemBank, method: str) -> float:
    return 1000 * gb.information(design, bank, method=method).standardized_det / design.responses


def main() -> None:
    rng = np.random.default_rng(1)
    spread = gb.ItemBank.from_thresholds(dict(enumerate(np.delete(np.arange(-9, 10), 9) / 4)))
    large = gb.ItemBank.from_thresholds(dict(enumerate(rng.uniform(-2, 2, 200))))
    graded = gb.ItemBank.from_thresholds(dict(enumerate(rng.normal([-1, 0, 1], 0.7, (60, 3)))))
    chain = gb.Design.block_interlaced(large.items, 10)
    rows = []
    for method in ("cml", "mml"):
        spent = seconds(partial(gb.information, chain, large, method=method), 21)
        rows.append(["evaluate", 200, "20 x 20", method, spent, per_1000(chain, large, method)])
    searches = [(spread, *shape, "cml") for shape in [(18, 2), (18, 3), (9, 4), (15, 6)]]
    searches += [(large, 20, 20, "cml"), (large, 20, 20, "mml"), (graded, 12, 10, "cml")]
    for bank, booklets, length, method in searches:
        start = time.perf_counter()
        design = gb.optimize_design(
            bank, booklets=booklets, length=length, method=method, rng=1, progress=False
        )
        spent, shape = time.perf_counter() - start, f"{booklets} x {length}"
        rows.append(["search", len(bank), shape, method, spent, per_1000(design, bank, method)])
    columns = ["work", "items", "shape", "method", "seconds", "det per 1,000"]
    print(pd.DataFrame(rows, columns=columns).round(4).to_string(index=False))


if __name__ == "__main__":
    main()
