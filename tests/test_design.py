"""Designs and their information."""

import pickle
from pathlib import Path

import brute
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import alike, rasch
from scipy.special import expit
from scipy.stats import binom, norm

import gainbook as gb
from gainbook.design.normalization import standardized_det

NAMES = [f"q{i}" for i in range(1, 19)]
seeds = st.integers(0, 10_000)


@settings(max_examples=40)
@given(seeds, st.sampled_from(["cml", "mml"]), st.sampled_from(["one", "each", "groups"]))
def test_both_matrices_match_enumeration(seed, method, populations):
    rng = np.random.default_rng(seed)
    betas = {f"q{i}": rng.normal(size=rng.integers(2, 5)) for i in range(5)}
    betas["q2"] = rng.permutation([*rng.normal(size=3), -np.inf])
    bank = gb.ItemBank.from_betas(betas, start=0)
    booklets = {"A": ["q0", "q1", "q2"], "B": ["q4", "q3", "q2", "q1"], "C": ["q0", "q4"]}
    design = gb.Design(
        booklets, rng.uniform(1, 3, 3), [*"xyx"] if populations == "groups" else None
    )
    group = {"one": [0, 0, 0], "each": [0, 1, 2], "groups": [0, 1, 0]}[populations]
    mean, sd = rng.normal(size=max(group) + 1), rng.uniform(0.4, 2, max(group) + 1)
    given = {"mean": mean[0], "sd": sd[0]} if populations == "one" else {"mean": mean, "sd": sd}
    if populations == "groups":
        given = {name: dict(zip("xy", values, strict=True)) for name, values in given.items()}
    info = gb.information(design, bank, method=method, **given)
    expected = brute.design_information(design, bank, method, [(g, mean[g], sd[g]) for g in group])
    np.testing.assert_allclose(info.matrix, expected, rtol=0, atol=1e-9)
    assert info.se.isna().equals(~np.isfinite(bank.thresholds))


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_60_equal_items_in_a_wide_population(method):
    """Given the score, the items are a sample without replacement, and MML adds nothing."""
    z, r = np.linspace(-10, 10, 20_001), np.arange(61)
    chance = binom.pmf(r[:, None], 60, expit(3 * z)) @ norm.pdf(z) * (z[1] - z[0])
    expected = chance @ (r * (60 - r)) / (60 * 59) * (np.eye(60) - 1 / 60)
    bank = alike(60, [0])
    info = gb.information(gb.Design.complete(bank.items), bank, method=method, sd=3)
    np.testing.assert_allclose(info.matrix, expected, rtol=0, atol=1e-11)


@pytest.mark.parametrize(
    ("bank", "sd"), [(rasch(np.linspace(-3, 3, 60)), 3), (alike(30, [-1, 0, 0.5, 1]), 2)]
)
def test_mml_on_long_tests_matches_a_far_finer_grid(bank, sd, monkeypatch):
    from gainbook.model.population import Population

    design = gb.Design({"A": bank.items, "B": bank.items[:20]})
    ours = gb.information(design, bank, method="mml", sd=sd).matrix
    fine = Population(0.0, sd, np.linspace(-11, 11, 3001))
    monkeypatch.setattr("gainbook.design.populations.normal_population", lambda *_: fine)
    np.testing.assert_allclose(
        ours, gb.information(design, bank, method="mml", sd=sd).matrix, atol=1e-11
    )
    assert np.linalg.eigvalsh(ours - gb.information(design, bank, sd=sd).matrix).min() > -1e-11


def double_centred(seed, size, rank):
    rng, centring = np.random.default_rng(seed), np.eye(size) - 1 / size
    return centring @ rng.normal(size=(size, rank)) @ rng.normal(size=(rank, size)) @ centring


@given(seeds, st.integers(2, 7), st.integers(1, 8))
def test_lemma_1(seed, size, rank):
    a = double_centred(seed, size, rank)
    minors = [np.linalg.det(np.delete(np.delete(a, i, 0), i, 1)) for i in range(size)]
    np.testing.assert_allclose(minors, minors[0], rtol=1e-8, atol=1e-9)
    order = np.random.default_rng(seed).permutation(size)
    if rank >= size:
        symmetric = a @ a.T
        assert standardized_det(symmetric[np.ix_(order, order)]) == pytest.approx(
            standardized_det(symmetric)
        )


@given(seeds, st.lists(st.floats(-3, 3), min_size=1, max_size=6))
def test_lemma_2(seed, c):
    a, k = double_centred(seed, len(c) + 1, 8), np.vstack([c, np.eye(len(c))])
    expected = (1 - sum(c)) ** 2 * np.linalg.det(a[1:, 1:])
    assert np.linalg.det(k.T @ a @ k) == pytest.approx(expected, rel=1e-7, abs=1e-6)


def test_efficiency_under_each_cost():
    bank = rasch(np.linspace(-1, 1, 18))
    short = gb.information(gb.Design.item_interlaced(NAMES, 6).with_persons(7), bank)
    whole = gb.information(gb.Design.complete(NAMES), bank)
    each = gb.efficiency(short, whole)
    assert gb.efficiency(short, whole, "person") == pytest.approx(each / 3)
    assert gb.efficiency(short, whole, {"person": 12, "response": 2}) == pytest.approx(
        each * 48 / 72
    )
    with pytest.raises(gb.InputError, match="cost must be"):
        gb.efficiency(short, whole, {"people": 1})
    with pytest.raises(gb.InputError, match="differ in q18"):
        gb.efficiency(short, gb.information(gb.Design.complete(NAMES[:-1]), bank))


def test_a_comparison_keeps_its_notes_through_pandas():
    bank = alike(5, [0])
    designs = {
        "whole": gb.Design.complete(NAMES[:4]),
        "apart": gb.Design({"A": NAMES[:2], "B": NAMES[2:4]}),
    }
    comparison = gb.compare_designs(designs, bank, method="mml")
    joined = comparison.round(3).join(pd.Series({"whole": 1, "apart": 2}, name="price"))
    assert joined.notes["whole"] == "In no booklet, and left out: q5."
    assert "equal populations" in joined.notes["apart"] and "q5" in joined.notes["apart"]
    assert joined.det_efficiency["apart"] == round(comparison.det_efficiency["apart"], 3)
    assert gb.compare_designs(designs, bank[NAMES[:4]], method="mml").notes["whole"] == ""


def test_the_sample_size_is_the_smallest_that_reaches_the_target():
    bank, design = alike(4, [-1, 1]), gb.Design({"A": NAMES[:3], "B": NAMES[1:4]}, [1, 3])
    needed = gb.information(design, bank).sample_size(0.2)
    worst = [
        gb.information(design.with_persons([n / 4, 3 * n / 4]), bank).se.max(axis=None)
        for n in (needed - 1, needed)
    ]
    assert worst[1] <= 0.2 < worst[0]


def test_two_separate_chains():
    bank = alike(200, [0])
    booklets = {s: bank.items[s : s + 20] for s in range(0, 190, 10) if s != 90}
    with pytest.raises(gb.InputError, match=r"2 parts.*\{q1, .*\{q101, "):
        gb.information(gb.Design(booklets), bank)
    assert "equal populations" in gb.information(gb.Design(booklets), bank, method="mml").notes[0]
    with pytest.raises(gb.InputError, match="Neither an item nor a population"):
        gb.information(gb.Design(booklets, groups=[s < 100 for s in booklets]), bank, method="mml")
    assert len(gb.diagnose_design(gb.Design(booklets)).parts) == 2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gb.Design({"A": []}), "Booklet A: There are no items"),
        (lambda: gb.Design({"A": ["x", "x"]}), "repeated: x"),
        (lambda: gb.Design({"A": ["x"]}, persons=0), "positive number"),
        (lambda: gb.Design({"A": ["x"]}, persons={"B": 3}), "see A and B"),
        (lambda: gb.Design.from_clusters({"A": ["M"]}, {"N": ["x"]}), "cluster M"),
        (lambda: gb.Design({"A": ["x"], "B": ["x"]}, groups=["g", None]), "needs a group"),
        (
            lambda: gb.information(
                gb.Design({"A": NAMES, "B": NAMES}, groups=[5, 4]), alike(18, [0]), mean=[0, 1]
            ),
            "by the groups' names",
        ),
        (lambda: gb.Design.item_interlaced(NAMES, 19), "from 2 to 18"),
        (lambda: gb.Design.block_interlaced(NAMES, 4), "do not divide"),
        (lambda: gb.Design.balanced_blocks(NAMES, 3, 7), "from 2 to 6"),
        (lambda: gb.Design.balanced_blocks(NAMES, 2, 4, booklets=9), "multiple of 18"),
        (lambda: gb.Design.balanced_blocks(range(16), 1, 6, booklets=8), "at least as many"),
        (lambda: gb.Design.balanced_blocks(range(200), 1, 7), "more than 10,000"),
        (lambda: gb.information(gb.Design.complete(["zz", "q1"]), alike(2, [0])), "no item zz"),
        (lambda: gb.information(gb.Design.complete(NAMES), alike(18, [0]), sd=-1), "sd must"),
        (
            lambda: gb.information(gb.Design({1: ["q1"], 2: ["q2"]}), rasch([0, 1]), method="mml"),
            "too short",
        ),
    ],
)
def test_impossible_requests_say_why(make, message):
    with pytest.raises(gb.InputError, match=message):
        make()


@pytest.mark.parametrize("blocks", [*range(3, 14), 16])
def test_balanced_designs_are_balanced(blocks):
    for per_booklet in range(2, blocks + 1):
        design = gb.Design.balanced_blocks(range(2 * blocks), 2, per_booklet)
        table = design.table()[[str(i) for i in range(0, 2 * blocks, 2)]].to_numpy() > 0
        meetings = table.T.astype(int) @ table
        assert len(set(meetings[np.triu_indices(blocks, 1)])) == len(set(meetings.diagonal())) == 1
        assert {len(items) for items in design.booklets.values()} == {2 * per_booklet}


def test_a_design_is_a_value():
    design = gb.Design({"A": ["x", "y"], "B": ["y", "z"]}, [2, 3], ["g", "h"])
    assert pickle.loads(pickle.dumps(design)) == design != design.with_persons(2)
    assert design.restricted(["z"]) == gb.Design({"B": ["z"]}, 3, ["h"])


def test_the_books_pisa_figures_come_from_the_real_answers(shared):
    data, stored = shared / "data", Path(__file__).parents[1] / "data" / "pisa2009_math_bank.csv"
    fit = gb.calibrate(pd.read_csv(data / "pisa2009_usa_math.csv").iloc[:, 3:])
    np.testing.assert_allclose(
        gb.read_bank(stored)[fit.bank.items].thresholds, fit.bank.thresholds, atol=6e-5
    )
    layout = gb.read_design(data / "pisa2009_booklet_items.csv").restricted(fit.bank.items)
    assert set(gb.diagnose_design(layout).bridges) <= {"1", "5", "11"}
    info = gb.information(layout.with_persons(400), fit.bank, mean=-0.45, sd=1.17)
    assert (len(layout.booklets), round(info.standardized_det)) == (9, 191)
    assert np.nanmedian(info.se / fit.se) == pytest.approx(1, abs=0.02)
