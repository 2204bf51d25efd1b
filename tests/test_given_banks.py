"""A bank that is given is held against the answers. Slips stop the run, and misfit does not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from trials import BANK, CHANGE, occasions, refused, run, save, stacked, verdicts

import gainbook as gb

pytestmark = pytest.mark.usefixtures("in_empty_folder")
THRESHOLDS = BANK.thresholds
SLIPS = {
    "signs are reversed": -THRESHOLDS,
    "too large to be logits": 2 * THRESHOLDS,
    "too large": 50 + 10 * THRESHOLDS,
    "too small to be logits": THRESHOLDS / 2.5,
    "other end|another order": THRESHOLDS.set_axis(THRESHOLDS.index[::-1]),
    "fewer categories": THRESHOLDS.assign(more=THRESHOLDS[3] + 0.5),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_in_the_bank_is_named_and_can_be_overruled(slip):
    bank = gb.ItemBank.from_thresholds(SLIPS[slip])
    tables = occasions(100)
    with pytest.raises(gb.InputError, match=f"contradict the bank.*({slip})"):
        gb.assess_change(*tables, bank)
    with pytest.raises(gb.InputError, match="contradict the bank"):
        gb.calibrate(pd.concat(tables), anchors=bank[bank.items[:8]])
    assert len(gb.assess_change(*tables, bank, trust=["bank", "direction"]).persons) == 100


def test_answers_that_are_all_turned_round():
    save(stacked(*(3 - table for table in occasions())))
    assert "every item counts from the other end" in refused(f"{CHANGE} --bank bank.csv")
    assert "--trust-bank" in refused(f"{CHANGE} --bank bank.csv")
    assert verdicts(f"{CHANGE} --bank bank.csv --highest 3 --reverse q*")


def test_items_left_unreversed_show_against_the_bank_in_too_few_people_for_a_correlation():
    tables = [table.assign(q1=3 - table.q1, q9=3 - table.q9) for table in occasions(25)]
    with pytest.raises(gb.InputError, match="contradict the bank on q1 and q9"):
        gb.assess_change(*tables, BANK)


def test_another_range_of_codes():
    save(stacked(*(table.clip(upper=2) for table in occasions(2))))
    assert "3 categories in the scoring" in refused(f"{CHANGE} --bank bank.csv --highest 2")
    save(stacked(*(table + (table > 1) for table in occasions())))
    assert "a score above 3" in refused(f"{CHANGE} --bank bank.csv --highest 4")


@pytest.mark.parametrize("people", [10, 100, 5000])
def test_ordinary_misfit_passes(people):
    rng = np.random.default_rng(people)
    for seed in range(10):
        moved = rng.uniform(0.8, 1.25) * THRESHOLDS + rng.normal(0, 0.3, THRESHOLDS.shape)
        moved.iloc[seed % 9] += 1
        tables = occasions(people, seed, gb.ItemBank.from_thresholds(moved))
        assert len(gb.assess_change(*tables, BANK).persons) == people


@pytest.mark.parametrize("bank_file", ["b.csv", "b.xlsx"])
def test_a_bank_remembers_its_scoring_for_a_single_patient(bank_file):
    table = stacked(*(x.assign(q2=3 - x.q2) + 1 for x in occasions()))
    save(table)
    scoring = "--lowest 1 --highest 4 --reverse q2"
    everyone = verdicts(f"{CHANGE} {scoring} --save-bank {bank_file}")
    command = f"{CHANGE} --bank {bank_file}"
    mild = table.groupby("id").max(numeric_only=True).max(axis=1).idxmin()
    save(table[table.id == mild].assign(q2=3))
    assert "with q2 reversed" in refused(f"{command} --lowest 1")
    assert "otherwise on q2 and q3" in refused(f"{command} --lowest 1 --highest 4 --reverse q3")
    assert "calibrated on codes from 1" in refused(f"{command} --trust-direction")
    assert run(f"{command} --lowest 1 --trust-direction").exit_code == 0
    save(table[table.id == mild])
    assert verdicts(f"{command} {scoring}") == {mild: everyone[mild]}


def test_a_calibration_names_no_person():
    answers = gb.nhanes_phq9()[:1500].rename(index="patient{}".format)
    answers.loc["patient7", "self_harm"] = 4
    answers.loc["patient7", "mood"] = 0
    answers.rename_axis("id").to_csv("a.csv")
    command = "calibrate a.csv --person id --items * --exclude patient9 --checks"
    result = run(f"{command} --report r.html --out b.csv")
    assert "The score 4 occurs only once" in result.output
    assert "patient" not in result.output
    assert not any("patient" in Path(name).read_text("utf-8") for name in ("r.html", "b.csv"))


def test_person_estimates_hold_the_bank_against_the_answers():
    answers = occasions()[0]
    with pytest.raises(gb.InputError, match="contradict the bank"):
        gb.person_estimates(BANK, responses=3 - answers)
    assert len(gb.person_estimates(BANK, responses=3 - answers, trust=["bank"])) == 60
