"""Coding mistakes stop the analysis, and sound data do not."""

import numpy as np
import pandas as pd
import pytest
from samples import B, adaptive_answers, alike, people, rasch

import gainbook as gb


def test_answers_scored_from_1():
    raw = people("21 21 12 31 22 22 13 32 23 23")
    with pytest.raises(gb.InputError, match="lowest code"):
        gb.calibrate(raw)
    with pytest.raises(gb.InputError, match="lowest code"):
        gb.assess_change(raw, raw)
    ours = gb.calibrate(gb.score(raw, lowest=1)).bank.thresholds
    np.testing.assert_allclose(ours, [[-0.6931, 0.6931], [0, 0]], atol=1e-4)
    assert gb.calibrate(raw, trust=["lowest"]).bank.betas[0, 0] == -np.inf


def test_answers_scored_from_1_that_stay_inside_a_banks_range():
    bank = alike(9, [-1, 0, 1])
    mild = gb.simulate(bank, np.full(6, -3.0), rng=1).clip(upper=2) + 1
    with pytest.raises(gb.InputError, match="lowest code"):
        gb.assess_change(mild, mild, bank)
    ill = people("233213223")
    assert len(gb.assess_change(ill, ill, bank).persons) == 1


def test_a_missing_code_taken_for_a_score():
    answers = pd.concat([people(B), pd.DataFrame({"q1": 1, "q2": 99, "q3": 0}, index=[7])])
    for attempt in (
        lambda: gb.calibrate(answers),
        lambda: gb.score(answers, highest=1),
        lambda: gb.assess_change(people(B), answers),
        lambda: gb.assess_change(people(B), answers, rasch([0, 0, 0])),
    ):
        with pytest.raises(gb.InputError, match=r"Person 7.* item q2: .*99"):
            attempt()
    ours = gb.calibrate(gb.score(answers, missing=[99])).bank.thresholds[1]
    np.testing.assert_allclose(ours, [-0.7811, -0.0472, 0.8283], atol=1e-4)


def test_one_occasion_scored_from_1():
    answers = gb.nhanes_phq9()[:300]
    with pytest.raises(gb.InputError, match="Posttest: No answer is 0"):
        gb.assess_change(answers, answers + 1)


@pytest.mark.parametrize("count", [8, 400])
@pytest.mark.parametrize(
    ("column", "sign"),
    [
        (lambda x: x.sum(axis=1) + 9, "is a sum"),
        (lambda x: 1 + np.arange(len(x)), "looks like an id"),
    ],
)
def test_a_total_or_an_id_among_the_items(column, sign, count):
    rng = np.random.default_rng(1)
    answers = gb.simulate(alike(9, [-1, 0, 1]), rng.normal(size=count), rng=rng)
    answers["extra"] = column(answers)
    with pytest.raises(gb.InputError, match=f"column extra {sign}"):
        gb.assess_change(answers, answers, trust=["highest"])


def test_a_subtotal_or_a_band_among_the_items_and_a_real_long_item():
    answers = gb.nhanes_phq9()[:300].dropna()
    for extra in (answers.sleep + 3 - answers.mood, answers.sum(axis=1) // 5):
        with pytest.raises(gb.InputError, match="column extra"):
            gb.calibrate(answers.assign(extra=extra))
    bank = gb.ItemBank.from_thresholds(
        {**{i: [0] for i in range(8)}, "essay": np.linspace(-1, 1, 10)}
    )
    assert gb.calibrate(gb.simulate(bank, np.linspace(-2, 2, 300), rng=1)).bank.max_score == 18


def test_a_scale_with_real_gaps_can_be_confirmed():
    with pytest.raises(gb.InputError, match="stands apart"):
        gb.calibrate(people(B) * 5)
    assert gb.calibrate(people(B) * 5, trust="highest").bank.max_score == 15


def test_an_answer_that_the_bank_rules_out():
    bank = gb.ItemBank.from_betas({"q1": [-np.inf, 0], "q2": [0]})
    result = gb.assess_change(people("00 20"), people("21 10"), bank)
    assert result.persons.verdict.isna().tolist() == [False, True]
    assert "Person 1, posttest, who scored 1 on item q1" in " ".join(result.notes)
    with pytest.raises(gb.InputError, match="Person 1, posttest, item q1: the score 3 is imposs"):
        gb.assess_change(people("00 20"), people("21 30"), bank)


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("turned", [1, 4, 6])
def test_reversed_items_are_named(turned, known):
    rng, bank = np.random.default_rng(turned), alike(12, [-1, 0, 1])
    theta = rng.normal(size=150)
    tables = [gb.simulate(bank, theta, rng=rng) for _ in range(2)]
    for table in tables:
        table.iloc[:, -turned:] = 3 - table.iloc[:, -turned:]
    names = ", ".join(bank.items[-turned:]).replace(", q12", " and q12")
    with pytest.raises(gb.InputError, match=f"rest: {names}\\."):
        gb.assess_change(*tables, bank if known else None)
    assert len(gb.assess_change(*tables, trust=["direction"]).persons) == 150
    few = [table[:29] for table in tables]
    assert (
        len(gb.assess_change(*few).persons) == 29
    )  # too few for a correlation, but not for a bank
    with pytest.raises(gb.InputError, match="contradict the bank"):
        gb.assess_change(*few, bank)


@pytest.mark.parametrize("count", [100, 8000])
@pytest.mark.parametrize("sd", [0.0, 0.5, 1.0, 2.0])
@pytest.mark.parametrize("length", [2, 5, 25])
def test_sound_adaptive_answers_pass(length, sd, count):
    rng, difficulty = np.random.default_rng(length), np.linspace(-3, 3, 60)
    theta = rng.normal(0, sd, count)
    tables = [adaptive_answers(difficulty, theta, length, rng) for _ in range(2)]
    result = gb.assess_change(*tables, rasch(difficulty))
    assert "not exact" in " ".join(result.notes)


def test_targeted_booklets_pass_and_a_reversed_item_in_them_does_not():
    rng, group = np.random.default_rng(1), np.arange(3000) % 3
    bank, start = rasch(np.linspace(-4, 4, 30)), 8 * group[:, None]
    answers = gb.simulate(bank, rng.normal(1.5 * (group - 1)), rng=rng)
    answers = answers.where((np.arange(30) >= start) & (np.arange(30) < start + 14))
    assert len(gb.calibrate(answers).bank) == 30
    with pytest.raises(gb.InputError, match=r"rest: q24\."):
        gb.calibrate(answers.assign(q24=1 - answers.q24))


def test_noise_and_samples_selected_on_the_total_pass():
    rng = np.random.default_rng(1)
    for _ in range(100):
        assert len(gb.calibrate(rng.integers(0, 3, (200, 12))).bank) == 12
    answers = gb.simulate(alike(6, [0]), rng.normal(size=3000), rng=rng)
    assert len(gb.calibrate(answers[answers.sum(axis=1).between(2, 3)]).bank) == 6
    assert len(gb.calibrate(people(f"{B} " * 50)).bank) == 3


def test_real_booklets_pass_and_a_half_reversed_real_scale_does_not(shared):
    pisa = pd.read_csv(shared / "data" / "pisa2009_usa_math.csv").iloc[:, 3:]
    assert len(gb.calibrate(pisa).bank) == 35
    anxiety = pd.read_csv(shared / "data" / "sai_retest.csv").iloc[:, 3:]
    with pytest.raises(gb.InputError, match="run against the rest") as error:
        gb.calibrate(gb.score(anxiety, lowest=1))
    named = set(
        str(error.value).split(": ")[1].split(". People")[0].replace(" and", ",").split(", ")
    )
    calm = {"calm", "secure", "at.ease", "rested", "comfortable", "confident", "relaxed"}
    calm |= {"content", "joyful", "pleasant"}
    assert named <= calm or not named & calm
    assert len(gb.calibrate(gb.score(anxiety, lowest=1, highest=4, reverse=calm)).bank) == 20
