"""Files as people have them give the clean file's verdicts, or stop and name the cause."""

import re
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from samples import rasch
from trials import refused, run, verdicts

import gainbook as gb

LONG = "--person id --time visit --pre pre --post post --items q*"
REDCAP = "--person record_id --time redcap_event_name --pre pre --post post --items q*"
JUDGE = "--better lower --bank bank.csv"
ITEMS = [f"q{i}" for i in range(1, 10)]


@pytest.fixture(autouse=True)
def among_the_files(in_empty_folder):
    shutil.copytree(Path(__file__).parent / "inputs", ".", dirs_exist_ok=True)


def judged(arguments):
    return verdicts(f"change {arguments} {JUDGE}")


def stop(arguments):
    return refused(f"change {arguments} {JUDGE}")


def clean():
    return judged(f"clean.csv {LONG}")


def long_table():
    return pd.read_csv("clean.csv")


def one_visit(name):
    return long_table().set_index(["visit", "id"]).loc[name]


def counts(outcome):
    return Counter(verdict for _, _, verdict in outcome.values())


def test_the_clean_file():
    assert counts(clean()) == {"improved": 19, "worsened": 1, "no detectable change": 40}


READABLE = [
    "number_suffix.csv --person id --pre '' --post 2 --items q*",
    f"item_named_like_a_total.csv {LONG} --labels none,mild,moderate,severe --by-position",
    f"spaced_codes.csv {LONG} --labels 1,3,5,7",
    f"redcap_repeating.csv {REDCAP}",
    f"redcap_arms.csv {REDCAP}",
    "surveymonkey_pre.csv surveymonkey_post.csv --person id --items q*",
    f"limesurvey.csv {LONG.replace('q*', 'PHQ[SQ*]')} --by-position",
    "unnamed_id_pre.csv unnamed_id_post.csv --person '' --items q*",
    "wave_digit.csv --person id --pre 1 --post 2 --items q{time}0? --by-position",
    "renumbered.csv --person id --pre Pre --post Post --items Pre*,Post* --by-position",
    "own_dates.csv --person id --time visit --pre first --post last --items q*",
    "totals.csv --person id --totals before,after",
    "qualtrics_pre.xlsx qualtrics_post.xlsx --person id --items q*",
    "merged_header.xlsx --person id --pre pre --post post --items q*",
    f"write_table.txt {LONG}",
    f"clean.csv.gz {LONG}",
]


def first_word(arguments):
    return arguments.split()[0]


@pytest.mark.parametrize("arguments", READABLE, ids=first_word)
def test_a_readable_file_gives_the_clean_verdicts(arguments):
    assert judged(arguments) == clean()


RESAVED = {
    "semicolons": lambda text: text.replace(",", ";").encode(),
    "tabs in UTF-16": lambda text: text.replace(",", "\t").replace(";", "\t").encode("utf-16"),
    "capitals": lambda text: text.upper().encode("utf-8-sig"),
    "a title": lambda text: f"Wellbeing survey\n\n{text}\n\n".replace("\n", "\r\n").encode(),
}


@pytest.mark.parametrize("how", RESAVED)
@pytest.mark.parametrize("arguments", [x for x in READABLE if ".csv " in x], ids=first_word)
def test_it_does_so_however_it_is_saved(arguments, how):
    for path in (Path(word) for word in arguments.split() if word.endswith(".csv")):
        path.write_bytes(RESAVED[how](path.read_text()))
    assert judged(arguments) == clean()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (f"no_id.csv {LONG}", "Row 4 has answers but no id"),
        ("mistyped_column.csv --person id --pre '' --post post --items q*", "q9 or q9_pst"),
        (f"dont_know.sav {LONG}", "give --missing 4"),
        (f"spaced_codes.csv {LONG} --lowest 1", "--labels 1,3,5,7"),
        (f"all_flipped.csv {LONG}", "contradict the bank"),
        (f"half_points.csv {LONG}", "recode"),
        ("renumbered.csv --person id --pre Pre --post Post --items Pre*,Post*", "--by-position"),
    ],
    ids=first_word,
)
def test_a_doubtful_file_stops(arguments, message):
    assert message in stop(arguments)


@pytest.mark.parametrize("name", ["named_visits.csv", "dated_visits.csv"])
def test_visits_are_not_sorted_as_text(name):
    visits = pd.read_csv(name).visit.unique().tolist()
    where = {"person": "id", "time": "visit", "items": "q*", "scoring": gb.Scoring(better="lower")}
    try:
        answers = gb.read_answers(name, **where)
    except gb.InputError as error:
        assert "order of time" in str(error)
        answers = gb.read_answers(name, occasions=visits, **where)
    result = gb.assess_change(*answers.values(), gb.read_bank("bank.csv"))
    assert Counter(result.persons.verdict) == counts(clean())


# Ids


def test_labelled_ids_are_paired_by_their_labels():
    found = judged("labelled_ids_pre.sav labelled_ids_post.sav --person id --items q*")
    assert found == {f"P{person}": row for person, row in clean().items() if person != "101"}


def test_so_are_those_of_stata():
    for visit, order in (("pre", 1), ("post", -1)):
        table = one_visit(visit).reset_index()
        names = "P" + table.id.astype(str)
        table["id"] = pd.Categorical(names, categories=names[::order])
        table.to_stata(f"{visit}.dta", write_index=False)
    found = judged("pre.dta post.dta --person id --items q*")
    assert found == {f"P{person}": row for person, row in clean().items()}


@pytest.mark.parametrize("blank", ["#N/A", "NaN", "NULL", "."])
def test_a_word_for_no_value_is_nobody(blank):
    table = long_table().astype({"id": str})
    table.assign(id=table.id.replace("117", blank)).to_csv("a.csv", index=False)
    assert "no id" in stop(f"a.csv {LONG}")


def test_an_index_that_r_wrote_without_a_name():
    for visit in ("pre", "post"):
        one_visit(visit).rename_axis("").to_csv(f"{visit}.csv", quoting=1)
    assert judged("pre.csv post.csv --person '' --items q*") == clean()


def test_one_message_names_every_repeated_row():
    table = long_table()
    repeated = table.iloc[[3, 14, 25, 66, 77]]
    pd.concat([table, repeated]).to_csv("a.csv", index=False)
    message = stop(f"a.csv {LONG}")
    assert all(str(person) in message for person in repeated.id)


# Columns


def side_by_side(pre, post):
    blocks = [
        one_visit(x).rename(columns=name.format) for x, name in (("pre", pre), ("post", post))
    ]
    return pd.concat(blocks, axis=1)


@pytest.mark.parametrize(("later", "mark"), [("{}.1", "1"), ("{}_3", "3"), ("fu_{}", "fu")])
def test_a_bare_block_beside_a_marked_one(later, mark):
    side_by_side("{}", later).to_csv("a.csv")
    assert judged(f"a.csv --person id --pre '' --post {mark} --items *q*") == clean()


def test_a_mistyped_mark_between_two_marked_blocks():
    side_by_side("{}_t1", "{}_t2").rename(columns={"q4_t2": "q4_tt2"}).to_csv("a.csv")
    assert "q4_tt2" in stop("a.csv --person id --pre t1 --post t2 --items q*")


def test_a_wave_digit_in_another_place():
    side_by_side("w1{}", "w2{}").to_csv("a.csv")
    assert judged("a.csv --person id --pre 1 --post 2 --items w{time}q? --by-position") == clean()


def test_an_item_named_like_a_total_in_numbers():
    long_table().rename(columns={"q5": "q_sum"}).to_csv("a.csv", index=False)
    assert judged(f"a.csv {LONG} --by-position") == clean()


def test_a_column_too_many_is_left_out_on_request():
    long_table().assign(q_comment="none").to_csv("a.csv", index=False)
    assert judged(f"a.csv {LONG} --skip q_comment") == clean()


def test_brackets_in_other_names():
    table = long_table().rename(columns={item: f"mood[{item}]" for item in ITEMS})
    table.to_csv("a.csv", index=False)
    assert judged(f"a.csv {LONG.replace('q*', 'mood[*]')} --by-position") == clean()


def test_two_header_rows_as_pandas_writes_them():
    table = pd.concat({"before": one_visit("pre"), "after": one_visit("post")}, axis=1)
    table.reset_index().to_csv("a.csv", index=False)
    assert judged("a.csv --person id --pre before --post after --items q*") == clean()


def test_totals_with_a_row_for_each_visit():
    table = long_table()
    table[["id", "visit"]].assign(phq=table[ITEMS].sum(axis=1)).to_csv("a.csv", index=False)
    assert judged("a.csv --person id --time visit --pre pre --post post --totals phq") == clean()


# Rows


def test_redcap_with_three_arms_and_a_repeating_diary():
    table = long_table()
    events = table.visit + "_arm_" + (table.id % 3 + 1).astype(str)
    table = table[ITEMS].assign(record_id=table.id, redcap_event_name=events)
    diary = table[["record_id", "redcap_event_name"]].assign(redcap_repeat_instrument="diary")
    pd.concat([diary, table, diary]).to_csv("a.csv", index=False)
    assert judged(f"a.csv {REDCAP}") == clean()


def test_each_persons_own_days_with_a_visit_between():
    table = long_table()
    table["visit"] = table.id - 100 + 90 * (table.visit == "post")
    between = table[:20].assign(visit=table.visit[:20] + 30, q1=3)
    pd.concat([between, table[::-1]]).to_csv("a.csv", index=False)
    assert judged("a.csv --person id --time visit --pre first --post last --items q*") == clean()


@pytest.mark.parametrize("name", ["a.csv.bz2", "a.csv.xz", "a.zip"])
def test_other_compressions(name):
    long_table().to_csv(name, index=False)
    if name == "a.zip":
        with zipfile.ZipFile(name, "w") as archive:
            archive.write("clean.csv")
    assert judged(f"{name} {LONG}") == clean()


def test_write_table_with_tabs():
    Path("a.txt").write_text(Path("write_table.txt").read_text().replace(" ", "\t"))
    assert judged(f"a.txt {LONG}") == clean()


# Codes


@pytest.mark.parametrize("label", ["Refused", "Not applicable", "Prefer not to say"])
def test_a_value_label_that_is_no_answer(label):
    table = long_table()
    table.loc[::7, "q2"] = 4
    labels = {"q2": {0: "Never", 1: "Sometimes", 2: "Often", 3: "Always", 4: label}}
    pyreadstat.write_sav(table, "a.sav", variable_value_labels=labels)
    assert "--missing 4" in stop(f"a.sav {LONG}")
    table.replace({"q2": {4: None}}).to_csv("a.csv", index=False)
    assert judged(f"a.sav {LONG} --missing 4") == judged(f"a.csv {LONG}")


def test_codes_in_steps_of_25():
    table = long_table()
    table[ITEMS] *= 25
    table.to_csv("a.csv", index=False)
    assert "--labels 0,25,50,75" in stop(f"a.csv {LONG}")
    assert judged(f"a.csv {LONG} --labels 0,25,50,75") == clean()


def test_half_points_are_not_called_missing():
    assert "--missing" not in stop(f"half_points.csv {LONG}")


def test_half_a_scale_left_unreversed():
    second_half = ", ".join(f"q{i}" for i in range(11, 20)) + " and q20"
    message = refused(f"change half_reversed.csv {LONG}")
    assert second_half in message
    assert "q1, q2" in message
    reverse = ",".join(f"q{i}" for i in range(11, 21))
    found = counts(verdicts(f"change half_reversed.csv {LONG} --highest 3 --reverse {reverse}"))
    assert sorted([found["increased"], found["decreased"]]) == [5, 46]


def test_half_a_real_scale_left_unreversed(shared):
    files = " ".join(str(shared / "data" / f"keng_wave{wave}.csv") for wave in (1, 2))
    command = f"change {files} --person id --items depr* --lowest 1 --highest 4 --better lower"
    turned = [f"depr{i:02}" for i in (2, 5, 6, 11, 12, 14, 16, 17, 18, 20)]
    assert f"{', '.join(turned[:-1])} and depr20" in refused(command)
    found = counts(verdicts(f"{command} --reverse {','.join(turned)}"))
    assert (found["improved"], found["worsened"]) == (5, 10)


def test_a_far_date_in_a_sound_spss_file(shared):
    message = refused(f"calibrate {shared}/formats/misread/haven_datetime.sav --items q*")
    assert "damaged" not in message
    assert "q*" in message


def test_a_key_gives_the_bank_of_the_scored_file():
    run("calibrate letters.csv --items m* --key letters_key.csv --out keyed.csv")
    run("calibrate letters_scored.csv --items m* --highest 1 --out scored.csv")
    assert Path("keyed.csv").read_text() == Path("scored.csv").read_text()


def wrongly_keyed(right_option):
    """600 simulated people on ten items whose right option is B, and a key with a slip in it."""
    bank = rasch(np.linspace(-1.5, 1.5, 10))
    rng = np.random.default_rng(1)
    right = gb.simulate(bank, rng.normal(0, 1.3, 600), rng=rng) == 1
    distractors = pd.DataFrame(rng.choice(list("ACD"), right.shape), columns=bank.items)
    distractors.mask(right, "B").to_csv("a.csv", index=False)
    key = pd.Series("B", pd.Index(bank.items, name="item"), name="key")
    key["q4"] = right_option
    key.to_csv("key.csv")
    return "calibrate a.csv --items q* --key key.csv"


def test_a_wrong_key_is_named_with_the_option_that_fits():
    message = refused(wrongly_keyed("C"))
    assert re.search(r"q4\b.*\bB\b", message)
    assert "--reverse" not in message
    assert run(wrongly_keyed("b")).exit_code == 0


@pytest.mark.parametrize(
    ("rules", "scores"),
    [
        ({"omitted": "wrong"}, [1, 0, 0, -1]),
        ({"omitted": "missing"}, [1, -1, 0, -1]),
        ({"omitted": "wrong", "not_reached": "wrong"}, [1, 0, 0, 0]),
    ],
)
def test_omitted_and_not_reached(rules, scores):
    answers = pd.DataFrame([["a", None, "C", None]], columns=list("wxyz"))
    key = dict.fromkeys(answers, "A")
    assert gb.score(answers, key=key, **rules).fillna(-1).iloc[0].tolist() == scores
    with pytest.raises(gb.InputError, match="omitted='wrong'"):
        gb.score(answers, key=key)


def test_an_order_against_that_of_time_is_followed_and_pointed_out():
    backward = LONG.replace("--pre pre --post post", "--pre post --post pre")
    assert counts(judged(f"clean.csv {backward}"))["worsened"] == 19
    assert "not that of time" in run(f"change clean.csv {backward}").stderr
    assert "not that of time" not in run(f"change clean.csv {LONG}").stderr


def test_the_options_of_a_keyed_file_are_tabled():
    run("calibrate letters.csv --items m* --key letters_key.csv --distractors d.csv")
    keys = pd.read_csv("d.csv").query("key").set_index("item").share
    assert np.allclose(keys, pd.read_csv("letters_scored.csv").mean())


def test_one_occasion_coded_from_1_is_not_sent_to_the_lowest_code():
    table = long_table()
    table.loc[table.visit == "post", ITEMS] += 1
    table.to_csv("a.csv", index=False)
    message = refused(f"change a.csv {LONG}")
    assert "coded differently" in message


def test_nobody_who_improved_is_said_to_have_had_no_room():
    answers = gb.read_answers("clean.csv", person="id", time="visit", items="q*")
    result = gb.assess_change(answers, better="lower", method="randomized", rng=2)
    (no_room,) = [finding for finding in result.findings if finding.code == "no room"]
    assert result.persons.verdict["148"] == "improved"
    assert "improved" not in set(result.persons.verdict[list(no_room.people)])
