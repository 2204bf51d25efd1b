"""The marks that CONTRIBUTING.md describes, on HTML like Quarto's."""

import numpy as np
import pandas as pd
import pytest
import typesetting
from bs4 import BeautifulSoup


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def texts(page, selector):
    return [element.text for element in page.select(selector)]


def test_only_prose_links_to_an_equation_and_only_to_one_that_is_shown():
    row = "<mi>x</mi><mspace></mspace><mspace></mspace><mtext>(2)</mtext>"
    page = parsed(
        f'<math display="block"><semantics><mrow>{row}</mrow></semantics></math>'
        "<p>By (2) &lt;b&gt; and (3), <code>round(2)</code></p><!-- (2) -->"
    )
    assert typesetting.number_equations(page) == ["2"]
    typesetting.link_equations(page, {"2": "#eq-2"})
    assert texts(page, "#eq-2 math") == ["x"] and not page.select("mspace, b")
    assert texts(page, "p") == ["By (2) <b> and (3), round(2)"]
    assert texts(page, "a") == ["(2)", "(2)"] and texts(page, "p > a") == ["(2)"]


def test_a_proof_runs_to_its_square_and_must_have_one():
    start = "<p><strong>Proof.</strong> a</p><p>b</p>"
    page = parsed(rf"{start}<p>c \square</p><p>d</p>{start}<p>\square</p>")
    typesetting.set_statements(page)
    assert [len(proof.select("p")) for proof in page.select(".proof-text")] == [3, 3]
    for unfinished in (start, rf"{start}{start}<p>\square</p>"):
        with pytest.raises(ValueError, match="does not end"):
            typesetting.set_statements(parsed(unfinished))


def test_a_solution_is_one_fold_up_to_the_next_exercise_or_heading():
    solution = "<p><strong>Solution.</strong> a</p>"
    code = '<div><details class="code-fold"><summary>Solution</summary>b</details></div>'
    page = parsed(f"{solution}{code}<p><strong>2.</strong> c</p>{solution}<section>d</section>")
    typesetting.fold_solutions(page)
    assert texts(page, "details") == ["Solution ab", "Solution a"]


def test_punctuation_stays_with_its_maths():
    page = parsed('<p><math display="inline">x</math>. So <math display="inline">y</math> is</p>')
    typesetting.set_maths(page)
    assert texts(page, ".unbroken") == ["x."] and page.text == "x. So y is"


def test_an_index_is_named_beside_the_columns_if_there_is_room_and_zero_has_no_sign():
    table = pd.DataFrame({"se": [-0.0, -0.05]}, pd.Index(["a", "b"], name="item"))
    page = parsed(table.to_html() + table.rename_axis(columns="step").to_html())
    typesetting.set_tables(page)
    assert texts(page, "thead th") == ["item", "se", "step", "se", "item", ""]
    assert texts(page, "td")[:2] == ["0.00", "−0.05"]


def test_a_caption_joins_the_figure_above_it():
    page = parsed(
        '<figure id="a"></figure><figure id="b"></figure><p><strong>Figure.</strong> x</p>'
    )
    typesetting.set_captions(page)
    assert texts(page, "#b > figcaption") == ["Figure. x"] and not page.select("p")


def test_a_table_keeps_its_values_with_blanks_and_aligned_points():
    mixed = pd.Series([1, -0.25, None], dtype=object)
    table = pd.DataFrame({"word": ["a-b", "1", "c"], "x": [np.nan, -np.inf, 2.5], "mixed": mixed})
    page = parsed(table.to_html())
    typesetting.set_tables(page)
    assert texts(page, "td") == ["a-b", "", "1", "1", "−∞", "−0.25", "c", "2.5", ""]
    assert texts(page, "th[data-numeric]") == ["x", "mixed"]
    assert page.select("td")[2]["data-padding"] == ".25"
