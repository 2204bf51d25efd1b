"""A year's cycle on the command line gives what the package gives."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import rasch
from trials import BANK, CHANGE, occasions, outcome, refused, run, save, stacked, verdicts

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


def saved_thresholds(options):
    succeeds(f"{CALIBRATE} {options} --out b.csv")
    return gb.read_bank("b.csv").thresholds


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_a_weighted_linear_model(method):
    answers = occasions(300)[0]
    weights = np.random.default_rng(1).integers(1, 9, 300) / 4
    answers.assign(w=weights).to_csv("a.csv", sep=";", decimal=",")
    rows = [(item, step, i, step) for i, item in enumerate(BANK.items) for step in (1, 2, 3)]
    matrix = pd.DataFrame(rows, columns=["item", "step", "position", "height"])
    matrix.to_csv("w.csv", index=False)
    fit = gb.calibrate(
        answers, model=matrix.set_index(["item", "step"]), method=method, weights=weights
    )
    found = saved_thresholds(f"--design-matrix w.csv --weights w --method {method}")
    assert np.allclose(found, fit.bank.thresholds)
    test = gb.compare_models(fit, gb.calibrate(answers, method=method, weights=weights))
    said = succeeds(f"{CALIBRATE} --design-matrix w.csv --weights w --method {method} --checks")
    assert str(test) in " ".join(said.split())
    assert "use no weights" in " ".join(said.split())


def test_an_item_split_by_group_in_every_output():
    answers = occasions(300)[0]
    sex = np.resize(["f", "m"], 300)
    answers.assign(sex=sex).to_csv("a.csv")
    fit = gb.calibrate(answers, groups=sex, split=["q2"])
    outputs = "--persons p.csv --item-table i.csv --conversion c.csv --checks --report r.html"
    assert np.allclose(saved_thresholds(f"--group sex --split q2 {outputs}"), fit.bank.thresholds)
    women = gb.person_estimates(fit.bank_for("f"), responses=answers[sex == "f"])
    assert np.allclose(pd.read_csv("p.csv").theta[sex == "f"], women.theta)
    assert pd.read_csv("i.csv", index_col="item").n["q2 (m)"] == 150
    tables = pd.read_csv("c.csv", index_col="group")
    assert np.allclose(tables.theta["m"], gb.person_estimates(fit.bank_for("m")).theta)
    assert "--group" in refused(f"{CALIBRATE} --split q2")


def test_an_item_split_by_occasion():
    before, after = occasions(100)
    save(stacked(before, after))
    expected = gb.assess_change(before, after, split=["q2"]).persons
    assert verdicts(f"{CHANGE} --split q2") == outcome(expected)


RULES = """
score = "module"
modules = { start = ["q[1-3]"], easy = ["q[4-6]"], hard = ["q[7-9]"] }
paths = { low = [["start", 0, 5], "easy"], high = [["start", 6, 9], "hard"] }
"""


def test_routed_answers_are_noticed_and_then_calibrated_on_their_rules():
    Path("rules.toml").write_text(RULES)
    routing = gb.read_routing("rules.toml")
    rng = np.random.default_rng(1)
    answers = gb.simulate_routed(BANK, rng.normal(size=1500), routing, rng=rng)
    answers.rename_axis("id").to_csv("a.csv")
    assert "--routing" in refused(CALIBRATE)
    expected = gb.calibrate(answers, routing=routing).bank.thresholds
    assert np.allclose(saved_thresholds("--routing rules.toml --checks --report r.html"), expected)


def test_a_saved_bank_brings_its_error_to_the_next_year():
    last_year = occasions(150)[0]
    last_year.to_csv("a.csv")
    succeeds(f"{CALIBRATE} --out old.csv")
    assert np.allclose(gb.read_bank("old.csv").cov, gb.calibrate(last_year).cov)
    succeeds(f"{CALIBRATE} --no-cov --out bare.csv")
    occasions(5000, seed=2)[0].to_csv("a.csv")
    assert "disagree" not in succeeds(f"{CALIBRATE} --anchors old.csv")
    assert "disagree" in succeeds(f"{CALIBRATE} --anchors bare.csv")


def test_checks_advise_in_the_commands_words():
    in_booklets()
    said = " ".join(succeeds(f"{CALIBRATE} --checks").split())
    assert "--forms fixed" in said
    assert "`" not in said


def as_letters(people=400):
    """Simulated choices on eight items whose key, in key.csv, is A."""
    rng = np.random.default_rng(1)
    right = gb.simulate(rasch(np.linspace(-1, 1, 8)), rng.normal(0, 1.3, people), rng=rng) == 1
    pd.DataFrame({"item": right.columns, "key": "A"}).to_csv("key.csv", index=False)
    letters = pd.DataFrame(rng.choice(list("BC"), right.shape), columns=right.columns)
    return letters.mask(right, "A").rename_axis("id")


@pytest.mark.parametrize(("item", "rule"), [("q1", "--omitted"), ("q8", "--not-reached")])
def test_an_item_outside_a_booklet_is_not_counted_as_wrong(item, rule):
    letters = as_letters()
    letters.loc[:199, item] = None
    letters.to_csv("a.csv")
    assert "--missing" in refused(f"{CALIBRATE} --key key.csv {rule} wrong")
    expected = saved_thresholds("--key key.csv --omitted missing")
    letters.fillna("X").to_csv("a.csv")
    assert np.allclose(saved_thresholds(f"--key key.csv {rule} wrong --missing X"), expected)


def test_a_constant_item_counts_in_measures_conversion_and_equating_alike():
    letters = as_letters().assign(q1="A")
    letters.to_csv("a.csv")
    succeeds(f"{CALIBRATE} --key key.csv --persons p.csv --conversion c.csv --out b.csv")
    persons = pd.read_csv("p.csv")
    assert persons.score.tolist() == (letters == "A").sum(axis=1).tolist()
    table = pd.read_csv("c.csv", index_col="score")
    assert np.allclose(table.theta[persons.score], persons.theta)
    equated = gb.equate(gb.read_bank("b.csv"), list(letters), list(letters))
    assert equated.table.index.tolist() == table.index.tolist()


def test_a_split_stands_in_the_next_year_and_keeps_its_options():
    as_letters().assign(g=np.resize(["a", "b"], 400)).to_csv("a.csv")
    split = "--key key.csv --group g --split q5"
    first = saved_thresholds(f"{split} --distractors d.csv")
    assert pd.read_csv("d.csv").groupby("item").n.sum()["q5 (b)"] == 200
    Path("b.csv").rename("old.csv")
    pd.read_csv("a.csv").assign(w=np.resize([1, 0], 400)).to_csv("a.csv", index=False)
    succeeds(f"{CALIBRATE} --key key.csv --weights w --distractors d.csv")
    assert set(pd.read_csv("d.csv").groupby("item").n.sum()) == {200}
    assert np.allclose(saved_thresholds(f"{split} --anchors old.csv"), first)


def test_rows_of_weight_0_are_in_no_output():
    answers = occasions(300)[0]
    group = np.resize(["a", "b", "c"], 300)
    answers.loc[group != "c", "q9"] = answers.q9.clip(upper=2)
    answers.assign(g=group, w=(group != "c") * 2.5).to_csv("a.csv")
    outputs = "--persons p.csv --item-table i.csv --report r.html"
    succeeds(f"{CALIBRATE} --weights w --group g --split q2 {outputs}")
    assert pd.read_csv("i.csv").n.max() == pd.read_csv("p.csv").theta.count() == 200


def test_weighted_routed_answers_with_a_constant_item_are_checked():
    Path("rules.toml").write_text(RULES)
    rng = np.random.default_rng(1)
    answers = gb.simulate_routed(BANK, rng.normal(size=800), gb.read_routing("rules.toml"), rng=rng)
    answers.assign(q0=1, w=rng.uniform(1, 2, 800)).rename_axis("id").to_csv("a.csv")
    with_the_item = RULES.replace("q[1-3]", "q[0-3]").replace("0, 5", "0, 6")
    Path("rules.toml").write_text(with_the_item.replace("6, 9", "7, 10"))
    assert "Infit" in succeeds(f"{CALIBRATE} --routing rules.toml --weights w --checks")
