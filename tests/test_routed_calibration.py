"""What `calibrate` does about targeted and routed forms."""

import numpy as np
import pytest
from multistage_designs import two_grades, two_stages

import gainbook as gb


@pytest.fixture(scope="module")
def routed():
    return two_stages(4000, np.random.default_rng(1))


def codes(fit):
    return [finding.code for finding in fit.findings]


@pytest.mark.parametrize("forms", [None, "fixed"])
def test_mml_asks_about_targeted_forms_even_if_they_are_fixed(forms):
    answers, _ = two_grades(2000, 1.0, np.random.default_rng(2))
    with pytest.raises(gb.InputError, match="different populations"):
        gb.calibrate(answers, method="mml", forms=forms)


def test_groups_answer_the_question_and_others_leave_a_note():
    answers, upper = two_grades(4000, 1.0, np.random.default_rng(3))
    by_grade = gb.calibrate(answers, method="mml", groups=upper)
    assert by_grade.mean[True] - by_grade.mean[False] == pytest.approx(1, abs=0.12)
    assert codes(by_grade) == []
    by_half = gb.calibrate(answers, method="mml", groups=np.arange(4000) < 2000)
    assert set(codes(by_half)) == {"targeted forms"}
    assert codes(gb.calibrate(answers)) == ["different forms"]
    assert codes(gb.calibrate(answers, forms="fixed")) == []


def test_routed_answers_stop_until_the_design_is_stated(routed):
    _, routing, answers = routed
    with pytest.raises(gb.InputError, match="look routed"):
        gb.calibrate(answers)
    with pytest.raises(gb.InputError, match="different populations"):
        gb.calibrate(answers, method="mml")
    with pytest.raises(gb.InputError, match="unless it has the rules"):
        gb.calibrate(answers, forms="adaptive")
    with pytest.raises(gb.InputError, match="not fixed"):
        gb.calibrate(answers, forms="fixed", routing=routing)
    assert codes(gb.calibrate(answers, forms="fixed")) == ["routed forms"]
    adaptive = gb.calibrate(answers, method="mml", forms="adaptive")
    assert gb.calibrate(answers, method="mml", routing=routing).loglik == adaptive.loglik


@pytest.mark.parametrize("method", ["cml", "mml"])
def test_the_rules_are_held_against_the_answers(routed, method):
    _, routing, answers = routed
    with pytest.raises(gb.InputError, match="does not allow"):
        gb.calibrate(answers.assign(start_0=1 - answers.start_0), method=method, routing=routing)
    with pytest.raises(gb.InputError, match="routing must come from"):
        gb.calibrate(answers, method=method, routing="rules.toml")


@pytest.mark.parametrize("anchored", [False, True])
def test_the_rules_give_the_true_thresholds(routed, anchored):
    bank, routing, answers = routed
    anchors = bank[["easy_0", "start_3", "hard_5"]] if anchored else None
    fit = gb.calibrate(answers, routing=routing, anchors=anchors)
    assert (abs(fit.bank.thresholds - bank.thresholds) <= 3.5 * fit.se).all(axis=None)
    assert codes(fit) == (["anchors", "exact anchors"] if anchored else [])
