"""Edit notebooks as plain text, and store their outputs.

nb.py pull NOTEBOOK...   write each notebook as a script under .drafts/
nb.py push NOTEBOOK...   read the scripts back, then export and run
nb.py run [NOTEBOOK...]  export, then run these notebooks, or all, and store their outputs
"""

import hashlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import jupytext
from execution import in_own_process, store_outputs

BIN = Path(sys.executable).parent
KERNEL = {"kernelspec": {"display_name": "python3", "language": "python", "name": "python3"}}


def draft_path(notebook: Path) -> Path:
    return (".drafts" / notebook).with_suffix(".py")


def run_tool(tool: str, *arguments: str | Path) -> None:
    if subprocess.run([BIN / tool, *arguments], check=False).returncode:
        sys.exit(f"{tool} failed on {' '.join(map(str, arguments))}")


def pull(notebook: Path) -> None:
    book = jupytext.read(notebook)
    book.metadata = {"jupytext": {"notebook_metadata_filter": "-all"}}
    for cell in book.cells:
        cell.metadata = {"cell_marker": 'r"""\n,\n"""'} if cell.cell_type == "markdown" else {}
    draft_path(notebook).parent.mkdir(parents=True, exist_ok=True)
    jupytext.write(book, draft_path(notebook), fmt="py:percent")
    print(draft_path(notebook))


def push(notebook: Path) -> None:
    run_tool("ruff", "format", "--quiet", draft_path(notebook))
    book = jupytext.read(draft_path(notebook), fmt="py:percent")
    book.metadata = KERNEL
    taken: set[str] = set()
    for cell in book.cells:
        # An id made from the text leaves untouched cells out of the diff.
        text = cell.source
        while text in taken:  # equal cells still need ids of their own
            text += "+"
        taken.add(text)
        cell.id = hashlib.sha256(text.encode()).hexdigest()[:8]
        cell.metadata = {}
    notebook.parent.mkdir(parents=True, exist_ok=True)
    jupytext.write(book, notebook)


def run(notebooks: list[Path]) -> None:
    run_tool("nbdev_export")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the notebooks themselves fill the cores
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        tracebacks = list(threads.map(partial(in_own_process, store_outputs), notebooks))
    if any(tracebacks):
        sys.exit("".join(tracebacks))


def main(verb: str = "", *names: str) -> None:
    notebooks = [Path(name) for name in names]
    if verb == "run":
        run(notebooks or sorted(Path("nbs").rglob("[!.]*.ipynb")))
    elif verb == "pull" and notebooks:
        for notebook in notebooks:
            pull(notebook)
    elif verb == "push" and notebooks:
        for notebook in notebooks:
            push(notebook)
        run(notebooks)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
