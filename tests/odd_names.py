"""Every command's report on one trial, for the `reports` fixture."""

import shlex
from contextlib import chdir

import numpy as np
import pandas as pd
from click.testing import CliRunner

import gainbook as gb
from gainbook.cli.app import main

NAMES = ["=1+1", "<b>x</b>", "</script><b>y</b>", "{=1+1}", "$_$ & 100%"]
WAVES = "answers.xlsx --person id --time time --items * --pre 0 --post 1,2 --arm arm --better lower"
COMMANDS = {
    "change": f"change {WAVES} --out verdicts.csv --save-bank bank.csv",
    "table": "table bank.csv --better lower --out pairs.xlsx",
    "calibrate": "calibrate answers.xlsx --person id --time time --items * --group arm --out b.tex",
    "search": "design search bank.csv --booklets 3 --length 6 --effort 0.1 --out layout.xlsx",
    "evaluate": "design evaluate bank.csv layout.xlsx --out se.csv",
    "compare": "design compare bank.csv layout.xlsx --out comparison.tex",
}


def write_reports(folder):
    """Each command's report, on a simulated trial whose people, items and arms have odd names."""
    rng = np.random.default_rng(1)
    bank = gb.calibrate(gb.nhanes_phq9()).bank.renamed([*NAMES, *"abcd"])
    theta = pd.Series(rng.normal(size=700), pd.Index([*NAMES, *map(str, range(695))], name="id"))
    waves = {t: gb.simulate(bank, theta - t / 2, rng=rng) for t in range(3)}
    gb.write_table(pd.concat(waves, names=["time"]), folder / "answers.xlsx")
    gb.write_table(
        pd.Series(np.resize(NAMES[:2], 700), theta.index, name="arm"), folder / "arms.xlsx"
    )
    with chdir(folder):
        for name, command in COMMANDS.items():
            command = command.replace("--arm arm", "--arm arm --arm-file arms.xlsx").replace(
                "--group arm", "--group time"
            )
            words = [*shlex.split(command), "--report", f"{name}.html"]
            result = CliRunner().invoke(main, words, catch_exceptions=False)
            assert result.exit_code == 0, result.stderr
    return folder
