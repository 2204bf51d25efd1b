import itertools
import pickle
from types import SimpleNamespace

import numpy as np
import pytest
from samples import alike, rasch

import gainbook as gb
from gainbook.design import annealing
from gainbook.design.assembly import first_layout
from gainbook.design.blueprint import Blueprint
from gainbook.design.criterion import BookletBlocks, Criterion, move_gains
from gainbook.design.known import ItemPool
from gainbook.design.moves import random_moves, random_pairs
from gainbook.design.populations import CalibrationPlan
from gainbook.design.rules import LayoutRules, Units
from gainbook.support import progress

SPREAD = rasch(np.delete(np.arange(-9, 10), 9) / 4)
MIXED = gb.ItemBank.from_betas(
    {f"q{i}": [0, *np.random.default_rng(i).normal(size=i % 3 + 1)] for i in range(1, 10)}
    | {"q10": [-np.inf, 0, -np.inf, 0.5]},
    start=0,
)


def exposure(design):
    return (design.table() > 0).sum()


@pytest.mark.parametrize(
    ("booklets", "length", "target"),
    [(18, 2, 2.461), (18, 3, 4.511), (9, 4, 5.142), (15, 6, 6.092)],
)
def test_the_search_passes_plain_annealing_on_the_spread_bank(booklets, length, target):
    design = gb.optimize_design(SPREAD, booklets=booklets, length=length, rng=7, progress=False)
    assert 1000 * gb.information(design, SPREAD).standardized_det / design.responses > target
    assert set(exposure(design)) == {booklets * length // 18}


@pytest.mark.parametrize("criterion", ["determinant", "variance"])
@pytest.mark.parametrize("method", ["cml", "mml"])
@pytest.mark.parametrize(("known", "length"), [(None, 5), (["q2", "q5"], (4, 6))])
def test_the_value_of_a_move_matches_a_full_evaluation(method, criterion, known, length):
    rng = np.random.default_rng(1)
    population = {"mean": {"a": -0.5, "b": 1}, "sd": {"a": 1, "b": 1.4}}
    persons = [1.0, 2, 3, 1]
    groups = [*"abab"]
    pool = ItemPool.of(MIXED, known)
    items = np.array(pool.bank.items)
    units = Units.of(pool, anchors=["q3"])
    rules = LayoutRules.of(units, groups, length, Blueprint.of(items, None, None), True)

    def design_of(layout):
        return gb.Design(dict(enumerate(items[row] for row in layout)), persons, groups)

    def value(layout):
        info = gb.information(design_of(layout), MIXED, method=method, known=known, **population)
        return np.log(
            info.standardized_det if criterion == "determinant" else 1 / info.mean_variance
        )

    layout = first_layout(rules, rng)
    plan = CalibrationPlan.of(design_of(layout), method, **population)
    valuer = Criterion(criterion, BookletBlocks(pool, units, plan), np.array(persons))
    now = valuer.of_layout(layout)
    moves = random_moves(rules, layout, random_pairs(4, 30, rng), rng)
    assert len(moves) > 5
    for move, gain in enumerate(move_gains(valuer, layout, now, moves)):
        after = moves.applied(layout, move)
        assert gain == pytest.approx(value(after) - value(layout), abs=1e-9)
        assert gain == pytest.approx(valuer.of_layout(after).value - now.value, abs=1e-9)


@pytest.mark.parametrize("method", ["cml", "mml"])
@pytest.mark.parametrize(("booklets", "length"), [(1, 10), (2, 6), (3, 4), (9, 2), (7, 9), (4, 10)])
def test_every_result_is_connected_and_evenly_exposed(booklets, length, method):
    design = gb.optimize_design(
        MIXED, booklets=booklets, length=length, method=method, effort=0.05, rng=1
    )
    assert gb.diagnose_design(design).parts == (design.items,) and set(design.items) == set(MIXED)
    assert np.ptp(exposure(design)) <= 1
    assert [len(items) for items in design.booklets.values()] == [length] * booklets


def test_the_same_seed_gives_the_same_design():
    first, again, other = (
        gb.optimize_design(SPREAD, booklets=9, length=4, effort=0.02, rng=s) for s in (1, 1, 2)
    )
    assert first == again != other


def test_clusters_anchors_and_enemies():
    clusters = {f"C{i}": SPREAD.items[2 * i : 2 * i + 2] for i in range(9)}
    enemies = [("C0", "C1"), ("q5", "q8")]
    design = gb.optimize_design(
        SPREAD,
        booklets=8,
        length=4,
        clusters=clusters,
        anchors=["C4"],
        enemies=enemies,
        effort=0.2,
        rng=1,
    )
    given = design.table() > 0
    assert all(given[a].equals(given[b]) for a, b in clusters.values())
    assert not (given.q1 & given.q3).any() and not (given.q5 & given.q7).any()
    assert exposure(design).value_counts().to_dict() == {3: 16, 8: 2}


def test_each_criterion_wins_on_its_own_ground_and_free_exposure_helps():
    bank, options = rasch([-4, -1, -0.5, 0, 0.2, 0.5, 1, 4]), {"booklets": 8, "length": 3, "rng": 1}
    even, by_det, by_variance = (
        gb.information(gb.optimize_design(bank, effort=0.3, **options, **extra), bank)
        for extra in (
            {},
            {"equal_exposure": False},
            {"equal_exposure": False, "criterion": "variance"},
        )
    )
    assert by_det.standardized_det > max(even.standardized_det, by_variance.standardized_det)
    assert by_variance.mean_variance < min(even.mean_variance, by_det.mean_variance)


def test_booklets_are_targeted_at_their_groups():
    mean = {"young": -2, "old": 2}
    design = gb.optimize_design(
        SPREAD, booklets=2, length=10, groups=list(mean), mean=mean, effort=0.2, rng=1
    )
    young, old = (SPREAD[items].thresholds.mean(axis=None) for items in design.booklets.values())
    assert young < -0.8 and old > 0.8


@pytest.mark.parametrize(
    ("delay", "wanted", "drawn"), [(1e6, True, False), (2, False, False), (2, True, True)]
)
def test_only_a_long_search_reports_progress(delay, wanted, drawn, capsys, monkeypatch):
    seconds = itertools.count()
    monkeypatch.setattr("tqdm.std.time", lambda: next(seconds))
    monkeypatch.setattr(progress, "_DELAY", delay)
    gb.optimize_design(SPREAD, booklets=9, length=4, effort=0.02, progress=wanted)
    out, err = capsys.readouterr()
    assert out == "" and bool(err) == drawn
    if drawn:
        *bars, wiped = err.strip("\r").split("\r")
        assert any(bar.startswith("Searching:  50%") for bar in bars) and wiped.isspace()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"booklets": 2, "length": 3}, "at most 5 of the 6"),
        ({"length": 7}, "from 2 to 6"),
        ({"anchors": ["q9"]}, "no item or cluster q9"),
        ({"anchors": ["q1"], "enemies": [("q1", "q2")]}, "cannot be kept apart"),
        ({"length": 6, "enemies": [("q1", "q2")]}, "keeps all enemies apart"),
        ({"clusters": {"A": ["q1"], "B": ["q2"]}}, "No cluster holds q3"),
        (
            {"clusters": {f"q{i}": [f"q{7 - i}"] for i in range(1, 7)}, "anchors": ["q1"]},
            "an item or a cluster",
        ),
        ({"criterion": "trace"}, "criterion must be"),
    ],
)
def test_impossible_searches_say_why(options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.optimize_design(alike(6, [0]), **{"booklets": 4, "length": 3, **options})


def test_a_search_keeps_to_its_budget_and_its_design_says_so(monkeypatch, capsys):
    ticks = itertools.count()
    monkeypatch.setattr(annealing, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    bank = gb.fischer_forms()[0]
    design = gb.optimize_design(bank, booklets=4, length=4, seconds=50, rng=1, progress=False)
    assert next(ticks) <= 52 and set(design.items) == set(bank.items)
    assert capsys.readouterr() == ("", "")
    copies = [pickle.loads(pickle.dumps(design)), design.with_persons(9), design.restricted(bank)]
    for result in (design, *copies, gb.information(design, bank)):
        assert "cut to fit 50 s" in str(result)
    assert design == gb.Design(design.booklets)


def test_a_search_within_its_budget_has_no_note():
    assert gb.optimize_design(SPREAD, booklets=9, length=4, effort=0.02).notes == ()
