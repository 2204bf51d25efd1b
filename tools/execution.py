"""Run each notebook in a process of its own, forked from one that has done the slow imports."""

import contextlib
import io
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from execnb.shell import CaptureShell
from nbdev.clean import nbdev_clean
from nbdev.test import test_nb

# These take longer to import than most notebooks take to run.
SLOW_IMPORTS = [
    "gainbook.cli.app",
    "jupytext",
    "matplotlib.pyplot",
    "nbdev.clean",
    "nbdev.test",
    "pandas.io.formats.style",
    "scipy.optimize",
    "scipy.stats",
]
TABLE_WIDTH = 140  # characters, so that pandas does not cut the stored tables short


def check(notebook: Path) -> str:
    """Run a notebook as `nbdev_test` does. Return its traceback, which is empty if it passes."""
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        passed, _ = test_nb(notebook)
    return "" if passed else f"{notebook} failed\n{errors.getvalue()}"


def store_outputs(notebook: Path) -> str:
    """Run a notebook and save it. If it fails, leave the file alone and return the traceback."""
    os.environ["COLUMNS"] = str(TABLE_WIDTH)
    shell = CaptureShell()
    try:
        with contextlib.chdir(notebook.parent):
            shell.execute(notebook, dest=notebook, exc_stop=True)
    except BaseException:
        if shell.exc is None:  # it did not come from a cell
            raise
        return str(shell.prettytb())
    nbdev_clean(str(notebook))
    return ""


def in_own_process(job: Callable[[Path], str], notebook: Path) -> str:
    """The result of `check` or `store_outputs`, from a process that runs nothing else."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(SLOW_IMPORTS)
    with ProcessPoolExecutor(max_workers=1, mp_context=context) as process:
        return process.submit(job, notebook.resolve()).result()
