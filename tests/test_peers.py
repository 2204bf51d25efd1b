"""Simulated and real answers, against dexter, psychotools, eRm, TAM and mirt.

The simulated answers and the peers' results on them are in tests/peers. The real ones have the same
layout in ../shared/reference, and their cases are skipped without it.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gainbook as gb

COMPLETE = ["rasch", "partial_credit", "rating_scale"]
SIMULATED = [*COMPLETE, "booklets", "missing"]
AGGRESSION = ["verbal_aggression_dich", "verbal_aggression_poly"]


@pytest.fixture
def folder(name, request):
    if name in SIMULATED:
        return Path(__file__).with_name("peers")
    return request.getfixturevalue("shared") / "reference"


@pytest.fixture
def answers(name, folder):
    return pd.read_csv(folder / f"{name}.csv")


@pytest.fixture
def peers(name, folder):
    return json.loads((folder / f"{name}.json").read_text("utf-8"))


def close(ours, theirs, tolerance):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)


def close_by_item(table, rows, tolerance):
    """Compare a table of items by steps with a peer's rows, which end at each item's last step."""
    ours = [row[np.isfinite(row)] for row in table.to_numpy()]
    assert [len(row) for row in ours] == [len(row) for row in rows]
    close(np.concatenate(ours), np.concatenate(rows), tolerance)


def check_cml(fit, peer):
    close_by_item(fit.bank.thresholds, peer["thresholds"], 1e-6)
    close_by_item(fit.se, peer["se"], 1e-6)
    close(fit.loglik, peer["loglik"], 1e-6)


@pytest.mark.parametrize("name", [*SIMULATED, *AGGRESSION, "math_exam", "conspiracist"])
def test_cml(answers, peers):
    check_cml(gb.calibrate(answers), peers["cml"])


@pytest.mark.parametrize("name", ["rating_scale", "missing", "verbal_aggression_poly"])
def test_rating_scale(answers, peers):
    check_cml(gb.calibrate(answers, model="rsm"), peers["cml_rsm"])


@pytest.mark.parametrize("name", [*SIMULATED, *AGGRESSION])
def test_mml(answers, peers):
    fit = gb.calibrate(answers, method="mml")
    peer = peers["mml"]
    # The peers measure each threshold from the population's mean.
    close_by_item(fit.bank.thresholds - fit.mean, peer["thresholds"], 1e-5)
    close(fit.sd**2, peer["variance"], 1e-5)
    close(fit.loglik, peer["loglik"], 1e-5)

    cov = fit.cov.to_numpy()
    thresholds = slice(-2)  # the population's mean and standard deviation come last
    mean = -2
    variances = cov.diagonal()[thresholds] + cov[mean, mean] - 2 * cov[mean, thresholds]
    close(np.sqrt(variances), np.concatenate(peer["se_observed_information"]), 1e-4)


@pytest.mark.parametrize("name", [*COMPLETE, *AGGRESSION])
def test_person_tables(answers, peers):
    bank = gb.calibrate(answers).bank
    peer = peers["persons"]

    ml = gb.person_estimates(bank, "ml")
    non_extreme = slice(1, -1)
    close(ml.theta.iloc[non_extreme], peer["ml"][non_extreme], 1e-6)
    close(ml.se.iloc[non_extreme], peer["ml_se"][non_extreme], 1e-6)
    assert ml.theta.iloc[[0, -1]].tolist() == [-np.inf, np.inf]

    wle = gb.person_estimates(bank, "wle")
    close(wle.theta, peer["wle"], 1e-6)
    close(wle.se, peer["wle_se"], 1e-6)


@pytest.mark.parametrize("name", [*COMPLETE, *AGGRESSION, "math_exam"])
def test_andersen(answers, peers):
    test = gb.andersen_test(answers)
    peer = peers["andersen_lr"]
    assert test.df == peer["df"]
    assert list(test.left_out) == list(np.ravel(peer["items_dropped"]))
    assert [fit.rows for fit in test.fits.values()] == peer["group_n"]
    close(test.statistic, peer["LR"], 1e-5)
    close(test.p, peer["p"], 1e-5)


@pytest.mark.parametrize("name", [*SIMULATED, *AGGRESSION, "math_exam"])
def test_classical_fit(answers, peers):
    ours = gb.item_fit(answers, gb.calibrate(answers).bank)
    peer = peers["item_fit"]
    for kind in ("infit", "outfit"):
        close(ours[f"classical_{kind}"], peer[f"{kind}_msq"], 2e-4)
        close(ours[f"classical_{kind}_z"], peer[f"{kind}_z"], 2e-3)


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_real_designs_calibrate(shared, method):
    data = shared / "data"
    khan = pd.read_csv(data / "khan_quizzes_long.csv").pivot(
        index=["participant", "quiz"], columns="qID", values="accuracy"
    )
    tables = {
        35: pd.read_csv(data / "pisa2009_usa_math.csv").iloc[:, 3:],
        28: pd.read_csv(data / "ecpe.csv", index_col="id"),
        9: gb.nhanes_phq9(),
        38: khan,
    }
    for items, answers in tables.items():
        fit = gb.calibrate(answers, method=method)
        assert len(fit.bank) == items and (fit.se[1] < 1.1).all()
    assert "same answer: 14." in str(fit)


def test_the_books_pisa_population(shared):
    fit = gb.calibrate(
        pd.read_csv(shared / "data" / "pisa2009_usa_math.csv").iloc[:, 3:], method="mml"
    )
    close([fit.mean, fit.sd], [-0.45, 1.17], 0.02)


def test_waves_that_share_no_item(shared):
    pie = pd.read_csv(shared / "data" / "pie_long.csv", dtype={"student": str})
    assert {"baseline", "end_of_unit"} < set(pie.time)
    waves = pie[pie.time.isin(["baseline", "end_of_unit"])].pivot(
        index=["student", "time"], columns="task", values="score"
    )
    with pytest.raises(gb.InputError, match="sets that no one's answers connect"):
        gb.calibrate(waves)
