"""The outside data, scored."""

import pandas as pd

import gainbook as gb

CESD = [f"cesd{i:02}" for i in range(1, 21)]
CESD_REVERSED = ["cesd04", "cesd08", "cesd12", "cesd16"]
CALM = "calm secure at.ease rested comfortable confident relaxed content joyful pleasant"


def by_visit(table, person, time, visits, items, **scoring):
    tables = [table[table[time] == visit].drop_duplicates(person) for visit in visits]
    return [gb.score(own.set_index(person)[items], **scoring) for own in tables]


def two_halves(table):
    """One occasion's people, paired at random, stand in for a retest."""
    table = table.dropna(how="all")
    half = len(table) // 2
    ids = pd.RangeIndex(half, name="id")
    return [table[:half].set_axis(ids), table[half : 2 * half].set_axis(ids)]


def depression_trials(folder):
    """Each trial's name, and its CES-D scores by occasion."""
    trial = pd.read_csv(folder / "ahi-cesd.csv")
    scoring = {"lowest": 1, "highest": 4, "reverse": CESD_REVERSED}
    yield "CES-D", by_visit(trial, "id", "occasion", range(6), CESD, **scoring)

    letters = {f"F1{chr(ord('A') + i)}": item for i, item in enumerate(CESD)}
    clinic = pd.read_csv(folder / "help_cesd.csv").rename(columns=letters)
    months = range(0, 25, 6)
    yield "HELP", by_visit(clinic, "ID", "TIME", months, CESD, highest=3, reverse=CESD_REVERSED)


def retests(folder):
    """Each rightly scored real set, as two tables of scores."""
    for name, waves in depression_trials(folder):
        yield name, waves[:2]
    trial = pd.read_csv(folder / "ahi-cesd.csv")
    happiness = list(trial.filter(regex=r"ahi\d"))
    yield "AHI", by_visit(trial, "id", "occasion", (0, 1), happiness, lowest=1, highest=5)

    extravert = [f"V{i}" for i in (5, 15, 20, 29, 32, 34, 37, 41, 51)]
    for name, highest, reverse in (("sai", 4, CALM.split()), ("epi", 2, extravert)):
        table = pd.read_csv(folder / f"{name}_retest.csv")
        items = list(table.columns[3:])
        scoring = {"lowest": 1, "highest": highest, "reverse": reverse}
        yield name, by_visit(table, ["study", "id"], "time", (1, 2), items, **scoring)

    cheerful = [f"depr{i:02}" for i in (2, 5, 6, 11, 12, 14, 16, 17, 18, 20)]
    waves = [pd.read_csv(folder / f"keng_wave{i}.csv", index_col="id") for i in (1, 2)]
    scoring = {"lowest": 1, "highest": 4, "reverse": cheerful}
    yield "Keng", [gb.score(wave.filter(like="depr"), **scoring) for wave in waves]

    wide = pd.read_csv(folder / "forbes_phq9_gad7_wide.csv").rename_axis("id")
    for scale in ("PHQ", "GAD"):
        waves = [wide.filter(regex=f"{scale}.*t{wave}") for wave in (1, 2)]
        yield scale, [wave.set_axis(waves[0].columns, axis=1) for wave in waves]

    quizzes = pd.read_csv(folder / "khan_quizzes_long.csv")
    by_quiz = quizzes.pivot_table("accuracy", ["quiz", "participant"], "qID")
    yield "Khan", [by_quiz.loc[quiz] for quiz in (0, 2)]
    yield "ECPE", two_halves(pd.read_csv(folder / "ecpe.csv", index_col="id"))
    yield "PISA", two_halves(pd.read_csv(folder / "pisa2009_usa_math.csv").iloc[:, 3:])
    yield "NHANES", two_halves(gb.nhanes_phq9())
