"""A year's cycle on the command line gives what the package gives."""

import numpy as np
import pandas as pd
import pytest
from trials import BANK, occasions, refused, run

import gainbook as gb

pytestmark = pytest.mark.usefixtures("in_empty_folder")
CALIBRATE = "calibrate a.csv --person id --items q*"


def succeeds(command):
    result = run(command)
    assert result.exit_code == 0, result.stderr
    return result.output


def in_booklets(people=400):
    """Simulated answers to two booklets that share three items, saved with their booklet."""
    answers = occasions(people)[0].astype(float)
    booklet = np.arange(people) % 2 + 1
    answers.iloc[booklet == 1, 6:] = np.nan
    answers.iloc[booklet == 2, :3] = np.nan
    answers.assign(booklet=booklet).to_csv("a.csv")
    return answers


def test_measures_agree_with_the_conversion_table_of_each_booklet():
    answers = in_booklets()
    succeeds(f"{CALIBRATE} --persons p.csv --conversion c.csv --booklet booklet --item-table i.csv")
    bank = gb.calibrate(answers).bank
    persons = pd.read_csv("p.csv")
    assert persons.id.tolist() == list(range(101, 501))
    assert np.allclose(persons.theta, gb.person_estimates(bank, responses=answers).theta)
    tables = pd.read_csv("c.csv", dtype={"booklet": str}).set_index(["booklet", "score"])
    looked_up = tables.loc[list(zip(["1", "2"] * 200, persons.score, strict=True))]
    assert np.allclose(looked_up, persons[["theta", "se"]])
    items = pd.read_csv("i.csv", index_col="item")
    assert np.allclose(items.location, bank.thresholds.mean(axis=1))


def test_booklets_need_their_column_for_a_conversion_table():
    in_booklets()
    assert "--booklet" in refused(f"{CALIBRATE} --conversion c.csv")


def test_a_few_people_are_measured_on_a_known_bank():
    answers = occasions(3)[0]
    answers.to_csv("a.csv")
    BANK.to_csv("bank.csv")
    succeeds(f"{CALIBRATE} --anchors bank.csv --persons p.csv")
    assert np.allclose(
        pd.read_csv("p.csv").theta, gb.person_estimates(BANK, responses=answers).theta
    )
