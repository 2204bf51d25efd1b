"""The rules that keep the package in layers, with four types that pass between them."""

import ast
import cProfile
import inspect
import re
import sys
from collections import Counter
from importlib.util import resolve_name
from pathlib import Path

import click
import numpy as np
import pytest
from sources import modules
from trials import BANK, CHANGE, occasions, run, save, stacked

import gainbook as gb
from gainbook.calibration import cml, fitting, mml, residuals
from gainbook.cli.app import main
from gainbook.cli.flags import KEYWORD, in_flags
from gainbook.model import coding, direction, scoring, screening

SOURCES = modules(Path(__file__).parents[1])
TREES = {path.with_suffix("").as_posix()[9:]: ast.parse(text) for path, text in SOURCES.items()}
LAYERS = [
    {"support"},
    {"model"},
    {"change", "design", "calibration", "population"},
    {"study"},
    {"files", "report"},
    {"cli"},
]


def imports(path, source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), ".".join(path.parent.parts))
            yield from (f"{base}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    rank = {part: i for i, layer in enumerate(LAYERS) for part in layer}
    for path, source in SOURCES.items():
        own = path.with_suffix("").parts[1]
        for top, *rest in (name.split(".") for name in imports(path, source)):
            assert top not in ("nbdev", "fastcore"), path
            assert top != "matplotlib" or own == "report", path
            if top == "gainbook":
                assert rest[0] == own or rank[rest[0]] < rank[own], f"{path} imports {rest[0]}"


def nodes(kind):
    return [
        (name, x) for name, tree in TREES.items() for x in ast.walk(tree) if isinstance(x, kind)
    ]


def texts():
    """Each module's strings, apart from its documentation."""
    documentation = {id(statement.value) for _, statement in nodes(ast.Expr)}
    for name, node in nodes(ast.Constant):
        if isinstance(node.value, str) and id(node) not in documentation:
            yield name, node.value


def users_of(*words):
    """The modules whose code mentions one of these names."""
    named = [(name, x.id) for name, x in nodes(ast.Name)]
    named += [(name, x.attr) for name, x in nodes(ast.Attribute)]
    return {name for name, word in named if word in words}


def defined_in(tree):
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign):
            yield from (x.id for x in ast.walk(statement.targets[0]) if isinstance(x, ast.Name))


def test_two_modules_never_share_a_name():
    files = Counter(name.partition("/")[2] for name in TREES)
    public = Counter(x for tree in TREES.values() for x in defined_in(tree) if x[0] != "_")
    assert [name for name, count in files.items() if count > 1] == []
    assert [name for name, count in public.items() if count > 1] == []


def test_no_module_uses_the_private_names_of_another():
    imported = [(name, x.name) for name, node in nodes(ast.ImportFrom) for x in node.names]
    assert [pair for pair in imported if pair[1].startswith("_")] == []
    own = {(name, x.name) for name, x in nodes(ast.FunctionDef)}
    own |= {(name, x.target.id) for name, x in nodes(ast.AnnAssign) if hasattr(x.target, "id")}
    own |= {(name, x.attr) for name, x in nodes(ast.Attribute) if isinstance(x.ctx, ast.Store)}
    used = {(name, x.attr) for name, x in nodes(ast.Attribute) if re.match("_[a-z]", x.attr)}
    assert used - own == set()
    for template in (Path(gb.__file__).parent / "templates").glob("*.html"):
        assert not re.search(r"\w\._[a-z]", template.read_text("utf-8")), template


def test_only_report_knows_html_and_only_cli_knows_flags_or_prints():
    markup = {name for name, text in texts() if re.search(r"</?(p|div|table|td|style)\b", text)}
    flags = {name for name, text in texts() if re.search(r"(?<![\w-])--[a-z]", text)}
    assert {name.partition("/")[0] for name in markup} == {"report"}
    assert {name.partition("/")[0] for name in flags | users_of("click")} == {"cli"}
    assert users_of("print") == {"support/errors"}  # `refusal`, with which the book shows one
    assert {x for x in users_of("stderr", "stdout") if x[:3] != "cli"} == {"support/progress"}


def test_every_keyword_in_a_message_has_a_flag():
    commands = [*main.commands.values(), *main.commands["design"].commands.values()]
    options = [x for command in commands for x in command.params if isinstance(x, click.Option)]
    flags = {flag for option in options for flag in option.opts}
    keywords = {found[0] for _, text in texts() for found in KEYWORD.finditer(text)}
    assert len(keywords) > 20
    assert set(re.findall(r"--[a-z-]+", in_flags(" ".join(keywords)))) <= flags


def test_no_other_code_asks_which_model_it_is():
    assert {name for name, text in texts() if text in ("pcm", "rsm")} - {"calibration/models"} == {
        "calibration/calibrate",  # these three give "pcm" as an argument's default
        "calibration/invariance",
        "cli/fit_options",
    }
    for name, comparison in nodes(ast.Compare):
        assert not re.search("'pcm'|'rsm'|PARTIAL_CREDIT|RATING_SCALE", ast.unparse(comparison)), (
            name
        )


def test_likelihoods_see_only_statistics_and_fitting_never_screens():
    assert not users_of("Responses") & {
        "calibration/cml",
        "calibration/mml",
        "calibration/likelihood",
    }
    for fit in (cml.fit_cml, mml.fit_mml):
        assert "Statistics" in str(next(iter(inspect.signature(fit).parameters.values())))
    from_1 = gb.Responses.of(occasions()[0] + 1)
    assert fitting.fit_items(from_1).findings == ()
    assert [finding.code for finding in screening.screen_codes(from_1)] == ["lowest"]
    assert direction.screen_direction(gb.Responses.of(occasions()[0]), BANK) == []


def test_cells_are_checked_in_one_place_and_only_one_module_uses_attrs():
    assert users_of("checked_scores") == {"model/scoring"}
    assert users_of("apply_scoring") == {"model/responses"}
    assert users_of("attrs") == {"model/frames"}


def test_polynomials_and_normal_weights_each_have_one_home():
    assert users_of("_multiply_out") == {"model/symmetric"}
    assert users_of("convolve", "polymul") == {"change/groups"}  # which sums people, not items
    half_square = re.compile(r"-\(?[\w.]*z ?\*\* ?2\)? / 2")
    assert {x for x, tree in TREES.items() if half_square.search(ast.unparse(tree))} == {
        "model/population"
    }


OPENED = []
sys.addaudithook(lambda event, details: OPENED.append(str(details[0])) if event == "open" else None)
CALIBRATE = (
    "calibrate a.csv --person id --time visit --items q* --group arm --checks --report r.html"
)


@pytest.mark.parametrize(
    "command",
    [
        f"{CHANGE} --arm arm --control a --reference control --report r.html --save-bank b.csv",
        f"{CHANGE} --bank bank.csv --highest 3 --reverse q1 --trust-direction --report r.html",
        f"{CALIBRATE} --plot map.png",
        f"{CALIBRATE} --model rsm",
        f"{CALIBRATE} --method mml",
        f"{CALIBRATE} --anchors anchors.csv",
    ],
)
def test_a_command_opens_each_file_checks_each_cell_and_makes_each_fit_once(
    command, in_empty_folder, monkeypatch
):
    save(stacked(*occasions(200)).assign(arm=np.resize(["a", "b"], 400)))
    BANK[["q1", "q2", "q3"]].to_csv("anchors.csv")
    cells, fits = [], []

    def checked_scores(table, *others):
        cells.append(table.size)
        return coding.checked_scores(table, *others)

    def recorded(fit):
        def record(statistics, model):
            totals = [x.category_totals.tobytes() for x in np.atleast_1d(statistics)]
            fits.append((fit, *totals, model.parameters))
            return fit(statistics, model)

        return record

    monkeypatch.setattr(scoring, "checked_scores", checked_scores)
    monkeypatch.setattr(fitting, "fit_cml", recorded(cml.fit_cml))
    monkeypatch.setattr(fitting, "fit_mml", recorded(mml.fit_mml))
    OPENED.clear()
    with cProfile.Profile() as profile:
        result = run(command)
    calls = {entry.code: entry.callcount for entry in profile.getstats()}
    assert result.exit_code == 0, result.stderr
    for name in re.findall(r"a\.csv|bank\.csv|anchors\.csv", command):
        assert OPENED.count(name) == 1
    assert sum(cells) == 400 * 9
    assert len(fits) == len(set(fits)) > 2
    assert calls[residuals.item_fit_in_modules.__code__] == 1
