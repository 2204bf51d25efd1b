"""Linear models and the test between nested fits, against eRm, enumeration and hand formulas."""

import json
import pickle
from pathlib import Path

import brute
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import gainbook as gb

PEERS = Path(__file__).parent / "peers"
ERM = json.loads((PEERS / "linear.json").read_text("utf-8"))
W = pd.DataFrame({"u": [0, 1, 2, 0, 1], "v": [0, 0, 1, 1, 1]}, list("abcde"))
BANK = gb.ItemBank.from_thresholds(W @ pd.Series({"u": 0.7, "v": -0.6}))
RNG = np.random.default_rng(1)
ANSWERS = gb.simulate(BANK, RNG.normal(0, 1.2, 300), rng=RNG)
GROUPS = np.resize(["x", "y"], 300)


@pytest.mark.parametrize("name", ["rasch", "partial_credit", "rating_scale", "missing"])
def test_lltm_and_lpcm_agree_with_erm(name):
    peer = ERM[name]
    design = pd.DataFrame(peer["design"]).set_index(["item", "step"])
    fit = gb.calibrate(pd.read_csv(PEERS / f"{name}.csv"), model=design[::-1])
    assert list(fit.coef.index) == list(design.columns)
    assert abs(fit.coef["estimate"] - peer["estimate"]).max() < 1e-4
    assert abs(fit.coef["se"] - peer["se"]).max() < 1e-4
    assert abs(fit.loglik - peer["loglik"]) < 1e-4


def test_mml_is_the_peak_of_the_plain_marginal_likelihood():
    rows = ANSWERS[:60].to_numpy(float)

    def deviance(x):
        betas = np.column_stack([np.zeros(5), -(W - W.mean()) @ x[:2]])
        return -brute.marginal_loglik(betas, rows, np.full(60, x[2]), np.full(60, x[3]))

    fit = gb.calibrate(ANSWERS[:60], model=W, method="mml")
    peak = np.array([*fit.coef["estimate"], fit.mean, fit.sd])
    assert np.isclose(-deviance(peak), fit.loglik)
    assert abs(optimize.approx_fprime(peak, deviance, 1e-6)).max() < 1e-3
    curvature = optimize.approx_fprime(
        peak, lambda x: optimize.approx_fprime(x, deviance, 1e-4), 1e-4
    )
    assert np.allclose(fit.coef["se"], np.sqrt(np.linalg.inv(curvature).diagonal()[:2]), rtol=2e-3)


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_a_columns_unit_and_origin_change_only_its_coefficient(method):
    fit = gb.calibrate(ANSWERS, model=W, method=method)
    other = gb.calibrate(ANSWERS, model=W * [1e7, 1e-6] + [0, 1e-3], method=method)
    assert np.allclose(other.coef.mul([1e7, 1e-6], axis=0), fit.coef)
    assert np.allclose(other.bank.thresholds[1], (W - W.mean()) @ fit.coef["estimate"])
    assert pickle.loads(pickle.dumps(fit)).coef.equals(fit.coef)


def test_every_model_has_coefficients():
    answers = pd.read_csv(PEERS / "rating_scale.csv")
    free = gb.calibrate(answers)
    assert np.allclose(free.coef["estimate"], free.bank.thresholds.stack())
    assert np.allclose(free.coef["se"], free.se.stack())
    index = pd.MultiIndex.from_product([answers.columns, [1, 2, 3]], names=["item", "step"])
    dummies = pd.get_dummies(index.to_frame().astype(str), drop_first=True)
    scale = gb.calibrate(answers, model="rsm")
    linear = gb.calibrate(answers, model=dummies)
    assert np.allclose(scale.coef.loc[["step 2", "step 3"]], linear.coef[-2:], atol=1e-6)
    assert np.allclose(scale.bank.cov, linear.bank.cov, atol=1e-8)
    assert gb.calibrate(ANSWERS, anchors=BANK).coef.empty


def test_anchors_fix_the_origin_so_that_thresholds_are_w_times_x():
    design = W[1:].assign(intercept=1)
    fit = gb.calibrate(ANSWERS, model=design, anchors=BANK[["a"]])
    assert np.allclose(fit.bank.thresholds[1][1:], design @ fit.coef["estimate"])
    own_parameter = gb.calibrate(ANSWERS, model=W.assign(a=[1, 0, 0, 0, 0]))
    assert np.isclose(fit.loglik, own_parameter.loglik)
    with pytest.raises(gb.InputError, match="Item a is an anchor"):
        gb.calibrate(ANSWERS, model=W, anchors=BANK[["a"]])


def test_an_item_that_everybody_passes_stays_in_the_likelihood():
    answers = ANSWERS[:40].assign(d=1)
    fit = gb.calibrate(answers, model=W)
    assert fit.bank.items == tuple("abcde")
    assert np.isclose(fit.loglik, brute.conditional_loglik(fit.bank.betas, answers.to_numpy()))
    assert gb.compare_models(fit, gb.calibrate(answers)).df == 2


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_a_parameter_that_runs_off_is_named(method):
    with pytest.raises(gb.InputError, match=r"No finite estimates.*parameter easy"):
        gb.calibrate(ANSWERS.assign(d=1), model=W.assign(easy=W.index == "d"), method=method)
    unreached = pd.DataFrame({"u": [0, 1, 2, 0, 1, 1], "top": [0, 0, 0, 0, 0, 1]})
    unreached.index = pd.MultiIndex.from_arrays([list("abcdee"), [1, 1, 1, 1, 1, 2]])
    with pytest.raises(gb.InputError, match=r"1 to 2 of item e.*parameter top"):
        gb.calibrate(ANSWERS, model=unreached, method=method)
    assert gb.calibrate(ANSWERS, model=unreached[["u"]], method=method).bank.max_score == 6


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (W.assign(both=W["u"] + W["v"]), "rank deficient.*column u, v and both"),
        (W.assign(zero=0), "rank deficient.*column zero is"),
        (W.assign(rest=1 - W["v"]), "confounded with the origin.*column v and rest"),
        (pd.DataFrame(np.eye(5), W.index), "confounded with the origin"),
        (pd.DataFrame(np.vander(np.arange(5), 6), W.index), "rank deficient"),
        (W[:4], "no row for item e"),
        (W.rename(index={"e": "f"}), "has a row for f"),
        (W.reset_index(drop=True), "has a row for 0, 1"),
        (W.reset_index(), "no finite number.*column index"),
        (W.rename(index={"e": "d"}), "repeats a step of item d"),
        (W.assign(step=0).set_index("step", append=True), "not for the steps 1 to 1"),
        (W.assign(step="x").set_index("step", append=True), "not for the steps 1 to 1"),
        (W.replace(2, np.nan), "no finite number for item c in column u"),
        (W.set_axis(["u", "u"], axis=1), "repeated: u"),
        (W[[]], "is empty"),
        (W.to_numpy(), "must be a DataFrame"),
    ],
)
def test_a_bad_design_matrix_is_refused(design, message):
    with pytest.raises(gb.InputError, match=message):
        gb.calibrate(ANSWERS, model=design)


def test_an_item_with_more_steps_than_rows_is_refused():
    with pytest.raises(gb.InputError, match=r"Item a has the score 2, but .* gives it 1 step"):
        gb.calibrate(ANSWERS.assign(a=np.resize([0, 1, 2], 300)), model=W)


MML = {"method": "mml"}


@pytest.mark.parametrize(
    ("restricted", "general", "df"),
    [
        ({"model": W}, {}, 2),
        ({"model": W[["u"]]}, {"model": W}, 1),
        ({"model": W[["u"]]}, {"model": W @ np.array([[1, 1], [1, -1]])}, 1),
        ({"anchors": BANK}, {"model": W}, 2),
        ({"anchors": BANK[["a", "b", "c"]]}, {}, 2),
        ({"model": W}, {"anchors": BANK[["a"]]}, 2),
        ({"model": W}, {"split": "a", "groups": GROUPS}, 3),
        ({"split": "a", "groups": GROUPS}, {"split": ["a", "b"], "groups": GROUPS}, 1),
        (MML | {"model": W}, MML | {"groups": GROUPS}, 4),
    ],
)
def test_nested_fits_are_compared(restricted, general, df):
    small, large = (gb.calibrate(ANSWERS, **options) for options in (restricted, general))
    test = gb.compare_models(small, large)
    assert test.df == df
    assert np.isclose(test.p, stats.chi2.sf(2 * (large.loglik - small.loglik), df))
    with pytest.raises(gb.InputError, match="second fit is the more restricted"):
        gb.compare_models(large, small)
    # Equal weights have design effects near 1, where the model holds.
    weighted = (gb.calibrate(ANSWERS, weights=np.ones(300), **x) for x in (restricted, general))
    assert abs(gb.compare_models(*weighted).design_effect - 1) < 0.15


@pytest.mark.parametrize(
    ("restricted", "general", "message"),
    [
        ({"model": W[["u"]]}, {"model": W[["v"]].assign(z=[0, 0, 0, 0, 1])}, "not nested"),
        ({"model": W}, {"anchors": BANK[["a", "b"]]}, "not nested"),
        (MML | {"groups": GROUPS, "model": W}, MML | {"groups": np.sort(GROUPS)}, "not nested"),
        ({"model": W}, MML, "by CML and the other by MML"),
        ({}, {"model": "rsm"}, "same model"),
        ({"model": W}, {"weights": np.ones(300)}, "Only one of the fits has weights"),
        ({"model": W, "weights": np.ones(300)}, {"weights": np.arange(300) + 1}, "same answers"),
        (
            {"split": "a", "groups": GROUPS},
            {"split": ["a", "b"], "groups": np.sort(GROUPS)},
            "same answers",
        ),
    ],
)
def test_other_fits_are_refused(restricted, general, message):
    with pytest.raises(gb.InputError, match=message):
        gb.compare_models(gb.calibrate(ANSWERS, **restricted), gb.calibrate(ANSWERS, **general))


def test_the_answers_must_be_the_same_but_their_order_is_free():
    linear = gb.calibrate(ANSWERS, model=W)
    assert gb.compare_models(linear, gb.calibrate(ANSWERS.iloc[::-1, ::-1])).df == 2
    for other in (ANSWERS[1:], ANSWERS[list("abcd")], ANSWERS.assign(f=ANSWERS["a"][::-1].array)):
        with pytest.raises(gb.InputError, match="not of the same answers"):
            gb.compare_models(linear, gb.calibrate(other))


def test_a_category_that_nobody_chose_counts_as_a_degree_of_freedom():
    answers = pd.read_csv(PEERS / "rating_scale.csv")
    answers["q01"] = answers["q01"].replace(1, 2)
    test = gb.compare_models(gb.calibrate(answers, model="rsm"), gb.calibrate(answers))
    assert test.df == (8 - 1) * (3 - 1)


def test_the_weighted_ratio_is_divided_by_the_design_effect_of_two_items():
    answers = [[1, 0]] * 3 + [[0, 1]] * 2
    weights = np.array([1, 2, 6, 0.5, 0.5]) / 2
    equal = gb.ItemBank.from_thresholds({0: [0], 1: [0]})
    test = gb.compare_models(
        gb.calibrate(answers, weights=weights, anchors=equal),
        gb.calibrate(answers, weights=weights),
    )
    sums = np.array([weights[:3].sum(), weights[3:].sum()])
    squares = np.array([weights[:3] @ weights[:3], weights[3:] @ weights[3:]])
    effect = (squares / sums**2).sum() / (1 / sums).sum()
    ratio = 2 * sums @ np.log(sums / sums.mean())
    assert np.allclose([test.chi2, test.df, test.design_effect], [ratio / effect, 1, effect])
