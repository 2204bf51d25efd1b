"""The design search: its processor time, what it reaches, and how it keeps to a budget.

python benchmarks/search.py
"""

import time

from workloads import random_bank

import gainbook as gb

# Items, their categories, booklets, length and the budget in seconds. The last is the size limit.
CASES = [(90, 2, 10, 18, 120), (60, 3, 12, 10, 120), (600, 3, 120, 10, 120), (2000, 2, 1000, 20, 5)]


def main() -> None:
    print("| Items | Booklets | Seconds | Determinant per 1,000 | Share of the limit | Stopped |")
    print("|---|---|---|---|---|---|")
    for items, categories, booklets, length, budget in CASES:
        bank = random_bank(items, categories)
        start = time.process_time()
        design = gb.optimize_design(
            bank, booklets=booklets, length=length, seconds=budget, rng=1, progress=False
        )
        seconds = time.process_time() - start
        determinant = 1000 * gb.information(design, bank).standardized_det / design.responses
        assert design.search is not None
        share = design.search.share_of_limit
        share_text = "" if share is None else f"{share:.1%}"
        print(
            f"| {items} | {booklets} of {length} | {seconds:.1f} | {determinant:.5g} | "
            f"{share_text} | {design.search.stopped} |"
        )


if __name__ == "__main__":
    main()
