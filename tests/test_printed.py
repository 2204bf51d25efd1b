"""A reproduced table shows, and checks, each difference from print."""

import numpy as np
import pandas as pd
import pytest

import gainbook as gb
from gainbook.support.printed import beside_print

OURS = pd.DataFrame({"x": [-0.001, 1.796], "y": [-np.inf, 0.0614]}, pd.Index([3, 4], name="r"))
THEIRS = OURS.assign(x=[0.0, 1.85], y=[-np.inf, 0.061])
DECIMALS = {"x": 2, "y": 3}


def test_a_narrow_table_pairs_its_columns_and_marks_what_differs():
    shown = beside_print(OURS, THEIRS, DECIMALS, {"A slip.": [(4, "x")]})
    assert shown._repr_markdown_().splitlines() == [
        "| r | x | printed | y | printed | note |",
        "| --- | --- | --- | --- | --- | --- |",
        "| 3 | 0.00 | 0.00 | −∞ | −∞ |  |",
        "| 4 | **1.80** | **1.85** | 0.061 | 0.061 | a |",
        "",
        "Of 4 cells, print differs in 1.",
        "",
        "Note a. A slip.",
    ]


def test_a_wide_table_pairs_its_rows():
    ours = pd.DataFrame([range(7)] * 2, pd.Index([8, 9], name="r"), list("abcdefg"))
    shown = beside_print(ours, ours.assign(g=[6, 5]), reasons={"A slip.": [(9, "g")]})
    assert shown.table()[["r", "", "g", "note"]].to_numpy().tolist() == [
        ["8", "computed", "6", ""],
        ["", "printed", "6", ""],
        ["9", "computed", "*6*", "a"],
        ["", "printed", "*5*", ""],
    ]


@pytest.mark.parametrize(
    ("printed", "cells", "message"),
    [
        (THEIRS, [], "no reason is given"),
        (THEIRS, [(4, "x"), (3, "x")], "but agree with print"),
        (THEIRS[::-1], [(4, "x")], "the same rows and columns"),
    ],
)
def test_the_reasons_must_cover_the_differences_and_no_more(printed, cells, message):
    with pytest.raises(gb.InputError, match=message):
        beside_print(OURS, printed, DECIMALS, {"A slip.": cells})
