"""Inputs on which plain floating-point code goes wrong."""

import subprocess
import sys

import brute
import numpy as np
import pandas as pd
import pytest
from samples import alike, people, rasch

import gainbook as gb
from gainbook.model.symmetric import log_gammas

lin = np.linspace
OVERFLOWING = {
    "435 Rasch items": lin(-6, 6, 435)[:, None],
    "15 items near 50": lin(45, 55, 15)[:, None],
    "56 items of 11 categories": np.tile(lin(-4, 4, 10), (56, 1)),
    "10 items of 101 categories": np.tile(lin(-4, 4, 100), (10, 1)),
}


def bank_of(thresholds):
    return gb.ItemBank.from_thresholds(dict(enumerate(thresholds)))


@pytest.mark.parametrize("name", OVERFLOWING)
@pytest.mark.parametrize("method", ["clopper-pearson", "randomized"])
def test_long_forms_are_finite_and_unchanged_by_a_shift(name, method):
    bank, moved = bank_of(OVERFLOWING[name]), bank_of(OVERFLOWING[name] - 70)
    plain = brute.log_gamma_by_recursion(bank.betas)
    np.testing.assert_allclose(log_gammas(bank.betas)[0], plain, rtol=1e-13, atol=1e-11)
    top = bank.max_score
    r1, r2 = [2, top // 2, top - 3, 3], [3, top // 2 + 3, top - 2, top - 3]
    first, second = (gb.change_test(r1, r2, x, method=method, u=None, rng=1) for x in (bank, moved))
    assert np.isfinite(first).all(axis=None)
    np.testing.assert_allclose(first, second, rtol=1e-8, atol=1e-9)


def test_no_digits_are_lost_where_the_difference_algorithm_loses_them():
    bank = bank_of(lin(-2, 2, 20)[:, None] + lin(-3, 3, 4))
    plain = brute.log_gamma_by_recursion(bank.betas)
    np.testing.assert_allclose(log_gammas(bank.betas)[0], plain, rtol=0, atol=1e-12)
    rng = np.random.default_rng(1)
    fit = gb.calibrate(gb.simulate(bank, rng.normal(0, 3, 5000), rng=rng))
    assert (abs(fit.bank.thresholds - bank.thresholds) < 4 * fit.se).all(axis=None)


def test_where_unguarded_newton_diverges():
    ours = gb.change_test(1, 1, alike(5, [0]), alike(5, [3])).iloc[0]
    np.testing.assert_allclose(ours[:3], [3, -1.58392992, 7.58392992], atol=1e-8)


def test_a_tiny_tail_keeps_its_digits():
    up = gb.change_test(6, 54, alike(60, [0]), alternative="greater").p[0]
    down = gb.change_test(54, 6, alike(60, [0]), alternative="less").p[0]
    np.testing.assert_allclose([up, down], 2.6253268609453e-20, rtol=1e-12)


def assert_limits_have_their_tails(bank, r1, r2):
    gamma = dict(enumerate(brute.log_gamma_by_recursion(bank.betas)))
    for a, b, row in zip(r1, r2, gb.change_test(r1, r2, bank).itertuples(), strict=True):
        split = brute.Conditional(gamma, gamma, a + b)
        tails = [split.upper(b, row.low), split.lower(b, row.high)]
        np.testing.assert_allclose(tails, 0.025, rtol=1e-9)
        assert row.eta == pytest.approx(split.estimate(b), abs=1e-9)
        assert row.p == pytest.approx(min(1, 2 * split.upper(b, 0), 2 * split.lower(b, 0)))


def test_where_the_exponential_overflows():
    assert_limits_have_their_tails(rasch(lin(-2, 2, 60)), [1, 59], [59, 1])


def test_the_whole_support_counts_when_gamma_is_not_log_concave():
    r1, r2 = np.indices((39, 39)).reshape(2, -1)[:, ::7] + 1
    assert_limits_have_their_tails(alike(4, lin(4, -4, 10)), r1, r2)


@pytest.mark.parametrize("null", [-100, -30, 30, 100])
def test_a_far_null_value_gives_the_limiting_p(null):
    r2, u = (1, 0.3) if null < 0 else (5, 0.7)
    ours = gb.change_test(6 - r2, r2, alike(8, [0]), method="randomized", u=u, null=null)
    assert ours.p[0] == pytest.approx(0.7, abs=1e-9)


def test_a_split_that_underflows_still_counts():
    wide = gb.ItemBank.from_betas({"a": [-np.inf] * 7 + [0]})
    ours = gb.change_test(0, 8, wide, method="randomized", u=0.01, null=100).iloc[0]
    np.testing.assert_allclose(ours[["low", "high", "p"]], [-np.inf, np.inf, 0.99])


def test_no_estimate_is_reported_where_none_exists():
    with pytest.raises(gb.InputError, match="No finite estimates"):
        gb.calibrate(people("1000 0100 1110 1101"))


def test_two_separate_chains_are_refused():
    rng = np.random.default_rng(1)
    answers = gb.simulate(rasch(rng.uniform(-1, 1, 200)), rng.normal(size=3600), rng=rng)
    first = np.resize([s for s in range(0, 190, 10) if s != 90], 3600)[:, None]
    booklets = answers.where((np.arange(200) >= first) & (np.arange(200) < first + 20))
    with pytest.raises(gb.InputError, match=r"2 sets.*\{q1, .*\{q101, "):
        gb.calibrate(booklets)


def test_scores_too_improbable_for_one_tilt_are_calibrated():
    rng = np.random.default_rng(1)
    bank = rasch(lin(-6, 6, 435))
    fit = gb.calibrate(gb.simulate(bank, rng.uniform(-11, 11, 1500), rng=rng))
    z = pd.Series(((fit.bank.thresholds - bank.thresholds) / fit.se)[1])
    assert z.std() == pytest.approx(1, abs=0.12)


def test_slow_and_development_imports_stay_off_the_main_path():
    script = (
        "import sys, gainbook.cli.app, gainbook as gb;"
        "gb.change_test(18, 7, gb.calibrate(gb.nhanes_phq9()).bank);"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "gainbook.study.assess" in loaded
    assert not loaded & {"scipy.stats", "scipy.optimize", "matplotlib", "nbdev", "fastcore"}


@pytest.mark.parametrize(
    "job",
    [
        lambda: gb.ItemBank.from_thresholds({i: [0] for i in range(20_001)}),
        lambda: gb.ItemBank.from_thresholds({"a": np.zeros(1002)}),
        lambda: gb.calibrate(np.zeros((3, 20_001))),
        lambda: gb.table_report(alike(1001, [0])),
        lambda: gb.Design.complete(range(5001)),
        lambda: gb.Design.item_interlaced(range(5000), 1000),
    ],
)
def test_sizes_past_a_limit_are_refused(job):
    with pytest.raises(gb.InputError, match=r"limit|from 1 to"):
        job()
