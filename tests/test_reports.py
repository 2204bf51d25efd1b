"""The reports work in a real browser with no network, and names stay text in every output."""

import shlex
import shutil
import zipfile
from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from playwright.sync_api import sync_playwright

import gainbook as gb
from gainbook.cli.app import main

NAMES = ["=1+1", "<b>x</b>", "</script><b>y</b>", "{=1+1}", "$_$ & 100%"]
WAVES = "answers.xlsx --person id --time time --items * --pre 0 --post 1,2 --arm arm --better lower"
COMMANDS = {
    "change": f"change {WAVES} --out verdicts.csv --save-bank bank.csv",
    "table": "table bank.csv --better lower --out pairs.xlsx",
    "calibrate": "calibrate answers.xlsx --person id --time time --items * --group arm --out b.tex",
    "search": "design search bank.csv --booklets 3 --length 6 --effort 0.1 --out layout.xlsx",
    "evaluate": "design evaluate bank.csv layout.xlsx --out se.csv",
    "compare": "design compare bank.csv layout.xlsx --out comparison.tex",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each command's report, on a simulated trial whose people, items and arms have odd names."""
    folder, rng = tmp_path_factory.mktemp("reports"), np.random.default_rng(1)
    bank = gb.calibrate(gb.nhanes_phq9()).bank.renamed([*NAMES, *"abcd"])
    theta = pd.Series(rng.normal(size=700), pd.Index([*NAMES, *map(str, range(695))], name="id"))
    waves = {t: gb.simulate(bank, theta - t / 2, rng=rng) for t in range(3)}
    gb.write_table(pd.concat(waves, names=["time"]), folder / "answers.xlsx")
    gb.write_table(
        pd.Series(np.resize(NAMES[:2], 700), theta.index, name="arm"), folder / "arms.xlsx"
    )
    with chdir(folder):
        for name, command in COMMANDS.items():
            command = command.replace("--arm arm", "--arm arm --arm-file arms.xlsx").replace(
                "--group arm", "--group time"
            )
            words = [*shlex.split(command), "--report", f"{name}.html"]
            result = CliRunner().invoke(main, words, catch_exceptions=False)
            assert result.exit_code == 0, result.stderr
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, folder):
    """Opens a report, and afterwards checks that it raised no error and fetched nothing."""
    page, faults = browser.new_page(viewport={"width": 380, "height": 800}), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda x: x.is_navigation_request() or faults.append(x.url))
    yield lambda name: page.goto((folder / f"{name}.html").as_uri()) and page
    page.close()
    assert not faults


@pytest.mark.parametrize("name", COMMANDS)
def test_a_report_fits_a_phone_and_shows_names_as_text(visit, name):
    page = visit(name)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.evaluate("[...document.images].every(x => x.naturalWidth > 0)")
    assert all(word in page.text_content("main") for word in NAMES)
    assert not {"x", "y"} & set(page.locator("b").all_text_contents())
    assert "gainbook" in page.inner_text("#methods")


@pytest.mark.parametrize(
    ("pre", "post", "verdict"),
    [
        (20, 4, "improved"),
        (3, 21, "worsened"),
        (9, 9, "no detectable change"),
        (0, 0, "no information"),
    ],
)
def test_the_look_up(visit, folder, pre, post, verdict):
    page, row = visit("table"), gb.change_test(pre, post, gb.read_bank(folder / "bank.csv")).iloc[0]
    page.fill("[name=pre]", str(pre))
    page.fill("[name=post]", str(post))
    assert page.inner_text("#verdict") == verdict
    assert (f"{row.low:.2f} to {row.high:.2f}" in page.inner_text("#detail")) == (pre > 0)
    page.fill("[name=post]", "28")
    assert page.inner_text("#verdict") == "" and "cannot give" in page.inner_text("#detail")


def test_paging_and_finding_people(visit, folder):
    people = visit("change").locator(".people").last
    verdicts = pd.read_csv(folder / "verdicts.csv").query("post == 2").set_index("id")
    people.get_by_text("Next").click()
    assert people.locator(".status").inner_text() == "Showing 501 to 700 of 700."
    people.locator("select").select_option("0")
    assert people.locator("tbody tr").count() == (verdicts.verdict == "improved").sum()
    people.locator("select").select_option("")
    people.locator("input").fill("<b>x")
    cells, row = people.locator("tbody tr > *").all_text_contents(), verdicts.loc["<b>x</b>"]
    assert cells[0] == "<b>x</b>" and row.verdict in cells[1] and cells[6] == f"{row.low:.2f}"


def test_names_stay_text_in_every_table(folder, tmp_path):
    for name in ("verdicts.csv", "bank.csv", "se.csv"):
        cells = pd.read_csv(folder / name, header=None, dtype=str).stack().dropna()
        assert not cells.str.startswith("=").any() and "'=1+1" in set(cells)
    for name in ("answers.xlsx", "layout.xlsx"):
        with zipfile.ZipFile(folder / name) as book:
            assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
    assert set(NAMES) < set(gb.read_design(folder / "layout.xlsx").items)
    latex = (folder / "b.tex").read_text()
    assert r"\textless{}b\textgreater{}x" in latex and r"\$\_\$ \& 100\%" in latex


def test_results_display_with_their_names_escaped(folder):
    answers = gb.read_answers(folder / "answers.xlsx", person="id", time="time", items="*")
    waves = gb.assess_waves(answers)
    info = gb.information(gb.read_design(folder / "layout.xlsx"), waves.bank)
    for result in (waves, waves.comparisons["0", "1"], waves.bank, gb.calibrate(answers[0]), info):
        assert "<p>" in result._repr_html_() and "<b>" not in result._repr_html_()


def test_each_wave_is_reported_with_its_own_reference(folder):
    answers = gb.read_answers(folder / "answers.xlsx", person="id", time="time", items="*")
    waves = gb.assess_waves(answers, arms=np.arange(700) % 2, control=0, reference="control")
    page = gb.change_report(waves).html
    for (first, later), result in waves.comparisons.items():
        shift, sd = result.reference.shift, result.reference.sd
        assert (
            f"mean {shift:.2f} and standard deviation {sd:.2f} logits from {first} to {later}"
            in page
        )
