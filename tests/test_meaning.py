"""Answers keep their meaning on the way to a verdict: direction, order, people and range."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from samples import alike
from trials import (
    BANK,
    CHANGE,
    WHERE,
    clean,
    occasions,
    outcome,
    refused,
    run,
    save,
    stacked,
    verdicts,
)

import gainbook as gb

pytestmark = pytest.mark.usefixtures("in_empty_folder")
LOWER = gb.Scoring(better="lower")
NEUTRAL = {"improved": "decreased", "worsened": "increased"}


def neutral(outcomes):
    return {who: (*scores, NEUTRAL.get(word, word)) for who, (*scores, word) in outcomes.items()}


def read(table=None, **options):
    table = stacked(*occasions()) if table is None else table
    return gb.read_answers(save(table), **{"scoring": LOWER, **WHERE, **options})


# Direction


def test_the_trial_has_both_verdicts():
    assert {"improved", "worsened"} < {word for _, _, word in clean().values()}


def test_a_file_passed_whole_or_by_occasion_keeps_its_direction():
    answers = read()
    for result in (
        gb.assess_change(answers, BANK),
        gb.assess_change(answers.responses, bank=BANK),
        gb.assess_change(answers["pre"].dropna(), answers["post"].sort_index()[::-1], BANK),
        gb.assess_waves(answers, BANK).comparisons["pre", "post"],
    ):
        assert outcome(result.persons) == clean()


@pytest.mark.parametrize(
    "use",
    [
        lambda x: x.iloc[:, :4].join(pd.DataFrame(x.to_dict()).iloc[:, 4:]),
        lambda x: x.merge(x[[]], left_index=True, right_index=True),
        gb.score,
        lambda x: pd.DataFrame(x.to_numpy(), x.index, x.columns),
    ],
)
def test_a_lost_direction_turns_the_words_neutral(use):
    result = gb.assess_change(*map(use, read().values()), BANK)
    assert outcome(result.persons) in (clean(), neutral(clean()))


def test_scores_turned_round_by_hand_lose_their_direction():
    result = gb.assess_change(*(3 - table for table in read().values()))
    assert list(result.counts)[:2] == ["increased", "decreased"]


def test_nothing_claims_a_direction_that_was_not_stated():
    before, after = occasions()
    options = {"include": ["room", "classical"], "cutoff": 10}
    plain = gb.assess_change(before, after, BANK, **options)
    relative = gb.assess_change(before, after, BANK, reference=gb.RetestReference(0, 0.1))
    assert outcome(plain.persons) == neutral(clean())
    assert set(relative.persons.verdict) == {f"{x} reference" for x in ("above", "below", "within")}
    assert {"can_increase", "can_decrease"} < set(plain.persons)
    save(stacked(before, after))
    texts = [
        str(plain),
        plain.persons.to_csv(),
        gb.change_report(relative).html,
        gb.table_report(BANK).html,
        gb.classical_change([3, 20], [20, 3], BANK, reliability=0.8, sd=4, cutoff=10).to_csv(),
        run(f"{CHANGE} --bank bank.csv").output,
        str([text.get_text() for text in gb.plot_change(plain).texts]),
    ]
    for word in ("improve", "worsen", "deteriorat", "recovered", "are better", "better than"):
        assert not [text for text in texts if word in text]


# The order of occasions


@pytest.mark.parametrize(
    "names",
    [
        ("Pre", "Post"),
        ("before", "after"),
        ("9", "10"),
        ("-7", "0"),
        ("week 2", "Week 12"),
        ("15/01/2024", "01/03/2024"),
        ("12/28/2023", "01/05/2024"),
        ("2023-12-01 09:30", "2024-01-02"),
        ("9 May 2024", "3 Jan 2025"),
    ],
)
@pytest.mark.parametrize("row_order", [1, -1])
def test_occasions_whose_order_is_certain(names, row_order):
    answers = read(stacked(*occasions(), names)[::row_order])
    assert tuple(answers) == names and outcome(gb.assess_change(answers, BANK).persons) == clean()


@pytest.mark.parametrize(
    "names", [("Week 0", "Follow-up"), ("02/01/2024", "01/03/2024"), ("week 2", "month 1")]
)
def test_occasions_whose_order_is_not(names):
    table = stacked(*occasions(), names)
    with pytest.raises(gb.InputError, match=r"which came first.*occasions="):
        read(table)
    assert outcome(gb.assess_change(read(table, occasions=names), BANK).persons) == clean()
    unordered = read(table, ordered=False)
    assert gb.calibrate(unordered).rows == 120
    with pytest.raises(gb.InputError, match="in no order"):
        gb.assess_change(unordered, BANK)
    assert run("calibrate a.csv --person id --time visit --items q*").exit_code == 0


def test_files_that_a_shell_sorted_as_text():
    for wave in (1, 2, 10):
        save(occasions(seed=wave)[0].reset_index(), f"wave{wave}.csv")
    assert "out of order" in refused("change wave1.csv wave10.csv wave2.csv --person id --items q*")


# People


def test_ids_of_several_parts_are_matched_by_name():
    ids = pd.MultiIndex.from_product([range(8), range(8)], names=["site", "id"])[:60]
    before, after = (table.set_axis(ids) for table in occasions())
    arms = pd.Series(ids.get_level_values("site") > 3, ids)
    straight = gb.assess_change(before, after, BANK, arms=arms)
    swapped = gb.assess_change(before, after.swaplevel(), BANK, arms=arms.swaplevel())
    pd.testing.assert_frame_equal(swapped.persons, straight.persons)
    with pytest.raises(gb.InputError, match="same names"):
        gb.assess_change(before, after.rename_axis(["id", "ward"]), BANK)


def test_rows_without_ids_are_paired_only_if_there_are_as_many():
    before, after = (table.reset_index(drop=True) for table in occasions())
    for convert in (np.asarray, pd.DataFrame):
        with pytest.raises(gb.InputError, match="60 and 59 rows"):
            gb.assess_change(convert(before), convert(after[1:].reset_index(drop=True)), BANK)
    with pytest.raises(gb.InputError, match="only row numbers"):
        gb.assess_change(before.set_axis(pd.Index(range(1, 61), name="id")), after, BANK)
    assert len(gb.assess_change(before, after[1:], BANK).persons) == 59
    assert gb.calibrate({"first": before, "second": after[:50]}).rows == 110


def test_arms_and_covariates_are_read_with_the_answers():
    table = stacked(*occasions())
    arms = pd.Series(np.resize(["placebo", "drug"], 60), occasions()[0].index)
    table = table.assign(arm=[*arms, *[None] * 60], age=np.arange(120) / 2, site="007")
    answers = read(table, arm="arm", columns=["age", "site"])
    assert answers.responses.columns["age"].tolist() == table.age.tolist()
    assert set(answers.responses.columns["site"]) == {"007"}
    whole = gb.assess_change(answers, BANK, control="Placebo")
    apart = gb.assess_change(*answers.values(), BANK, arms=arms, control="placebo")
    pd.testing.assert_frame_equal(whole.means, apart.means)
    assert list(gb.calibrate(answers, method="mml", groups="arm").mean.index) == ["drug", "placebo"]


@pytest.mark.parametrize("option", ["", "--arm-file arms.csv"])
def test_a_person_with_two_arms_can_be_excluded(option):
    table = stacked(*occasions()).assign(arm=np.resize(["a", "b"], 120))
    table.loc[60, "arm"] = "b"
    save(table, "arms.csv")
    command = f"{CHANGE} --bank bank.csv --better lower --arm arm {option}"
    save(table)
    assert "Person 101 has more than one arm" in refused(command)
    assert verdicts(f"{command} --exclude 101") == {k: v for k, v in clean().items() if k != "101"}


def test_the_headline_counts_people_with_answers_on_both_occasions():
    before, after = occasions()
    save(before.add_suffix("_pre").join(after[:20].add_suffix("_post")).reset_index())
    result = run("change a.csv --person id --pre pre --post post --items q* --report r.html")
    assert (
        result.stderr.startswith("Of 20 people assessed") and " 0 no information" in result.stderr
    )
    assert "40 people with a blank occasion" in Path("r.html").read_text("utf-8")


# Banks and ranges


@pytest.mark.parametrize("bank_file", ["b.csv", "b.xlsx"])
def test_a_saved_bank_repeats_its_verdicts_with_a_constant_item(bank_file):
    table = stacked(*occasions()).assign(q4=0)
    save(table)
    first = verdicts(f"{CHANGE} --save-bank {bank_file}")
    assert gb.read_bank(bank_file).constant == {"q4": 0}
    assert verdicts(f"{CHANGE} --bank {bank_file}") == first
    save(table[table.id == "101"])
    assert verdicts(f"{CHANGE} --bank {bank_file}") == {"101": first["101"]}


@pytest.mark.parametrize(("item", "score"), [("q9", 3), ("q5", 1), ("q4", 2)])
def test_an_answer_that_a_pilot_never_saw_costs_one_verdict(item, score):
    before, after = (
        x.assign(q4=0, q5=x.q5.replace(1, 2), q9=x.q9.clip(upper=2)) for x in occasions()
    )
    pilot = gb.assess_change(before, after, better="lower")
    pilot.bank.to_csv("pilot.csv")
    after.loc["107", item] = score
    save(stacked(before, after))
    command = f"{CHANGE} --bank pilot.csv --better lower --include classical,room,fuzzy"
    ours = verdicts(f"{command} --report r.html")
    assert ours.pop("107")[2] == ""
    assert ours == {who: x for who, x in outcome(pilot.persons).items() if who != "107"}
    named = f"Person 107, occasion post, who scored {score} on item {item}"
    assert named in " ".join(run(command).stderr.split()) and named in Path("r.html").read_text()
    assert pd.read_csv("v.csv", index_col=0).loc[107, "eta":].isna().all()

    after.loc["107", item] = 4
    save(stacked(before, after))
    assert "the score 4 is impossible" in refused(command)
    assert "above the highest code" in refused(f"{command} --highest 3")


def test_a_stated_lowest_code_counts_in_python_as_on_the_command_line():
    table = stacked(*(x.clip(lower=1) + 1 for x in occasions()))
    answers = read(table, scoring=gb.Scoring(lowest=1))
    scored = [gb.score(x.clip(lower=1) + 1, lowest=1) for x in occasions()]
    for tables in ([answers], answers.values(), scored):
        assert outcome(gb.assess_change(*tables).persons) == verdicts(f"{CHANGE} --lowest 1")
    assert gb.calibrate(answers.stacked).rows == 120


def test_a_scale_of_subscales_keeps_its_declared_range():
    sizes = {"somatic": 7, "depressed": 7, "positive": 4, "interpersonal": 2}
    rng = np.random.default_rng(1)
    items = gb.simulate(alike(20, [0, 0.5, 1]), rng.normal(-0.7, 0.8, 600), rng=rng)
    sums = items.T.groupby(np.repeat(list(sizes), list(sizes.values()))).sum().T
    assert sums.max().sum() < 60
    undeclared = gb.calibrate(sums)
    assert "interpersonal" not in " ".join(undeclared.notes)

    fit = gb.calibrate(gb.score(sums, highest={name: 3 * size for name, size in sizes.items()}))
    assert fit.bank == undeclared.bank and "interpersonal" not in " ".join(fit.notes)
    save(sums)
    highest = ",".join(f"{name}={3 * size}" for name, size in sizes.items())
    run(f"calibrate a.csv --items * --highest {highest} --out b.csv --save-scoring s.toml")
    assert gb.read_scoring("s.toml").highest["positive"] == 12
    for bank in (fit.bank, gb.read_bank("b.csv")):
        assert bank.max_score == 60 and gb.significance_table(bank).p.shape == (61, 61)
        assert gb.power(0, 1, bank) == pytest.approx(gb.power(0, 1, undeclared.bank))
    assert "(0 to 60)" in gb.table_report(fit.bank).html


def test_recoded_scores_lose_their_declared_range():
    scores = gb.score(occasions(200)[0], highest=3)
    for recoded in (scores.clip(upper=1), scores[:150].clip(upper=1)):
        assert gb.calibrate(recoded).bank.max_score == 9
    merged = scores.assign(q1=scores.q1 + scores.q2).drop(columns="q2")
    assert gb.calibrate(merged).bank.max_score == 27


def test_items_match_a_bank_in_any_letter_case():
    before, after = (table.rename(columns=str.upper) for table in occasions())
    assert outcome(gb.assess_change(before, after, BANK, better="lower").persons) == clean()
    assert gb.item_fit(before, BANK).index.tolist() == list(BANK.items)
    assert gb.calibrate(before, anchors=BANK[["q1", "q2"]]).bank[["q1", "q2"]] == BANK[["q1", "q2"]]


def test_half_the_people_skipping_an_item_is_no_adaptive_test():
    before, after = occasions()
    after = after.assign(q9=after.q9.mask(np.arange(60) % 2 == 0))
    result = gb.assess_change(before, after, BANK)
    assert "earlier answers" not in str(result)
    assert "Item fit, given the score" in gb.change_report(result).html


def test_a_group_named_p_has_a_shift_and_not_a_p_value():
    save(occasions(300)[0].assign(g=np.resize(["a", "p", "z"], 300)))
    printed = run("calibrate a.csv --items q* --group g --checks").stderr
    rows = [line.split() for line in printed.partition("shift in group p")[2].splitlines()[2:11]]
    assert min(float(row[1]) for row in rows) < 0


def test_long_items_and_few_people_are_refused_with_advice_that_works():
    rng = np.random.default_rng(1)
    level = rng.normal(50, 18, (2, 100, 1))
    before, after = np.clip(level + rng.normal(0, 12, (2, 100, 20)), 0, 100).round()
    with pytest.raises(gb.InputError, match=r"too few for 1,.* Merge categories"):
        gb.assess_change(before, after)
    assert len(gb.assess_change(before // 10, after // 10).persons) == 100


def test_the_version():
    assert (
        f"version = {gb.__version__}\n" in (Path(__file__).parents[1] / "settings.ini").read_text()
    )
    assert gb.__version__ in run("--version").stdout
