"""Merged categories and testlets are steps of the scoring."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from trials import CHANGE, occasions, refused, run, save, stacked, verdicts

import gainbook as gb

pytestmark = pytest.mark.usefixtures("in_empty_folder")
STEPS = "--lowest 1 --highest 4 --reverse q2,q9 --merge q[89]=0,0,1,2 --testlets first=q1,q2,q3"


def typed_and_by_hand():
    """A file coded from 1 with two items turned round, and the scores that STEPS should give."""
    table = stacked(*occasions(100))
    table.loc[5, "q3"] = np.nan
    typed = table.set_index(["id", "visit"]) + 1
    typed[["q2", "q9"]] = 5 - typed[["q2", "q9"]]
    table[["q8", "q9"]] = (table[["q8", "q9"]] - 1).clip(lower=0)
    table["q1"] = table.q1 + table.q2 + table.q3
    return typed.reset_index(), table.drop(columns=["q2", "q3"])


def test_the_steps_give_the_verdicts_of_scores_made_by_hand():
    typed, by_hand = typed_and_by_hand()
    save(by_hand)
    expected = verdicts(CHANGE)
    save(typed)
    assert verdicts(f"{CHANGE} {STEPS} --save-scoring s.toml --save-bank b.csv") == expected
    assert verdicts(f"{CHANGE} --scoring s.toml --bank b.csv") == expected
    assert gb.read_bank("b.csv").max_score == 9 + 4 * 3 + 2 * 2
    assert "first = q1 + q2 + q3" in run(f"{CHANGE} --scoring s.toml").stderr


def test_a_forgotten_step_is_caught_by_the_bank():
    save(typed_and_by_hand()[0])
    verdicts(f"{CHANGE} {STEPS} --save-bank b.csv")
    unmerged = STEPS.replace("--merge q[89]=0,0,1,2", "")
    assert "impossible under the bank" in refused(f"{CHANGE} {unmerged} --bank b.csv")
    pd.read_csv("a.csv").query("id == 103").to_csv("one.csv", index=False)
    alone = f"{CHANGE.replace('a.csv', 'one.csv')} {unmerged} --bank b.csv"
    assert "4 categories in the scoring, and 3 in the bank" in refused(alone)
    assert "reversed" in refused(f"{CHANGE} {STEPS.replace('q2,q9', 'q9')} --bank b.csv")


def test_a_saved_scoring_with_both_steps_opens_for_good():
    Path("s.toml").write_text(
        'format = 2\nmerge = { "q*" = [0, 1, 1] }\ntestlets = { ab = ["a", "b"] }\n'
    )
    scoring = gb.Scoring(merge={"q*": [0, 1, 1]}, testlets={"ab": ["a", "b"]})
    assert gb.read_scoring("s.toml") == scoring


def test_a_testlet_of_keyed_items_and_a_table_that_keeps_its_range():
    letters = pd.DataFrame({"a": list("AAB"), "b": list("ABB"), "c": list("ABA")})
    scoring = gb.Scoring(key=dict.fromkeys("abc", "A"), testlets={"ab": ["a", "b"]})
    responses = gb.Responses.of(letters, scoring)
    assert responses.scores.tolist() == [[2, 1], [1, 0], [0, 1]]
    assert gb.Responses.of(responses.to_frame()).highest == {"ab": 2, "c": 1}
    assert gb.distractors(responses).index.unique("item").tolist() == ["c"]


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("--merge 0,1,1", "4 categories"),
        ("--merge 0,2,2,3", "steps of 0 or 1"),
        ("--merge 1,1,2,3", "from 0 up"),
        ("--merge a,b", "from 0 up"),
        ("--merge 0,0,1,2 --merge q1=0,1,1,2", "different scores"),
        ("--merge z=0,1,1,2", "No item matches 'z'"),
        ("--testlets q1,q2", "name the testlet"),
        ("--testlets Q5=q1,q2", "An item has this name"),
        ("--testlets a=q1,q2 --testlets b=q2,q3", "holds q2 already"),
    ],
)
def test_a_step_that_cannot_be_meant(steps, message):
    save(stacked(*occasions()))
    assert message in refused(f"{CHANGE} --lowest 0 --highest 3 {steps}")


def test_the_range_must_be_stated():
    save(stacked(*occasions()))
    assert "--lowest and --highest" in refused(f"{CHANGE} --merge 0,1,1,2")
