"""The latent regression on one occasion, against TAM and against simulated levels."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scenarios import PHQ9
from scipy.stats import kstest, norm

import gainbook as gb

PEERS = Path(__file__).with_name("peers")


@pytest.fixture(scope="module")
def survey():
    """4,000 pupils in 100 schools, with their true levels. A tenth of the answers are skipped."""
    rng = np.random.default_rng(1)
    pupils = pd.DataFrame(
        {"sex": rng.choice(["f", "m"], 4000), "age": rng.normal(15, 2, 4000)},
        pd.Index([f"p{i}" for i in range(4000)]),
    )
    pupils["school"] = np.arange(4000) // 40
    theta = 0.5 * (pupils.sex == "m") + 0.1 * (pupils.age - 15) - 1
    theta += rng.normal(0, 0.5, 100)[pupils.school] + rng.normal(0, 0.8, 4000)
    answers = gb.simulate(PHQ9, theta, rng=rng)
    return answers.mask(rng.random(answers.shape) < 0.1), pupils, theta


def test_a_weighted_regression_on_booklets_agrees_with_tam():
    answers = pd.read_csv(PEERS / "booklets.csv")
    thresholds = json.loads((PEERS / "booklets.json").read_text("utf-8"))["cml"]["thresholds"]
    tam = json.loads((PEERS / "regression.json").read_text("utf-8"))
    bank = gb.ItemBank.from_thresholds(dict(zip(answers, thresholds, strict=True)))
    covariates = pd.DataFrame({name: tam[name] for name in ("age_less_40", "urban")})
    fit = gb.regress(answers, bank, covariates, weights=tam["weight"])
    np.testing.assert_allclose(fit.coef.estimate, tam["coefficients"], atol=1e-4)
    assert fit.sd == pytest.approx(tam["sd"], abs=1e-4)


def test_group_figures_are_those_of_the_true_levels(survey):
    answers, pupils, theta = survey
    fit = gb.regress(answers, PHQ9, pupils[["sex", "age"]])
    assert list(fit.coef.index) == ["intercept", "sex=m", "age"]
    assert (abs(fit.coef.estimate[1:] - [0.5, 0.1]) < 3 * fit.coef.se[1:]).all()
    for table, truth in [(fit.means("sex"), theta), (fit.above(0.5, "sex"), theta > 0.5)]:
        assert (abs(table.estimate - truth.groupby(pupils.sex).mean()) < 2 * table.se).all()


def test_plausible_values_are_draws_from_the_posterior():
    rng = np.random.default_rng(2)
    answers = gb.simulate(PHQ9, rng.normal(-2, 1.4, 300), rng=rng)
    fit = gb.regress(answers, PHQ9)
    draws = fit.plausible_values(3000, rng=3)
    pd.testing.assert_frame_equal(draws, fit.plausible_values(3000, rng=3))
    grid = np.linspace(-10, 5, 3001)
    prior = norm.pdf(grid, fit.coef.estimate["intercept"], fit.sd)
    totals = answers.sum(axis=1)
    for person in (totals.idxmin(), totals.idxmax(), totals.eq(3).idxmax()):
        cumulative = (prior * gb.score_distribution(PHQ9, grid)[:, int(totals[person])]).cumsum()
        chances = np.interp(draws.loc[person], grid, cumulative / cumulative[-1])
        assert kstest(chances, "uniform").pvalue > 0.01
    assert (draws > 0).mean(axis=None) == pytest.approx(fit.above(0).estimate["all"], abs=0.001)


def test_whole_weights_are_repeated_rows_and_their_scale_is_nothing(survey):
    answers, pupils, _ = (x[:500] for x in survey)
    times = np.arange(500) % 3
    rows = np.repeat(np.arange(500), times)
    repeated = [x.iloc[rows].reset_index(drop=True) for x in (answers, pupils[["sex"]])]
    plain = gb.regress(repeated[0], PHQ9, repeated[1])
    fits = [gb.regress(answers, PHQ9, pupils[["sex"]], weights=times * k) for k in (1, 1e6)]
    np.testing.assert_allclose(fits[0].coef.estimate, plain.coef.estimate, atol=1e-4)
    pd.testing.assert_frame_equal(fits[0].coef, fits[1].coef)
    assert fits[0].plausible_values(1)[1].isna().tolist() == (times == 0).tolist()


def test_clusters_and_the_banks_error_widen_the_errors(survey):
    answers, pupils, _ = survey
    plain = gb.regress(answers, PHQ9).coef
    clustered = gb.regress(answers, PHQ9, clusters=pupils.school).coef
    assert clustered.estimate.equals(plain.estimate) and clustered.se.iloc[0] > 2 * plain.se.iloc[0]
    estimated = gb.calibrate(answers[:400]).bank
    exact = gb.ItemBank.from_thresholds(estimated.thresholds)
    with_error, without = (gb.regress(answers, x).coef.se.iloc[0] for x in (estimated, exact))
    assert with_error > 1.1 * without


def test_columns_by_name_and_tables_in_any_order_agree(survey):
    answers, pupils, _ = (x[:600] for x in survey)
    by_name = gb.regress(answers.join(pupils), PHQ9, ["sex", "age"], clusters="school")
    backwards = pupils[::-1]
    by_table = gb.regress(answers, PHQ9, backwards[["sex", "age"]], clusters=backwards.school)
    pd.testing.assert_frame_equal(by_name.coef, by_table.coef)
    assert "15 clusters" in str(by_name)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, p: gb.regress(x, PHQ9, p[["age"]][1:]), "p0 has no age"),
        (lambda x, p: gb.regress(x, PHQ9, p.assign(born=2020 - p.age)), "born follows from"),
        (lambda x, p: gb.regress(x, PHQ9, p.assign(one=1)), "same for everybody"),
        (lambda x, p: gb.regress(x, PHQ9, weights=-p.age), "negative weight"),
        (lambda x, p: gb.regress(x, PHQ9, clusters=0 * p.school), "same cluster"),
        (lambda x, p: gb.regress({"a": x, "b": x}, PHQ9), "several occasions"),
        (lambda x, p: gb.regress(x[:2], PHQ9), "at least 3 people"),
        (lambda x, p: gb.regress(x, PHQ9).means("sex"), "those of a covariate"),
        (lambda x, p: gb.regress(x, PHQ9, p[["age"]]).means("age"), "holds numbers"),
        (lambda x, p: gb.regress(x, PHQ9).above(10), "not in points"),
        (lambda x, p: gb.regress(x, PHQ9).plausible_values(0), "count"),
        (
            lambda x, p: gb.regress(x.mul(p.school > 0, axis=0), PHQ9, p[["school"]].astype(str)),
            "Everyone with school 0 has the lowest",
        ),
    ],
)
def test_bad_input_names_its_cause(survey, call, message):
    answers, pupils, _ = (x[:200] for x in survey)
    with pytest.raises(gb.InputError, match=message):
        call(answers, pupils)
