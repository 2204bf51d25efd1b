"""How often a calibration's review raises a false alarm, and how often it finds a planted fault.

Beside it stands the plain rule: any item whose infit has an unadjusted p of at most .05.
"""

import numpy as np
import pytest

import gainbook as gb
from gainbook.calibration.checks import calibration_checks
from gainbook.calibration.item_review import Concern, ItemReview

BANK = gb.ItemBank.from_thresholds({f"q{i}": [b] for i, b in enumerate(np.linspace(-2, 2, 15))})
RUNS = 150


def flagged_items(people, noisy_share, rng):
    """By the review and by the plain rule. So many of the people answer q7 at random."""
    answers = gb.simulate(BANK, rng.normal(0, 1.3, people), rng=rng)
    noisy = rng.random(people) < noisy_share
    answers.loc[noisy, "q7"] = rng.integers(0, 2, noisy.sum())
    fit = gb.calibrate(answers, trust=["direction"])
    checks = calibration_checks(fit, gb.Responses.of(answers), np.arange(people) % 2)
    review = ItemReview(fit, checks)
    infit_p = review.fit_check.table["infit_p"]
    return set(review.with_concern(Concern.WORRY)), set(infit_p.index[infit_p <= 0.05])


@pytest.mark.parametrize("people", [200, 2000])
def test_false_alarms(people):
    rng = np.random.default_rng(people)
    runs = [flagged_items(people, 0, rng) for _ in range(RUNS)]
    review, plain = np.array(runs).astype(bool).mean(axis=0)
    print(f"{people} people, any item flagged: review {review:.3f}, plain {plain:.3f}")
    assert review <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / RUNS) < plain


@pytest.mark.parametrize(("people", "samples", "least"), [(200, 100, 0.4), (2000, 40, 0.95)])
def test_an_item_that_is_half_noise_is_found(people, samples, least):
    rng = np.random.default_rng(people + 1)
    runs = [flagged_items(people, 0.5, rng) for _ in range(samples)]
    found = np.mean([["q7" in items for items in run] for run in runs], axis=0)
    alone = np.mean([[items == {"q7"} for items in run] for run in runs], axis=0)
    print(f"{people} people, review and plain: found {found}, found and no other {alone}")
    assert found[0] >= least
