"""Tables in each format, files that cannot be written, and other systems."""

import csv
import errno
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path
from types import SimpleNamespace

import click
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from samples import alike

import gainbook as gb
from gainbook.cli.app import main
from gainbook.files.writing import table_file
from gainbook.support.output import write_files

ROOT = Path(__file__).parents[1]
ANSWERS = """id,visit,phq1,phq2,phq3
Łucja,pre,0,1,0
ann,pre,3,2,3
Łucja,post,3,3,2
ann,post,2,3,2
"""
CHANGE = (
    "change answers.csv --person id --time visit --pre pre --post post --items phq* --bank bank.csv"
)
full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
posix = pytest.mark.skipif(os.name != "posix", reason="this needs POSIX links and permissions")
latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="pdflatex and pdftotext are not both on the path",
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    alike(3, [-1, 0, 1]).renamed(["phq1", "phq2", "phq3"]).to_csv("bank.csv")
    Path("answers.csv").write_text(ANSWERS, encoding="utf-8")
    Path("old.csv").write_text("earlier results")


def run(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def run_process(command, encoding="utf-8", stdout=subprocess.PIPE, stderr=subprocess.PIPE):
    """The command with real standard streams, buffered as they are for a user."""
    environment = os.environ | {"PYTHONIOENCODING": encoding, "PYTHONUNBUFFERED": ""}
    script = [sys.executable, "-c", "from gainbook.cli.app import main; main()"]
    return subprocess.run(
        [*script, *shlex.split(command)], stdout=stdout, stderr=stderr, env=environment
    )


def assert_nothing_changed():
    assert Path("old.csv").read_text() == "earlier results"
    assert sorted(os.listdir()) == ["answers.csv", "bank.csv", "old.csv"]


def assert_one_message(status, message, cause):
    assert status == 2
    assert message.startswith("Error: ") and message.count("\n") == 1
    assert cause in message


# CSV and workbooks

WORDS = st.text(st.sampled_from('ał ,\t"\r\n'), max_size=4)
NUMBERS = st.sampled_from([1 / 3, -2e-20, 1234567.891234, 1.0, np.inf, -np.inf, np.nan])


@given(st.lists(st.tuples(WORDS, NUMBERS, WORDS)), st.sampled_from([".csv", ".tsv"]))
def test_csv_has_the_cells_that_pandas_writes(rows, suffix):
    table = pd.DataFrame(rows, columns=["id", "eta", "a, b"]).set_index("id")
    separator = {".csv": ",", ".tsv": "\t"}[suffix]
    expected = table.to_csv(sep=separator, float_format="%.10g", lineterminator="\r\n")

    def cells(text):
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))

    assert cells(table_file(table, suffix).decode()) == cells(expected)


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers():
    names = ["=1+1", "{=1+1}", "007", "mailto:ann"]
    table = pd.DataFrame({"=eta": [1 / 3, np.inf, -np.inf, np.nan]}, pd.Index(names, name="id"))
    gb.write_table(table, "out.xlsx")
    with CalamineWorkbook.from_path("out.xlsx") as book:
        rows = book.get_sheet_by_name("gainbook", load_merged_cells=False).to_python()
    assert [row[0] for row in rows] == ["id", *names]
    assert [row[1] for row in rows] == ["=eta", 1 / 3, "inf", "-inf", ""]
    with zipfile.ZipFile("out.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"<hyperlink" not in sheet


def test_text_too_long_for_a_workbook_is_refused():
    with pytest.raises(gb.InputError, match="32,767 characters"):
        gb.write_table(pd.DataFrame({"note": ["x" * 40_000, "next"]}), "out.xlsx")


# Files that cannot be written


def test_a_read_only_output_is_not_replaced():
    Path("old.csv").chmod(0o444)
    result = run(f"{CHANGE} --report new.html --out old.csv")
    assert_one_message(result.exit_code, result.stderr, "old.csv: it is read-only")
    with pytest.raises(gb.InputError, match="read-only"):
        gb.write_table(pd.DataFrame({"a": [1]}), "old.csv")
    assert_nothing_changed()


@posix
def test_a_replaced_file_keeps_its_permissions_and_its_link():
    Path("old.csv").chmod(0o640)
    Path("link.csv").symlink_to("old.csv")
    write_files({"link.csv": b"new"})
    assert Path("link.csv").is_symlink() and Path("old.csv").read_text() == "new"
    assert Path("old.csv").stat().st_mode & 0o777 == 0o640


@full_device
@pytest.mark.parametrize(
    "outputs", ["--out /dev/full --save-bank old.csv", "--out old.csv --save-bank /dev/full"]
)
def test_a_full_device_leaves_the_other_outputs_alone(outputs):
    result = run(f"{CHANGE} --report new.html {outputs}")
    assert_one_message(result.exit_code, result.stderr, "/dev/full: No space left")
    assert_nothing_changed()


def refuse_renames(monkeypatch, *refused):
    """Fail the renames with these numbers, as Windows does for a file that is open in Excel."""
    replace = Path.replace
    targets = []

    def unreliable(source, target):
        targets.append(target)
        if len(targets) in refused:
            raise PermissionError(errno.EACCES, "Permission denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unreliable)


def test_a_failed_rename_puts_the_earlier_files_back(monkeypatch):
    modified = Path("old.csv").stat().st_mtime_ns
    refuse_renames(monkeypatch, 3)
    with pytest.raises(gb.InputError, match=r"Cannot write last\.csv: Permission denied"):
        write_files({"old.csv": b"new", "new.csv": b"new", "last.csv": b"new"})
    assert_nothing_changed()
    assert Path("old.csv").stat().st_mtime_ns == modified


def test_a_file_that_cannot_be_put_back_is_named(monkeypatch):
    refuse_renames(monkeypatch, 2, 3)
    with pytest.raises(gb.InputError, match=r"old\.csv could not be put back"):
        write_files({"old.csv": b"new", "last.csv": b"new"})


@posix
def test_a_pipe_is_sent_nothing_unless_every_file_is_in_place(monkeypatch):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as reader:
        refuse_renames(monkeypatch, 1)
        with pytest.raises(gb.InputError, match=r"old\.csv"):
            write_files({"pipe": b"first", "old.csv": b"new"})
        write_files({"pipe": b"second", "old.csv": b"new"})
        assert reader.read() == b"second"


@pytest.fixture
def ordinary_user():
    """Permissions do not bind an administrator, so act as the user nobody."""
    user = os.geteuid()
    Path().chmod(0o777)
    os.seteuid(user or 65534)
    yield
    os.seteuid(user)


UNREACHABLE = {
    "locked/a.csv": errno.EACCES,
    "loop.csv": errno.ELOOP,
    "loop.csv/a.csv": errno.ELOOP,
    "old.csv/a.csv": errno.ENOTDIR,
    "x" * 300 + ".csv": errno.ENAMETOOLONG,
}


@posix
@pytest.mark.parametrize("command", ["table {}", "table bank.csv --out {}"])
@pytest.mark.parametrize("path", UNREACHABLE, ids=lambda path: path[:16])
def test_a_path_out_of_reach_gets_one_message(command, path, ordinary_user):
    Path("loop.csv").symlink_to("loop.csv")
    Path("locked").mkdir(mode=0)
    result = run(command.format(path))
    Path("locked").rmdir()
    assert_one_message(result.exit_code, result.stderr, os.strerror(UNREACHABLE[path]))
    assert path in result.stderr
    with pytest.raises(gb.InputError, match="Cannot write"):
        gb.write_table(pd.DataFrame({"a": [1]}), path)


@full_device
@pytest.mark.parametrize("command", [f"{CHANGE} --save-bank old.csv --report new.html", "--help"])
def test_full_standard_output_gets_one_message(command):
    with open("/dev/full", "wb") as full:
        result = run_process(command, stdout=full)
    assert_one_message(result.returncode, result.stderr.decode(), "No space left")
    assert_nothing_changed()


@full_device
def test_full_standard_error_still_gives_status_2():
    with open("/dev/full", "wb") as full:
        assert run_process("table none.csv", stderr=full).returncode == 2


@posix
def test_a_reader_that_leaves_early_does_not_undo_the_files():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    with open(writing_end, "wb") as pipe:
        result = run_process(f"{CHANGE} --save-bank old.csv", stdout=pipe)
    assert result.stderr == b""
    assert list(gb.read_bank("old.csv").items) == ["phq1", "phq2", "phq3"]


# Windows


def test_on_windows_a_pattern_of_items_is_not_matched_to_files(monkeypatch, capsys):
    Path("phq9.csv").touch()
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["gainbook", *CHANGE.split()])
    # Any other click command gets the file's name, so this is the path that Windows takes.
    words = click.Argument(["words"], nargs=-1)
    settings = {"ignore_unknown_options": True}
    other = click.Command("other", settings, lambda words: words, [words])
    assert "phq9.csv" in other(standalone_mode=False)

    main(standalone_mode=False)
    assert capsys.readouterr().out.splitlines()[1].startswith("Łucja,1,8,")


@pytest.mark.parametrize(
    ("command", "status", "stream", "name"),
    [
        ("table polish.csv --choose-posttest 2 --theta 0 --eta 1", 0, "stdout", "słowo"),
        ("table polish.csv --pre-items żaden", 2, "stderr", "żaden"),
        (CHANGE, 0, "stdout", "Łucja"),
    ],
)
def test_redirected_output_keeps_every_letter_under_cp1252(command, status, stream, name):
    alike(2, [-1, 0, 1]).renamed(["słowo", "zdanie"]).to_csv("polish.csv")
    result = run_process(command, encoding="cp1252")
    assert result.returncode == status
    assert name in getattr(result, stream).decode("utf-8")


def test_the_install_steps_need_neither_make_nor_a_link():
    page = (ROOT / "nbs/install.md").read_text(encoding="utf-8")
    steps = "".join(re.findall(r"```\w+\n(.*?)```", page, re.DOTALL))
    assert "pip install ." in steps and "make" not in steps

    shutil.copytree(ROOT / "nbs/support", "nbs/support")
    shutil.copy(ROOT / "settings.ini", ".")
    Path("nbs/_quarto.yml").write_text("../_quarto.yml")  # what git makes of the link on Windows
    subprocess.run([Path(sys.executable).with_name("nbdev_export")], check=True)
    exported = "gainbook/support/output.py"
    assert Path(exported).read_bytes() == (ROOT / exported).read_bytes()
    assert not any(path.is_symlink() for path in (ROOT / "gainbook").rglob("*"))


# LaTeX


def typeset(body, options="", preamble=""):
    """The text on the pages of an article. pdftotext leaves out whatever is off the paper."""
    start = rf"\documentclass[{options}]{{article}}{preamble}\begin{{document}}"
    Path("paper.tex").write_text(rf"{start}{body}\end{{document}}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    log = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert log.returncode == 0, log.stdout
    assert r"Overfull \vbox" not in log.stdout
    assert "Missing character" not in Path("paper.log").read_text(errors="replace")
    text = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], encoding="utf-8")
    return unicodedata.normalize("NFC", text)


@latex
@pytest.mark.parametrize("options", ["10pt", "12pt"])
def test_every_one_of_150_people_is_on_a_page(options):
    bank = alike(10, [-1, 0, 1])
    theta = pd.Series(0.0, pd.Index([f"Zoë Müller-Lefèvre {i:03}" for i in range(150)], name="id"))
    before = gb.simulate(bank, theta, rng=1)
    after = gb.simulate(bank, theta + 1, rng=2)
    persons = gb.assess_change(before, after, bank).persons
    gb.write_table(persons, "verdicts.tex")
    text = typeset(r"\section{Results} Some words. \input{verdicts.tex} More words.", options)
    rows = re.findall(r"^\s*(Zoë \S+ \d+) .*\d +([a-z][a-z ]+[a-z])", text, re.MULTILINE)
    assert rows == list(persons.verdict.items())
    assert text.count("verdict") == text.count("points high") + text.count("points_high") == 5
    assert text.count("Zoë") == 300


@latex
def test_every_latin_letter_and_special_character_compiles():
    characters = [chr(code) for code in [*range(0x250), 0x259, *range(0x1E00, 0x1F00)]]
    names = [sign for sign in characters if sign.isascii() or "LATIN" in unicodedata.name(sign, "")]
    names += [unicodedata.normalize("NFD", "Dvořák"), "Ọ\u0301ṣun", "[50%] & co"]
    gb.write_table(pd.DataFrame({"name": names, "p": 0.5}), "names.tex")
    text = typeset(r"\input{names.tex}")
    assert text.count("0.5") == len(names)
    assert all(name in text for name in ["Dvořák", "[U+0259]", "[50%] & co"])


@latex
@pytest.mark.parametrize(
    ("items", "body"),
    [
        (3, r"\input{grid.tex}"),
        (3, r"\begin{table}\centering\input{grid.tex}\caption{Grid}\end{table}"),
        (15, r"\noindent\resizebox{\linewidth}{!}{\input{grid.tex}}"),
    ],
)
def test_a_grid_compiles_wherever_a_tabular_can_stand(items, body):
    alike(items, [-1, 0, 1]).to_csv("bank.csv")
    assert run("table bank.csv --out grid.tex").exit_code == 0
    text = typeset(body, preamble=r"\usepackage{graphicx}")
    scores = re.findall(r"^ *(\d+) +[^\d\s]", text, re.MULTILINE)
    assert {"0", str(3 * items)} <= set(scores)
    assert text.count("\f") == 1
