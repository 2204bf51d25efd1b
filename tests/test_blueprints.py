"""Booklets that keep to a blueprint, and the order of their items."""

import itertools
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pretests
import pytest
from click.testing import CliRunner
from samples import alike, rasch

import gainbook as gb
from gainbook.cli.app import main

pytestmark = pytest.mark.usefixtures("in_empty_folder")

SIX = rasch([-2, -1, 0, 0.3, 1, 2.5])
ATTRIBUTES = pd.DataFrame({"minutes": [1, 2, 3, 1, 2, 2], "area": [*"xyxyxy"]}, SIX.items)
QUICK = {"effort": 0.02, "rng": 1, "progress": False}


def run(command):
    return CliRunner().invoke(main, ["design", *command.split()], catch_exceptions=False)


def test_one_command_plans_a_pretest_that_meets_every_bound():
    bank, known, attributes = pretests.pretest()
    options = pretests.write_files(bank, known, attributes)
    result = run(f"search {options} --effort 0.05 --out plan.csv --sums sums.csv")
    assert result.exit_code == 0 and "meets every bound" in " ".join(result.stdout.split())

    plan = pd.read_csv("plan.csv", dtype={"group": str}).join(attributes, on="item")
    assert set(plan["item"]) == set(bank.items)
    for _, booklet in plan.groupby("booklet"):
        assert 35 <= booklet.minutes.sum() <= 45
        assert booklet.content.value_counts().reindex(pretests.AREAS).between(4, 10).all()
        assert 4 <= booklet["item"].isin(known.items).sum() <= 8
        assert set(booklet.grade) <= {"both", booklet.group.iloc[0]}
        for testlet, rows in booklet.groupby("cluster"):
            assert list(rows["item"]) == list(attributes.index[attributes.cluster == testlet])
            assert (np.diff(rows.position) == 1).all()
    sums = pd.read_csv("sums.csv").query("attribute == 'minutes'").set_index("booklet")["sum"]
    assert sums.to_dict() == plan.groupby("booklet").minutes.sum().to_dict()

    design = gb.read_design("plan.csv")
    fit = gb.calibrate(pretests.answers_to(design, bank, np.random.default_rng(1)), anchors=known)
    predicted = gb.information(design, bank, known=known, mean=pretests.MEANS).se[1]
    assert (fit.se[1][predicted.index] / predicted).median() == pytest.approx(1, abs=0.02)


def test_the_search_finds_the_best_of_all_layouts_that_meet_a_blueprint():
    sets = [x for n in range(1, 7) for x in itertools.combinations(SIX.items, n)]
    rows = {items: ATTRIBUTES.loc[list(items)] for items in sets}
    allowed = [x for x in sets if 5 <= rows[x].minutes.sum() <= 6 and rows[x].area.nunique() == 2]
    best = 0
    for layout in itertools.combinations_with_replacement(allowed, 3):
        exposure = [sum(item in booklet for booklet in layout) for item in SIX]
        if min(exposure) > 0 and max(exposure) - min(exposure) <= 1:
            design = gb.Design(dict(enumerate(layout)))
            with suppress(gb.InputError):  # not connected
                best = max(best, gb.information(design, SIX).standardized_det)
    limits = {"minutes": (5, 6), "area": (1, None)}
    found = gb.optimize_design(
        SIX, booklets=3, attributes=ATTRIBUTES, limits=limits, effort=0.05, rng=1, progress=False
    )
    assert gb.information(found, SIX).standardized_det == pytest.approx(best)
    assert found.search.certified and found.search.share_of_limit < 1


def test_an_estimated_limit_is_near_the_certified_one(monkeypatch):
    bank = rasch(np.linspace(-2, 2, 12))
    minutes = pd.DataFrame({"minutes": [1, 2, 3] * 4}, bank.items)
    options = {"attributes": minutes, "limits": {"minutes": (7, 9)}, "length": (3, 5), **QUICK}
    monkeypatch.setattr("gainbook.design.limit._STEPS", 5000)  # a tight bound at little effort
    monkeypatch.setattr("gainbook.design.limit._CELLS_LISTED", 10**8)
    certified = gb.optimize_design(bank, booklets=5, **options).search
    monkeypatch.setattr("gainbook.design.limit._CELLS_LISTED", 0)
    estimated = gb.optimize_design(bank, booklets=5, **options).search
    assert certified.certified and not estimated.certified
    assert 0 <= estimated.share_of_limit - certified.share_of_limit < 0.015


def test_booklets_of_testlets_are_of_like_length_by_default():
    sizes = [8, 8, 7, 6, 5, 4, 3, 3, 2, 2, 1, 1, 1, 1, 1, 1]
    bank = rasch(np.linspace(-2, 2, sum(sizes)))
    testlets = dict(enumerate(np.split(np.array(bank.items), np.cumsum(sizes)[:-1])))
    design = gb.optimize_design(bank, booklets=8, length=4, clusters=testlets, **QUICK)
    lengths = [len(items) for items in design.booklets.values()]
    assert min(lengths) >= 12 and max(lengths) <= 15  # the average is 13.5
    assert f"hold {min(lengths)} to {max(lengths)} items" in str(gb.diagnose_design(design))


def test_groups_may_have_lengths_of_their_own_beside_anchors_and_enemies():
    design = gb.optimize_design(
        rasch(np.linspace(-2, 2, 12)),
        booklets=4,
        limits={"items": {"young": (4, 4), "old": (7, 7)}},
        groups=["young", "young", "old", "old"],
        anchors=["q6"],
        enemies=[("q1", "q2")],
        method="mml",
        **QUICK,
    )
    assert [len(items) for items in design.booklets.values()] == [4, 4, 7, 7]
    assert all(x[0] == "q6" and not {"q1", "q2"} <= set(x) for x in design.booklets.values())


def test_a_conflict_names_its_own_bounds_and_no_others():
    limits = {"items": (2, 6), ("area", "x"): (3, None), "minutes": (None, 5)}
    with pytest.raises(gb.InputError) as refused:
        gb.optimize_design(SIX, booklets=4, attributes=ATTRIBUTES, limits=limits)
    assert "keep to area: x (at least 3) and minutes (at most 5)." in str(refused.value)


def test_a_conflict_that_only_whole_items_have_is_named():
    even = pd.DataFrame({"minutes": 2}, SIX.items)
    with pytest.raises(gb.InputError, match=r"keep to minutes \(exactly 7\)\. Loosen it"):
        gb.optimize_design(SIX, booklets=4, attributes=even, limits={"minutes": (7, 7)})


@pytest.mark.parametrize(
    ("attributes", "limits", "message"),
    [
        (ATTRIBUTES, {"time": (1, 5)}, "no such attribute"),
        (ATTRIBUTES, {"minutes": (5, 1)}, "is above the most"),
        (ATTRIBUTES, {"minutes": 5}, "Give a pair"),
        (ATTRIBUTES, {("area", "z"): (1, 2)}, "No item has that label"),
        (ATTRIBUTES, {"minutes": {"old": (1, 5)}}, "no booklet has that group"),
        (ATTRIBUTES, {"minutes": (4, None)}, "Nothing says how long"),
        (ATTRIBUTES, None, "bound nothing by themselves"),
        (ATTRIBUTES[1:], {"minutes": (1, 5)}, "no row for q1"),
        (ATTRIBUTES.replace(3, np.nan), {"minutes": (1, 5)}, "q3 has no value"),
        (ATTRIBUTES.replace(3, "3 min"), {"minutes": (1, 5)}, "q3 has '3 min'"),
        (ATTRIBUTES.assign(area=[*"xyXyxy"]), {"area": (1, 2)}, "Spell them alike"),
    ],
)
def test_a_faulty_blueprint_says_why(attributes, limits, message):
    with pytest.raises(gb.InputError, match=message):
        gb.optimize_design(SIX, booklets=3, attributes=attributes, limits=limits)


def test_a_given_layout_is_held_against_a_blueprint():
    SIX.to_csv("bank.csv")
    ATTRIBUTES.rename_axis("item").to_csv("items.csv")
    Path("limits.csv").write_text("Attribute;Min;Max\nminutes;;6,5\n")
    gb.Design({"A": SIX.items[:3], "B": SIX.items[2:]}).to_csv("layout.csv")
    result = run("evaluate bank.csv layout.csv --attributes items.csv --limits limits.csv")
    assert "B has 8 for minutes (at most 6.5)" in " ".join(result.stdout.split())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("attribute,min,maks\nminutes,1,5\n", "maks is not one of"),
        ("attribute,min,max\nminutes,1,five\n", "five"),
        ("attribute,min,max\nminutes,1,5\nminutes,2,6\n", "same sum"),
        ("attribute,min,max\n", "no rows"),
    ],
)
def test_a_faulty_file_of_limits_says_why(text, message):
    Path("limits.csv").write_text(text)
    with pytest.raises(gb.InputError, match=message):
        gb.read_limits("limits.csv")


@pytest.mark.parametrize(
    ("items", "booklets", "length", "anchors"),
    [(18, 9, 4, 0), (40, 20, 4, 0), (20, 8, 5, 0), (90, 10, 18, 0), (44, 7, 14, 2), (50, 13, 9, 1)],
)
def test_mean_positions_lie_within_a_fifth_of_the_length(items, booklets, length, anchors):
    bank = alike(items, [0])
    design = gb.optimize_design(
        bank, booklets=booklets, length=length, anchors=bank.items[:anchors], **QUICK
    )
    positions = design.to_frame().groupby("item").position.mean().drop(list(bank.items[:anchors]))
    assert np.ptp(positions) <= length / 5


def test_calibrated_items_that_are_given_as_anchors_are_pointed_to_known():
    with pytest.raises(gb.InputError, match="go in `known=`"):
        gb.optimize_design(SIX, booklets=3, length=3, anchors=SIX[["q1"]])
    SIX.to_csv("bank.csv")
    result = run("search bank.csv --booklets 3 --length 3 --anchors bank.csv")
    assert result.exit_code == 2 and "--known" in result.stderr
