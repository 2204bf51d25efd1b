"""Everything else that a user can call, at a usual size and at ten times that.

A job is Python or a command. It is set up for a factor of 1 and then of 10 on its size.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat
from commands import TRIAL_OPTIONS, run_gainbook
from timing import median_seconds
from workloads import random_bank, stacked, trial, workload

import gainbook as gb

Job = Callable[[], object] | str
Jobs = dict[str, Job]

# Each factor on the size, and the number of runs of a command, of which the fastest counts.
COMMAND_RUNS = {1: 3, 10: 1}


@dataclass(frozen=True)
class Group:
    """Jobs that share their inputs. `set_up` takes the factor and a folder for files."""

    title: str
    set_up: Callable[[int, Path], Jobs]


def table_jobs(factor: int, folder: Path) -> Jobs:
    form = random_bank(16 * factor, 4)
    form.to_csv(folder / "form.csv")
    pool = random_bank(40, 4)
    theta = np.linspace(-3, 3, 100)
    eta = np.c_[[0, 0.5, 1, 2]]
    return {
        **{
            f"significance_table, {method}": partial(gb.significance_table, form, method=method)
            for method in ("clopper-pearson", "mid-p", "blaker", "randomized")
        },
        **{
            f"power curves, {method}": partial(gb.power, theta, eta, form, method=method)
            for method in ("clopper-pearson", "randomized")
        },
        "detectable_change": partial(gb.detectable_change, form),
        "choose_posttest, 10 of 40 items": partial(
            gb.choose_posttest, pool, form, 10, theta=0, eta=1
        ),
        "person_estimates": partial(gb.person_estimates, form),
        "table_report": partial(gb.table_report, form),
        "table --out .csv": "table form.csv --out pairs.csv",
        "table --method blaker --report": "table form.csv --method blaker --report page.html",
    }


def write_trial(waves: dict[str, pd.DataFrame], folder: Path) -> None:
    """Write the answers in each format and shape."""
    table = stacked(waves)
    side_by_side = waves["pre"].join(waves["post"], lsuffix="_pre", rsuffix="_post")
    gb.write_table(table, folder / "a.csv")
    gb.write_table(table, folder / "a.xlsx")
    gb.write_table(table.melt(["id", "time"]), folder / "long.csv")
    gb.write_table(side_by_side, folder / "wide.csv")
    pyreadstat.write_sav(table, folder / "a.sav")
    table.to_stata(folder / "a.dta")
    table.to_parquet(folder / "a.parquet")


def people_jobs(factor: int, folder: Path) -> Jobs:
    people = 10_000 * factor
    bank = random_bank(12, 5)
    bank.to_csv(folder / "bank.csv")
    waves = trial(people, bank, missing=0.02)
    write_trial(waves, folder)
    arms = np.resize(["a", "b"], people)
    r1, r2 = (complete.sum(axis=1) for complete in trial(people, bank).values())

    test = partial(gb.change_test, r1, r2, bank)
    assess = partial(gb.assess_change, waves["pre"], waves["post"])
    result = assess(bank)
    read = partial(gb.read_answers, person="id", items="q*", time="time", occasions=["pre", "post"])
    return {
        "change_test, blaker": partial(test, method="blaker"),
        "change_test, randomized": partial(test, method="randomized", rng=1),
        "fuzzy_test": partial(gb.fuzzy_test, r1, r2, bank),
        "classical_change": partial(gb.classical_change, r1, r2, bank, reliability=0.8, sd=8),
        "group_change": partial(gb.group_change, r1, r2, bank),
        "retest_reference": partial(gb.retest_reference, r1, r2, bank),
        "assess_change, with a bank": partial(assess, bank),
        "assess_change, calibrating": assess,
        "assess_change, arms and reference, printed": lambda: str(
            assess(bank, arms=arms, control="a", reference="control")
        ),
        "assess_change, every extra, printed": lambda: str(
            assess(bank, include=["fuzzy", "room", "classical", "common"])
        ),
        "simulate": partial(gb.simulate, bank, np.zeros(people)),
        **{
            f"read_answers, {ending}": partial(read, folder / f"a{ending}")
            for ending in (".csv", ".xlsx", ".sav", ".dta", ".parquet")
        },
        "read_answers, side by side": partial(read, folder / "wide.csv", time=None),
        "read_answers, one row an answer": partial(
            read, folder / "long.csv", item_column="variable", answer_column="value"
        ),
        **{
            f"write_table, {ending}": partial(
                gb.write_table, result.persons, folder / f"out{ending}"
            )
            for ending in (".csv", ".xlsx", ".tex")
        },
        "change_report": lambda: gb.change_report(assess(bank)),
        "change": f"change a.csv {TRIAL_OPTIONS}",
        "change, from .xlsx to .xlsx": (
            f"change a.xlsx {TRIAL_OPTIONS} --bank bank.csv --out v.xlsx"
        ),
        "change --report": f"change a.csv {TRIAL_OPTIONS} --bank bank.csv --report page.html",
    }


def item_jobs(factor: int, folder: Path) -> Jobs:
    bank, answers = workload(people=2000 * factor, items=25, categories=5, missing=0.05)
    fit = gb.calibrate(answers)
    halves = np.arange(len(answers)) % 2
    gb.write_table(answers, folder / "items.csv")
    return {
        "calibrate, CML": partial(gb.calibrate, answers),
        "calibrate, MML with two groups": partial(
            gb.calibrate, answers, method="mml", groups=halves
        ),
        "calibrate, rating scale": partial(gb.calibrate, answers, model="rsm"),
        "calibrate, anchors": partial(gb.calibrate, answers, anchors=bank[bank.items[:5]]),
        "person_estimates, by person": partial(gb.person_estimates, bank, responses=answers),
        "item_fit": partial(gb.item_fit, answers, bank),
        "residual_correlations": partial(gb.residual_correlations, answers, bank),
        "andersen_test": partial(gb.andersen_test, answers, halves),
        "item_differences": partial(gb.item_differences, answers),
        "calibration_report": partial(gb.calibration_report, fit, answers),
        "calibrate --method mml": "calibrate items.csv --items q* --method mml",
        "calibrate --report": "calibrate items.csv --items q* --report page.html",
    }


def design_jobs(factor: int, folder: Path) -> Jobs:
    bank = random_bank(60 * factor, 3)
    design = gb.Design.block_interlaced(bank.items, 5).with_persons(200)
    bank.to_csv(folder / "pool.csv")
    design.to_csv(folder / "layout.csv")
    long = bank.thresholds.stack().rename_axis(["item_id", "item_score"])
    long.to_csv(folder / "dexter.csv", header=["beta"])
    search = partial(
        gb.optimize_design, bank, booklets=12 * factor, length=10, rng=1, progress=False
    )
    return {
        **{
            f"information, {method.upper()}": partial(gb.information, design, bank, method=method)
            for method in ("cml", "mml")
        },
        "diagnose_design": partial(gb.diagnose_design, design),
        "Design.balanced_blocks, 13 blocks by 4": partial(
            gb.Design.balanced_blocks, range(52 * factor), 4 * factor, 4
        ),
        "read_bank": partial(gb.read_bank, folder / "pool.csv"),
        "read_bank, from dexter": partial(gb.read_bank, folder / "dexter.csv"),
        "read_design": partial(gb.read_design, folder / "layout.csv"),
        "design_report": partial(gb.design_report, gb.information(design, bank)),
        "design evaluate --report": "design evaluate pool.csv layout.csv --report page.html",
        "optimize_design": search,
    }


GROUPS = [
    Group(
        "A form with a maximum score of 48, or of 480, which has a hundred times the pairs.",
        table_jobs,
    ),
    Group(
        "10,000 or 100,000 people, twice, on 12 items of five categories, with 2% missing.",
        people_jobs,
    ),
    Group(
        "2,000 or 20,000 people on 25 items of five categories, with 5% missing at random.",
        item_jobs,
    ),
    Group("60 or 600 items of three categories, in 12 or 120 booklets of ten.", design_jobs),
]


def rows(group: Group, folder: Path) -> Iterator[dict[str, Any]]:
    times: dict[str, list[float]] = {}
    for factor, runs in COMMAND_RUNS.items():
        for name, job in group.set_up(factor, folder).items():
            if isinstance(job, str):
                name = f"gainbook {name}"
                spent = min(run_gainbook(job, folder).seconds for _ in range(runs))
            else:
                spent = median_seconds(job, budget=0.5)
            times.setdefault(name, []).append(spent)
    for name, (usual, tenfold) in times.items():
        yield {"work": name, "usual s": usual, "tenfold s": tenfold, "growth": tenfold / usual}
