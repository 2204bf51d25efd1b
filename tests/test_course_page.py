"""A person's sheet: what it says, and how it looks and prints in Chromium."""

import re
from html import unescape
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import (
    DESKTOP,
    column,
    long_names,
    page_faults,
    phone_faults,
    print_faults,
    printed,
    sort_by_keyboard,
)
from odd_names import NAMES
from trials import BANK, refused, run

import gainbook as gb

RELAPSE = [20, 21, 19, 20, 6, 5, 7, 6, 20, 21, 20]
TOTALS = {
    "Ann": [21, 20, 5, 4],
    "Bea": RELAPSE,
    "Cy": [12, None, 11, 13],
    "Dov": [None],
    "Eli": [0, 0, 0],
    "Fay": [9],
}


def weekly(totals):
    return pd.Series(totals, pd.date_range("2025-01-06", periods=len(totals), freq="7D"), float)


def clinic(totals=TOTALS, **options):
    visits = pd.concat({name: weekly(own) for name, own in totals.items()}, names=["id", "date"])
    return gb.monitor(visits, BANK, better="lower", **options)


def conclusion(report):
    return unescape(re.search(r'id="conclusion">(.*?)</p>', report.html)[1])


def chart_faults(page):
    """Two labels of the chart meet, or one leaves the figure."""
    box_of = "x => x.getBoundingClientRect().toJSON()"
    frame = page.locator(".plot").evaluate(box_of)
    boxes = page.locator(".plot text:not(.sign)").evaluate_all(f"all => all.map({box_of})")
    outside = [x for x in boxes if x["left"] < frame["left"] or x["right"] > frame["right"]]
    return outside + [
        (a, b)
        for a, b in combinations(boxes, 2)
        if max(a["left"], b["left"]) < min(a["right"], b["right"])
        and max(a["top"], b["top"]) < min(a["bottom"], b["bottom"])
    ]


@pytest.mark.parametrize(
    ("totals", "options", "expected"),
    [
        (
            RELAPSE,
            {},
            "has relapsed, and has been worse since 3 March 2025, against 6 points just before.",
        ),
        (RELAPSE[:8], {}, "has been better since 3 February 2025."),
        (RELAPSE[4:], {}, "has been worse since 3 February 2025."),
        (RELAPSE, {"better": None}, "higher since 3 March 2025, against 6 points just before."),
        (RELAPSE, {"better": "higher"}, "better since 3 March 2025, against 6 points just before."),
        (RELAPSE, {"horizon": 7}, "since 17 February 2025, which gave 7 points, and is now at 20."),
        (
            [3, 24, 24, 24, 12, 11, 12, 11],
            {},
            "24 points just before, but is still worse than at first.",
        ),
        ([24, 26, 27], {}, "over 3 visits, and is at or near the worst score."),
        ([3, 2, 26, 25, 26, 15, 14, 15], {}, "but is still worse than at first."),
        ([12, None, 11, 13], {}, "has shown no detectable change over 3 visits."),
        ([12, 11], {"reference": gb.RetestReference(0, 0.5)}, "fluctuation over 2 visits."),
        ([27, 27], {}, "has stayed at the top of the scale, where no change can be seen."),
        ([0, 0], {}, "has stayed at the bottom of the scale, where no change can be seen."),
        ([None, 9], {}, "has one visit with answers, so change cannot yet be judged."),
    ],
)
def test_a_sheet_opens_with_its_conclusion(totals, options, expected):
    course = gb.monitor(weekly(totals), BANK, **{"better": "lower"} | options)
    assert conclusion(gb.course_report(course)).endswith(expected)


def test_a_sheet_says_what_each_verdict_is_measured_from(visit):
    course = gb.monitor([24, 22, 3, 5, 4, 4, 12, 22], BANK, better="lower")
    page = visit(gb.course_report(course))
    table = page.locator("table")
    assert column(table, "against") == ["", "24", *["23"] * 5, "4"]
    assert column(table, "from first")[-1] == "−2"
    assert column(table, "alarm, since")[-2:] == ["seen later", "6"]
    # The visit that was still called improved bears no such sign in the worse spell.
    assert page.locator(".plot .better .sign").count() == 1


def test_numbered_visits_are_called_by_their_name():
    totals = pd.Series(RELAPSE[:8], pd.RangeIndex(1, 9, name="week"))
    course = gb.monitor(pd.concat({(7, "a"): totals, (7, "b"): totals[:2]}), BANK)
    for people in [(7, "a"), ["7/a"]]:
        report = gb.course_report(course, people=people)
        assert conclusion(report) == "Person 7/a has scored lower since week 5."


def test_the_table_and_the_picture_show_the_course(visit):
    days = np.array([0, 2, 7, 9, 20, 30, 35, 41, 60, 70, 100])
    course = gb.monitor(pd.Series(RELAPSE, days), BANK, better="lower")
    page = visit(gb.course_report(course, source="clinic.csv"), DESKTOP)
    table, visits = page.locator("table"), course.visits
    assert column(table, "points") == list(map(str, RELAPSE))
    assert [x[2:] for x in column(table, "verdict")] == ["first visit", *visits["verdict"][1:]]
    assert list(filter(None, column(table, "alarm, since"))) == ["20", "60"]
    assert column(table, "band")[0] == "{:.1f} to {:.1f}".format(*visits.iloc[0, 5:7])

    def places(selector, attribute):
        found = page.locator(selector).all()
        return np.array([float(x.get_attribute(attribute)[:-1]) for x in found])

    assert np.allclose(places(".sign", "x"), days)
    assert np.allclose(27 - 0.27 * places(".sign", "y"), RELAPSE, atol=0.02)
    assert np.allclose(27 - 0.27 * places(".limits", "y1"), visits["points_low"], atol=0.02)
    assert np.allclose(places("circle", "cx"), days[visits["alarm"]])
    assert places(".better > .step", "x1") == 14.5 and places(".worse > .step", "x1") == 50.5
    assert page_faults(page) == []
    (sheet,) = printed(page)
    assert all(
        x in " ".join(sheet.split())
        for x in ["clinic.csv", "Lower scores", "at most 5%", gb.__version__]
    )


@pytest.mark.parametrize(("visits", "items"), [(20, 30), (200, 9), (40, 150)])
def test_a_crowded_sheet_is_one_page_whose_labels_keep_apart(visit, visits, items):
    bank = gb.ItemBank.from_thresholds({name: [-1, 0, 1] for name in long_names(items)})
    rng = np.random.default_rng(1)
    days = pd.to_timedelta(rng.integers(1, 30, visits).cumsum(), "D") + pd.Timestamp(
        "2020-01-01 09:30"
    )
    levels = pd.Series(np.resize([2, 2, 2, -2, -2, -2], visits), days)
    answers = pd.concat(
        {"Patient 0123456789 of the northern clinic": gb.simulate(bank, levels, rng=rng)}
    )
    options = {"horizon": min(visits, 30), "forms": "adaptive"} if visits > 20 else {}
    course = gb.monitor(
        answers, bank, better="lower", reference=gb.RetestReference(0, 0.3), **options
    )
    page = visit(gb.course_report(course, title="Weekly questionnaire", source="export.xlsx"))
    assert [*chart_faults(page), *phone_faults(page), *print_faults(page)] == []
    assert len(printed(page)) == 1
    assert page.pdf(format="Letter").count(b"/Type /Page\n") == 1
    listed = column(page.locator("table"), "visit")
    assert [listed[0], listed[-1]] == days[[0, -1]].strftime("%Y-%m-%d %H:%M").tolist()


def test_visits_with_long_names_leave_fewer_rows(visit):
    names = [f"Assessment in week {week} of care" for week in range(20)]
    page = visit(gb.course_report(gb.monitor(pd.Series(np.resize(RELAPSE, 20), names), BANK)))
    assert [*chart_faults(page), *print_faults(page)] == []
    (sheet,) = printed(page)
    assert "10 of the 20 visits" in sheet


def test_a_caseload_has_a_list_and_a_page_for_each_that_names_nobody_else(visit):
    course = clinic(horizon=10)
    page = visit(gb.course_report(course))
    assert page.inner_text("#conclusion") == "1 of 6 people is flagged for attention."
    assert column(page.locator("#people"), "verdict")[0].endswith("past horizon")
    assert page_faults(page) == []
    cover, *sheets = printed(page)
    assert all(name in cover for name in TOTALS)
    for person, sheet in zip(course.persons.index, sheets, strict=True):
        assert [name for name in TOTALS if name in sheet] == [person]
        assert ("past its horizon" in sheet) == (person == "Bea") and "gainbook" in sheet


def test_the_list_sorts_and_leads_to_a_sheet_by_keyboard(visit):
    page = visit(gb.course_report(clinic()))
    table = page.locator("#people")
    sort_by_keyboard(table, "points")
    assert column(table, "person") == ["Eli", "Ann", "Fay", "Cy", "Bea", "Dov"]
    table.get_by_role("link", name="Cy").press("Enter")
    assert page.locator("article:focus .conclusion").inner_text().startswith("Cy has shown no")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_url("**#people")


def test_names_stay_text(visit):
    totals = pd.Series([21, 20, 5, 4, 5], NAMES)
    course = gb.monitor(pd.concat(dict.fromkeys(NAMES, totals)), BANK)
    page = visit(gb.course_report(course, title=NAMES[2], source=NAMES[1]))
    assert sorted(column(page.locator("#people"), "person")) == sorted(NAMES)
    assert column(page.locator("#sheet1 table"), "visit") == NAMES
    assert page.locator("b", has_text=re.compile("^[xy]$")).count() == 0
    assert "evenly spaced" in page.locator("#sheet1 figcaption").text_content()


def test_a_sheet_holds_no_finding_on_other_people():
    bank = gb.ItemBank.from_betas({"a": [-np.inf, 0], "b": [0, 0], "c": [0, 0]})
    index = pd.MultiIndex.from_product([[f"id{n}x" for n in range(30)], [1, 2]])
    answers = gb.simulate(bank, pd.Series(0.0, index), rng=1)
    answers.loc[("id3x", 2), "a"] = 1
    course = gb.monitor(answers, bank)
    assert "id3x" in " ".join(course.notes)
    assert "id3x" not in gb.course_report(course, people="id4x").html
    assert "left 1 visit unassessed" in gb.course_report(course, people="id3x").html


def test_a_large_caseload_says_whose_sheets_it_holds():
    totals = pd.DataFrame(np.tile([12, 13], (520, 1)))
    totals.loc[519] = [2, 25]
    course = gb.monitor(totals.stack(), BANK, better="lower")
    html = gb.course_report(course).html
    assert html.count("<article") == 500 and "of the first 500 people" in html
    assert "1 of 520 people" in html and "Person 519 has been worse" in html


def test_the_command_writes_the_same_sheets(in_empty_folder):
    BANK.to_csv("bank.csv")
    course = clinic()
    course.visits["score"].dropna().to_csv("a.csv")
    command = "monitor a.csv --person id --time date --totals score --bank bank.csv --better lower"
    assert run(f"{command} --report r.html --report-for Bea --title PHQ").exit_code == 0
    expected = gb.course_report(course, people="Bea", title="PHQ", source="a.csv")
    written = Path("r.html").read_text("utf-8")
    assert written.partition('id="methods"')[0] == expected.html.partition('id="methods"')[0]
    assert "no visits of Zoe" in refused(f"{command} --report z.html --report-for Zoe")
    assert "--report" in refused(f"{command} --report-for Bea")
    assert not Path("z.html").exists()
