"""Real answers, against dexter, psychotools, eRm, TAM and mirt."""

import json

import numpy as np
import pandas as pd
import pytest

import gainbook as gb

AGGRESSION = ["verbal_aggression_dich", "verbal_aggression_poly"]


@pytest.fixture
def load(shared):
    def load(name):
        folder = shared / "reference"
        return pd.read_csv(folder / f"{name}.csv"), json.loads(
            (folder / f"{name}.json").read_text()
        )

    return load


def close(ours, theirs, tolerance):
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    ("name", "model"),
    [
        *((name, "pcm") for name in [*AGGRESSION, "math_exam", "conspiracist"]),
        (AGGRESSION[1], "rsm"),
    ],
)
def test_cml(load, name, model):
    answers, peers = load(name)
    fit, peer = gb.calibrate(answers, model=model), peers["cml" if model == "pcm" else "cml_rsm"]
    close(fit.bank.thresholds, peer["thresholds"], 1e-6)
    close(fit.se, peer["se"], 1e-6)
    close(fit.loglik, peer["loglik"], 1e-6)


@pytest.mark.parametrize("name", AGGRESSION)
def test_mml(load, name):
    answers, peers = load(name)
    fit, peer = gb.calibrate(answers, method="mml"), peers["mml"]
    close(fit.bank.thresholds - fit.mean, peer["thresholds"], 1e-5)
    close([fit.sd**2, fit.loglik], [peer["variance"], peer["loglik"]], 1e-5)
    cov = fit.cov.to_numpy()
    moved = cov.diagonal()[:-2] + cov[-2, -2] - 2 * cov[-2, :-2]
    close(np.sqrt(moved), np.ravel(peer["se_observed_information"]), 1e-4)


@pytest.mark.parametrize("name", AGGRESSION)
def test_person_tables(load, name):
    answers, peers = load(name)
    bank, peer = gb.calibrate(answers).bank, peers["persons"]
    ml, wle = (gb.person_estimates(bank, method) for method in ("ml", "wle"))
    close(ml[1:-1].T, [peer["ml"][1:-1], peer["ml_se"][1:-1]], 1e-6)
    close(wle.T, [peer["wle"], peer["wle_se"]], 1e-6)
    assert ml.theta.iloc[[0, -1]].tolist() == [-np.inf, np.inf]


@pytest.mark.parametrize("name", [*AGGRESSION, "math_exam"])
def test_andersen_and_classical_fit(load, name):
    answers, peers = load(name)
    test, peer = gb.andersen_test(answers), peers["andersen_lr"]
    assert (test.df, list(test.left_out)) == (peer["df"], list(np.ravel(peer["items_dropped"])))
    assert [fit.rows for fit in test.fits.values()] == peer["group_n"]
    close([test.statistic, test.p], [peer["LR"], peer["p"]], 1e-5)
    ours, peer = gb.item_fit(answers, gb.calibrate(answers).bank), peers["item_fit"]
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
