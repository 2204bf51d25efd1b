"""Tables 3 and 7, in the form that holds for every support, over random banks and levels."""

import brute
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from samples import all_pairs, banks, levels

import gainbook as gb


def informative_pairs(pre, post):
    """r1, r2, and the two lowest and two highest splits of each pair's total."""
    first, second = brute.log_gamma(pre.betas), brute.log_gamma(post.betas)
    rows = []
    for r1, r2 in all_pairs(pre, post).T:
        support = brute.Conditional(first, second, r1 + r2).support
        if len(support) > 1:
            rows.append([r1, r2, *support[:2], *support[-2:]])
    return np.array(rows, int).reshape(-1, 6).T


def kind(values):
    assert not values.isna().any()
    return np.where(np.isinf(values), np.sign(values), 0).tolist()


@given(banks, banks, levels, st.sampled_from(["two-sided", "greater", "less"]))
def test_table_3(pre, post, alpha, alternative):
    r1, r2, a, _, _, b = informative_pairs(pre, post)
    ours = gb.change_test(r1, r2, pre, post, alpha=alpha, alternative=alternative)
    assert kind(ours.eta) == np.select([r2 == a, r2 == b], [-1, 1]).tolist()
    assert kind(ours.low) == (-1 * ((r2 == a) | (alternative == "less"))).tolist()
    assert kind(ours.high) == (1 * ((r2 == b) | (alternative == "greater"))).tolist()


@given(banks, banks, levels, st.integers(0, 999))
def test_table_7(pre, post, alpha, seed):
    cases = np.tile(informative_pairs(pre, post), 7)
    r1, r2, a, after_a, before_b, b = cases
    near = [x + e for x in (alpha, 1 - alpha) for e in (-1e-7, 0, 1e-7)]
    u = np.repeat([*near, np.random.default_rng(seed).random()], len(r1) // 7)

    def at_most(score, share):
        return (r2 < score) | ((r2 == score) & (u <= share))

    def at_least(score, share):
        return (r2 > score) | ((r2 == score) & (u >= share))

    always, never = np.ones(len(u), bool), np.zeros(len(u), bool)
    empty_up, empty_down = at_least(b, 1 - alpha), at_most(a, alpha)
    conditions = {  # lower limit +inf, then -inf; upper limit -inf, then +inf
        "greater": (empty_up, at_most(a, 1 - alpha), never, always),
        "less": (never, always, empty_down, at_least(b, alpha)),
        "two-sided": (empty_up, at_most(after_a, 1 - alpha), empty_down, at_least(before_b, alpha)),
    }
    for alternative, cuts in conditions.items():
        options = {"alpha": alpha, "alternative": alternative}
        ours = gb.change_test(r1, r2, pre, post, method="randomized", u=u, **options)
        assert kind(ours.low) == np.select(cuts[:2], [1, -1]).tolist()
        assert kind(ours.high) == np.select(cuts[2:], [-1, 1]).tolist()
