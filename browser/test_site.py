"""The built site works in Chromium, at 1,280 px and with no network. `make docs` builds it."""

import re
import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest
from contents import plumbing_by_job
from playwright.sync_api import expect, sync_playwright
from reference import file_name

import gainbook as gb

SITE = Path(__file__).parents[1] / "_docs"
ORIGIN = "http://localhost/"  # the search refuses file://; no request leaves the browser
VIEWPORT = {"width": 1280, "height": 800}
PAGES = sorted(
    file.relative_to(SITE).as_posix()
    for file in SITE.rglob("*.html")
    if file.parent.name != "pieces"
)


@pytest.fixture(scope="module")
def browser():
    assert PAGES, "run make docs"
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """A tab that is served the site's files. Any other request, or an error, fails the test."""
    faults = []

    def serve(route):
        url = route.request.url
        file = SITE / unquote(urlsplit(url).path).lstrip("/")
        if file.is_dir():
            file /= "index.html"
        if url.startswith(ORIGIN) and file.is_file():
            route.fulfill(path=file)
        else:
            faults.append(url)
            route.abort()

    tab = browser.new_page(base_url=ORIGIN, viewport=VIEWPORT)
    tab.route("**/*", serve)
    tab.on("pageerror", lambda error: faults.append(error))
    yield tab
    tab.close()
    assert not faults


def test_the_maths_font_loads_and_a_subscript_sits_below_its_base(page):
    page.goto("change/conditional.html")
    loaded = """async () => [...await document.fonts.ready]
        .filter(font => font.status === "loaded").map(font => font.family)"""
    assert "Book Math" in page.evaluate(loaded)
    # Neither r nor 2 has a descender, and a box of MathML fits its ink.
    r2 = page.locator("math[display=inline] msub", has_text=re.compile("^r2$")).first
    base, subscript = (part.bounding_box() for part in r2.locator("> *").all())
    drop = subscript["y"] + subscript["height"] - base["y"] - base["height"]
    assert drop >= 0.25 * base["height"]


CUT_OFF = """() => {
    document.querySelectorAll("details").forEach(fold => { fold.open = true; });
    const edge = document.querySelector("main").getBoundingClientRect().right;
    const isPastEdge = x => x.getBoundingClientRect().right > edge + 1;
    return [...document.querySelectorAll("main pre, main div.sourceCode")]
        .filter(x => x.scrollWidth > x.clientWidth + 1 || isPastEdge(x))
        .map(x => x.textContent.slice(0, 80));
}"""


@pytest.fixture(scope="module")
def file_tab(browser):
    """One tab for all pages, which it reads from disk. That is far faster than serving them."""
    return browser.new_page(viewport=VIEWPORT, offline=True)


@pytest.mark.parametrize("address", PAGES)
def test_a_page_has_its_title_whole_code_and_no_nan_in_a_table(file_tab, address):
    file_tab.goto((SITE / address).as_uri())
    assert file_tab.title().startswith(file_tab.locator("main h1").first.inner_text())
    assert file_tab.evaluate(CUT_OFF) == []
    assert not {"NaN", "<NA>"} & set(file_tab.locator("main td").all_text_contents())


def test_a_line_of_100_characters_does_not_wrap(page):
    page.goto("model/gamma.html")
    heights = """() => {
        const line = document.querySelector("code.sourceCode > span");
        return [1, 100].map(length => {
            line.textContent = "x".repeat(length);
            return line.closest("pre").offsetHeight;
        });
    }"""
    short, long = page.evaluate(heights)
    assert short == long > 0


def search(page, query):
    """The addresses of the hits, once the list shows those of this query."""
    page.locator(".aa-Input").fill(query)
    hits = page.locator(".aa-Item a.search-result-link")
    expect(hits.first).to_have_attribute("href", re.compile(rf"\?q={query}(#|$)"))
    links = hits.evaluate_all("links => links.map(link => link.href)")
    return [urlsplit(link).path.lstrip("/") for link in links]


@pytest.fixture
def searching(page):
    page.goto("index.html")
    page.locator("#quarto-search button").click()
    return page


def test_each_public_name_is_the_first_hit_for_itself(searching):
    found = {name: search(searching, name)[0] for name in gb.__all__}
    pages = {name: "reference/python/" + file_name(name).replace(".md", ".html") for name in found}
    assert found == pages


def test_plumbing_is_not_in_the_contents_or_the_search_but_one_page_lists_it(searching):
    notebooks = [notebook for job in plumbing_by_job().values() for notebook in job]
    plumbing = {notebook.replace(".ipynb", ".html") for notebook in notebooks}
    assert not plumbing & set(search(searching, "encoding"))

    def targets(links):
        paths = searching.locator(links).evaluate_all("links => links.map(link => link.pathname)")
        return {path.lstrip("/") for path in paths}

    searching.goto("inside.html")
    assert plumbing <= targets("main a")
    assert "model/gamma.html" in targets("#quarto-sidebar a")
    assert not plumbing & targets("#quarto-sidebar a")


def assert_is_below_the_top_bar(page, target):
    page.wait_for_timeout(600)  # the bar slides in or out
    bar = page.locator("#quarto-header").bounding_box()
    assert max(0, bar["y"] + bar["height"]) <= page.locator(target).bounding_box()["y"] < 200


def test_a_link_lands_below_the_top_bar(page):
    page.goto("model/gamma.html#the-score-distribution")
    assert_is_below_the_top_bar(page, "#the-score-distribution > h2")
    page.locator("#TOC").get_by_text("Lemma").click()  # going up brings the bar back
    assert_is_below_the_top_bar(page, "#lemma-a-product-of-polynomials > h2")
    page.locator(".proof-text").get_by_role("link", name="(2)").click()
    assert_is_below_the_top_bar(page, "#eq-2")


def test_the_tutorial_leads_to_a_look_up_with_the_package_s_values(page):
    page.goto("tutorials/patient.html")
    page.get_by_role("link", name="the PHQ-9 look-up").click()
    phq9 = gb.calibrate(gb.nhanes_phq9()).bank
    cases = [(18, 7, "improved"), (15, 5, "improved"), (18, 13, "no detectable change")]
    for pre, post, verdict in [*cases, (9, 21, "worsened")]:
        page.get_by_label("Pretest score").fill(str(pre))
        page.get_by_label("Posttest score").fill(str(post))
        test = gb.change_test(pre, post, phq9).iloc[0]
        expect(page.locator("#verdict")).to_have_text(verdict, ignore_case=True)
        figures = page.locator("#figures").inner_text()
        numbers = re.findall(r"-?\d*\.\d+", figures.replace("−", "-"))
        assert {f"{x:.2f}" for x in (test.eta, test.low, test.high)} <= set(numbers)
    page.get_by_label("Posttest score").fill("28")
    expect(page.locator("#detail")).to_contain_text("a whole number from 0 to 27")


def captions(page, piece):
    """The numbers in the caption at each place of a slider, as the arrow key moves it."""
    mark = f'data-piece="{piece}"'
    page.goto(next(x for x in PAGES if mark in (SITE / x).read_text("utf-8")))
    slider = page.locator(f"[{mark}] input")
    shown = page.locator(f"[{mark}] figure:visible")
    slider.press("Home")
    numbers = []
    for _ in range(int(slider.get_attribute("max")) + 1):
        assert shown.locator("img").evaluate("image => image.naturalWidth") > 0
        numbers.append([float(x) for x in re.findall(r"-?\d+(?:\.\d+)?", shown.inner_text())])
        slider.press("ArrowRight")
    assert len(set(map(tuple, numbers))) == len(numbers) > 10
    return numbers


ROUNDING = 0.00051  # of three decimals


def test_the_slider_of_the_change_gives_the_tail_of_the_two_score_distributions(page):
    pre, post = gb.fischer_forms()
    for total, eta, observed, tail in captions(page, "conditional"):
        joint = np.outer(gb.score_distribution(pre, 0.0), gb.score_distribution(post, eta))
        first, second = np.indices(joint.shape)
        joint[first + second != total] = 0
        assert tail == pytest.approx(joint[second >= observed].sum() / joint.sum(), abs=ROUNDING)


def test_the_slider_of_the_ellipses_gives_equal_areas_from_the_package_s_determinant(page):
    bank = gb.ItemBank.from_thresholds({"a": 0, "b": 0, "c": 0})
    booklets = {"A": ["a", "b"], "B": ["a", "c"], "C": ["b", "c"]}
    for numbers in captions(page, "ellipses"):
        persons = numbers[0:9:3]  # each count is followed by its two items
        info = gb.information(gb.Design(booklets, persons), bank)
        assert numbers[9:] == pytest.approx([np.pi / info.standardized_det] * 3, abs=ROUNDING)


def test_the_slider_of_the_booklets_gives_the_package_s_efficiency(page):
    for count, length, *shown in captions(page, "efficiency"):
        bank = gb.ItemBank.from_thresholds({item: 0 for item in range(int(count))})
        designs = {
            "complete": gb.Design.complete(bank.items),
            "short": gb.Design.item_interlaced(bank.items, int(length)),
        }
        tables = [gb.compare_designs(designs, bank, method=method) for method in ("cml", "mml")]
        assert shown == pytest.approx([x.det_efficiency["short"] for x in tables], abs=ROUNDING)
