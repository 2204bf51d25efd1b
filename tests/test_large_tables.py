"""The work that the cells of a large table share gives what each cell gives alone."""

import numpy as np
import pytest

import gainbook as gb
from gainbook.change import inference
from gainbook.change.inference import METHODS, Rule, infer
from gainbook.change.tables import possible_pairs


def form(items, steps, reach=2):
    locations = np.linspace(-reach, reach, items)
    return gb.ItemBank.from_thresholds({i: at + np.array(steps) for i, at in enumerate(locations)})


EVEN_SCORES = gb.ItemBank.from_betas(
    {i: [-np.inf, at] for i, at in enumerate(np.linspace(-3, 3, 110))}
)
FORMS = {
    "the same twice": (form(110, [0]), None),
    "unlike": (form(40, [-1, 0, 1]), form(105, [1.5])),
    "rare middle answers": (form(55, [4, -4]), form(60, [0, 0])),
    "even scores only": (EVEN_SCORES, form(125, [0])),
    "far apart": (form(110, [0], reach=60), form(55, [-3, 3], reach=50)),
    "all or nothing": (form(11, np.linspace(2, -2, 10)), None),
}
RULES = [Rule(method) for method in METHODS] + [
    Rule("blaker", alpha=0.4, null=0.7),
    Rule("randomized", alpha=0.001, null=-1),
    Rule("randomized", "greater", alpha=0.5),
    Rule("mid-p", "less", alpha=1e-4),
]


@pytest.mark.parametrize("name", FORMS)
def test_shared_results_are_the_plain_ones(name, monkeypatch):
    pairs = possible_pairs(*FORMS[name])
    some = np.random.default_rng(1).choice(len(pairs), 120, replace=False)
    shared = []
    original = inference.shared_limits
    monkeypatch.setattr(inference, "shared_limits", lambda *x: shared.append(1) or original(*x))
    for rule in RULES:
        u = rule.draws(len(pairs), None, 1)
        ours = infer(pairs, rule, u, points=True).iloc[some]
        plain = infer(pairs.take(some), rule, None if u is None else u[some], points=True)
        np.testing.assert_allclose(ours, plain, rtol=1e-7, atol=1e-7, err_msg=str(rule))
        np.testing.assert_allclose(ours.p, plain.p, rtol=1e-7, atol=1e-280, err_msg=str(rule))
    assert len(shared) == len(RULES)
