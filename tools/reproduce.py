"""Run the notebooks that hold the papers' tables and figures afresh, and write each as a file.

The notebooks check every comparison with print, so any difference that they do not explain fails.
"""

import base64
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple

import pandas as pd
from execnb.nbio import read_nb
from execnb.shell import CaptureShell
from IPython.core.formatters import BaseFormatter

from gainbook import SignificanceTable
from gainbook.support.printed import Reproduction

PAPERS = Path(__file__).parents[1] / "nbs" / "papers"
LINK = re.compile(r"\(([\w./]+\.ipynb)#((?:table|figure)-\d)[\w-]*\)")
Place = tuple[Path, str]  # a notebook, and how the anchor of a heading in it starts: "table-1"


class Output(NamedTuple):
    """What a cell shows, as a file."""

    ending: str
    contents: bytes


def listed_places() -> dict[Place, str]:
    """The tables and figures that the papers' index links to, each with its paper's folder."""
    index = (PAPERS / "index.md").read_text("utf-8")
    places = {}
    for section in index.split("\n## ")[1:]:
        authors = section.partition("\n")[0]
        paper = authors.lower().replace(" and ", "_")
        for notebook, anchor in LINK.findall(section):
            places[(PAPERS / notebook).resolve(), anchor] = paper
    return places


def as_files(result: dict[str, Any]) -> Iterator[Output]:
    """The printed text, the table or the picture in one of a cell's results."""
    if "text" in result:
        yield Output(".txt", "".join(result["text"]).encode())
    data = result.get("data", {})
    if "text/csv" in data:
        yield Output(".csv", "".join(data["text/csv"]).encode())
    if "text/markdown" in data:  # a table with its notes on what differs from print
        yield Output(".md", "".join(data["text/markdown"]).encode())
    if "image/png" in data:
        yield Output(".png", base64.b64decode("".join(data["image/png"])))


def reproduction_csv(reproduction: Reproduction) -> str:
    return reproduction.table().to_csv(index=False)


def symbols_csv(table: SignificanceTable) -> str:
    return table.symbols.to_csv()


def run_notebook(notebook: Path) -> Iterator[tuple[str, Output]]:
    """Each output, after the anchor of the heading that it stands under."""
    os.chdir(notebook.parent)
    shell = CaptureShell()
    as_csv = BaseFormatter(print_method="_repr_csv_")  # by default, any object would give its repr
    as_csv.for_type(pd.DataFrame, pd.DataFrame.to_csv)  # type: ignore[no-untyped-call]
    as_csv.for_type(Reproduction, reproduction_csv)  # type: ignore[no-untyped-call]
    as_csv.for_type(SignificanceTable, symbols_csv)  # type: ignore[no-untyped-call]
    shell.display_formatter.formatters["text/csv"] = as_csv
    heading = ""
    for cell in read_nb(notebook).cells:
        if cell.cell_type == "markdown":
            headings = re.findall(r"(?m)^## (.*)", cell.source)
            if headings:
                heading = headings[-1]
            continue
        results = shell.run(cell.source)
        if shell.exc:
            sys.exit(f"{notebook.name}, {heading}: {shell.exc!r} in\n{cell.source}")
        anchor = heading.partition(":")[0].lower().replace(" ", "-")
        for result in results:
            for output in as_files(result):
                yield anchor, output


def write_outputs(outputs: list[Output], folder: Path, name: str) -> None:
    """Several outputs of one kind under one heading are told apart by a letter."""
    folder.mkdir(parents=True, exist_ok=True)
    for ending in {output.ending for output in outputs}:
        alike = [output for output in outputs if output.ending == ending]
        for number, output in enumerate(alike):
            letter = ascii_lowercase[number] if len(alike) > 1 else ""
            (folder / f"{name}{letter}{ending}").write_bytes(output.contents)


def main(folder: Path) -> None:
    papers = listed_places()
    found: dict[Place, list[Output]] = {place: [] for place in papers}
    for notebook in sorted({notebook for notebook, _ in found}):
        for anchor, output in run_notebook(notebook):
            if (notebook, anchor) in found:
                found[notebook, anchor].append(output)
    empty = [place for place, outputs in found.items() if not outputs]
    if empty:
        sys.exit(f"Nothing was computed for {empty}.")
    for (notebook, anchor), outputs in found.items():
        write_outputs(outputs, folder / papers[notebook, anchor], anchor)
    print(
        f"{len(found)} tables and figures agree with print, misprints aside. They are in {folder}."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
