"""`growth` and `regress` on simulated answers, beside TAM's latent regression.

    python benchmarks/latent.py [RSCRIPT]

If the outside data lie in ../shared, the six waves are those of the real CES-D trial.
"""

import sys
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from timing import median_seconds, run_process

import gainbook as gb

TAM_SECONDS = 150  # after about which it is stopped
REAL_TRIAL = Path(__file__).parents[2] / "shared" / "data" / "ahi-cesd.csv"
Trial = tuple[Mapping[int, pd.DataFrame], gb.ItemBank, "pd.Series[Any]"]


def even_bank(items: int) -> gb.ItemBank:
    steps = np.array([-1.0, 0.0, 1.0])
    places = np.linspace(-1, 1, items)
    return gb.ItemBank.from_thresholds({f"q{i}": x + steps for i, x in enumerate(places)})


def simulated_trial(people: int, items: int, occasions: int, skipped: float) -> Trial:
    rng = np.random.default_rng(1)
    bank = even_bank(items)
    arms = pd.Series(np.arange(people) % 2)
    start = rng.normal(0, 0.8, people)
    waves = {}
    for occasion in range(occasions):
        theta = start + rng.normal(0, 0.6, people) - 0.3 * arms * (occasion > 0)
        answers = gb.simulate(bank, theta, rng=rng)
        waves[occasion] = answers.mask(rng.random(answers.shape) < skipped)
    return waves, bank, arms


def real_trial() -> Trial:
    table = pd.read_csv(REAL_TRIAL).drop_duplicates(["id", "occasion"]).set_index("id")
    reverse = ["cesd04", "cesd08", "cesd12", "cesd16"]
    scores = gb.score(table.filter(regex=r"cesd\d"), lowest=1, highest=4, reverse=reverse)
    waves = {occasion: scores[table["occasion"] == occasion] for occasion in range(6)}
    bank = gb.assess_waves(waves).bank
    return waves, bank, table["intervention"].groupby("id").first()


def by_tam(
    rscript: str, answers: pd.DataFrame, bank: gb.ItemBank, covariates: pd.DataFrame, weights: Any
) -> list[float]:
    """Its seconds for the fit and for the errors, whether it converged, and its coefficients."""
    tables = {
        "answers": answers.astype("Int64").set_axis(range(answers.shape[1]), axis=1),
        "covariates": covariates,
        "weights": pd.DataFrame({"weight": weights}),
        "thresholds": bank.thresholds,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables.items():
            table.to_csv(Path(folder) / f"{name}.csv", index=False)
        script = Path(__file__).with_name("latent.R")
        output = run_process([rscript, script, folder, str(TAM_SECONDS)], limit=2000).output
    if output is None:
        sys.exit("TAM failed. Is it installed in that R?")
    return [float(word) for word in output.splitlines()[-1].split()]


def show(name: str, job: Callable[[], object], tam: list[float] | None = None) -> None:
    seconds = median_seconds(job)
    beside = ""
    if tam:
        fit, errors, converged = tam[:3]
        beside = (
            f"; TAM {'' if converged else 'unfinished after '}{fit:.2f} s ({fit / seconds:.1f}x)"
        )
        if errors:
            beside += f", with its errors {fit + errors:.2f} s ({(fit + errors) / seconds:.1f}x)"
    print(f"{name}: {seconds:.3f} s{beside}", flush=True)


def fit_trial(trial: Trial) -> pd.DataFrame:
    waves, bank, arms = trial
    return gb.growth(waves, bank, arms=arms, randomized=True, progress=False).means


def time_six_waves(rscript: str | None) -> None:
    trial = real_trial() if REAL_TRIAL.exists() else simulated_trial(300, 20, 6, 0)
    waves, bank, arms = trial
    tam = None
    if rscript:
        answers = pd.concat([x.reindex(arms.index) for x in waves.values()], axis=1)
        dummies = pd.get_dummies(arms, drop_first=True, dtype=int)
        tam = by_tam(rscript, answers, bank, dummies, np.ones(len(arms)))
    name = "the CES-D trial" if REAL_TRIAL.exists() else "300 simulated people"
    show(f"growth, six waves of {name}", partial(fit_trial, trial), tam)


def time_survey(rscript: str | None, people: int, items: int) -> None:
    rng = np.random.default_rng(1)
    bank = even_bank(items)
    covariates = pd.DataFrame({"age": rng.normal(size=people), "girl": np.arange(people) % 2})
    answers = gb.simulate(bank, rng.normal(covariates @ [0.3, 0.2]), rng=rng)
    weights = rng.uniform(0.5, 2, people)
    job = partial(gb.regress, answers, bank, covariates, weights=weights, progress=False)
    tam = by_tam(rscript, answers, bank, covariates, weights) if rscript else None
    if tam and abs(job().coef["estimate"] - tam[3:]).max() > 0.01:
        sys.exit("TAM's coefficients differ from ours.")
    show(f"regress, {people:,} people on {items} items", job, tam)


if __name__ == "__main__":
    rscript = sys.argv[1] if len(sys.argv) > 1 else None
    for people, items in [(1000, 10), (5000, 30), (50_000, 30)]:
        time_survey(rscript, people, items)
    for size in [
        (128, 9, 2, 0),
        (1000, 90, 2, 0.02),
        (500, 9, 20, 0),
        (100_000, 9, 3, 0),
        (100_000, 20, 3, 0.02),
    ]:
        title = "growth, {:,} people on {} items, {} occasions, {:.0%} skipped".format(*size)
        show(title, partial(fit_trial, simulated_trial(*size)))
    time_six_waves(rscript)
