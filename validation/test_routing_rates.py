"""By simulation: how often the screens of the design speak, and multistage CML's errors."""

import sys
from pathlib import Path

import numpy as np
import pytest

import gainbook as gb
from gainbook.calibration.fitting import fit_items
from gainbook.calibration.models import PARTIAL_CREDIT
from gainbook.calibration.multistage import fit_multistage
from gainbook.calibration.targeting import screen_routing, screen_targeting

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from multistage_designs import rotated_booklets, two_grades, two_stages, with_skips


def rates(name, draw, studies):
    """The shares of studies that look targeted, and that look routed."""
    rng = np.random.default_rng(1)
    samples = (gb.Responses.of(draw(rng)) for _ in range(studies))
    spoke = [(bool(screen_targeting(x)), bool(screen_routing(x))) for x in samples]
    targeted, routed = np.mean(spoke, axis=0)
    print(f"{name}: targeted {targeted:.1%}, routed {routed:.1%} of {studies}")
    return targeted, routed


@pytest.mark.parametrize("skips", [False, True])
@pytest.mark.parametrize("people", [60, 300, 3000])
@pytest.mark.parametrize("blocks", [2, 3, 7])  # two blocks make one form
def test_sound_answers_are_seldom_stopped(blocks, people, skips):
    def draw(rng):
        levels = rng.normal(size=people)
        answers = rotated_booklets(levels, blocks, rng)
        return with_skips(answers, levels, rng) if skips else answers

    assert max(rates(f"{blocks} blocks, {people} people, skips {skips}", draw, 400)) < 0.01


@pytest.mark.parametrize(
    ("people", "growth", "shared", "least"),
    [(200, 1, 5, 0.7), (600, 1, 5, 0.99), (4000, 0.5, 5, 0.8), (100, 3, 20, 0.99), (2000, 3, 5, 1)],
)
def test_targeted_booklets_are_found_and_do_not_look_routed(people, growth, shared, least):
    def draw(rng):
        return two_grades(people, growth, rng, shared)[0]

    targeted, routed = rates(f"{people} people, growth {growth}, {shared} shared", draw, 300)
    assert targeted >= least and routed < 0.01


@pytest.mark.parametrize(("people", "least"), [(100, 0.9), (300, 0.99), (3000, 1)])
def test_routing_is_found(people, least):
    _, routed = rates(f"two stages, {people} people", lambda rng: two_stages(people, rng)[2], 300)
    assert routed >= least


def test_multistage_cml_is_unbiased_and_covers_in_a_skewed_population():
    rng = np.random.default_rng(2)
    errors = {"multistage CML": [], "plain CML": [], "MML": []}
    covered = []
    for _ in range(300):
        bank, routing, answers = two_stages(2000, rng)
        truth = bank.thresholds[1].to_numpy()
        responses = gb.Responses.of(answers)
        estimate = fit_multistage(responses, PARTIAL_CREDIT.model_for(responses), routing)
        errors["multistage CML"].append(estimate.values - truth)
        errors["plain CML"].append(fit_items(responses).bank.thresholds[1] - truth)
        errors["MML"].append(fit_items(responses, method="mml").bank.thresholds[1] - truth)
        covered.append(abs(estimate.values - truth) < 1.96 * estimate.covariance.diagonal() ** 0.5)
    bias = {name: abs(np.mean(x, axis=0)).max() for name, x in errors.items()}
    print("Largest bias of an item:", *(f"{name} {x:.3f}," for name, x in bias.items()))
    print(f"Multistage CML's 95% intervals cover {np.mean(covered):.1%}")
    assert bias["multistage CML"] < 0.025 and bias["plain CML"] > 0.3
    assert 0.94 < np.mean(covered) < 0.96
