"""The site's look-up and sliders. The package computes every value, and the page only picks one.

A page asks for a piece with `<div class="piece" data-piece="NAME">`.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from bs4 import BeautifulSoup
from matplotlib.figure import Figure

import gainbook as gb
from gainbook.change.conditional import score_pairs

FOLDER = "pieces"
BLUE = "#0b5394"
GREY = "0.7"
FIGURE_SIZE = (7.5, 2.9)  # inches
DOTS_AN_INCH = 170  # twice what the page shows, for sharp screens


def phq9_lookup(site: Path, to_root: str) -> str:
    """The look-up of the PHQ-9's page for a manual, with a link to the whole page."""
    bank = gb.calibrate(gb.nhanes_phq9()).bank
    report = gb.table_report(
        bank, better="lower", title="Did the PHQ-9 score change?", source="NHANES 2017-2018"
    )
    report.save(site / FOLDER / "phq9.html")
    parts = BeautifulSoup(report.html, "html.parser").select("#lookup, #cells, #cells + script")
    address = f"{to_root}{FOLDER}/phq9.html"
    link = f'<p><a href="{address}">Every pair of PHQ-9 scores, on a page to print</a></p>'
    return "".join(map(str, parts)) + link


def slider(
    site: Path,
    to_root: str,
    *,
    draw: Callable[[Figure, float], str],
    label: str,
    values: Sequence[float],
    start: float,
) -> str:
    """A figure for each value, and a slider that shows one. `draw` returns the caption."""
    figures = []
    for place, value in enumerate(values):
        figure = Figure(FIGURE_SIZE, DOTS_AN_INCH, layout="constrained")
        caption = draw(figure, value)
        file = f"{FOLDER}/{draw.__name__}-{place}.png"
        figure.savefig(site / file)
        hidden = "" if value == start else " hidden"
        figures.append(
            f'<figure{hidden}><img src="{to_root}{file}" alt="{draw.__doc__}">'
            f"<figcaption>{caption}</figcaption></figure>"
        )
    control = f'<input type="range" max="{len(values) - 1}" value="{values.index(start)}">'
    return f'<label>{label} {control}</label><div aria-live="polite">{"".join(figures)}</div>'


PRE_SCORE = 7
POST_SCORE = 12


def conditional_distribution(figure: Figure, eta: float) -> str:
    """A bar for the probability of each posttest score, given the total of the two scores."""
    splits = score_pairs(PRE_SCORE, POST_SCORE, *gb.fischer_forms()).splits()
    (chances,) = splits.probabilities(eta)
    scores = POST_SCORE + splits.d
    in_tail = scores >= POST_SCORE
    ax = figure.subplots()
    ax.bar(scores, chances, color=np.where(in_tail, BLUE, GREY).tolist())
    ax.set(xlabel="posttest score", ylabel="probability", xticks=scores, ylim=(0, 0.42))
    return (
        f"Fischer's forms, with a total of {PRE_SCORE + POST_SCORE}. At η = {eta:.2f}, a posttest "
        f"score of {POST_SCORE} or more (dark) has the probability {chances[in_tail].sum():.3f}."
    )


OTHER_PERSONS = (10, 20)


def confidence_ellipses(figure: Figure, persons: float) -> str:
    """Three ellipses of different shapes and equal areas, one for each item that may be fixed."""
    bank = gb.ItemBank.from_thresholds({"1": 0, "2": 0, "3": 0})
    booklets = {"A": ["1", "2"], "B": ["1", "3"], "C": ["2", "3"]}
    design = gb.Design(booklets, [persons, *OTHER_PERSONS])
    matrix = gb.information(design, bank).matrix.to_numpy()
    angles = np.linspace(0, 2 * np.pi, 200)
    areas = []
    for fixed, ax in enumerate(figure.subplots(1, 3)):
        free = np.delete(np.arange(3), fixed)
        root = np.linalg.cholesky(matrix[np.ix_(free, free)])
        ax.fill(*np.linalg.solve(root.T, [np.cos(angles), np.sin(angles)]), color=BLUE, alpha=0.6)
        ax.set(title=f"item {fixed + 1} fixed", xlim=(-1.3, 1.3), ylim=(-1.3, 1.3), aspect=1)
        ax.set(xlabel=f"error of item {free[0] + 1}", ylabel=f"error of item {free[1] + 1}")
        areas.append(f"{np.pi / np.linalg.det(root):.3f}")
    return (
        f"Three equal items. {persons:g} people answer items 1 and 2, {OTHER_PERSONS[0]} items 1 "
        f"and 3, and {OTHER_PERSONS[1]} items 2 and 3. The areas are {', '.join(areas)}."
    )


ITEM_COUNT = 18
LENGTHS = range(2, ITEM_COUNT + 1)


@cache
def efficiencies(method: str) -> dict[float, float]:
    """By booklet length: the efficiency a response of an interlaced design against all items."""
    bank = gb.ItemBank.from_thresholds(dict.fromkeys(range(ITEM_COUNT), 0))
    complete = gb.information(gb.Design.complete(bank.items), bank, method=method)
    by_length: dict[float, float] = {}
    for length in LENGTHS:
        design = gb.Design.item_interlaced(bank.items, length)
        by_length[length] = gb.efficiency(gb.information(design, bank, method=method), complete)
    return by_length


def booklet_efficiency(figure: Figure, length: float) -> str:
    """The items of each booklet, beside the curves of efficiency against booklet length."""
    layout, curves = figure.subplots(1, 2, width_ratios=[1, 2])
    design = gb.Design.item_interlaced(range(ITEM_COUNT), int(length))
    layout.imshow(design.forms(design.items), cmap="Blues", vmin=0, vmax=1.15)
    layout.set(xlabel="item", ylabel="booklet", xticks=[], yticks=[])
    for method, style in [("mml", "--"), ("cml", "-")]:
        by_length = efficiencies(method)
        curves.plot(LENGTHS, list(by_length.values()), style, color=BLUE, label=method.upper())
        curves.plot(length, by_length[length], "o", color=BLUE)
    curves.set(xlabel="items in a booklet", ylabel="efficiency", xticks=LENGTHS, ylim=(0, 1.05))
    curves.legend(frameon=False, loc="lower right")
    return (
        f"{ITEM_COUNT} equal items, in booklets of {length:g}. Against the complete design, the "
        f"efficiency for each response is {efficiencies('cml')[length]:.3f} under CML and "
        f"{efficiencies('mml')[length]:.3f} under MML."
    )


# Each writes its files into the site, and returns its HTML for a page with this way to the root.
PIECES: dict[str, Callable[[Path, str], str]] = {
    "phq9": phq9_lookup,
    "conditional": partial(
        slider,
        draw=conditional_distribution,
        label="The change η",
        values=np.arange(-2, 4.1, 0.25).tolist(),
        start=0,
    ),
    "ellipses": partial(
        slider,
        draw=confidence_ellipses,
        label="People who answer items 1 and 2",
        values=range(10, 201, 10),
        start=60,
    ),
    "efficiency": partial(
        slider, draw=booklet_efficiency, label="Items in a booklet", values=LENGTHS, start=6
    ),
}
