"""How often the screening stops sound answers, and how often it finds a planted slip."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from real_answers import CESD_REVERSED, retests
from samples import adaptive_answers, alike, rasch

import gainbook as gb

# These stops say that a small sample determines no calibration. They are no guess about the coding.
NO_ESTIMATES = ("No finite", "connect")


def is_stopped(tables, bank, forms="fixed"):
    try:
        gb.assess_change(*tables, bank, forms=forms)
    except gb.InputError as error:
        return not any(words in str(error) for words in NO_ESTIMATES)
    return False


@pytest.fixture(scope="module")
def real_sets(real_data):
    """The tables, without the scoring that they carry, and the bank of each whole set."""
    sets = {}
    for name, tables in retests(real_data):
        bare = [pd.DataFrame(x.to_numpy(float), x.index, x.columns) for x in tables]
        sets[name] = bare, gb.assess_change(*bare, forms="fixed").bank
    return sets


def subsample(tables, size, rng):
    first, second = (table.dropna(how="all").index for table in tables)
    both = first.intersection(second)
    chosen = both[rng.permutation(len(both))[:size]]
    return [table.loc[chosen] for table in tables]


def test_sound_real_answers_are_seldom_stopped(real_sets):
    rng = np.random.default_rng(0)
    stops = []
    for tables, bank in real_sets.values():
        samples = [subsample(tables, size, rng) for size in (10, 30, 100) for _ in range(25)]
        stops += [is_stopped(*case) for case in product([tables, *samples], [bank, None])]
    print(f"{sum(stops)} stops in {len(stops)} runs")
    assert np.mean(stops) < 0.01


def test_sound_booklets_and_adaptive_tests_are_seldom_stopped():
    rng = np.random.default_rng(0)
    difficulty = np.linspace(-3, 3, 40)
    bank = rasch(difficulty)
    stops = []
    for size, _ in product((10, 30, 100, 1000), range(25)):
        theta = rng.normal(0, 1.3, size)
        routed = [adaptive_answers(difficulty, theta, 12, rng) for _ in range(2)]
        stops.append(is_stopped(routed, bank, "adaptive"))
        given = (np.arange(40) - 10 * rng.integers(0, 4, (size, 1))) % 40 < 20
        booklets = [gb.simulate(bank, theta, rng=rng).where(given) for _ in range(2)]
        stops += [is_stopped(booklets, bank), is_stopped(booklets, None)]
    print(f"{sum(stops)} stops in {len(stops)} runs")
    assert np.mean(stops) < 0.01


@pytest.mark.parametrize("people", [60, 150])
def test_half_a_scale_left_unreversed_is_found(people):
    bank = alike(20, [-1, 0, 1])
    found = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        theta = rng.normal(size=people)
        tables = [gb.simulate(bank, theta + change, rng=rng) for change in (0, -0.5)]
        for table in tables:
            table.iloc[:, 10:] = 3 - table.iloc[:, 10:]
        found += is_stopped(tables, None)
    print(f"found in {found} of 20")
    assert found >= 18


@pytest.mark.parametrize("factor", [-1, 0.5, 2, 10])
def test_a_bank_in_another_unit_is_found_with_100_people(real_sets, factor):
    rng = np.random.default_rng(0)
    tables, bank = real_sets["CES-D"]
    wrong = gb.ItemBank.from_thresholds(factor * bank.thresholds)
    rate = np.mean([is_stopped(subsample(tables, 100, rng), wrong) for _ in range(40)])
    print(f"found in {rate:.0%}")
    assert rate >= 0.9


def test_unreversed_items_are_found_against_a_bank(real_sets):
    rng = np.random.default_rng(0)
    tables, bank = real_sets["CES-D"]
    raw = [table.assign(**(3 - table[CESD_REVERSED])) for table in tables]
    rates = {
        size: np.mean([is_stopped(subsample(raw, size, rng), bank) for _ in range(40)])
        for size in (10, 35)
    }
    print(rates)
    assert rates[35] >= 0.95
