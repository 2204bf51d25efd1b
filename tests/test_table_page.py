"""The page for a test manual, in a browser."""

import cProfile

import numpy as np
import pytest
from browsing import DESKTOP, long_names, page_faults, print_faults, printed
from trials import run

import gainbook as gb
from gainbook.change import inference
from gainbook.report.figures import BETTER_TONE, WORSE_TONE
from gainbook.study.score_tables import ManualTables
from gainbook.study.verdicts import Question

SIXTY = gb.ItemBank.from_thresholds({f"q{i}": np.arange(-2, 1) + i / 10 for i in range(20)})


@pytest.fixture(scope="module")
def manual():
    return gb.table_report(SIXTY, better="lower")


def look_up(page, pre, post):
    """The verdict and its sentences, for two scores that are typed with the keyboard alone."""
    page.focus("[name=pre]")
    for text in (pre, post):
        page.keyboard.press("ControlOrMeta+a")
        if text == "":
            page.keyboard.press("Delete")
        page.keyboard.type(str(text))
        page.keyboard.press("Tab")
    return page.inner_text("#verdict"), " ".join(page.inner_text("#detail").split())


def test_the_look_up_agrees_with_the_test(visit, manual):
    page = visit(manual)
    cases = [(40, 14, "improved"), (13, 41, "worsened"), (29, 29, "no detectable change")]
    for pre, post, verdict in cases:
        row = gb.change_test(pre, post, SIXTY).iloc[0]
        assert look_up(page, pre, post)[0] == verdict
        assert f"{row.low:.2f} to {row.high:.2f}" in page.inner_text("#figures")
    assert "The best estimate is a fall of 26 points." in look_up(page, 40, 14)[1]


def test_a_bad_entry_names_its_field_and_range(visit):
    page = visit(gb.table_report(SIXTY, SIXTY[["q1", "q2", "q3"]]))
    pre_fault = "The pretest score must be a whole number from 0 to 60."
    post_fault = "The posttest score must be a whole number from 0 to 9."
    for entry in ("61", "-1", "2.5", "ten", "1e1"):
        assert look_up(page, entry, "") == ("", pre_fault)
    assert look_up(page, 61, 10) == ("", f"{pre_fault} {post_fault}")
    assert look_up(page, 60, 10) == ("", post_fault)
    assert page.locator("[aria-invalid=true]").get_attribute("name") == "post"

    gapped = gb.ItemBank(("a", "b"), np.array([[0, -np.inf, 0.0]] * 2))
    assert "parameters rule out 3" in look_up(visit(gb.table_report(gapped)), 3, 2)[1]


def test_the_floor_and_the_ceiling_are_put_in_words(visit, manual):
    page = visit(manual)
    verdict, detail = look_up(page, 20, 0)
    assert verdict == "improved" and "is at least a fall of" in detail
    assert "posttest score is at the floor" in detail and "∞" not in page.inner_text("output")
    assert "pretest score is at the ceiling" in look_up(page, 60, 30)[1]
    verdict, detail = look_up(page, 0, 0)
    assert verdict == "no information" and "Both scores are at the floor" in detail
    assert "no posttest score could have shown a real improvement" in look_up(page, 3, 1)[1]
    assert "could have shown" not in look_up(page, 30, 29)[1]


@pytest.mark.parametrize(
    ("better", "sought", "other"),
    [("lower", "improvement", "worsening"), ("higher", "worsening", "improvement")],
)
def test_a_one_sided_page_says_what_it_does_not_look_for(visit, better, sought, other):
    page = visit(gb.table_report(SIXTY, better=better, alternative="less"))
    assert "must fall by" in page.inner_text("#conclusion")
    assert f"flags no {other}, however large" in page.inner_text(".lead")
    verdict, detail = look_up(page, 10, 50)
    assert verdict == f"no detectable {sought}" and f"in the direction of {other}" in detail
    assert "is at least a fall of" in look_up(page, 50, 10)[1]


def test_the_conclusion_and_the_ranges_are_those_of_the_single_tests(visit, manual):
    pre, post = np.indices((61, 61)).reshape(2, -1)
    flagged = (gb.change_test(pre, post, SIXTY).p <= 0.05).to_numpy()
    sides = [flagged & (pre == x) & side for x in range(61) for side in (post < pre, post > pre)]
    needed = [abs(post - pre)[side].min() for side in sides if side.any()]
    page = visit(manual)
    assert f"by {min(needed)} to {max(needed)} points" in page.inner_text("#conclusion")
    ranges = [" to ".join(map(str, sorted({*post[x][:1], *post[x][-1:]}))) or "–" for x in sides]
    assert page.locator(".critical td").all_text_contents() == ranges


@pytest.mark.parametrize("better", ["lower", "higher"])
def test_the_grid_shades_improvement_blue_whichever_way_it_runs(visit, better):
    page = visit(gb.table_report(*gb.fischer_forms(), better=better), DESKTOP)
    page.locator("#grid summary").press("Enter")
    rise = page.locator("#grid tbody tr").nth(2).locator("td").nth(16)
    tint = (BETTER_TONE if better == "higher" else WORSE_TONE).tint
    colour = rise.evaluate("x => getComputedStyle(x).backgroundColor")
    assert rise.is_visible() and colour == f"rgb{tuple(bytes.fromhex(tint[1:]))}"


def test_the_grid_for_0_to_60_prints_whole_in_8_point_type(visit, manual):
    page = visit(manual)
    sheets = [sheet for sheet in printed(page) if "(rows)" in sheet]
    assert len(sheets) == 2 and all("\n60 " in x and "T p ≤ 0.001" in x for x in sheets)
    page.emulate_media(media="print")
    size = page.evaluate("getComputedStyle(document.querySelector('#grid tbody td')).fontSize")
    assert float(size.removesuffix("px")) * 0.75 > 7.99


def test_the_page_with_long_names_passes_every_check(visit):
    bank = gb.ItemBank.from_thresholds({x: [i / 15 - 1] for i, x in enumerate(long_names(30))})
    page = visit(gb.table_report(bank, better="higher", source="bank.csv"))
    look_up(page, 20, 3)
    assert not page_faults(page)
    assert "bank.csv: The parameters of 30 items" in page.inner_text("#about")


def test_items_with_many_categories_fit_a_sheet(visit):
    bank = gb.ItemBank.from_thresholds({item: np.linspace(-2, 2, 15) for item in "ab"})
    assert not print_faults(visit(gb.table_report(bank)))


@pytest.mark.parametrize("method", ["clopper-pearson", "blaker", "randomized"])
def test_a_test_too_short_for_any_change_says_so(method):
    page = gb.table_report(gb.ItemBank.from_thresholds({"a": [0]}), method=method, rng=1).html
    assert ("too short to show a change" in page) == (method != "randomized")


def call_counts(job, *functions):
    with cProfile.Profile() as profile:
        job()
    calls = {entry.code: entry.callcount for entry in profile.getstats()}
    return [calls.get(function.__code__, 0) for function in functions]


def test_the_command_opens_with_the_conclusion(in_empty_folder):
    SIXTY[["q1", "q2", "q3", "q4"]].to_csv("bank.csv")
    result = run("table bank.csv --detectable --eta 1 --out pairs.csv --report r.html")
    assert result.stdout.startswith("A score must move by")


def test_p_values_are_found_once_and_intervals_only_where_they_are_shown(in_empty_folder):
    SIXTY.to_csv("bank.csv")
    # At this length `all_p` works by running sums, so any call of `p_values` is a repeat.
    counted = inference.all_p, inference.p_values, inference.infer
    command = "table bank.csv --out pairs.csv --report r.html"
    assert call_counts(lambda: run(command), *counted) == [1, 0, 1]
    assert call_counts(lambda: gb.table_report(SIXTY), *counted) == [1, 0, 1]
    assert call_counts(lambda: run("table bank.csv --out grid.txt"), *counted) == [1, 0, 0]
    assert call_counts(lambda: gb.significance_table(SIXTY), *counted) == [1, 0, 0]


@pytest.mark.parametrize("method", inference.METHODS)
@pytest.mark.parametrize("alternative", ["two-sided", "less"])
def test_the_listed_pairs_are_those_of_the_single_tests(method, alternative):
    pre, post = gb.fischer_forms()
    listed = ManualTables(pre, post, Question(inference.Rule(method, alternative)), 1).listed.table
    single = gb.change_test(
        listed.pre_score,
        listed.post_score,
        pre,
        post,
        method=method,
        alternative=alternative,
        rng=1,
    )
    np.testing.assert_allclose(listed[single.columns], single, rtol=1e-9)
