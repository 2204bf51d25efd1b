"""A simulated trial on nine items, as tables and as files in the working folder."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

import gainbook as gb
from gainbook.cli.app import main

BANK = gb.ItemBank.from_thresholds(
    {f"q{i + 1}": np.array([-1.2, 0, 1.2]) + at for i, at in enumerate(np.linspace(-1, 1, 9))}
)
WHERE = {"person": "id", "time": "visit", "items": "q*"}
CHANGE = "change a.csv --person id --time visit --pre pre --post post --items q*"


def occasions(people=60, seed=1, bank=BANK):
    """Two tables by id. People fall by a logit on average, which on this scale is good."""
    rng = np.random.default_rng(seed)
    ids = pd.Index([str(101 + i) for i in range(people)], name="id", dtype=object)
    theta = pd.Series(rng.normal(0.3, 1, people), ids)
    later = theta + rng.normal(-1, 1, people)
    return [gb.simulate(bank, level, rng=rng) for level in (theta, later)]


def stacked(before, after, names=("pre", "post")):
    table = pd.concat(dict(zip(names, (before, after), strict=True)), names=["visit"])
    return table.swaplevel().reset_index()


def save(table, name="a.csv"):
    table.to_csv(name, index=False)
    BANK.to_csv("bank.csv")
    return name


def run(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def verdicts(command):
    """The command's scores and verdicts, by id."""
    Path("v.csv").unlink(missing_ok=True)
    result = run(f"{command} --out v.csv")
    assert result.exit_code == 0, result.stderr
    table = pd.read_csv("v.csv", converters={0: str}, index_col=0)
    return outcome(table)


def outcome(persons):
    columns = persons[["pre_score", "post_score", "verdict"]].astype(object).fillna("")
    return {str(person): tuple(row) for person, row in columns.iterrows()}


def clean():
    """The right outcome for `occasions()`, from totals alone."""
    before, after = (table.sum(axis=1) for table in occasions())
    tests = gb.change_test(before, after, BANK)
    words = np.select(
        [tests.eta.isna(), tests.high < 0, tests.low > 0],
        ["no information", "improved", "worsened"],
        "no detectable change",
    )
    return outcome(pd.DataFrame({"pre_score": before, "post_score": after, "verdict": words}))


def refused(command):
    """The one message with which a command stops."""
    result = run(command)
    assert (result.exit_code, result.stdout) == (2, ""), result.stderr
    return result.stderr
