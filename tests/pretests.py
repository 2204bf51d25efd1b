"""A simulated pretest: 120 new and 30 known items, for two grades."""

from pathlib import Path

import numpy as np
import pandas as pd

import gainbook as gb

AREAS = ["number", "algebra", "geometry", "data"]
NEW_TESTLETS = [8, 8, 7, 6, 6, 5, 5, 4, 4, 4, *[3] * 5, *[2] * 8, *[1] * 32]
KNOWN_TESTLETS = [4, 3, 3, 2, 2, *[1] * 16]
MEANS = {"4": -0.4, "5": 0.4}
GROUPS = ["4"] * 6 + ["5"] * 6
LIMITS = {
    "minutes": (35, 45),
    "content": (4, 10),
    "known": (4, 8),
    ("grade", "5"): {"4": (None, 0)},
    ("grade", "4"): {"5": (None, 0)},
}


def pretest(seed=1):
    """The true bank, a calibration of its last 30 items, and the items' attributes."""
    rng = np.random.default_rng(seed)
    sizes = [*NEW_TESTLETS, *KNOWN_TESTLETS]
    testlet = np.repeat(np.arange(len(sizes)), sizes)
    level = rng.normal(0, 0.8, len(sizes))
    grade = np.select([level < -0.7, level > 0.7], ["4", "5"], "both")
    attributes = pd.DataFrame(
        {
            "cluster": [f"T{n}" for n in testlet],
            "content": np.resize(AREAS, len(sizes))[testlet],
            "grade": grade[testlet],
            "minutes": rng.choice([1, 1.5, 2], 150),
        },
        pd.Index([f"n{n}" for n in range(120)] + [f"k{n}" for n in range(30)], name="item"),
    )
    difficulties = level[testlet] + rng.normal(0, 0.5, 150)
    difficulties -= difficulties[120:].mean()  # the scale of the known items' calibration
    bank = gb.ItemBank.from_thresholds(pd.Series(difficulties, attributes.index))
    return bank, calibrated(bank[bank.items[120:]], rng), attributes


def calibrated(bank, rng):
    return gb.calibrate(gb.simulate(bank, rng.normal(size=1000), rng=rng)).bank


def planned(bank, known, attributes, **options):
    return gb.optimize_design(
        bank,
        booklets=12,
        known=known,
        attributes=attributes,
        limits=LIMITS,
        clusters=attributes.groupby("cluster").groups,
        groups=GROUPS,
        mean=MEANS,
        persons=300,
        progress=False,
        **{"rng": 1, **options},
    )


def write_files(bank, known, attributes):
    """Save the pretest in the working folder, and return the options that plan it."""
    bank[bank.items[:120]].to_csv("new.csv")
    known.to_csv("known.csv")
    attributes.to_csv("items.csv")
    attributes[["cluster"]].to_csv("testlets.csv")
    Path("limits.csv").write_text(
        "attribute,value,group,min,max\nminutes,,,35,45\ncontent,,,4,10\nknown,,,4,8\n"
        "grade,5,4,,0\ngrade,4,5,,0\n"
    )
    return (
        "new.csv --known known.csv --clusters testlets.csv --attributes items.csv "
        f"--limits limits.csv --booklets 12 --groups {','.join(GROUPS)} --mean 4=-0.4,5=0.4 "
        "--persons 300"
    )


def answers_to(design, bank, rng, means=MEANS):
    """Simulated answers to a design's booklets."""
    sizes = design.sizes.round().astype(int)
    centres = [means[group] for group in design.groups.values()] if design.groups else 0.0
    levels = rng.normal(np.resize(centres, len(sizes)).repeat(sizes))
    given = design.forms(bank.items).repeat(sizes, axis=0)
    return gb.simulate(bank, levels, rng=rng).where(given)
