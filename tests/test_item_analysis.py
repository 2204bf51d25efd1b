"""The classical item table, the distractors and the conversion tables."""

import numpy as np
import pandas as pd
import pytest
from samples import people, rasch
from scipy.stats import pointbiserialr
from trials import BANK, occasions

import gainbook as gb


def test_complete_answers_give_the_textbook_figures():
    answers = occasions(200)[0]
    table = gb.item_statistics(answers)
    rest = answers.rsub(answers.sum(axis=1), axis=0)
    assert np.allclose(table.item_rest, answers.corrwith(rest))
    assert np.allclose(table.proportion, answers.mean() / 3)


def test_an_easy_booklet_does_not_pass_for_able_people():
    rng = np.random.default_rng(1)
    bank = rasch([0] + [-3] * 10 + [3] * 10)
    answers = gb.simulate(bank, rng.normal(size=6000), rng=rng)
    answers.iloc[:3000, 1:11] = np.nan
    answers.iloc[3000:, 11:] = np.nan
    within = [gb.item_statistics(half).item_rest["q1"] for half in (answers[:3000], answers[3000:])]
    assert gb.item_statistics(answers).item_rest["q1"] == pytest.approx(np.mean(within), abs=0.02)
    assert answers.q1.corr(answers.drop(columns="q1").sum(axis=1)) < min(within) / 2


def test_constant_and_unanswered_items_have_blanks():
    answers = people("101. 011. 111. 001.")
    table = gb.item_statistics(answers, rasch([0, 1]))
    assert table.n.tolist() == [4, 4, 4, 0]
    assert table.item_rest.isna().tolist() == [False, False, True, True]
    assert table.location.isna().tolist() == [False, False, True, True]


def test_locations_and_disorder():
    bank = gb.ItemBank.from_thresholds({"q1": [-1, 2], "q2": [1, 0], "q3": [-2]})
    table = gb.item_statistics(people("210 021 100"), bank)
    assert table.location.tolist() == [0.5, 0.5, -2]
    assert table.disordered.tolist() == [False, True, False]


def test_the_error_of_a_location_is_its_spread_over_samples():
    tables = []
    for seed in range(100):
        answers = occasions(400, seed)[0]
        tables.append(gb.item_statistics(answers, gb.calibrate(answers).bank))
    by_item = pd.concat(tables).groupby("item")
    assert (by_item.location.std() / by_item.se.mean()).mean() == pytest.approx(1, abs=0.07)


def test_distractors_against_point_biserials():
    rng = np.random.default_rng(1)
    letters = pd.DataFrame(rng.choice(list("ABC"), (80, 4)), columns=list("wxyz"))
    table = gb.distractors(gb.Responses.of(letters, gb.Scoring(key=dict.fromkeys("wxyz", "b"))))
    rest = (letters[["x", "y", "z"]] == "B").sum(axis=1)
    for option, row in table.loc["w"].iterrows():
        assert row.item_rest == pytest.approx(pointbiserialr(letters.w == option, rest).statistic)
        assert (row.key, row.n) == (option == "B", (letters.w == option).sum())
    with pytest.raises(gb.InputError, match="key="):
        gb.distractors(letters == "B")


def test_a_conversion_table_gives_each_person_their_estimate():
    design = gb.Design({"A": BANK.items[:6], "B": BANK.items[3:]})
    tables = gb.conversion_tables(BANK, design)
    for name, items in design.booklets.items():
        answers = occasions()[0][list(items)]
        looked_up = tables.loc[name].loc[answers.sum(axis=1)]
        assert np.allclose(looked_up, gb.person_estimates(BANK, responses=answers))
    with pytest.raises(gb.InputError, match=r"Booklet C.*q10"):
        gb.conversion_tables(BANK, {"C": ["q1", "q10"]})
