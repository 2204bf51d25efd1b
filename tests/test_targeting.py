"""The screens for targeted and for routed forms."""

import numpy as np
import pandas as pd
import pytest
from multistage_designs import rotated_booklets, two_grades, two_stages, with_skips

import gainbook as gb
from gainbook.calibration.targeting import screen_routing, screen_targeting


def codes(answers):
    responses = gb.Responses.of(answers)
    return [x.code for x in screen_targeting(responses) + screen_routing(responses)]


@pytest.mark.parametrize("skips", [0, 0.1])
def test_booklets_for_two_grades_are_targeted_and_not_routed(skips):
    rng = np.random.default_rng(1)
    answers, _ = two_grades(1000, 1.0, rng)
    answers = answers.mask(rng.random(answers.shape) < skips)
    assert codes(answers) == ["targeted forms"]
    (finding,) = screen_targeting(gb.Responses.of(answers))
    assert finding.items == tuple(map(str, answers.columns[15:20]))


def test_the_cut_score_is_found_despite_a_few_exceptions():
    _, _, answers = two_stages(1000, np.random.default_rng(2))
    answers.iloc[:10, :8] = 1 - answers.iloc[:10, :8]
    (finding,) = screen_routing(gb.Responses.of(answers))
    assert finding.items == tuple(answers.columns[:8])
    assert "up to 3" in finding.fact and "4 or more" in finding.fact


def test_a_screener_that_ends_the_questionnaire_is_routing():
    answers = gb.nhanes_phq9().dropna().astype(float)
    answers.loc[answers.iloc[:, :2].sum(axis=1) < 2, answers.columns[2:]] = np.nan
    assert codes(answers) == ["routed forms"]


def test_random_booklets_and_skips_pass():
    rng = np.random.default_rng(3)
    levels = rng.normal(size=3000)
    booklets = rotated_booklets(levels, 7, rng)
    one_form = rotated_booklets(levels, 2, rng)
    assert codes(booklets) == []
    assert codes(with_skips(booklets, levels, rng)) == []
    assert codes(with_skips(one_form, levels, rng)) == []
    assert codes(one_form * np.nan) == []


def test_pisa_passes(shared):
    assert codes(pd.read_csv(shared / "data" / "pisa2009_usa_math.csv").iloc[:, 3:]) == []
