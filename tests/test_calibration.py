import brute
import numpy as np
import pytest
from samples import B, people

import gainbook as gb


def thresholds(answers):
    return gb.calibrate(answers).bank.thresholds.to_numpy().ravel()


def test_the_case_that_can_be_done_by_hand():
    fit = gb.calibrate(people(B))
    np.testing.assert_allclose(fit.bank.thresholds[1], np.log([0.5, 1, 2]), atol=1e-10)
    centring = np.eye(3) - 1 / 3
    np.testing.assert_allclose(fit.cov, centring @ np.diag([1 / 4, 1 / 2, 1]) @ centring)
    np.testing.assert_allclose(fit.se[1], [0.5270, 0.6009, 0.7264], atol=1e-4)


def test_an_unused_category_keeps_the_scoring(tmp_path):
    fit = gb.calibrate(people("200 020 011 011 010 001 001 210 201 021 220 211 211"))
    assert fit.loglik == pytest.approx(-11.3480996, abs=1e-7)
    assert fit.bank.betas[0, 1] == -np.inf and fit.bank.max_score == 5
    assert "1 on item q1" in str(fit)
    assert fit.bank.betas[[0, 1, 2], [2, 2, 1]].sum() == pytest.approx(0, abs=1e-12)
    fit.bank.to_csv(tmp_path / "bank.csv")
    assert gb.read_bank(tmp_path / "bank.csv") == fit.bank


def test_an_unused_lowest_category_only_shifts_the_item():
    plain, shifted = gb.calibrate(people(B)), gb.calibrate(people(B).add([0, 1, 0]))
    assert shifted.bank.betas[1, 0] == -np.inf and "0 on item q2" in str(shifted)
    np.testing.assert_allclose(shifted.cov, plain.cov)
    assert shifted.bank.thresholds.loc["q2", 2] == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize("text", [B + " ...", B + " 000 111 1..", B.replace(" ", "1 ") + "1"])
def test_rows_and_items_without_information_change_nothing(text):
    np.testing.assert_allclose(thresholds(people(text)), np.log([0.5, 1, 2]), atol=1e-10)


def test_items_that_are_left_out_are_named():
    fit = gb.calibrate(people(B).assign(same=1, unasked=np.nan))
    assert fit.bank.items == ("q1", "q2", "q3")
    assert "same answer: same" in str(fit) and "nobody answered: unasked" in str(fit)


def test_booklets_need_a_link():
    apart = "10.. 10.. 01.. ..10 ..01 ..01"
    with pytest.raises(gb.InputError, match=r"\{q1, q2\} and \{q3, q4\}"):
        gb.calibrate(people(apart))
    linked = thresholds(people(apart + " .10. .01."))
    np.testing.assert_allclose(linked, [-0.3466, 0.3466, 0.3466, -0.3466], atol=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1000 0100 1100 1110 1101", "nobody passes q3 or q4 while failing q1 or q2"),
        ("10 01 21 12 20 02", "No finite estimates exist: the steps"),
        ("100 010 110 111", "item q3 has the score 1 only"),
        ("00 11", "No finite estimates"),
        ("01 00", "at least two items"),
        (".. ..", "at least two items"),
    ],
)
def test_data_without_finite_estimates_are_refused(text, message):
    with pytest.raises(gb.InputError, match=message):
        gb.calibrate(people(text))


def test_existence_and_the_maximum_match_enumeration_on_tiny_samples():
    rng, outcomes = np.random.default_rng(1), []
    while len(outcomes) < 400:
        tops = rng.integers(1, 4, rng.integers(2, 5))
        rows = rng.integers(0, tops + 1, (rng.integers(3, 14), len(tops)))
        rows[rng.random(rows.shape) < rng.choice([0, 0.2])] = -1
        if min(len(set(column) - {-1}) for column in rows.T) < 2:
            continue
        answers, trust = np.where(rows < 0, np.nan, rows), ["lowest", "highest"]
        outcomes.append(brute.estimates_exist(rows))
        if not outcomes[-1]:
            with pytest.raises(gb.InputError, match=r"No finite estimates|sets that no one"):
                gb.calibrate(answers, trust=trust)
            continue
        fit = gb.calibrate(answers, trust=trust)
        betas = fit.bank.betas
        assert brute.conditional_loglik(betas, rows) == pytest.approx(fit.loglik, abs=1e-9)
        nudge = 1e-4 * rng.normal(size=betas.shape)
        ahead, behind = (brute.conditional_loglik(betas + s * nudge, rows) for s in (1, -1))
        assert abs(ahead - behind) < 1e-10
    assert 100 < sum(outcomes) < 300
