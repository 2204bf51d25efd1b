"""Run gainbook beside its peers on one thread, check that they agree, and print Markdown tables."""

import os

# The libraries read these as they load, here and in every process that we start.
for variable in ("OPENBLAS", "OMP", "MKL", "RAYON"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"
if hasattr(os, "sched_setaffinity"):  # pandas reads CSV files on as many cores as it may use
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import calibration
import click
import commands
import exact_tests
import pandas as pd
import wide

PARTS = ("exact", "calibration", "commands", "wide")


def show(title: str, table: pd.DataFrame) -> None:
    def cell(x: object) -> str:
        if not isinstance(x, float):
            return "" if x is None else str(x)
        return (
            "" if x != x else f"{float(f'{x:.3g}'):,.0f}" if x >= 100 else f"{x:.{2 + (x >= 10)}g}"
        )

    rule = ["--:" if kind.kind in "if" else "---" for kind in table.dtypes]
    lines = [list(table.columns), rule, *table.map(cell).to_numpy().tolist()]
    print(
        f"\n### {title}\n",
        *("| " + " | ".join(line) + " |" for line in lines),
        sep="\n",
        flush=True,
    )


def against_peers(runs: pd.DataFrame, limit: float) -> tuple[pd.DataFrame, list[str]]:
    """gainbook beside the fastest peer, or the time limit if none finished; and disagreements."""
    rows, faults = [], []
    for (method, work), group in runs.groupby(["method", "work"]):
        _, least, aim, tolerance = calibration.METHODS[str(method)]
        ours, peers = group.iloc[0], group[1:].sort_values("ms")
        if peers.empty:
            continue
        best = peers.iloc[0].fillna({"ms": 1000 * limit})
        name = best["program"] if peers["ms"].notna().any() else f"none within {limit:g} s"
        times = {
            "ms": ours["ms"],
            "MB": ours["MB"],
            "fastest peer": name,
            "its ms": best["ms"],
            "its MB": best["MB"],
        }
        goals = {"ratio": best["ms"] / ours["ms"], "at least": least, "aim": aim}
        rows.append({"work": f"{str(method).upper()}, {work}", **times, **goals})
        if peers["difference"].min() > tolerance:
            faults.append(f"No peer agrees on {method} {work}.")
    return pd.DataFrame(rows, columns=None if rows else ["work", "ratio", "at least"]), faults


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--rscript", multiple=True, help="An Rscript in which to look for peers. Repeatable.")
@click.option("--limit", default=40.0, help="Seconds after which a peer is stopped.")
def main(parts: tuple[str, ...], rscript: tuple[str, ...], limit: float) -> None:
    """Time these parts, by default all. It fails if answers differ or a target is missed."""
    parts, faults = parts or PARTS, list[str]()
    libraries = ", ".join(f"{x} {version(x)}" for x in ("numpy", "scipy", "pandas"))
    print(f"{platform.machine()}, Python {platform.python_version()}, {libraries}")
    with tempfile.TemporaryDirectory() as name:
        folder, tables = Path(name), []
        if "exact" in parts:
            tables.append(pd.DataFrame(exact_tests.rows()))
            show("Exact tests", tables[-1])
        if "calibration" in parts:
            programs = calibration.find_programs([*rscript, "Rscript"])
            print("\n" + ", ".join(f"{name} {found[1]}" for name, found in programs.items()))
            show("Every fit", runs := pd.DataFrame(calibration.rows(programs, folder, limit)))
            table, faults = against_peers(runs, limit)
            show("Calibration", table)
            tables.append(table)
        for table in tables:
            faults += [
                f"Missed: {x}." for x in table["work"][~(table["ratio"] >= table["at least"])]
            ]
        if "commands" in parts:
            show("Commands", table := pd.DataFrame(commands.rows(folder)))
            faults += [
                f"Missed: {x}."
                for x in table["work"][(table["ratio"] > table["at most"]) | (table["MB"] > 3000)]
            ]
        for group in wide.GROUPS if "wide" in parts else ():
            show(str(group.__doc__), table := pd.DataFrame(wide.rows(group, folder)))
            faults += [
                f"Over 2 s: {x}."
                for x in table["work"][table["usual s"] > 2]
                if x != "optimize_design"
            ]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
