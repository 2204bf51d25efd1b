"""What all reports share works in a real browser, and names stay text in every output."""

import zipfile
from datetime import date

import numpy as np
import pandas as pd
import pytest
from browsing import (
    column,
    long_names,
    page_faults,
    phone_faults,
    print_faults,
    printed,
    sort_by_keyboard,
)
from odd_names import COMMANDS, NAMES

import gainbook as gb
from gainbook.report import pages
from gainbook.report.figures import BETTER_TONE, WORSE_TONE, plot_labels


@pytest.mark.parametrize("name", COMMANDS)
def test_a_report_fits_a_phone_and_shows_names_as_text(visit, reports, name):
    page = visit(reports / f"{name}.html")
    assert not phone_faults(page)
    assert all(word in page.text_content("main") for word in NAMES)
    assert not {"x", "y"} & set(page.locator("b").all_text_contents())
    assert "gainbook" in page.inner_text("#about")


def test_names_stay_text_in_every_table(reports, tmp_path):
    for name in ("verdicts.csv", "bank.csv", "se.csv"):
        cells = pd.read_csv(reports / name, header=None, dtype=str).stack().dropna()
        assert not cells.str.startswith("=").any() and "'=1+1" in set(cells)
    for name in ("answers.xlsx", "layout.xlsx"):
        with zipfile.ZipFile(reports / name) as book:
            assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
    assert set(NAMES) < set(gb.read_design(reports / "layout.xlsx").items)
    latex = (reports / "b.tex").read_text()
    assert r"\textless{}b\textgreater{}x" in latex and r"\$\_\$ \& 100\%" in latex


def test_results_display_with_their_names_escaped(reports):
    answers = gb.read_answers(reports / "answers.xlsx", person="id", time="time", items="*")
    waves = gb.assess_waves(answers)
    info = gb.information(gb.read_design(reports / "layout.xlsx"), waves.bank)
    for result in (waves, waves.comparisons["0", "1"], waves.bank, gb.calibrate(answers[0]), info):
        assert "<p>" in result._repr_html_() and "<b>" not in result._repr_html_()


FIGURES = pd.DataFrame(
    {"change": ["10.00", "", "-∞", "9.00", "-1,200.50"], "p": ["0.5", "<.001", "0.04", "1", "0.2"]},
    pd.Index(["q10", "q9", "<b>x</b>", "q1", "q2"], name="item"),
)


def page_of(body, **values):
    """A report with this body, made from the shared parts."""
    opening = '{% extends "base.html" %}{% import "parts.html" as parts %}'
    blocks = "{% block conclusion %}It worked.{% endblock %}{% block body %}" + body
    template = pages._templates().from_string(opening + blocks + "{% endblock %}")
    about = {"Data": "Simulated."}
    return pages.Report(
        template.render(title="Parts", about=about, today=date(2020, 3, 4), **values)
    )


def test_a_table_sorts_by_keyboard_with_numbers_as_numbers_and_blanks_last(visit):
    page = visit(page_of("{{ parts.table(cells, 'Items', sortable=True) }}", cells=FIGURES))
    table = page.locator("table")
    for key in ("Tab", "Tab", "Enter"):  # past the box that scrolls, to the first heading
        page.keyboard.press(key)
    assert column(table, "item") == ["<b>x</b>", "q1", "q2", "q9", "q10"]
    sort_by_keyboard(table, "change")
    assert column(table, "change") == ["-∞", "-1,200.50", "9.00", "10.00", ""]
    page.keyboard.press("Space")
    assert column(table, "change") == ["10.00", "9.00", "-1,200.50", "-∞", ""]
    assert table.locator("[aria-sort=descending]").all_text_contents() == ["change"]
    sort_by_keyboard(table, "p")
    assert column(table, "p") == ["<.001", "0.04", "0.2", "0.5", "1"]


def test_the_parts_pass_every_check_wherever_a_sheet_ends(visit):
    body = """{{ parts.findings(["One finding."]) }}{{ parts.key(["up", "down", "neither"]) }}
    {% for gap in range(600, 1000, 25) %}<div style="break-before: page; height: {{ gap }}px"></div>
    {% call parts.fold("More") %}
    {{ parts.table(cells, "Items", tones=["better", "worse", "", "", ""] * 5, marked="change") }}
    {% endcall %}{% endfor %}"""
    page = visit(page_of(body, cells=pd.concat([FIGURES] * 5)))
    assert not print_faults(page) + phone_faults(page)
    assert page.locator(".key li").all_inner_texts() == ["▲ up", "▼ down", "● neither"]
    assert all(x in printed(page)[-1] for x in ["Simulated.", "4 March 2020", gb.__version__])


def test_the_checks_find_what_they_look_for(visit):
    def crowded(ax):
        ax.text(0.5, 0.5, "one")
        ax.text(0.51, 0.5, "two")

    body = """{{ parts.figure(address, "Crowded") }}<p style="width: 800px; max-width: none">.</p>
    <input><div style="break-after: page"></div>
    <p>Parted</p><table style="break-before: page"><tr><td>first</td></tr></table>
    <table style="display: none"><tr><td>second</td></tr></table>"""
    faults = [
        x.partition(":")[0]
        for x in page_faults(visit(page_of(body, address=pages.picture(crowded))))
    ]
    assert {"overlap", "label", "parted from its caption", "not printed"} <= set(faults)
    assert sum(" px wide" in fault for fault in faults) == 2


def test_better_and_worse_differ_in_grey():
    def luminance(colour):  # as WCAG 2 defines it
        channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
        return ((channels + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]

    assert (luminance(WORSE_TONE.colour) + 0.05) / (luminance(BETTER_TONE.colour) + 0.05) > 1.9
    assert luminance(WORSE_TONE.tint) - luminance(BETTER_TONE.tint) > 0.2
    assert BETTER_TONE.sign != WORSE_TONE.sign and BETTER_TONE.marker != WORSE_TONE.marker


def test_different_names_never_get_the_same_label():
    twice = [f"{'a' * 20}{i}{'b' * 30}{j}{'c' * 20}" for i in range(3) for j in range(3)]
    for names in (long_names(150), twice, ["a b", "a  b"]):
        labels = plot_labels(names)
        assert len(set(labels)) == len(names) and max(map(len, labels)) <= 30
    assert "149" in plot_labels(long_names(150))[-1]
