"""Layout files, through the package and through `gainbook design`."""

import cProfile
import shlex
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from samples import rasch

import gainbook as gb
from gainbook.cli.app import main
from gainbook.files.opening import load

BANK = rasch([-1, -0.5, 0, 0.3, 0.5, 1])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    BANK.to_csv("bank.csv")


def read(text, **options):
    Path("layout.csv").write_bytes(text.encode())
    return gb.read_design("layout.csv", **options)


def run(command):
    return CliRunner().invoke(main, ["design", *shlex.split(command)], catch_exceptions=False)


def test_a_round_trip_is_exact_and_format_1_opens_for_good():
    design = gb.Design({"=B": ["007", "7"], "02": ["7", "@x"]}, [1 / 3, 1.125], ["+g", "1"])
    assert read(design.csv()) == design
    stored = "booklet,position,item,persons,group\n'=B,1,007,300,g\n'=B,2,'@x,300,g\n"
    assert read(stored) == gb.Design({"=B": ["007", "@x"]}, 300, ["g"])


@pytest.mark.parametrize(
    "text",
    [
        "booklet,item\nA,q1\nA,q2\nB,q2\nB,q3\n",
        "Booklet ID,item_id,Students\nA,q1,1\nA,q2,\nB,q2,1\nB,q3,\n",
        "Booklet,Position 1,Position 2,Position 3\nA,q1,q2,\nB,q2,q3,\n",
        "booklet,q1,q2,q3\nA,x,x,\nB,,x,✓\n",
        "\ufeffPlan for May\r\n\r\nItem;Position;BOOKLET;Remarks\r\n"
        "q2;2;A;\r\nq1;1;A;ok\r\n;;;\r\nq2;1;B;\r\nq3;2;B;\r\n",
        "booklet,q1,q2,q3,Remarks\nA,1,1,0,checked\nB,0,1.0,1,checked\n",
        "Booklet\tq1\tq2\tq3\t\nA\tX\tx\t\t\nB\t\tTRUE\tyes\t\n",
    ],
)
def test_layouts_as_people_save_them(text):
    assert read(text) == gb.Design({"A": ["q1", "q2"], "B": ["q2", "q3"]})


def test_booklets_of_clusters():
    Path("clusters.csv").write_text("cluster,item\nm1,q1\nm1,q2\nm2,q3\n")
    expected = gb.Design({"1": ["q3", "q1", "q2"]})
    assert read("booklet,position,cluster\n1,2,M1\n1,1,M2\n", clusters="clusters.csv") == expected
    assert (
        read("Booklet,Block 1,Block 2\n1,2,1\n", clusters={1: ["q1", "q2"], 2: ["q3"]}) == expected
    )
    assert read("booklet,m1,m2\n1,2,1\n", clusters="clusters.csv") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("item,x\nq1,1\n", "the column booklet"),
        ("booklet,item\n", "no rows"),
        ("booklet,item\nA,q1\nA.,q2\n", "a full stop"),
        ("booklet,item\nA,q1\nA,\n", "Row 3 has no item"),
        ("booklet,item\nA,q1\nA,q1\n", "repeated: q1"),
        ("booklet,item\nForm A,q1\nform a,q2\n", "differ only in letter case"),
        ("booklet,item,persons\nA,q1,5\nA,q2,6\n", "several values of persons"),
        ("booklet;item;persons\nA;q1;1,500\n", "'1,500' is not a plain number"),
        ("booklet,q1,q2\nA,1,maybe\nB,1,1\n", "Row 2, q2: 'maybe'"),
        ("booklet,count,q1,q2\nA,900,1,1\n", "is count an item"),
        ("booklet,q1,q2\nA,1,*\n", "Row 2, q2"),
        ("booklet,block,position,item\nA,1,1,q1\nA,2,1,q2\n", "Row 3 repeats a position"),
        ("booklet,q1,q2\nA,1,0.5\n", "neither 0, 1 nor a position"),
        ("booklet,q1,q2\nA,1,1\nB,0,1\nTotal,1,2\n", "sums up the others"),
        ("design,booklet,item\nold,A,q1\nnew,A,q2\n", "several designs"),
    ],
)
def test_unclear_layouts_are_refused(text, message):
    with pytest.raises(gb.InputError, match=message):
        read(text)


def test_search_writes_what_evaluate_and_compare_read():
    shape = "--booklets 4 --length 3 --persons 50 --effort 0.1 --enemies Q1,q2 --method mml"
    found = run(f"search bank.csv {shape} --out found.csv")
    assert run(f"search bank.csv {shape}").stdout == Path("found.csv").read_text()
    evaluated = run("evaluate bank.csv found.csv --method mml --out se.csv --plot design.svg")
    assert evaluated.stdout == found.stdout
    assert "standardized determinant" in found.stdout and "mean variance" in found.stdout
    expected = gb.information(gb.read_design("found.csv"), BANK, method="mml").se[1]
    assert pd.read_csv("se.csv").se_1.tolist() == pytest.approx(expected.tolist())
    assert "<svg" in Path("design.svg").read_text()

    gb.Design.complete(BANK.items).to_csv("all.csv")
    infos = [gb.information(gb.read_design(path), BANK) for path in ("found.csv", "all.csv")]
    compared = run("compare bank.csv all.csv found.csv --cost person=3,response=1").stdout
    assert f"{gb.efficiency(*infos, {'person': 3, 'response': 1}):.3f}" in compared


def test_groups_on_the_command_line():
    design = gb.Design({"A": BANK.items[:4], "B": BANK.items[2:]}, 100, ["young", "old"])
    design.to_csv("layout.csv")
    expected = gb.information(design, BANK, method="mml", mean={"young": -1, "old": 1})
    printed = run("evaluate bank.csv layout.csv --method mml --mean old=1,young=-1").stdout
    assert str(expected).split("\n\n")[-1] in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [("", "no item reading"), ("--only-bank-items", "2 parts"), ("--mean high", "give a number")],
)
def test_bad_input_ends_with_status_2(options, message):
    read("booklet,item\nA,q1\nA,q2\nA,reading\nB,q3\nB,q4\n")
    result = run(f"evaluate bank.csv layout.csv --out se.csv {options}")
    assert result.exit_code == 2 and message in result.stderr and not Path("se.csv").exists()


def test_a_search_that_ran_out_of_time_says_so_in_its_summary_and_report():
    result = run(
        "search bank.csv --booklets 4 --length 3 --seconds 1e-6 --out a.csv --report a.html"
    )
    assert "cut to fit 1e-06 s" in result.stdout
    assert "cut to fit 1e-06 s" in Path("a.html").read_text("utf-8")


def test_the_notes_of_a_comparison_are_printed_saved_and_reported():
    gb.Design.complete(BANK.items).to_csv("all.csv")
    gb.Design({"A": BANK.items[:3], "B": BANK.items[3:]}).to_csv("apart.csv")
    result = run("compare bank.csv all.csv apart.csv --method mml --out c.csv --report c.html")
    note = "apart.csv: The booklets fall into 2 parts"
    assert note in result.stdout and note in Path("c.html").read_text("utf-8")
    saved = pd.read_csv("c.csv", index_col="design")["notes"]
    assert pd.isna(saved["all.csv"]) and "equal populations" in saved["apart.csv"]


@pytest.mark.parametrize(
    ("command", "files", "designs"),
    [("evaluate bank.csv a.csv --plot a.svg", 3, 1), ("compare bank.csv a.csv b.csv", 4, 2)],
)
def test_a_command_opens_each_file_once_and_computes_each_result_once(command, files, designs):
    Path("clusters.csv").write_text("cluster,item\nm1,q1\nm1,q2\nm2,q3\nm3,q4\n")
    Path("a.csv").write_text("booklet,cluster\nA,m1\nA,m2\nB,m2\nB,m3\n")
    Path("b.csv").write_text("booklet,cluster\nA,m1\nA,m2\nA,m3\n")
    with cProfile.Profile() as profile:
        result = run(f"{command} --clusters clusters.csv --report a.html")
    calls = {entry.code: entry.callcount for entry in profile.getstats()}
    assert result.exit_code == 0
    assert calls[load.__code__] == files
    assert calls[gb.information.__code__] == designs
    assert calls[gb.diagnose_design.__code__] == 1
