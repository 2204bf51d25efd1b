"""The search against the best of Eggen and Verhelst's designs, in each of their shapes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import rasch

import gainbook as gb

TABLE_1 = Path(__file__).parents[1] / "data" / "eggen_verhelst_table1.csv"
DIFFICULTIES = {"spread": np.delete(np.arange(-9, 10), 9) / 4, "equal": np.zeros(18)}


def per_1000(design, bank):
    return 1000 * gb.information(design, bank).standardized_det / design.responses


def best_in_paper(bank):
    """The largest determinant for each length and number of booklets."""
    designs = [gb.Design.item_interlaced(bank.items, length) for length in range(2, 18)]
    designs += [gb.Design.block_interlaced(bank.items, size) for size in (2, 3, 6)]
    for row in pd.read_csv(TABLE_1).itertuples():
        designs += [gb.Design.balanced_blocks(bank.items, row.block_size, row.blocks_per_booklet)]
    rows = [(len(x.booklets["B1"]), len(x.booklets), per_1000(x, bank)) for x in designs]
    table = pd.DataFrame(rows, columns=["length", "booklets", "paper"])
    return table.groupby(["length", "booklets"]).max()


@pytest.mark.parametrize("name", DIFFICULTIES)
def test_the_search_lies_between_the_paper_and_the_limit(name):
    bank = rasch(DIFFICULTIES[name])
    limits = {length: gb.design_limit(bank, length=length) for length in range(2, 18)}
    assert all(limit.certified for limit in limits.values())
    table = best_in_paper(bank)
    for length, booklets in table.index:
        effort = 0.5 if length <= 6 else 0.3  # long booklets have little to gain
        found = gb.optimize_design(
            bank, booklets=booklets, length=length, effort=effort, rng=1, progress=False
        )
        table.loc[(length, booklets), "found"] = per_1000(found, bank)
        table.loc[(length, booklets), "limit"] = 1000 * limits[length]
    table["gain"] = table.found / table.paper - 1
    print(table.round(4))
    assert len(table) == 23
    assert (table.gain > -1e-4).all() and (table.found <= table.limit + 1e-9).all()
    assert table.gain.idxmax() == (3, 18) and (table.gain.loc[10:] < 0.01).all()
    share_of_limit = (table.found / table.limit).xs(18, level="booklets")
    assert (share_of_limit.loc[4:] > 0.985).all()
