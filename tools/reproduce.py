"""Run the papers' notebooks afresh, and write what stands under each table's and figure's heading.

The notebooks assert every comparison with print, so any difference that they do not list fails.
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

PAPERS = Path(__file__).parents[1] / "nbs" / "papers"
Place = tuple[str, str]  # a paper, and the anchor of a heading in it, such as "table-1"


class Output(NamedTuple):
    """What a cell shows, as a file."""

    ending: str
    contents: bytes


def listed_places() -> list[Place]:
    """The tables and figures that the papers' index links to."""
    index = (PAPERS / "index.md").read_text("utf-8")
    return sorted(set(re.findall(r"\((\w+)\.ipynb#((?:table|figure)-\d)\)", index)))


def as_files(result: dict[str, Any]) -> Iterator[Output]:
    """The printed text, the table or the picture in one of a cell's results."""
    if "text" in result:
        yield Output(".txt", "".join(result["text"]).encode())
    data = result.get("data", {})
    if "text/csv" in data:
        yield Output(".csv", "".join(data["text/csv"]).encode())
    if "image/png" in data:
        yield Output(".png", base64.b64decode("".join(data["image/png"])))


def run_paper(notebook: Path) -> Iterator[tuple[str, Output]]:
    """Each output, after the anchor of the heading that it stands under."""
    shell = CaptureShell()
    as_csv = BaseFormatter()
    as_csv.for_type(pd.DataFrame, pd.DataFrame.to_csv)  # type: ignore[no-untyped-call]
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
        anchor = heading.lower().replace(" ", "-")
        for result in results:
            for output in as_files(result):
                yield anchor, output


def write_outputs(outputs: list[Output], folder: Path, name: str) -> None:
    """Several outputs under one heading are told apart by a letter."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, output in enumerate(outputs):
        letter = ascii_lowercase[number] if len(outputs) > 1 else ""
        (folder / f"{name}{letter}{output.ending}").write_bytes(output.contents)


def main(folder: Path) -> None:
    os.chdir(PAPERS)
    found: dict[Place, list[Output]] = {place: [] for place in listed_places()}
    for paper in sorted({paper for paper, _ in found}):
        for anchor, output in run_paper(Path(f"{paper}.ipynb")):
            if (paper, anchor) in found:
                found[paper, anchor].append(output)
    empty = [place for place, outputs in found.items() if not outputs]
    if empty:
        sys.exit(f"Nothing was computed for {empty}.")
    for (paper, anchor), outputs in found.items():
        write_outputs(outputs, folder / paper, anchor)
    print(
        f"{len(found)} tables and figures agree with print, misprints aside. They are in {folder}."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
