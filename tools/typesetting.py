"""Set a page's equations, lemmas, solutions, captions and tables, from plain Markdown."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString

EQUATION_NUMBER = re.compile(r"(?<!;)\((\d+(?:\.\d+)?)\)")  # BB;(4.2);18 names a design
COMBINING_HAT = "\N{COMBINING CIRCUMFLEX ACCENT}"  # which has no width to be centred by
HAT = "\N{MODIFIER LETTER CIRCUMFLEX ACCENT}"
PUNCTUATION = tuple(".,;:?)")
STATEMENT = re.compile(r"(Lemma|Theorem|Proposition|Corollary)( \d+)?\.")
EXERCISE = re.compile(r"\d+\. ")
END_OF_PROOF = r"\square"
NUMBER = re.compile(r"[-−+<]?(?:[\d,]*(\.\d+)?|∞)")
SIGN_OF_ZERO = re.compile(r"^-(?=0\.0+$)")
NO_VALUE = {"NaN", "nan", "<NA>", "NaT", "None"}
MOST_OPEN_LINES = 25  # about half a screen


def fragment(html: str) -> Tag:
    """The one element that this HTML describes."""
    element = BeautifulSoup(html, "html.parser").select_one("*")
    assert element is not None
    return element.extract()


def number_equations(page: Tag) -> list[str]:
    """Move each displayed equation's number to the margin, as an anchor. Return the numbers."""
    numbers = []
    for equation in page.select('math[display="block"]'):
        label = equation.select_one("semantics > mrow > mspace + mtext:last-child")
        found = label and EQUATION_NUMBER.fullmatch(label.text)
        if not (label and found):
            continue
        while (space := label.find_previous_sibling()) and space.name == "mspace":
            space.decompose()
        label.decompose()
        number = found[1]
        row = equation.wrap(fragment(f'<span class="equation" id="eq-{number}"></span>'))
        row.append(fragment(f'<a class="equation-number" href="#eq-{number}">({number})</a>'))
        numbers.append(number)
    return numbers


def set_maths(page: Tag) -> None:
    """Centre a hat on its letter, and keep punctuation on the line of the maths before it."""
    for mover in page.select("mover:has(> mo[accent])"):
        mover["accent"] = "true"  # Pandoc puts this on the mark, where Chromium ignores it
        mark = mover.select("mo")[-1]
        if mark.text == COMBINING_HAT and mover.select(":scope > mi"):
            mark.string = HAT
            mark["stretchy"] = "false"
    for maths in page.select('math[display="inline"]'):
        following = maths.next_sibling
        if isinstance(following, NavigableString) and following.startswith(PUNCTUATION):
            maths.wrap(fragment('<span class="unbroken"></span>')).append(following[0])
            following.replace_with(following[1:])


def link_equations(page: Tag, addresses: Mapping[str, str]) -> None:
    """Link each mention in the prose of an equation whose number has an address."""
    for text in page.find_all(string=EQUATION_NUMBER):
        is_prose = not text.find_parent(["a", "code", "math", "script", "style", "h1", "table"])
        if type(text) is not NavigableString or not is_prose:  # a comment is a subclass
            continue
        pieces: list[str | Tag] = []
        for place, piece in enumerate(EQUATION_NUMBER.split(text)):
            if place % 2 == 0:  # the numbers stand at the odd places
                pieces.append(piece)
            elif piece in addresses:
                pieces.append(fragment(f'<a href="{addresses[piece]}">({piece})</a>'))
            else:
                pieces.append(f"({piece})")
        text.replace_with(*pieces)


def led_by(page: Tag, words: re.Pattern[str] | str) -> Iterator[Tag]:
    """Each paragraph that opens with these words in bold."""
    for opening in page.select("p > strong"):
        paragraph = opening.parent
        if paragraph and opening.previous_sibling is None and re.fullmatch(words, opening.text):
            yield paragraph


def is_outside_proofs(block: Tag) -> bool:
    return "proof-text" not in block.get_attribute_list("class")


def set_statements(page: Tag) -> None:
    """Box each lemma, and rule each proof down to its square."""
    for paragraph in led_by(page, STATEMENT):
        quotation = paragraph.find_parent("blockquote")
        if quotation:
            quotation["class"] = "statement"
    # From the last, so that a proof with no end cannot borrow that of the next.
    for first in reversed(list(led_by(page, r"Proof\."))):
        blocks = [first, *takewhile(is_outside_proofs, first.find_next_siblings())]
        ends = [place for place, block in enumerate(blocks) if END_OF_PROOF in str(block)]
        if not ends:
            raise ValueError(f"This proof does not end with ${END_OF_PROOF}$: {first.text}")
        proof = first.wrap(fragment('<div class="proof-text"></div>'))
        proof.extend(blocks[1 : ends[0] + 1])


def is_part_of_solution(block: Tag) -> bool:
    """A solution ends at a heading, or at the number of the next exercise."""
    return block.name != "section" and not (block.name == "p" and EXERCISE.match(block.text))


def fold_solutions(page: Tag) -> None:
    """Close each solution, with its prose and its code, behind one word."""
    for first in list(led_by(page, r"Solution\.")):
        rest = list(takewhile(is_part_of_solution, first.find_next_siblings()))
        first.contents[0].extract()  # the word moves to the summary
        solution = first.wrap(fragment("<details><summary>Solution</summary></details>"))
        solution.extend(rest)
        for inner in solution.select("details.code-fold"):
            inner.select("summary")[0].decompose()
            inner.unwrap()


def set_captions(page: Tag) -> None:
    """Make each paragraph that opens with **Figure.** the caption of the figure above it."""
    for paragraph in led_by(page, r"Figure\."):
        figure = paragraph.find_previous("figure")
        if figure is None:
            raise ValueError(f"No figure stands above this caption: {paragraph.text}")
        paragraph.name = "figcaption"
        figure.append(paragraph)


def columns_of(table: Tag) -> Iterator[tuple[list[Tag], list[Tag]]]:
    """The headings and cells of each column, counted from the right, where no label spans rows."""
    head = [row.select("th") for row in table.select("thead tr")]
    body = [row.select("td") for row in table.select("tbody tr")]
    for place in range(1, min(map(len, body), default=0) + 1):
        headings = [row[-place] for row in head if len(row) >= place]
        yield headings, [row[-place] for row in body]


def align_numbers(headings: list[Tag], cells: list[Tag]) -> None:
    """If the column holds only numbers, set it flush right with the points in line."""
    numbers = [NUMBER.fullmatch(cell.text.strip()) for cell in cells]
    if not all(numbers):
        return
    fractions = [number[1] or "" for number in numbers if number]
    longest = max(fractions, key=len)
    for cell, fraction in zip(cells, fractions, strict=True):
        if not cell.find():  # so that a bold number stays bold
            cell.string = SIGN_OF_ZERO.sub("", cell.text).replace("-", "−")
        if len(fraction) < len(longest) and "∞" not in cell.text:
            cell["data-padding"] = longest[len(fraction) :]  # the style sheet adds it, unseen
    for cell in headings + cells:
        cell["data-numeric"] = ""


def lift_index_names(table: Tag) -> None:
    """pandas gives the index's names a row of their own. Put them beside the columns' names."""
    rows = table.select("thead tr")
    if len(rows) < 2:
        return
    headings, names = (row.select("th") for row in rows[-2:])
    if len(headings) != len(names):
        return
    pairs = list(zip(headings, names, strict=True))
    if any(heading.text and name.text for heading, name in pairs):
        return
    for heading, name in pairs:
        heading.extend(list(name.contents))
    rows[-1].decompose()


def set_tables(page: Tag) -> None:
    """Leave a missing value blank, write ∞, and align the numbers."""
    for cell in page.select("table.dataframe td"):
        if cell.text in NO_VALUE:
            cell.clear()
        elif cell.text in ("inf", "-inf"):
            cell.string = cell.text.replace("inf", "∞")
    for table in page.select("table:not(.significance)"):
        lift_index_names(table)
        for headings, cells in columns_of(table):
            align_numbers(headings, cells)


def fold_sources(page: Tag) -> None:
    """Head each cell of the package with its names, and close it if it would bury the prose."""
    for cell in page.select("details.code-fold"):
        if not (cell.summary and cell.code and cell.summary.text == "Exported source"):
            continue
        code = cell.code.text
        names = re.findall(r"(?m)^(?:def|class) (\w+)", code)
        summary = "Imports of the module" if code.startswith(("import ", "from ")) else "Source"
        if names:
            summary += " of " + ", ".join(f"<code>{name}</code>" for name in names)
        cell.summary.replace_with(fragment(f"<summary>{summary}</summary>"))
        if len(code.splitlines()) > MOST_OPEN_LINES:
            del cell["open"]
