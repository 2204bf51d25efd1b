"""Every shape and format of answers gives the same scores, and every row is accounted for."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner
from samples import alike

import gainbook as gb
from gainbook.cli.app import main
from gainbook.files import grids

WORDS = ["Not at all", "Some, not all", "Nearly every day"]
IDS = ["007", "7", "=1+1", "<b>x</b>", "Zoë"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def truth():
    rng, theta = np.random.default_rng(1), pd.Series(0.0, pd.Index(IDS, name="id"))
    tables = {t: gb.simulate(alike(3, [0, 0]), theta, rng=rng).astype(float) for t in ("t1", "t2")}
    tables["t2"].iloc[1, 2] = np.nan
    return tables


def shaped(truth, shape):
    """The table as a file would hold it, and the arguments that describe it."""
    stacked = pd.concat(truth, names=["time"]).reset_index()
    if shape == "stacked":
        return stacked, {"time": "time"}
    if shape == "long":
        long = stacked.melt(["id", "time"], var_name="item", value_name="answer")
        return long, {"time": "time", "item_column": "item", "answer_column": "answer"}
    wide = [x.rename(columns=lambda q, t=t: shape.format(q=q, t=t)) for t, x in truth.items()]
    return pd.concat(wide, axis=1).reset_index(), {}


SAVERS = {
    "a.csv": lambda x, path: x.to_csv(path, index=False),
    "de.csv": lambda x, path: x.to_csv(path, index=False, sep=";", decimal=",", encoding="cp1252"),
    "a.txt": lambda x, path: x.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "a.xlsx": gb.write_table,
    "a.sav": pyreadstat.write_sav,
    "a.dta": lambda x, path: x.to_stata(path, write_index=False, version=118),
    "a.parquet": lambda x, path: x.set_index("id").to_parquet(path),
}


def same(answers, truth):
    assert list(answers) == list(truth)
    for ours, theirs in zip(answers.values(), truth.values(), strict=True):
        assert list(ours.index) == list(theirs.index) and list(ours) == list(theirs)
        np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("shape", ["stacked", "long", "{q}_{t}", "{t}_{q}"])
def test_every_shape_in_every_format(truth, shape, name):
    table, where = shaped(truth, shape)
    SAVERS[name](table, name)
    answers = gb.read_answers(name, person="id", items="q*", occasions=["t1", "t2"], **where)
    same(answers, truth)
    assert len(answers.rows) == len(table) and (answers.rows == "empty").sum() == (shape == "long")


def test_two_files_or_two_sheets(truth):
    with pd.ExcelWriter(
        "both.xlsx", engine_kwargs={"options": {"strings_to_formulas": False}}
    ) as book:
        pd.DataFrame({"note": ["read me"]}).to_excel(book, sheet_name="Cover")
        for name, table in truth.items():
            table.to_csv(f"{name}.csv")
            table.to_excel(book, sheet_name=name, startrow=2, startcol=1)
    where = {"person": "id", "items": "q*", "occasions": ["t1", "t2"]}
    same(gb.read_answers(["t1.csv", "t2.csv"], **where), truth)
    same(gb.read_answers("both.xlsx", sheet=["T1", "t2"], **where), truth)
    with pytest.raises(gb.InputError, match="The sheets t1 and t2 all have"):
        gb.read_answers("both.xlsx", items="q*")


def test_spss_user_missing_codes_and_value_labels():
    table = pd.DataFrame({"id": [1, 1], "visit": [1, 2], "q1": [1, 9], "q2": [3, -1]})
    pyreadstat.write_sav(
        table,
        "a.sav",
        missing_ranges={"q1": [9], "q2": [{"lo": -5, "hi": -1}]},
        variable_value_labels={"visit": {1: "intake", 2: "end"}}
        | {q: dict(enumerate(WORDS, 1)) for q in ("q1", "q2")},
    )
    for occasions, scoring in [([1, 2], {"lowest": 1}), (["intake", "End"], {"labels": WORDS})]:
        where = {"person": "id", "time": "visit", "occasions": occasions}
        before, after = gb.read_answers(
            "a.sav", scoring=gb.Scoring(items="q*", **scoring), **where
        ).values()
        assert before.loc["1"].tolist() == [0, 2] and after.isna().all(axis=None)


def test_item_and_occasion_codes_stay_as_typed():
    Path("a.csv").write_text("id,t,item,x\na,1,007,1\na,1,7,0\na,1,1.10,1\na,1,1.1,0\n")
    answers = gb.read_answers("a.csv", person="id", item_column="item", answer_column="x")
    assert answers.stacked.loc["a"].to_dict() == {"007": 1, "7": 0, "1.10": 1, "1.1": 0}


def test_parquet_names_its_extra(monkeypatch):
    monkeypatch.setattr(grids, "find_spec", lambda name: None)
    with pytest.raises(gb.InputError, match="pip install pyarrow"):
        gb.read_answers("a.parquet", items="*")


def change(command):
    return CliRunner().invoke(main, ["change", *shlex.split(command)], catch_exceptions=False)


def test_labels_and_a_saved_scoring(truth):
    alike(3, [0, 0]).to_csv("bank.csv")
    table = shaped(truth, "stacked")[0]
    table.to_csv("numbers.csv", index=False)
    table.assign(q2=2 - table.q2).replace(dict(enumerate(WORDS))).to_csv("words.csv", index=False)
    common = "--person id --time time --pre t1 --post t2 --bank bank.csv"
    plain = change(f"numbers.csv {common} --items q* --better lower").stdout
    labels = """--labels 'not at all,"Some, not all",NEARLY  every day'"""
    first = f"words.csv {common} --items q* {labels} --reverse q2 --better lower"
    assert change(f"{first} --save-scoring scale.toml").stdout == plain != ""
    assert change(f"words.csv {common} --scoring scale.toml").stdout == plain
    assert "--labels" in change(f"words.csv {common} --items q*").stderr
    assert "none of the labels" in change(f"numbers.csv {common} --scoring scale.toml").stderr


def test_the_scoring_says_which_way_is_better():
    Path("wide.csv").write_text("id,a_1,b_1,c_1,a_2,b_2,c_2\nx,3,3,3,0,0,0\n")
    bank = gb.ItemBank.from_thresholds(dict.fromkeys("abc", (0, 0, 0)))

    def read(better):
        scoring = gb.Scoring(items="*", better=better)
        return gb.read_answers("wide.csv", person="id", occasions=[1, 2], scoring=scoring)

    for scored, given, verdict in [
        ("lower", None, "improved"),
        (None, None, "decreased"),
        ("lower", "higher", "worsened"),
    ]:
        assert gb.assess_change(*read(scored).values(), bank, better=given).counts[verdict] == 1
    assert gb.assess_waves(read("lower"), bank).counts["improved"].tolist() == [1]
    with pytest.raises(gb.InputError, match="disagree"):
        gb.assess_change(read("lower")["1"], read("higher")["2"], bank)


@pytest.mark.parametrize("below", ["", "\n", "\n\n\n", "\nEnd of report\n"])
def test_a_header_with_no_rows_is_refused(below):
    for header, read in [
        ("x,y,id,z,q1,q2", lambda path: gb.read_answers(path, person="id", items="q*")),
        ("x,y,id,z,arm", lambda path: gb.read_arms(path, person="id", arm="arm")),
        (",item_id,item_score,beta,SE_beta", gb.read_bank),
        ("x,y,item,z,threshold_1", gb.read_bank),
        ("x,y,booklet,z,item", gb.read_design),
    ]:
        Path("empty.csv").write_text(header + below)
        with pytest.raises(gb.InputError, match="no rows"):
            read("empty.csv")


def test_a_scoring_in_format_1_opens_for_good():
    Path("scale.toml").write_text(
        'format = 1\nitems = ["q*"]\nlowest = 1\nhighest = 2\nreverse = ["q2"]\n'
        'missing = ["9", "refused"]\nlabels = ["no", "yes"]\nbetter = "lower"\n'
    )
    assert gb.read_scoring("scale.toml") == gb.Scoring(
        items="q*",
        lowest=1,
        highest=2,
        reverse="q2",
        missing=[9, "refused"],
        labels=["no", "yes"],
        better="lower",
    )


def test_a_scoring_in_format_2_opens_for_good():
    Path("scale.toml").write_text('format = 2\nlowest = 1\n\n[highest]\nessay = 5\n"mc*" = 2\n')
    scoring = gb.read_scoring("scale.toml")
    assert scoring == gb.Scoring(lowest=1, highest={"essay": 5, "mc*": 2})
    assert scoring.toml() == Path("scale.toml").read_text()
    Path("test.toml").write_text(
        'format = 2\nskip = ["note"]\nomitted = "wrong"\nnot_reached = "missing"\n'
        'key = { mc1 = ["B"], mc2 = ["A", "D"] }\n'
    )
    assert gb.read_scoring("test.toml") == gb.Scoring(
        skip="note", key={"mc1": "B", "mc2": ["A", "D"]}, omitted="wrong", not_reached="missing"
    )


@pytest.mark.parametrize("total", ["q_total", "qSum", "Q mean"])
def test_a_total_is_noticed_and_not_scored(total):
    values = ["0.67", "2"] if "mean" in total else ["2", "6"]
    Path("a.csv").write_text("q1,q2,q3,{}\n0,1,1,{}\n2,2,2,{}\n,,,0\n".format(total, *values))
    answers = gb.read_answers("a.csv", items="q*")
    assert list(answers.stacked) == ["q1", "q2", "q3"] and total in answers.notes[0]
    assert answers.rows.tolist() == ["used", "used", "empty"]


def test_exports_of_survey_tools():
    Path("redcap.csv").write_text("id,phq1,phq2,phq9_complete\n1,0,1,2\n2,,,0\nEnd of export")
    assert gb.read_answers("redcap.csv", items="phq*").stacked.to_numpy().tolist() == [[0, 1]]
    Path("qualtrics.csv").write_text(
        "id,Q1,Q2,Q1_post,Q2_post\nYour id,Sad?,Tired?,Sad?,Tired?\n"
        + ",".join(['"{""ImportId"":""QID""}"'] * 5)
        + "\nann,0,1,2,3\n"
    )
    answers = gb.read_answers("qualtrics.csv", person="id", items="Q*", occasions=["", "post"])
    assert answers.stacked.to_numpy().tolist() == [[0, 1], [2, 3]]
    assert answers.rows.tolist() == ["left out: further headers"] * 2 + ["used"]


def test_files_in_the_wrong_order_and_a_lost_column():
    Path("pre.csv").write_text("id,q1,q2,q3\na,0,1,1\n")
    Path("post.csv").write_text("id,q1,q2,w3\na,1,1,1\n")
    with pytest.raises(gb.InputError, match="out of order"):
        gb.read_answers(["post.csv", "pre.csv"], person="id", items="q*")
    notes = gb.read_answers(["pre.csv", "post.csv"], person="id", items="q*").notes
    assert notes == (
        "Occasions: pre from pre.csv and post from post.csv.",
        "At post, there is no column for q3.",
    )


LONG = {"time": "t", "item_column": "item", "answer_column": "x"}


@pytest.mark.parametrize(
    ("text", "where", "message"),
    [
        ("id,t,item,x a,1,q1,0 a,2,q1,0 a,1,Q1,1", LONG, "Rows 2 and 4 all hold the answer of a"),
        ("id,t,item,x a,1,q1,0 a,2,,0", LONG, "Row 3 has answers but no item"),
        ("id,q_1_1,q_1_2,q_2_1,q_2_2 a,0,0,0,0", {}, "Show its place"),
        ("id,q1_1,q1_2,q1_late_2 a,0,0,0", {}, "another occasion"),
        ("id,q1_1,q1_2 ,0,1", {}, "Row 2 has answers but no id"),
        ("id,q1_1,q1_3 a,0,1", {}, "with '1' and '2' in their names"),
        ("id,q1_1,q1.1,q1_2 a,0,0,1", {}, "repeated: q1"),
        ("id,t,q1 007,1,0 7,2,1", {"time": "t"}, "leading zeros"),
        ("id,t,q1 a,1,0 a;2;1", {"time": "t"}, "Row 3 has 1 cell"),
        ("id,t,q1 a,1, a,2,", {"time": "t"}, "no answers"),
    ],
)
def test_unclear_files_are_refused(text, where, message):
    Path("a.csv").write_text(text.replace(" ", "\n"))
    with pytest.raises(gb.InputError, match=message):
        gb.read_answers("a.csv", person="id", items="q*", occasions=[1, 2], **where)


@pytest.mark.parametrize("name", ["a.xlsx", "a.sav", "a.dta", "a.parquet"])
def test_a_damaged_or_absent_file(name):
    with pytest.raises(gb.InputError, match="Cannot read"):
        gb.read_answers(name, items="*")
    Path(name).write_text("q1,q2\n0,1\n")
    with pytest.raises(gb.InputError, match="damaged"):
        gb.read_answers(name, items="*")


CALM = "calm,secure,at.ease,rested,comfortable,confident,relaxed,content,joyful,pleasant"


@pytest.mark.parametrize(
    ("file", "options", "pairs"),
    [
        ("data/forbes_phq9_gad7_wide.csv", "--items PHQ* --pre t1 --post t2 --better lower", 403),
        (
            "data/khan_quizzes_long.csv",
            "--person participant --time quiz --pre 0 --post 2 --item-column qID "
            "--answer-column accuracy --forms fixed",
            50,
        ),
        (
            "data/sai_retest.csv",
            "--person study,id --time time --pre 1 --post 2 --items * --lowest 1 --highest 4 "
            f"--reverse {CALM} --better lower",
            311,
        ),
        ("formats/qwb_study_one.xlsx", "--person ID --items QWB* --pre screening --post post", 101),
    ],
)
def test_real_files_go_to_verdicts_unedited(shared, file, options, pairs):
    result = change(f"{shlex.quote(str(shared / file))} {options} --out verdicts.csv")
    assert result.exit_code == 0, result.stderr
    verdicts = pd.read_csv("verdicts.csv").dropna(subset=["pre_score", "post_score"])
    assert len(verdicts) == pairs
    if "qwb" in file:
        sums = (
            grids.sheets(shared / file)["Resultat"]
            .T.set_index(0)
            .T.set_index("ID")
            .loc[verdicts.ID]
        )
        assert list(verdicts.post_score) == list(sums.QWB_SUM_post)
        assert "Read 659 rows: 101 used" in result.stdout and "QWB_SUM_post" in result.stdout


def test_pie_is_read_and_needs_a_bank(shared):
    where = {"person": "student", "time": "time", "item_column": "task", "answer_column": "score"}
    answers = gb.read_answers(shared / "data" / "pie_long.csv", ordered=False, **where)
    assert len(answers.rows) == 10652 and "0864109" in answers["ft"].index
    with pytest.raises(gb.InputError, match="share no item"):
        gb.assess_change(answers["baseline"], answers["end_of_unit"])


def test_a_scale_of_an_spss_file_calibrates(shared):
    scoring = gb.Scoring(items="A[1-5]", lowest=1, highest=6, reverse="A1")
    answers = gb.read_answers(shared / "formats" / "bfi.sav", scoring=scoring).stacked
    raw = pyreadstat.read_sav(shared / "formats" / "bfi.sav")[0].iloc[:, :0]
    assert gb.calibrate(answers).bank.max_score == 25 and len(answers) == len(raw) == 2800
