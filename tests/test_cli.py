import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from samples import alike

import gainbook as gb
from gainbook.cli.app import main

ANSWERS = """id,visit,q1,q2,q3,q4
007,pre,1,1,1,2
7,pre,4,4,3,4
ann,pre,2,,3,2
gone,pre,2,2,2,2
007,post,4,4,4,3
7,post,4,3,4,4
ann,post,,,,
"""
CHANGE = (
    "change answers.csv --person id --time visit --pre pre --post post --items q* --bank bank.csv"
)
CESD = (
    "--person id --time occasion --pre 0 --items 'cesd[0-9]*' --lowest 1 --highest 4 --missing 99 "
    "--better lower --out verdicts.csv"
)
REVERSE = "--reverse cesd04,cesd08,cesd12,cesd16"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    alike(4, [-1, 0, 1]).to_csv("bank.csv")


def run(command, answers=ANSWERS):
    Path("answers.csv").write_bytes(answers if isinstance(answers, bytes) else answers.encode())
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def test_verdicts_go_to_stdout_and_the_summary_to_stderr():
    result = run(f"{CHANGE} --lowest 1")
    table = pd.read_csv(io.StringIO(result.stdout), dtype={"id": str}, index_col="id")
    assert list(table) == [
        "pre_score",
        "post_score",
        "eta",
        "low",
        "high",
        "p",
        "verdict",
        "points",
        "points_low",
        "points_high",
    ]
    assert table.verdict.to_dict() == {
        "007": "increased",
        "7": "no detectable change",
        "ann": "no information",
    }
    np.testing.assert_allclose(
        table.iloc[:2, 2:6], gb.change_test([1, 11], [11, 11], alike(4, [-1, 0, 1]))
    )
    assert "ann,4,,,-inf,inf,1,no information" in result.stdout
    assert "1 increased" in result.stderr and "1 person with no row for" in result.stderr


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t").replace("\n", "\r\n"),
        lambda text: text.replace(",", " , ").replace("\n", "\r"),
        lambda text: "\ufeffClinic export, March\n\n" + text,
        lambda text: 'The "March export\n' + text,
        lambda text: "sep=,\n" + text.replace("\n", ",\n") + ",,,,,,\n\nEnd of export",
        lambda text: text.replace("\n7", "\n\n  \n7").rstrip(),
        lambda text: text.replace("id,visit,q1", "ID ,Visit,Q1").replace("post", "POST"),
        lambda text: text.replace(",4", ",4.0").replace("2,,3", "2,N/A,3"),
        lambda text: "\n".join(f'{line},"a, ""b""\nc"' for line in text.splitlines()),
    ],
)
def test_files_as_people_save_them_give_the_same_verdicts(respell):
    clean = run(f"{CHANGE} --lowest 1")
    assert run(f"{CHANGE} --lowest 1", respell(ANSWERS)).stdout == clean.stdout != ""


@pytest.mark.parametrize(
    ("name", "encoding", "option"),
    [("zoë", "cp1252", ""), ("Иван", "utf-16", ""), ("Иван", "cp1251", "--encoding cp1251")],
)
def test_text_as_excel_encodes_it(name, encoding, option):
    result = run(f"{CHANGE} --lowest 1 {option}", ANSWERS.replace("ann", name).encode(encoding))
    assert f"\n{name},4," in result.stdout
    assert ("was read as cp1252" in result.stderr) == (encoding == "cp1252")


@pytest.mark.parametrize(
    ("options", "old", "new", "message"),
    [
        ("", "", "", "--lowest"),
        ("--highest 4 --reverse q1", "", "", "--lowest"),
        ("--lowest 1 --reverse q1", "", "", "--highest"),
        ("--lowest 1 --highest 4 --reverse q9", "", "", "No item matches 'q9'"),
        ("--lowest 1 --highest 4", "7,post,4,3", "7,post,4,99", "post: Person 7, item q2: 99"),
        ("--lowest 1", "gone,pre,2", "gone,pre,often", "Person gone, item q1: 'often'"),
        ("--lowest 1", "gone", "ann", "more than one row for id ann"),
        ("--lowest 1", "ann,post", "Ann,post", "'ann' and 'Ann' differ only in letter case"),
        (
            "--lowest 1",
            "7,pre,4,4,3,4\nann,pre",
            '"7,pre,4,4,3,4\nann",pre',
            "swallows the next rows",
        ),
        ("--lowest 1", "gone,pre", ",pre", "Row 5 has answers but no id"),
        ("--lowest 1", "gone,pre", "gone,", "Row 5 has answers but no visit"),
        ("--lowest 1", "gone,pre,2,", "gone,pre,", "Row 5 has 5 cells"),
        ("--lowest 1", "gone,", "gone,long,", "Row 5 has 7 cells"),
        ("--lowest 1", "gone,", '"gone,', "quotation mark"),
        ("--lowest 1", "q3,q4", "q3,q3", "More than one column is named q3"),
        ("--lowest 1", "q4", "q5", "no item q5"),
        ("--lowest 1", "visit", "wave", "No header row has 'id', 'visit' and items"),
        ("--lowest 1 --post later", "", "", "No row has visit 'later'"),
        ("--lowest 1 --post PRE", "", "", "must differ"),
        ("--lowest 1 --alpha 5", "", "", "alpha"),
        ("--lowest 1 --bank none.csv", "", "", "none.csv: Cannot read"),
        ("--lowest 1 --save-bank no/such.csv", "", "", "Cannot write no/such.csv"),
        ("--lowest 1 --save-bank answers.csv", "", "", "already in use"),
        ("--lowest 1 --save-bank bank.docx", "", "", "Cannot write a .docx"),
    ],
)
def test_bad_input_ends_with_one_message_and_changes_no_file(options, old, new, message):
    Path("out.csv").write_text("earlier results")
    result = run(f"{CHANGE} --out out.csv {options}", ANSWERS.replace(old, new))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert Path("out.csv").read_text() == "earlier results"
    assert {path.name for path in Path().iterdir()} == {"answers.csv", "bank.csv", "out.csv"}


def test_rows_of_other_occasions_are_accounted_for():
    result = run(f"{CHANGE} --lowest 1", ANSWERS + "7,later,1,1,1,1\n7,later,2,2,2,2\n")
    assert result.exit_code == 0 and " ".join(result.stderr.split()).count(
        "Read 9 rows: 4 used, 2 unpaired (answers on one occasion only), 1 empty (no answers) "
        "and 2 left out (with visit later)."
    )


def test_the_demo_saves_a_bank_that_table_reads():
    run("demo --save-bank phq9.csv")
    assert run("table phq9.csv").stdout in run("demo").stdout


def test_an_id_never_becomes_a_formula():
    assert "\n'=1+1,4," in run(f"{CHANGE} --lowest 1", ANSWERS.replace("ann", "=1+1")).stdout


def test_a_private_output_file_stays_private():
    Path("out.csv").touch(0o600)
    assert "increased" in run(f"{CHANGE} --lowest 1 --out out.csv").stdout
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600
    assert Path("out.csv").read_text().startswith("id,pre_score")


def test_a_seed_repeats_the_randomized_verdicts():
    first, second = (run(f"{CHANGE} --lowest 1 --method randomized --seed 4").stdout for _ in "12")
    assert first == second and first.startswith("id,pre_score,post_score,eta,low,high,p,verdict,u")


@pytest.mark.parametrize(
    "options", ["", "--model rsm --no-cov", "--method mml --group Arm --person id"]
)
def test_calibrate_writes_a_bank_that_the_other_commands_read(options):
    rng, arm = np.random.default_rng(1), np.resize(["A", "a ", "B"], 300)
    answers = gb.simulate(alike(4, [-1, 0, 1]), rng.normal(size=300), rng=rng)
    text = "Quiz results\n\n" + (answers + 1).assign(arm=arm).to_csv(sep=";", index_label="id")
    result = run(
        f"calibrate answers.csv --items q* --lowest 1 {options} --checks "
        "--out bank.csv --plot map.png",
        text,
    )
    assert "Andersen's test" in result.stdout and Path("map.png").exists()
    mml = {"method": "mml", "groups": arm == "B"} if "mml" in options else {}
    expected = gb.calibrate(answers, model="rsm" if "rsm" in options else "pcm", **mml).bank
    bank = gb.read_bank("bank.csv")
    np.testing.assert_allclose(bank.betas, expected.betas, atol=1e-9)
    assert (bank.cov is None) == ("--no-cov" in options)
    for command in (
        f"{CHANGE} --lowest 1",
        "table bank.csv",
        "design search bank.csv --booklets 2 --length 3",
    ):
        assert run(command).exit_code == 0


def test_calibrate_names_the_row_of_a_bad_cell():
    result = run(
        "calibrate answers.csv --items q* --lowest 1", ANSWERS.replace("gone,pre,2", "gone,pre,2.5")
    )
    assert result.exit_code == 2 and "in row 5, item q1: 2.5 is not a whole number" in result.stderr


def test_table_as_text_list_and_picture():
    pre, post = gb.fischer_forms()
    bank = shlex.quote(str(Path(__file__).parents[1] / "data" / "fischer_table4.csv"))
    command = f"table {bank} --pre-items {','.join(pre)} --post-items {','.join(post)}"
    assert run(command).stdout == f"{gb.significance_table(pre, post)}\n"
    run(f"{command} --alternative greater --out table.csv")
    row = pd.read_csv("table.csv", index_col=[0, 1]).loc[7, 12]
    assert (round(row.p, 3), round(row.low, 2), row.symbol) == (0.061, -0.07, ".")
    run(f"{command} --out table.png")
    assert Path("table.png").read_bytes().startswith(b"\x89PNG")


def test_demo_calls_its_cohort_simulated():
    result = run("demo")
    assert result.exit_code == 0
    assert all(word in result.stdout for word in ("5,093", "simulated", "improved", "p <= 0.05"))


@pytest.fixture
def cesd(shared):
    return f"change {shlex.quote(str(shared / 'data' / 'ahi-cesd.csv'))} {CESD}"


def test_the_cesd_trial_matches_an_independent_computation(shared, cesd):
    assert run(f"{cesd} --post 1 {REVERSE} --save-bank cesd.csv").exit_code == 0
    ours, theirs = (
        pd.read_csv("verdicts.csv"),
        pd.read_csv(shared / "reference" / "cesd_verdicts.csv"),
    )
    tests = ours.drop(columns=["points", "points_low", "points_high"])
    pd.testing.assert_frame_equal(tests, theirs, check_dtype=False, rtol=2e-5, atol=2e-6)
    assert (ours.points == ours.post_score - ours.pre_score).all()
    assert ours.verdict.value_counts().to_dict() == {
        "improved": 27,
        "worsened": 8,
        "no detectable change": 111,
        "no information": 1,
    }
    peer = gb.read_bank(shared / "reference" / "cesd_thresholds.csv")
    np.testing.assert_allclose(gb.read_bank("cesd.csv").thresholds, peer.thresholds, atol=1e-5)
    assert run(f"{cesd} --post 1 {REVERSE} --bank cesd.csv").exit_code == 0
    pd.testing.assert_frame_equal(pd.read_csv("verdicts.csv"), ours, rtol=1e-9)


def test_the_cesd_trial_with_its_reversed_items_left_raw(shared, cesd):
    bank = shlex.quote(str(shared / "reference" / "cesd_thresholds.csv"))
    for command in (f"{cesd} --post 1", f"{cesd} --post 1 --bank {bank}"):
        result = run(command)
        assert result.exit_code == 2 and "rest: cesd04, cesd08, cesd12 and cesd16." in result.stderr
        assert run(f"{command} --trust-direction").exit_code == 0


def test_the_cesd_trials_duplicate_row(cesd):
    result = run(f"{cesd} --post 2 {REVERSE}")
    assert result.exit_code == 2 and "more than one row for id 8." in result.stderr


@pytest.mark.parametrize("against", ["baseline", "previous"])
def test_the_cesd_trial_by_arm_over_all_waves(shared, cesd, against):
    arms = shlex.quote(str(shared / "data" / "participant-info.csv"))
    command = (
        f"{cesd} {REVERSE} --post 1,2,3,4,5 --against {against} --arm intervention --control 4"
    )
    assert "more than one row for id 8" in run(command).stderr
    result = run(
        f"{command} --arm-file {arms} --exclude 8,64 --include common --save-bank cesd.csv"
    )
    table = pd.read_csv("verdicts.csv")
    assert (
        "(excluded: 8 and 64)" in " ".join(result.stdout.split())
        and "Nothing shows that any arm did better or worse" in result.stdout
    )
    data = (
        pd.read_csv(shared / "data" / "ahi-cesd.csv")
        .query("id not in (8, 64)")
        .set_index(["id", "occasion"])
    )
    assert list(table.pre.unique()) == ([0] if against == "baseline" else [0, 1, 2, 3, 4])
    for wave, score in [("pre", table.pre_score), ("post", table.post_score)]:
        rows = data.loc[list(zip(table.id, table[wave], strict=True))]
        assert list(rows.cesdTotal) == list(score) and list(rows.intervention) == list(table.arm)


def test_table_plans_a_posttest():
    result = run(
        "table bank.csv --pre-items q1,q2,q3 --choose-posttest 2 --theta -1 --eta 3 --detectable"
    )
    assert all(
        words in result.stdout for words in ("Chosen posttest: q", "rise to", "Size and power")
    )
    assert run("table bank.csv --choose-posttest 2").exit_code == 2


def test_a_reference_given_as_two_numbers():
    result = run(f"{CHANGE} --lowest 1 --reference 0.3,0.5 --method blaker --adjust holm")
    assert "p,p_reference,p_adjusted,verdict" in result.stdout and "untreated" in result.stderr
    assert run(f"{CHANGE} --lowest 1 --reference 0.3,wide").exit_code == 2
