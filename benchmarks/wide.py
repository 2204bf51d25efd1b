"""Everything else that a user can call, at a usual size and at ten times that.

A job is Python or a command. It is set up for a factor of 1 and then of 10 on its size.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat
from commands import CHANGE, gainbook
from timing import seconds
from workloads import random_bank, stacked, trial, workload

import gainbook as gb

Job = Callable[[], object] | str
Jobs = dict[str, Job]


def tables(factor: int, folder: Path) -> Jobs:
    """A form with a maximum score of 48, or of 480, which has a hundred times the pairs."""
    form, pool = random_bank(16 * factor, 4), random_bank(40, 4)
    form.to_csv(folder / "form.csv")
    theta, eta = np.linspace(-3, 3, 100), np.c_[[0, 0.5, 1, 2]]
    methods = ("clopper-pearson", "mid-p", "blaker", "randomized")
    return {
        **{
            f"significance_table, {m}": partial(gb.significance_table, form, method=m)
            for m in methods
        },
        **{
            f"power curves, {m}": partial(gb.power, theta, eta, form, method=m)
            for m in methods[::3]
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


def people(factor: int, folder: Path) -> Jobs:
    """10,000 or 100,000 people, twice, on 12 items of five categories, with 2% missing."""
    bank, n = random_bank(12, 5), 10_000 * factor
    waves, arms = trial(n, bank, 0.02), np.resize(["a", "b"], n)
    (before, after), (r1, r2) = waves.values(), (x.sum(axis=1) for x in trial(n, bank).values())
    test, assess = partial(gb.change_test, r1, r2, bank), partial(gb.assess_change, before, after)
    result, table = assess(bank), stacked(waves)
    bank.to_csv(folder / "bank.csv")
    gb.write_table(table, folder / "a.csv")
    gb.write_table(table, folder / "a.xlsx")
    gb.write_table(table.melt(["id", "time"]), folder / "long.csv")
    gb.write_table(before.join(after, lsuffix="_pre", rsuffix="_post"), folder / "wide.csv")
    pyreadstat.write_sav(table, folder / "a.sav")
    table.to_stata(folder / "a.dta")
    table.to_parquet(folder / "a.parquet")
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
        "simulate": partial(gb.simulate, bank, np.zeros(n)),
        **{
            f"read_answers, {x}": partial(read, folder / f"a{x}")
            for x in (".csv", ".xlsx", ".sav", ".dta", ".parquet")
        },
        "read_answers, side by side": partial(read, folder / "wide.csv", time=None),
        "read_answers, one row an answer": partial(
            read, folder / "long.csv", item_column="variable", answer_column="value"
        ),
        **{
            f"write_table, {x}": partial(gb.write_table, result.persons, folder / f"out{x}")
            for x in (".csv", ".xlsx", ".tex")
        },
        "change_report": lambda: gb.change_report(assess(bank)),
        "change": f"change a.csv {CHANGE}",
        "change, from .xlsx to .xlsx": f"change a.xlsx {CHANGE} --bank bank.csv --out v.xlsx",
        "change --report": f"change a.csv {CHANGE} --bank bank.csv --report page.html",
    }


def items(factor: int, folder: Path) -> Jobs:
    """2,000 or 20,000 people on 25 items of five categories, with 5% missing at random."""
    bank, answers = workload(2000 * factor, 25, 5, 0.05)
    fit, halves = gb.calibrate(answers), np.arange(len(answers)) % 2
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


def designs(factor: int, folder: Path) -> Jobs:
    """60 or 600 items of three categories, in 12 or 120 booklets of ten."""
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
            f"information, {m.upper()}": partial(gb.information, design, bank, method=m)
            for m in ("cml", "mml")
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


GROUPS = [tables, people, items, designs]


def rows(group: Callable[[int, Path], Jobs], folder: Path) -> Iterator[dict[str, Any]]:
    times: dict[str, list[float]] = {}
    for factor in (1, 10):
        for name, job in group(factor, folder).items():
            if isinstance(job, str):
                name, spent = (
                    f"gainbook {name}",
                    min(gainbook(job, folder).seconds for _ in range(3 - factor // 5)),
                )
            else:
                spent = seconds(job, 0.5)
            times.setdefault(name, []).append(spent)
    for name, (usual, tenfold) in times.items():
        yield {"work": name, "usual s": usual, "tenfold s": tenfold, "growth": tenfold / usual}
