"""Run the papers' notebooks afresh, and write what stands under each table's and figure's heading.

The notebooks assert every comparison with print, so any difference that they do not list fails.
"""

import base64
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from execnb.nbio import read_nb
from execnb.shell import CaptureShell
from IPython.core.formatters import BaseFormatter

PAPERS = Path(__file__).parents[1] / "nbs" / "papers"
ENDINGS = {"text/csv": ".csv", "image/png": ".png"}


def outputs(notebook: Path) -> Iterator[tuple[str, str, bytes]]:
    """The heading, the file's ending and the contents of each output."""
    shell, heading = CaptureShell(), ""
    tables = shell.display_formatter.formatters["text/csv"] = BaseFormatter()
    tables.for_type(pd.DataFrame, pd.DataFrame.to_csv)  # type: ignore[no-untyped-call]
    for cell in read_nb(notebook).cells:
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"(?m)^## (.*)", cell.source)][-1]
            continue
        results: list[dict[str, Any]] = shell.run(cell.source)
        if shell.exc:
            sys.exit(f"{notebook.name}, {heading}: {shell.exc!r} in\n{cell.source}")
        for result in results:
            if "text" in result:
                yield heading, ".txt", "".join(result["text"]).encode()
            for kind in ENDINGS.keys() & result.get("data", {}):
                text = "".join(result["data"][kind])
                yield (
                    heading,
                    ENDINGS[kind],
                    base64.b64decode(text) if "image" in kind else text.encode(),
                )


def main(folder: Path) -> None:
    listed = set(
        re.findall(
            r"\((\w+)\.ipynb#((?:table|figure)-\d)\)", (PAPERS / "index.md").read_text("utf-8")
        )
    )
    os.chdir(PAPERS)
    files: dict[tuple[str, str], list[tuple[str, bytes]]] = {place: [] for place in sorted(listed)}
    for paper in sorted({paper for paper, _ in listed}):
        for heading, ending, contents in outputs(Path(f"{paper}.ipynb")):
            files.get((paper, heading.lower().replace(" ", "-")), []).append((ending, contents))
    if empty := [place for place, found in files.items() if not found]:
        sys.exit(f"Nothing was computed for {empty}.")
    for (paper, place), found in files.items():
        (folder / paper).mkdir(parents=True, exist_ok=True)
        for letter, (ending, contents) in zip("abcdefgh", found, strict=False):
            (folder / paper / f"{place}{letter * (len(found) > 1)}{ending}").write_bytes(contents)
    print(
        f"{len(files)} tables and figures agree with print, misprints aside. They are in {folder}."
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
