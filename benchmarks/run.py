"""Run gainbook beside its peers on one thread, check that they agree, and print Markdown tables."""

import os

# The libraries read these as they load, here and in every process that we start.
for variable in ("OPENBLAS", "OMP", "MKL", "RAYON"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"
if hasattr(os, "sched_setaffinity"):  # pandas reads CSV files on as many cores as it may use
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import math
import platform
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import calibration
import click
import commands
import exact_tests
import pandas as pd
import wide

PARTS = ("exact", "calibration", "commands", "wide")
MOST_MEGABYTES = 3000  # for a command, so that it runs on a laptop
MOST_SECONDS = 2  # for a job of the usual size, so that it feels interactive


def cell_text(value: object) -> str:
    """A number to two significant digits, or three from 10 on. A missing value is blank."""
    if value is None:
        return ""
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    if value >= 100:
        rounded = float(f"{value:.3g}")
        return f"{rounded:,.0f}"
    if value >= 10:
        return f"{value:.3g}"
    return f"{value:.2g}"


def show(title: str, table: pd.DataFrame) -> None:
    alignments = ["--:" if dtype.kind in "if" else "---" for dtype in table.dtypes]
    lines = [list(table.columns), alignments, *table.map(cell_text).to_numpy().tolist()]
    print(f"\n### {title}\n")
    for cells in lines:
        print("| " + " | ".join(cells) + " |", flush=True)


def beside_fastest_peer(
    ours: "pd.Series[Any]", peers: pd.DataFrame, limit: float
) -> dict[str, Any]:
    """gainbook's fit beside the fastest peer's, or beside the time limit if none finished."""
    fastest = peers.sort_values("ms").iloc[0]
    if pd.isna(fastest["ms"]):
        name = f"none within {limit:g} s"
        its_ms = 1000 * limit
    else:
        name = fastest["program"]
        its_ms = fastest["ms"]
    targets = calibration.METHODS[ours["method"]]
    return {
        "work": f"{ours['method'].upper()}, {ours['work']}",
        "ms": ours["ms"],
        "MB": ours["MB"],
        "fastest peer": name,
        "its ms": its_ms,
        "its MB": fastest["MB"],
        "ratio": its_ms / ours["ms"],
        "at least": targets.least_ratio,
        "aim": targets.aimed_ratio,
    }


def against_peers(runs: pd.DataFrame, limit: float) -> tuple[pd.DataFrame, list[str]]:
    """A row for each fit that has a peer, and a fault for each on which no peer agrees."""
    rows = []
    faults = []
    for (method, work), group in runs.groupby(["method", "work"]):
        ours = group.iloc[0]
        peers = group.iloc[1:]
        if peers.empty:
            continue
        rows.append(beside_fastest_peer(ours, peers, limit))
        if peers["difference"].min() > calibration.METHODS[str(method)].tolerance:
            faults.append(f"No peer agrees on {method} {work}.")
    if not rows:
        return pd.DataFrame(columns=["work", "ratio", "at least"]), faults
    return pd.DataFrame(rows), faults


def missed_ratios(table: pd.DataFrame) -> list[str]:
    reached = table["ratio"] >= table["at least"]  # false for a failed run, which has no ratio
    return [f"Missed: {work}." for work in table["work"][~reached]]


def check_exact_tests() -> list[str]:
    """Print this part's table and return its faults, as each `check_` function does."""
    table = pd.DataFrame(exact_tests.rows())
    show("Exact tests", table)
    return missed_ratios(table)


def check_calibration(folder: Path, rscripts: Sequence[str], limit: float) -> list[str]:
    programs = calibration.find_programs(rscripts)
    print("\n" + ", ".join(f"{name} {program.version}" for name, program in programs.items()))
    runs = pd.DataFrame(calibration.rows(programs, folder, limit))
    show("Every fit", runs)
    table, disagreements = against_peers(runs, limit)
    show("Calibration", table)
    return disagreements + missed_ratios(table)


def check_commands(folder: Path) -> list[str]:
    table = pd.DataFrame(commands.rows(folder))
    show("Commands", table)
    too_slow = table["ratio"] > table["at most"]
    too_large = table["MB"] > MOST_MEGABYTES
    return [f"Missed: {work}." for work in table["work"][too_slow | too_large]]


def check_wide(folder: Path) -> list[str]:
    faults = []
    for group in wide.GROUPS:
        table = pd.DataFrame(wide.rows(group, folder))
        show(group.title, table)
        for work in table["work"][table["usual s"] > MOST_SECONDS]:
            if work != "optimize_design":  # a search has a time budget of its own
                faults.append(f"Over {MOST_SECONDS} s: {work}.")
    return faults


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--rscript", multiple=True, help="An Rscript in which to look for peers. Repeatable.")
@click.option("--limit", default=40.0, help="Seconds after which a peer is stopped.")
def main(parts: tuple[str, ...], rscript: tuple[str, ...], limit: float) -> None:
    """Time these parts, by default all. It fails if answers differ or a target is missed."""
    parts = parts or PARTS
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "pandas"))
    print(f"{platform.machine()}, Python {platform.python_version()}, {libraries}")
    faults = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "exact" in parts:
            faults += check_exact_tests()
        if "calibration" in parts:
            faults += check_calibration(folder, [*rscript, "Rscript"], limit)
        if "commands" in parts:
            faults += check_commands(folder)
        if "wide" in parts:
            faults += check_wide(folder)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
