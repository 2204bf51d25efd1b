"""MML, the rating scale model and anchors, against plain likelihoods."""

import itertools
import re

import brute
import numpy as np
import pandas as pd
import pytest
from samples import B, alike, people, rasch

import gainbook as gb

TRUTH = gb.ItemBank.from_thresholds({"a": [0, 1], "b": [0.8, 1.8], "c": [1.4, 2.4]})


@pytest.mark.parametrize("anchored", [False, True])
@pytest.mark.parametrize("model", ["pcm", "rsm"])
@pytest.mark.parametrize("method", ["cml", "mml"])
def test_the_fit_is_the_peak_of_the_plain_likelihood(method, model, anchored):
    """In each free direction, the slope is 0 and the curvature is one over the variance."""
    rng, group = np.random.default_rng(1), np.arange(300) % 2
    answers = gb.simulate(TRUTH, rng.normal(0.8 + group, 1 + group / 2), rng=rng)
    answers["b"] = answers["b"].where(answers.index >= 40)
    options = {
        "anchors": TRUTH["a"] if anchored else None,
        "groups": group if method == "mml" else None,
    }
    fit = gb.calibrate(answers, model=model, method=method, **options)
    rows = answers.fillna(-1).to_numpy(int)
    x = fit.bank.thresholds.to_numpy().ravel()
    if method == "mml":
        x = np.append(x, np.column_stack([fit.mean, fit.sd]))

    def loglik(x):
        betas = np.column_stack([np.zeros(3), -x[:6].reshape(3, 2).cumsum(axis=1)])
        if method == "mml":
            return brute.marginal_loglik(betas, rows, x[6::2][group], x[7::2][group])
        cases, counts = np.unique(rows, axis=0, return_counts=True)
        return counts @ [brute.conditional_loglik(betas, [case]) for case in cases]

    sizes, directions = np.linalg.eigh(fit.cov)
    free = {"pcm": [5, 4], "rsm": [3, 2]}[model][anchored] + 4 * (method == "mml")
    assert (sizes > 1e-12).sum() == free and fit.loglik == pytest.approx(loglik(x), abs=1e-8)
    for step in 0.01 * (directions * np.sqrt(abs(sizes))).T[-free:]:
        ahead, behind = loglik(x + step) - fit.loglik, loglik(x - step) - fit.loglik
        assert abs(ahead - behind) < 2e-7 and ahead + behind == pytest.approx(-1e-4, rel=1e-3)
    if anchored:
        assert fit.bank["a"] == TRUTH["a"] and (fit.se.loc["a"] == 0).all()
    else:
        assert x[:6].mean() == pytest.approx(0, abs=1e-12)
    if model == "rsm":
        assert np.ptp(np.diff(fit.bank.thresholds)) < 1e-12


@pytest.mark.parametrize("kind", ["rsm", "anchors"])
def test_existence_under_a_restriction_matches_enumeration(kind):
    rng, outcomes = np.random.default_rng(2), []
    anchors = gb.ItemBank.from_thresholds({0: [0, 1], 1: [0.5, 0]}) if kind == "anchors" else None
    while len(outcomes) < 150:
        rows = rng.integers(0, 3, (rng.integers(2, 7), 4))
        rows[rng.random(rows.shape) < 0.2] = -1
        if min(len(set(column) - {-1}) for column in rows.T) < 2 or not set(rows.flat) >= {0, 1, 2}:
            continue
        used = [
            range(3) if kind == "rsm" or i < 2 else sorted(set(rows[:, i]) - {-1}) for i in range(4)
        ]

        def statistics(x, used=used):
            if kind == "rsm":
                return [*x[1:], list(x).count(2)]
            return [x[i] == j for i in (2, 3) for j in used[i][1:]]

        differences = [
            np.subtract(statistics(row), statistics(rival), dtype=float)
            for row in rows
            for rival in itertools.product(
                *(u if x >= 0 else [-1] for u, x in zip(used, row, strict=True))
            )
            if sum(rival) == row.sum()
        ]
        outcomes.append(brute.only_zero_escapes(np.array(differences)))
        options = {
            "model": "rsm" if kind == "rsm" else "pcm",
            "anchors": anchors,
            "trust": ["items"],
        }
        if outcomes[-1]:
            assert np.isfinite(gb.calibrate(np.where(rows < 0, np.nan, rows), **options).loglik)
        else:
            with pytest.raises(gb.InputError, match=r"No finite estimates|sets that no one"):
                gb.calibrate(np.where(rows < 0, np.nan, rows), **options)
    assert 20 < sum(outcomes) < 130


def test_mml_on_tiny_samples_is_a_peak_or_a_named_refusal():
    rng, fitted, flat = np.random.default_rng(3), 0, 0
    for _ in range(120):
        bank = gb.ItemBank.from_thresholds(
            {i: rng.normal(size=rng.integers(1, 3)) for i in range(rng.integers(2, 5))}
        )
        answers = gb.simulate(bank, rng.normal(0, 1.5, rng.integers(4, 15)), rng=rng)
        try:
            fit = gb.calibrate(answers, method="mml", trust=["lowest", "items"])
        except gb.InputError as error:
            # A few samples have exactly no curvature at a spread of 0, and so no errors.
            flat += "did not converge" in str(error)
            assert flat < 4 and re.search("No finite|at least two items|converge", str(error))
            continue
        rows, fitted = answers[list(fit.bank.items)].to_numpy(), fitted + 1
        for _ in range(3):
            mean, sd = np.full((len(rows), 2), rng.normal([fit.mean, fit.sd], 0.02)).T
            betas = fit.bank.betas + rng.normal(0, 0.02, fit.bank.betas.shape)
            assert brute.marginal_loglik(betas, rows, mean, sd) < fit.loglik + 1e-9
    assert fitted > 60


def test_anchors_join_booklets_that_share_no_item():
    answers = people("10.. 10.. 01.. ..10 ..01 ..01")
    fit = gb.calibrate(
        answers, anchors=gb.ItemBank.from_thresholds({"q1": [1], "q3": [5], "unused": [0]})
    )
    np.testing.assert_allclose(fit.bank.thresholds[1], [1, 1 + np.log(2), 5, 5 - np.log(2)])


def test_a_bank_of_anchors_alone_gives_the_population():
    bank, rng = rasch(np.linspace(2, 4, 20)), np.random.default_rng(1)
    answers = gb.simulate(bank, rng.normal(3.5, 0.7, 4000), rng=rng)
    fit = gb.calibrate(answers, method="mml", anchors=bank)
    assert fit.bank == bank == gb.calibrate(answers, anchors=bank).bank
    np.testing.assert_allclose([fit.mean, fit.sd], [3.5, 0.7], atol=0.05)


def test_mml_links_separate_booklets_and_says_how():
    rng, bank = np.random.default_rng(1), rasch([-1, -1, -1, 1, 1, 1])
    first = np.arange(6000) % 2 == 0
    answers = gb.simulate(bank, rng.normal(size=6000), rng=rng).where(
        first[:, None] == (np.arange(6) < 3)
    )
    fit = gb.calibrate(answers, method="mml")
    assert (abs(fit.bank.thresholds - bank.thresholds) < 4 * fit.se).all(axis=None)
    assert fit.se.max(axis=None) < 0.06
    assert "rests on equal populations" in " ".join(fit.notes)
    with pytest.raises(gb.InputError, match="group False cannot be placed against group True"):
        gb.calibrate(answers, method="mml", groups=first)


def test_groups_in_a_series_are_matched_to_their_people():
    rng, group = np.random.default_rng(1), pd.Series(np.repeat(["x", "y"], 200))
    answers = gb.simulate(alike(8, [0]), rng.normal(2.0 * (group == "y")), rng=rng)
    fit = gb.calibrate(answers, method="mml", groups=group[::-1])
    assert fit.mean["y"] - fit.mean["x"] == pytest.approx(2, abs=0.4)
    assert list(fit.cov.index[-2:]) == [("mean", "y"), ("sd", "y")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": [1] * 7}, "applies to method='mml'"),
        ({"method": "mml", "groups": [1, 2]}, "one label for each"),
        ({"method": "mml", "groups": [1] * 6 + [None]}, "Person 6 has no group"),
        ({"anchors": rasch([0]).to_frame()}, "must be an ItemBank"),
        ({"anchors": gb.ItemBank.from_thresholds({"z": [0]})}, "any of the anchors"),
        ({"anchors": gb.ItemBank.from_betas({"q1": [-np.inf, 0]})}, "impossible under the bank"),
        (
            {"model": "rsm", "anchors": gb.ItemBank.from_thresholds({"q1": [0, 1], "q2": [0, 2]})},
            "same steps",
        ),
        ({"model": "2pl"}, "model must be"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.calibrate(people(B), **options)


def test_a_large_bank_keeps_its_covariance_only_on_request():
    rng = np.random.default_rng(1)
    bank = gb.calibrate(rng.integers(0, 2, (200, 301))).bank
    assert "cov_" not in bank.csv()
    assert "cov_" in bank.csv(cov=True)
    assert "cov_" in bank[bank.items[:300]].csv()


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_a_saved_bank_can_keep_its_covariance(tmp_path, method):
    answers = people("200 020 011 011 010 001 001 210 201 021 220 211 211").set_axis(
        ["=a", "b_1", "B_1"], axis=1
    )
    fit, path = gb.calibrate(answers, method=method), tmp_path / "bank.csv"
    fit.bank.to_csv(path, cov=False)
    assert gb.read_bank(path).cov is None
    fit.bank.to_csv(path)
    again = gb.read_bank(path)
    assert again == fit.bank
    np.testing.assert_array_equal(again.cov, fit.cov.iloc[:4, :4])
    header, *rows = path.read_text().splitlines()
    path.write_text("\n".join([header, rows[2], rows[0]]))
    np.testing.assert_array_equal(gb.read_bank(path).cov, fit.bank[["B_1", "=a"]].cov)
