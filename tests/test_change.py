"""change_test, always on whole batches, against enumeration and SciPy."""

import brute
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import alike, all_pairs, banks, levels
from scipy.stats import fisher_exact
from scipy.stats.contingency import odds_ratio

import gainbook as gb
from gainbook.change.conditional import Splits, score_pairs
from gainbook.change.inference import (
    ALTERNATIVES,
    METHODS,
    Rule,
    clamp_limits,
    estimate_and_limits,
    p_values,
)

alternatives = st.sampled_from(["two-sided", "greater", "less"])
methods = st.sampled_from(["clopper-pearson", "randomized"])
nulls = st.sampled_from([0.0, -1.3, 0.4])
seeds = st.integers(0, 999)


def distributions(pre, post, totals):
    first, second = brute.log_gamma(pre.betas), brute.log_gamma(post.betas)
    return {total: brute.Conditional(first, second, total) for total in set(totals)}


def by_tails(split, r2, alternative, alpha, null, u):
    if len(split.support) == 1:
        return np.nan, -np.inf, np.inf, 1
    tail = alpha / 2 if alternative == "two-sided" else alpha
    up, down = (0, 1) if u is None else (u, u)
    low = brute.root(lambda eta: split.upper(r2, eta, up) - tail)
    high = brute.root(lambda eta: tail - split.lower(r2, eta, down))
    greater, less = split.upper(r2, null, up), split.lower(r2, null, down)
    return split.estimate(r2), *{
        "greater": (low, np.inf, greater),
        "less": (-np.inf, high, less),
        "two-sided": (low, high, min(1, 2 * greater, 2 * less)),
    }[alternative]


@settings(max_examples=40)
@given(banks, banks, alternatives, levels, nulls, st.booleans())
def test_tail_methods_match_enumeration(pre, post, alternative, alpha, null, random):
    r1, r2 = all_pairs(pre, post)
    method = "randomized" if random and alternative != "two-sided" else "clopper-pearson"
    options = {"alternative": alternative, "alpha": alpha, "null": null}
    ours = gb.change_test(r1, r2, pre, post, method=method, rng=1, **options)
    splits, draws = distributions(pre, post, r1 + r2), ours.get("u", [None] * len(r1))
    expected = [
        by_tails(splits[a + b], b, u=u, **options) for a, b, u in zip(r1, r2, draws, strict=True)
    ]
    np.testing.assert_allclose(ours[["eta", "low", "high", "p"]], expected, rtol=0, atol=1e-8)


def rejected_share(r1, r2, pre, post, **options):
    """For each pair, the share of draws that the randomized test rejects, by bisection."""

    def rejects(u):
        table = gb.change_test(r1, r2, pre, post, method="randomized", u=u, **options)
        return table.p.to_numpy() <= options["alpha"]

    middle = gb.change_test(r1, r2, pre, post, method="randomized", u=0.5, **options)
    share = np.zeros(len(r1))
    for end in (0.0, 1.0):  # p is monotone in u on each half
        outer, inner = np.full(len(r1), end), np.full(len(r1), 0.5)
        at_end, at_middle = rejects(outer), middle.p.to_numpy() <= options["alpha"]
        for _ in range(34):
            same = rejects(half := (outer + inner) / 2) == at_end
            outer, inner = np.where(same, half, outer), np.where(same, inner, half)
        reach = np.where(at_end == at_middle, 0.5, abs(outer - end))
        share += at_end * reach + at_middle * (0.5 - reach)
    return share


@settings(max_examples=20)
@given(banks, banks, alternatives, levels, nulls)
def test_randomized_size_is_alpha_at_every_total(pre, post, alternative, alpha, null):
    r1, r2 = all_pairs(pre, post)
    share = rejected_share(r1, r2, pre, post, alternative=alternative, alpha=alpha, null=null)
    for total, split in distributions(pre, post, r1 + r2).items():
        phi, p = share[r1 + r2 == total][::-1], split.p(null)
        assert p @ phi == pytest.approx(alpha if len(p) > 1 else 0, abs=1e-9)
        if alternative == "two-sided" and len(p) > 1:  # (7.6), and nothing is more powerful
            centred = split.support - p @ split.support
            assert p @ (phi * centred) == pytest.approx(0, abs=1e-9)
            best = split.rejection(alpha, null)
            assert p @ (phi * centred**2) == pytest.approx(p @ (best * centred**2), abs=1e-6)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_randomized_size_on_fischers_forms(alternative):
    pre, post = gb.fischer_forms()
    r1, r2 = all_pairs(pre, post)
    share = rejected_share(r1, r2, pre, post, alternative=alternative, alpha=0.05)
    joint = gb.score_distribution(pre, 0)[r1] * gb.score_distribution(post, 0)[r2]
    sizes = np.bincount(r1 + r2, joint * share) / np.bincount(r1 + r2, joint)
    np.testing.assert_allclose(sizes, [0, *[0.05] * 33, 0], atol=1e-9)


def unbiased_cutoff_gap(split, r2, u, alpha, eta):
    """(7.8) when the upper cut-off is r2 + u, and the lower one spends the rest of alpha."""
    p, upper = split.p(eta), np.clip(split.support + 1 - r2 - u, 0, 1)
    lower = np.clip(alpha - p @ upper - (p.cumsum() - p), 0, p)
    return (p * upper + lower) @ (split.support - p @ split.support)


@settings(max_examples=30)
@given(banks, banks, levels, seeds)
def test_two_sided_randomized_limits_solve_the_papers_system(pre, post, alpha, seed):
    r1, r2 = all_pairs(pre, post)
    ours = gb.change_test(r1, r2, pre, post, method="randomized", alpha=alpha, rng=seed)
    forward, backward = distributions(pre, post, r1 + r2), distributions(post, pre, r1 + r2)
    for a, b, row in zip(r1, r2, ours.itertuples(), strict=True):
        sides = [(forward[a + b], b, row.u, row.low), (backward[a + b], a, 1 - row.u, -row.high)]
        for split, score, u, limit in sides:
            if np.isfinite(limit) and not np.isclose(limit, split.estimate(score), atol=1e-9):
                gaps = [
                    unbiased_cutoff_gap(split, score, u, alpha, limit + e) for e in (-1e-8, 1e-8)
                ]
                assert gaps[0] < 1e-15 and gaps[1] > -1e-15


@given(banks, banks, alternatives, levels, nulls, st.floats(-4, 4))
def test_clopper_pearson_size_never_exceeds_alpha(pre, post, alternative, alpha, null, theta):
    r1, r2 = all_pairs(pre, post)
    ours = gb.change_test(r1, r2, pre, post, alternative=alternative, alpha=alpha, null=null)
    joint = gb.score_distribution(pre, theta)[r1] * gb.score_distribution(post, theta + null)[r2]
    rejected = np.bincount(r1 + r2, joint * (ours.p <= alpha))
    assert (rejected <= alpha * (1 + 1e-10) * np.bincount(r1 + r2, joint)).all()


@pytest.mark.parametrize("alternative", ALTERNATIVES)
@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=15)
@given(banks, banks, levels, seeds)
def test_p_and_interval_follow_one_rule(method, alternative, pre, post, alpha, seed):
    """The limits before the clamp, at null values far from them, beside them and on them."""
    splits = score_pairs(*all_pairs(pre, post), pre, post).splits()
    rule = Rule(method, alternative, alpha)
    u = rule.draws(len(splits), None, seed)
    _, low, high = estimate_and_limits(splits, rule, u)

    null_values = [np.full(len(splits), null) for null in (-30, -1.3, 0.0, 0.4, 30)]
    for limit in (low, high):
        finite = np.where(np.isfinite(limit), limit, 0)
        null_values += [finite - 1e-7, finite, finite + 1e-7]

    for null in null_values:
        # Each pair's own null value becomes the origin of eta.
        shifted = Splits(splits.d, splits.log_weights + np.outer(null, splits.d))
        raw = (low - null, high - null)
        p, upward = p_values(shifted, rule, u)
        rejected = p <= alpha
        clear = (abs(raw[0]) > 1e-9) & (abs(raw[1]) > 1e-9)
        np.testing.assert_array_equal((rejected & upward)[clear], (raw[0] > 0)[clear])
        np.testing.assert_array_equal((rejected & ~upward)[clear], (raw[1] < 0)[clear])
        clamped = clamp_limits(*raw, p, upward, rule)
        np.testing.assert_allclose(clamped, raw, rtol=0, atol=1e-9)
        np.testing.assert_array_equal(rejected, (clamped[0] > 0) | (clamped[1] < 0))


def test_a_p_value_that_levels_off_at_alpha_is_a_tie():
    """The one case in which the clamp moves a limit far: p exceeds alpha by rounding alone."""
    form = alike(3, [0])
    split = distributions(form, form, [2])[2]
    options = {"method": "randomized", "alternative": "greater", "u": 0.75, "alpha": 0.25}
    near = gb.change_test(2, 0, form, null=-20, **options).iloc[0]
    assert near.p > 0.25 and near.low == -np.inf
    far = gb.change_test(2, 0, form, null=-30, **options).iloc[0]
    assert 0 < split.upper(0, -30, 0.75) - 0.25 < 1e-12
    assert far.p == 0.25 and -30 < far.low < -30 + 1e-12


@given(banks, banks, st.sampled_from(list(METHODS)), alternatives, levels, nulls, seeds)
def test_the_reported_interval_agrees_with_p(pre, post, method, alternative, alpha, null, seed):
    options = {"method": method, "alternative": alternative, "alpha": alpha, "rng": seed}
    ours = gb.change_test(*all_pairs(pre, post), pre, post, null=null, **options)
    assert ((ours.p <= alpha) == ((ours.low > null) | (ours.high < null))).all()
    assert ((ours.p <= alpha) == ((ours.low >= null) | (ours.high <= null))).all()
    # The limits were found without the null value, so it may move them by rounding at most.
    other = gb.change_test(*all_pairs(pre, post), pre, post, null=7.7, **options)
    np.testing.assert_allclose(ours[["low", "high"]], other[["low", "high"]], atol=1e-9)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize(("n1", "n2"), [(8, 8), (4, 11)])
def test_identical_binary_items_match_scipy(n1, n2, alternative):
    pre, post = alike(n1, [0.8]), alike(n2, [0.8])
    r1, r2 = all_pairs(pre, post)[:, 1:-1]
    ours = gb.change_test(r1, r2, pre, post, alternative=alternative)
    expected = []
    for a, b in zip(r1, r2, strict=True):
        result = odds_ratio(table := [[b, n2 - b], [a, n1 - a]])
        tails = {side: fisher_exact(table, side).pvalue for side in ("greater", "less")}
        with np.errstate(divide="ignore"):
            logs = np.log([result.statistic, *result.confidence_interval(0.95, alternative)])
        expected.append([*logs, tails.get(alternative, min(1, 2 * min(tails.values())))])
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-6)


@pytest.mark.parametrize("method", ["clopper-pearson", "randomized"])
def test_a_batch_equals_its_rows_alone(method):
    rng = np.random.default_rng(1)
    pre, post = alike(20, [-1, 1, 0]), alike(25, [0.5, 1])
    r1, r2 = rng.integers(0, 61, 5000), rng.integers(0, 51, 5000)
    batch = gb.change_test(r1, r2, pre, post, method=method, rng=2)
    for i in range(0, 5000, 250):
        u = batch.u[i] if method == "randomized" else None
        alone = gb.change_test(r1[i], r2[i], pre, post, method=method, u=u)
        np.testing.assert_allclose(alone.iloc[0], batch.iloc[i], rtol=1e-9, atol=1e-10)


def test_only_the_randomized_method_draws():
    pre, post = gb.fischer_forms()
    rng = np.random.default_rng(5)
    assert list(gb.change_test(7, 12, pre, post, rng=rng)) == ["eta", "low", "high", "p"]
    drawn = gb.change_test([7, 7], [12, 12], pre, post, method="randomized", rng=rng)
    np.testing.assert_array_equal(drawn.u, np.random.default_rng(5).random(2))
    assert drawn.equals(gb.change_test(7, 12, pre, post, method="randomized", u=drawn.u))


def test_series_keep_their_people():
    form, before = alike(5, [0]), pd.Series({"x": 0, "y": 3})
    assert list(gb.change_test(before, before + 2, form).index) == ["x", "y"]
    with pytest.raises(gb.InputError, match="different indexes"):
        gb.change_test(before, before[::-1], form)
    assert gb.change_test([], [], form).shape == (0, 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pre_score": 7}, "pre_score is 7"),
        ({"post_score": [2, 1.5]}, "position 1 is 1.5"),
        ({"post_score": np.nan}, "post_score is nan"),
        ({"post_score": -2}, "post_score is -2"),
        ({"pre_score": 3}, "unused categories"),
        ({"pre_score": [0, 2], "post_score": [0, 2, 4]}, "one length"),
        ({"pre_score": "few"}, "pre_score must be a number"),
        ({"post": {"a": [0]}}, "post must be an ItemBank"),
        ({"alpha": 0.95}, "0.05"),
        ({"alpha": np.nan}, "alpha"),
        ({"null": np.inf}, "null"),
        ({"method": "exact"}, "clopper-pearson"),
        ({"alternative": "up"}, "greater"),
        ({"u": 0.3}, "only to method='randomized'"),
        ({"method": "randomized", "u": 1.2}, "between 0 and 1"),
        ({"method": "randomized", "rng": "seven"}, "rng"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    even = gb.ItemBank.from_betas({item: [-np.inf, 0] for item in "abc"})
    with pytest.raises(gb.InputError, match=message):
        gb.change_test(**{"pre_score": 2, "post_score": 4, "pre": even, **arguments})


@given(banks, banks, methods, alternatives)
def test_a_table_holds_the_tests_and_is_monotone_within_totals(pre, post, method, alternative):
    options = {"method": method, "alternative": alternative}
    table, (r1, r2) = gb.significance_table(pre, post, rng=1, **options), all_pairs(pre, post)
    u = None if table.u is None else table.u.to_numpy()[r1, r2]
    p = gb.change_test(r1, r2, pre, post, u=u, **options).p
    np.testing.assert_allclose(table.p.to_numpy()[r1, r2], p, rtol=1e-12)
    assert table.p.count().sum() == len(p) and table.monotone_within_totals
    marks = pd.cut(p / (1 + 1e-11), [-1, 0.001, 0.01, 0.05, 0.1, 1], labels=[*"TSs.", ""])
    assert list(table.symbols.to_numpy()[r1, r2]) == list(marks)
