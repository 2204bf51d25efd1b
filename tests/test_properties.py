"""Two promises that must hold under every combination of options."""

import tempfile
from contextlib import chdir

import numpy as np
import pandas as pd
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from trials import BANK, occasions, run

import gainbook as gb

STUDIES = st.fixed_dictionaries(
    {
        "seed": st.integers(0, 50),
        "waves": st.sampled_from([2, 2, 3]),
        "lowest": st.sampled_from([0, 1]),
        "reverse": st.sampled_from([[], ["q2", "q7"]]),
        "skipped": st.sampled_from([0, 0.05]),
        "quirk": st.sampled_from(
            ["none", "constant item", "unused top", "unused middle", "dropout"]
        ),
        "better": st.sampled_from([None, "higher", "lower"]),
        "arms": st.booleans(),
    }
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "method": st.sampled_from(["blaker", "mid-p", "randomized"]),
        "alternative": st.sampled_from(["greater", "less"]),
        "alpha": st.just(0.1),
        "adjust": st.sampled_from(["holm", "benjamini-hochberg"]),
        "include": st.sampled_from(["room", "fuzzy", "classical"]),
        "forms": st.sampled_from(["fixed", "adaptive"]),
    },
)


def simulated_scores(study):
    rng = np.random.default_rng(study["seed"])
    tables = [*occasions(seed=study["seed"]), occasions(seed=study["seed"] + 1)[1]]
    quirk = {
        "none": lambda x: x,
        "constant item": lambda x: x.assign(q4=1),
        "unused top": lambda x: x.assign(q9=x.q9.clip(upper=2)),
        "unused middle": lambda x: x.assign(q5=x.q5.replace(1, 2)),
        "dropout": lambda x: x[rng.random(len(x)) < 0.9],
    }[study["quirk"]]
    tables = [quirk(x.mask(rng.random(x.shape) < study["skipped"])) for x in tables]
    return {f"t{wave}": table for wave, table in enumerate(tables[: study["waves"]])}


def arms_of(ids):
    return pd.Series(np.where(ids.astype(int) % 2, "drug", "placebo"), ids)


def command_for(study, options):
    """Write the study's file as it would be typed, and give the command that reads it."""
    scores = pd.concat(simulated_scores(study), names=["visit"])
    scores[study["reverse"]] = 3 - scores[study["reverse"]]
    typed = (scores + study["lowest"]).fillna(99)
    typed.assign(arm=arms_of(typed.index.get_level_values("id")).to_numpy()).to_csv("a.csv")
    later = ",".join(f"t{wave}" for wave in range(1, study["waves"]))
    flags = {
        **options,
        "lowest": study["lowest"],
        "highest": study["lowest"] + 3,
        "reverse": ",".join(study["reverse"]) or None,
        "better": study["better"],
        "arm": "arm" if study["arms"] else None,
    }
    given = " ".join(f"--{name} {value}" for name, value in flags.items() if value is not None)
    where = f"--person id --time visit --pre t0 --post {later} --items q*"
    return f"change a.csv {where} --missing 99 --seed 1 {given}"


def persons_of(command):
    result = run(f"{command} --out v.csv")
    assume("No finite estimates" not in result.stderr)
    assert result.exit_code == 0, result.stderr
    return pd.read_csv("v.csv", dtype={"id": object}, index_col="id")


@settings(max_examples=25)
@given(STUDIES, OPTIONS, st.booleans())
def test_the_command_equals_python(study, options, with_bank):
    """Python is given the scores as they were simulated, and never sees the file."""
    assume(not with_bank or study["quirk"] in ("none", "dropout"))
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        BANK.to_csv("bank.csv")
        by_command = persons_of(command_for(study, options) + " --bank bank.csv" * with_bank)
    waves = simulated_scores(study)
    arms = arms_of(occasions()[0].index) if study["arms"] else None
    keywords = {"bank": BANK if with_bank else None, "better": study["better"], "arms": arms}
    if len(waves) == 2:
        result = gb.assess_change(*waves.values(), rng=1, **keywords, **options)
    else:
        result = gb.assess_waves(waves, rng=1, **keywords, **options)
    by_python = result.persons.fillna(np.nan)
    pd.testing.assert_frame_equal(
        by_command, by_python, check_dtype=False, check_index_type=False, rtol=1e-8, atol=1e-9
    )


@settings(max_examples=15)
@given(STUDIES, OPTIONS, st.sampled_from(["b.csv", "b.xlsx"]))
def test_a_saved_bank_reproduces_its_verdicts(study, options, bank_file):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        command = command_for(study, options)
        first = persons_of(f"{command} --save-bank {bank_file}")
        again = persons_of(f"{command} --bank {bank_file} --save-bank again.csv")
        third = persons_of(f"{command} --bank again.csv")
    for later in (again, third):
        pd.testing.assert_frame_equal(later, first, rtol=1e-8, atol=1e-9)
