"""How often the screening stops sound answers, and how often it finds a planted slip."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from samples import adaptive_answers, alike, rasch

import gainbook as gb

CESD = [f"cesd{i:02}" for i in range(1, 21)]
CESD_REVERSED = ["cesd04", "cesd08", "cesd12", "cesd16"]
CALM = "calm secure at.ease rested comfortable confident relaxed content joyful pleasant"
# These stops say that a small sample determines no calibration. They are no guess about the coding.
NO_ESTIMATES = ("No finite", "connect")


def is_stopped(tables, bank, forms="fixed"):
    try:
        gb.assess_change(*tables, bank, forms=forms)
    except gb.InputError as error:
        return not any(words in str(error) for words in NO_ESTIMATES)
    return False


def two_visits(table, person, time, visits, items, **scoring):
    by_visit = [table[table[time] == visit].drop_duplicates(person) for visit in visits]
    return [gb.score(own.set_index(person)[items], **scoring) for own in by_visit]


def two_halves(table):
    """One occasion's people, paired at random, stand in for a retest."""
    table = table.dropna(how="all")
    half = len(table) // 2
    ids = pd.RangeIndex(half, name="id")
    return [table[:half].set_axis(ids), table[half : 2 * half].set_axis(ids)]


def retests(folder):
    """Each rightly scored real set, as two tables of scores."""
    trial = pd.read_csv(folder / "ahi-cesd.csv")
    happiness = list(trial.filter(regex=r"ahi\d"))
    cesd = {"lowest": 1, "highest": 4, "reverse": CESD_REVERSED}
    yield "CES-D", two_visits(trial, "id", "occasion", (0, 1), CESD, **cesd)
    yield "AHI", two_visits(trial, "id", "occasion", (0, 1), happiness, lowest=1, highest=5)

    letters = {f"F1{chr(ord('A') + i)}": item for i, item in enumerate(CESD)}
    clinic = pd.read_csv(folder / "help_cesd.csv").rename(columns=letters)
    yield "HELP", two_visits(clinic, "ID", "TIME", (0, 6), CESD, highest=3, reverse=CESD_REVERSED)

    extravert = [f"V{i}" for i in (5, 15, 20, 29, 32, 34, 37, 41, 51)]
    for name, highest, reverse in (("sai", 4, CALM.split()), ("epi", 2, extravert)):
        table = pd.read_csv(folder / f"{name}_retest.csv")
        items = list(table.columns[3:])
        scoring = {"lowest": 1, "highest": highest, "reverse": reverse}
        yield name, two_visits(table, ["study", "id"], "time", (1, 2), items, **scoring)

    cheerful = [f"depr{i:02}" for i in (2, 5, 6, 11, 12, 14, 16, 17, 18, 20)]
    waves = [pd.read_csv(folder / f"keng_wave{i}.csv", index_col="id") for i in (1, 2)]
    scoring = {"lowest": 1, "highest": 4, "reverse": cheerful}
    yield "Keng", [gb.score(wave.filter(like="depr"), **scoring) for wave in waves]

    wide = pd.read_csv(folder / "forbes_phq9_gad7_wide.csv").rename_axis("id")
    for scale in ("PHQ", "GAD"):
        waves = [wide.filter(regex=f"{scale}.*t{wave}") for wave in (1, 2)]
        yield scale, [wave.set_axis(waves[0].columns, axis=1) for wave in waves]

    quizzes = pd.read_csv(folder / "khan_quizzes_long.csv")
    by_quiz = quizzes.pivot_table("accuracy", ["quiz", "participant"], "qID")
    yield "Khan", [by_quiz.loc[quiz] for quiz in (0, 2)]
    yield "ECPE", two_halves(pd.read_csv(folder / "ecpe.csv", index_col="id"))
    yield "PISA", two_halves(pd.read_csv(folder / "pisa2009_usa_math.csv").iloc[:, 3:])
    yield "NHANES", two_halves(gb.nhanes_phq9())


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
