"""How often a person's interval in points covers the change in true score."""

import numpy as np
import pandas as pd
import pytest

import gainbook as gb
from gainbook.change.inference import METHODS

LEVELS = np.linspace(-6, 6, 97)
DRAWS = (np.arange(40) + 0.5) / 40  # over which the randomized method is averaged
PHQ9 = gb.calibrate(gb.nhanes_phq9()).bank


def right_or_wrong(count, centre=0):
    difficulties = centre + np.linspace(-1.5, 1.5, count)
    return gb.ItemBank.from_thresholds({f"q{i}": [x] for i, x in enumerate(difficulties)})


FORMS = {
    "PHQ-9": (PHQ9, PHQ9),
    "5 items": (right_or_wrong(5),) * 2,
    "20 items": (right_or_wrong(20),) * 2,
    "100 items": (right_or_wrong(100),) * 2,
    "Fischer's forms": gb.fischer_forms(),
    "one skipped": (PHQ9, PHQ9[PHQ9.items[1:]]),
    "five skipped": (PHQ9[PHQ9.items[5:]], PHQ9),
    "easy, then hard": (right_or_wrong(20, -1), right_or_wrong(20, 1)),
    "10 items, then 40": (right_or_wrong(10), right_or_wrong(40)),
}


def true_scores(form, levels):
    return gb.score_distribution(form, levels) @ np.arange(form.max_score + 1)


def least_coverage(pre, post, **options):
    """By enumeration, over all pairs of levels, and for the true score on each form."""
    r1, r2 = np.indices((pre.max_score + 1, post.max_score + 1)).reshape(2, -1)
    draws = DRAWS if options["method"] == "randomized" else [None]
    tests = [gb.change_test(r1, r2, pre, post, u=u, points=True, **options) for u in draws]
    low, high = (np.array([test[name] for test in tests]) for name in ("points_low", "points_high"))
    before = gb.score_distribution(pre, LEVELS)[:, r1]
    after = gb.score_distribution(post, LEVELS)[:, r2]
    least = 1.0
    for form in [pre] if post is pre else [pre, post]:
        true = true_scores(form, LEVELS)
        for start, chances in zip(true, before, strict=True):
            likely = chances > 1e-9  # the other pairs count as misses
            change = (true - start)[:, None, None]
            covers = ((low[:, likely] <= change) & (change <= high[:, likely])).mean(axis=1)
            least = min(least, ((covers * after[:, likely]) @ chances[likely]).min())
    return least


@pytest.mark.parametrize("alternative", ["two-sided", "greater"])
@pytest.mark.parametrize("forms", FORMS)
def test_coverage_by_enumeration(forms, alternative):
    least = {m: least_coverage(*FORMS[forms], method=m, alternative=alternative) for m in METHODS}
    print(f"{forms}, {alternative}:", *(f"{method} {x:.3f}" for method, x in least.items()))
    assert min(least["clopper-pearson"], least["blaker"]) >= 0.95
    assert min(least["mid-p"], least["randomized"]) >= 0.94


@pytest.mark.parametrize("alpha", [0.2, 0.1, 0.01, 0.001])
def test_coverage_at_other_levels(alpha):
    least = {
        name: least_coverage(*forms, method="clopper-pearson", alpha=alpha)
        for name, forms in FORMS.items()
    }
    print(f"alpha {alpha}:", np.round(list(least.values()), 4))
    assert min(least.values()) >= 1 - alpha


@pytest.mark.parametrize("own_sd", [0, 1.5])
def test_coverage_of_the_paired_test(own_sd):
    """Each person has thresholds of their own, by `own_sd`, and so repeats their answers."""
    rng = np.random.default_rng(1)
    people, categories = 2000, np.arange(4)
    coverage = []
    for levels in [(-4, 0), (-2.5, 0), (-2, -1), (0, 0), (0, 1), (2, 0), (4, -4)]:
        own = rng.normal(0, own_sd, (people, len(PHQ9), 1))
        answers, true = [], []
        for level in levels:
            weights = np.exp(PHQ9.betas + (level + own) * categories)
            chances = weights / weights.sum(axis=2, keepdims=True)
            scores = (rng.random(own.shape) > chances.cumsum(axis=2)).sum(axis=2)
            answers.append(pd.DataFrame(scores, columns=PHQ9.items))
            true.append((chances @ categories).sum(axis=1))
        trust = ["bank", "direction", "lowest", "highest", "items"]
        found = gb.assess_change(*answers, PHQ9, paired=True, trust=trust, entry=False).persons
        change = true[1] - true[0]
        coverage.append(((found.points_low <= change) & (change <= found.points_high)).mean())
    print(f"paired, own sd {own_sd}:", np.round(coverage, 3))
    assert min(coverage) >= 0.95
