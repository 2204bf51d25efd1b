"""Checks on a report that is open in Chromium. The `visit` fixture opens one.

Each check returns the faults that it found, so a test asserts that there are none. `page_faults`
runs them all.
"""

import subprocess
from base64 import b64decode
from itertools import combinations

from axe_playwright_python.sync_playwright import Axe

PHONE = {"width": 390, "height": 844}
DESKTOP = {"width": 1280, "height": 800}
PAPER = {"width": 673, "height": 1000}  # A4 within the margins


def long_names(count):
    """Items' names that differ only in the middle."""
    return [f"In the past two weeks, question {i} applied to me most days" for i in range(count)]


def column(table, heading):
    """The texts under one heading of a table, from the top."""
    headings = [text.strip() for text in table.locator("thead th").all_text_contents()]
    cells = table.locator(f"tbody tr > :nth-child({headings.index(heading) + 1})")
    return [text.strip() for text in cells.all_text_contents()]


def sort_by_keyboard(table, heading):
    table.get_by_role("button", name=heading, exact=True).press("Enter")


def _overflow(page, size, media):
    before = page.viewport_size
    page.set_viewport_size(size)
    page.emulate_media(media=media)
    width = page.evaluate("document.documentElement.scrollWidth")
    page.emulate_media(media="null")
    page.set_viewport_size(before)
    return [f"{width} px wide in {size['width']} px of {media}"] if width > size["width"] else []


def _fold(page, is_open):
    page.evaluate("x => document.querySelectorAll('details').forEach(d => d.open = x)", is_open)


def phone_faults(page):
    """The page scrolls sideways at 390 px, or a picture did not load."""
    _fold(page, True)
    faults = _overflow(page, PHONE, "screen")
    _fold(page, False)
    return faults + page.evaluate(
        "[...document.images].filter(x => !x.naturalWidth).map(x => x.alt)"
    )


def printed(page):
    """The text of each sheet of the page, printed on A4."""
    pdf = page.pdf(format="A4")
    text = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True).stdout
    return text.decode().split("\f")[:-1]


# Tags each table's caption, first row and last row with words that take up no room.
_TAG_TABLES = """() => [...document.querySelectorAll("table:has(tbody tr)")]
  .filter(table => !table.closest(".screen-only, [hidden]"))
  .map((table, number) => {
    const tag = (element, word) => element.insertAdjacentHTML("beforeend",
      `<span class="tag" style="font-size: 1px; white-space: nowrap"> @${word}${number}@ </span>`);
    const box = table.closest(".scroll") ?? table;
    const before = box.previousElementSibling;
    const rows = table.tBodies[0].rows;
    tag(table.caption ?? (before?.matches("p, summary, h2, h3") ? before : rows[0].cells[0]), "c");
    tag(rows[0].cells[0], "f");
    tag(rows[rows.length - 1].cells[0], "l");
    return table.ariaLabel ?? table.rows[0].textContent;
  })"""


def print_faults(page):
    """A table is missing from the print, is parted from its caption, or is wider than the sheet."""
    faults = _overflow(page, PAPER, "print")
    names = page.evaluate(_TAG_TABLES)
    sheets = ["".join(sheet.split()) for sheet in printed(page)]
    page.evaluate("document.querySelectorAll('.tag').forEach(x => x.remove())")
    for number, name in enumerate(names):
        caption, first, last = (
            [place for place, sheet in enumerate(sheets) if f"@{word}{number}@" in sheet]
            for word in "cfl"
        )
        if not (first and last):
            faults.append(f"not printed: {name}")
        elif caption[:1] != first[:1]:
            faults.append(f"parted from its caption: {name}")
    return faults


# Each drawing is set in a shadow tree, which the page's own styles do not reach.
_MEASURE_LABELS = """svg => {
  const host = document.body.appendChild(document.createElement("div"));
  host.style.all = "initial";
  const tree = host.attachShadow({mode: "open"});
  tree.innerHTML = svg;
  const box = element => {
    const {left, right, top, bottom} = element.getBoundingClientRect();
    return {left, right, top, bottom};
  };
  const labels = [...tree.querySelectorAll("text")].filter(x => x.textContent.trim());
  const found = [box(tree.querySelector("svg")), labels.map(x => [x.textContent.trim(), box(x)])];
  host.remove();
  return found;
}"""
_SLACK = 2  # px: a label's box has some room around its letters


def picture_labels(page):
    """For each picture, its frame and its labels with their boxes, as Chromium sets them."""
    addresses = page.evaluate("[...document.images].map(x => x.src)")
    drawings = [b64decode(x.partition(",")[2]).decode() for x in addresses if "svg+xml" in x[:20]]
    return [page.evaluate(_MEASURE_LABELS, drawing) for drawing in drawings]


def _overlap(a, b):
    across = min(a["right"], b["right"]) - max(a["left"], b["left"])
    down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
    return min(across, down) > _SLACK


def _sticks_out(box, frame):
    starts = (frame[side] - box[side] for side in ("left", "top"))
    ends = (box[side] - frame[side] for side in ("right", "bottom"))
    return max(*starts, *ends) > _SLACK


def label_faults(page):
    """Two labels of a picture overlap, or one is cut off by the picture's edge."""
    faults = []
    for frame, labels in picture_labels(page):
        faults += [f"cut off: {text}" for text, box in labels if _sticks_out(box, frame)]
        for (text, box), (other, other_box) in combinations(labels, 2):
            if _overlap(box, other_box):
                faults.append(f"overlap: {text} and {other}")
    return faults


def axe_faults(page):
    """The serious and critical findings of axe-core, with everything unfolded."""
    _fold(page, True)
    violations = Axe().run(page).response["violations"]
    _fold(page, False)
    return [
        f"{violation['id']}: {violation['nodes'][0]['html'][:200]}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]


def page_faults(page):
    return [*phone_faults(page), *print_faults(page), *label_faults(page), *axe_faults(page)]
