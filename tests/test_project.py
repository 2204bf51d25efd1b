"""The notebooks run, and the package and the reference are written from them."""

import inspect
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import reference
from contents import names_by_task, plumbing_by_job
from execnb.nbio import mk_cell, new_nb, write_nb
from execution import check, in_own_process, store_outputs
from sources import modules

import gainbook as gb

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
NOTEBOOKS = sorted(p for p in (ROOT / "nbs").rglob("*.ipynb") if p.parent.name[0] != ".")


def notebook_of(path, *sources):
    write_nb(new_nb([mk_cell(source) for source in sources]), path)
    return path


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda p: str(p.relative_to(ROOT / "nbs")))
def test_notebook_runs(path):
    traceback = in_own_process(check, path)
    if traceback:
        pytest.fail(traceback, pytrace=False)


@pytest.mark.parametrize("job", [check, store_outputs])
def test_a_notebook_sees_nothing_of_the_last_and_its_failure_names_the_cell(job, tmp_path):
    first = notebook_of(tmp_path / "first.ipynb", "import gainbook\ngainbook.left_behind = 1")
    second = notebook_of(tmp_path / "second.ipynb", "import gainbook", "gainbook.left_behind")
    assert in_own_process(job, first) == ""
    traceback = in_own_process(job, second)
    assert all(x in traceback for x in ["second.ipynb", "Cell #2", "no attribute 'left_behind'"])


def test_a_cell_that_is_not_to_be_evaluated_is_not_checked(tmp_path):
    skipped = notebook_of(tmp_path / "skipped.ipynb", "# | eval: false\n1 / 0")
    assert in_own_process(check, skipped) == ""


@pytest.mark.parametrize(
    "name", ["spreadsheet", "trial", "manual", "bank", "booklets", "years", "caseload"]
)
def test_a_tutorial_runs_as_the_site_prints_it(name, tmp_path):
    """Its visible code as a script, and then its commands, in an empty folder."""
    cells = json.loads((ROOT / "nbs" / "tutorials" / f"{name}.ipynb").read_text("utf-8"))["cells"]
    texts = [(cell["cell_type"], "".join(cell["source"])) for cell in cells]
    script = "\n".join(text for kind, text in texts if kind == "code" and "# | hide" not in text)
    (commands,) = re.findall(r"(?s)```sh\n(.*?)```", "".join(text for _, text in texts))
    environment = {**os.environ, "MPLBACKEND": "Agg", "PATH": f"{BIN}:{os.environ['PATH']}"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    reports = list(tmp_path.glob("*.html"))
    assert len(reports) == (0 if name == "years" else 1)
    for report in reports:
        report.unlink()
    subprocess.run(["sh", "-ec", commands], cwd=tmp_path, env=environment, check=True)
    assert all("</html>" in report.read_text("utf-8") for report in reports)


def test_no_prose_is_lost_on_the_site():
    """nbdev keeps only the title of a first cell, and MathML drops equation tags."""
    for path in NOTEBOOKS:
        cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
        assert all(line[0] in "#>\n" for line in cells[0]["source"]), (
            f"{path}: keep only '# Title' and '> question' in the first cell"
        )
        assert not any("\\tag{" in line for cell in cells for line in cell["source"]), (
            rf"{path}: number an equation with \qquad\qquad \text{{(1)}}, not with \tag"
        )


def test_each_notebook_has_one_place_in_the_sidebars():
    lines = [line.strip() for line in (ROOT / "_quarto.yml").read_text("utf-8").splitlines()]
    for path in NOTEBOOKS:
        entry = f"- {path.relative_to(ROOT / 'nbs').as_posix()}"
        assert lines.count(entry) == 1, (
            f"_quarto.yml needs the line '{entry}', once: in the sidebar `book` if the notebook "
            "derives a method or is a tutorial, and otherwise in the sidebar `plumbing`"
        )


def test_stored_outputs_are_there_and_hold_no_warning():
    plumbing = [notebook for job in plumbing_by_job().values() for notebook in job]
    for path in NOTEBOOKS:
        cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        assert not any(x.get("name") == "stderr" or "ename" in x for x in outputs), (
            f"{path} has stored a warning or an error: mend its cause, and run the notebook again"
        )
        is_plumbing = path.relative_to(ROOT / "nbs").as_posix() in plumbing
        if path.parent.name in ("tutorials", "papers", "change") and not is_plumbing:
            assert outputs, f"run make refresh for {path}"


def test_package_is_the_export(tmp_path):
    shutil.copytree(ROOT / "nbs", tmp_path / "nbs")
    shutil.copy(ROOT / "settings.ini", tmp_path)
    subprocess.run([BIN / "nbdev_export"], cwd=tmp_path, check=True)
    assert modules(ROOT) == modules(tmp_path)


def test_the_reference_is_written_from_the_code():
    pages = reference.pages()
    for path, contents in pages.items():
        assert path.read_text("utf-8") == contents, "run make export"
    assert set(reference.NAME_PAGES.iterdir()) <= set(pages), "run make export"


def test_each_public_name_has_one_task():
    listed = [name for names in names_by_task().values() for name in names]
    missing = [name for name in gb.__all__ if name not in listed]
    assert not missing, f"add {missing} to the string of one task in TASKS, in tools/contents.py"
    repeated = {name for name in listed if listed.count(name) > 1}
    assert not repeated, f"keep {repeated} under one task only in TASKS, in tools/contents.py"


@pytest.mark.parametrize("name", gb.__all__)
def test_a_public_name_has_an_example_and_explains_its_parameters(name):
    thing = getattr(gb, name)
    text = inspect.getdoc(thing)
    assert ">>>" in text, f"add an Examples section, with a >>> line, to the docstring of {name}"
    parameters = [] if inspect.isclass(thing) else inspect.signature(thing).parameters
    listed = text.partition("Parameters\n")[2]
    missing = [x for x in parameters if not re.search(rf"(?m)^(\S.*)?\b{x}\b", listed)]
    assert not missing, f"add {missing} under Parameters in the docstring of {name}"


@pytest.mark.parametrize("name", [x for x in gb.__all__ if not inspect.isclass(getattr(gb, x))])
def test_a_public_function_says_what_it_returns(name):
    function = getattr(gb, name)
    returns_nothing = inspect.signature(function).return_annotation in (None, "None")
    assert returns_nothing or "\nReturns\n-------\n" in inspect.getdoc(function), (
        f"add to the docstring of {name}, before Examples, the lines 'Returns', '-------', "
        "the type, and an indented description"
    )
