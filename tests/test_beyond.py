"""Mid-p, Blaker, power, groups and references, against enumeration and R."""

import itertools
import math

import brute
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import alike, all_pairs, banks, levels, rasch
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from scipy.stats import binomtest

import gainbook as gb

nulls = st.sampled_from([0.0, -1.3, 0.4])


def conditional(pre, post, total):
    return brute.Conditional(brute.log_gamma(pre.betas), brute.log_gamma(post.betas), total)


def blaker_envelope(split, r2, null):
    """The definition's highest value at `null` and beyond it, seen from the estimate."""

    def plain(etas):
        p = softmax(split.logs + np.outer(etas, split.support), axis=1)
        smaller = np.minimum(p.cumsum(axis=1), p[:, ::-1].cumsum(axis=1)[:, ::-1])
        return (p * (smaller <= smaller[:, split.support == r2] * (1 + 1e-10))).sum(axis=1)

    outwards = -1 if split.upper(r2, null) < split.lower(r2, null) else 1
    etas = null + outwards * np.linspace(0, 12, 3001)
    values = plain(etas)
    best = values.max()
    for _ in range(4):  # close in on the highest jump
        at = values.argmax()
        etas = np.linspace(etas[max(at - 1, 0)], etas[min(at + 1, len(etas) - 1)], 201)
        best = max(best, (values := plain(etas)).max())
    return best


@settings(max_examples=25)
@given(banks, banks, nulls)
def test_blakers_p_is_the_envelope_of_its_definition(pre, post, null):
    r1, r2 = all_pairs(pre, post)[:, ::3]
    ours = gb.change_test(r1, r2, pre, post, method="blaker", null=null).p
    expected = [
        blaker_envelope(conditional(pre, post, a + b), b, null) for a, b in zip(r1, r2, strict=True)
    ]
    np.testing.assert_allclose(ours, expected, rtol=1e-7)


@settings(max_examples=25)
@given(banks, banks, levels, st.sampled_from(["blaker", "mid-p"]))
def test_each_limit_is_where_p_crosses_the_level(pre, post, alpha, method):
    r1, r2 = all_pairs(pre, post)
    options = {"method": method, "alpha": alpha}
    table = gb.change_test(r1, r2, pre, post, null=50, **options)
    wider = gb.change_test(r1, r2, pre, post, alpha=alpha, null=50)
    assert (table.low >= wider.low - 1e-9).all() and (table.high <= wider.high + 1e-9).all()
    for a, b, row in list(zip(r1, r2, table.itertuples(), strict=True))[::4]:
        for limit, inwards in [(row.low, 1e-7), (row.high, -1e-7)]:
            if np.isfinite(limit):
                p = [
                    gb.change_test(a, b, pre, post, null=limit + e, **options).p[0]
                    for e in (-inwards, inwards)
                ]
                assert p[0] <= alpha < p[1]


def test_mid_p_and_the_ties_of_blaker():
    assert gb.change_test(0, 5, alike(5, [0]), method="mid-p").p[0] == pytest.approx(1 / 252)
    r1, r2 = all_pairs(form := alike(9, [0.3, 1]), form)
    plain, blaker = (
        gb.change_test(r1, r2, form, method=m).p for m in ("clopper-pearson", "blaker")
    )
    np.testing.assert_allclose(blaker, plain, rtol=1e-9)


@settings(max_examples=25)
@given(banks, banks, levels, st.floats(-3, 3), st.sampled_from(["two-sided", "greater"]))
def test_exact_sizes(pre, post, alpha, theta, alternative):
    options = {"alpha": alpha, "alternative": alternative}
    sizes = [
        gb.power(theta, 0, pre, post, method=m, **options)
        for m in ("clopper-pearson", "blaker", "randomized")
    ]
    r1, r2 = all_pairs(pre, post)
    joint = gb.score_distribution(pre, theta)[r1] * gb.score_distribution(post, theta)[r2]
    informative = joint[np.bincount(r1 + r2)[r1 + r2] > 1].sum()
    assert sizes[0] <= sizes[1] + 1e-12 <= sizes[2] + 1e-9
    assert sizes[2] == pytest.approx(alpha * informative, abs=1e-9)


@pytest.mark.parametrize(
    ("method", "size", "power"),
    [("clopper-pearson", 0.024, 0.617), ("blaker", 0.032, 0.666), ("mid-p", 0.036, 0.673)],
)
def test_size_and_power_on_fischers_forms(method, size, power):
    assert gb.power([0, -1], [0, 2], *gb.fischer_forms(), method=method).round(3).tolist() == [
        size,
        power,
    ]


def test_the_chosen_posttest_is_the_best_of_a_small_bank():
    bank = rasch(np.linspace(-3, 3, 9))
    pre, aim = alike(10, [-1]), {"theta": -1, "eta": 3}
    best = max(
        gb.power(pre=pre, post=bank[items], **aim)
        for items in itertools.combinations(bank.items, 4)
    )
    assert gb.power(pre=pre, post=gb.choose_posttest(bank, pre, 4, **aim), **aim) == pytest.approx(
        best
    )


def test_critical_scores_and_room_agree_with_the_table():
    pre, post = gb.fischer_forms()
    critical, grades = gb.detectable_change(pre, post), gb.significance_table(pre, post).grades
    assert critical.rise_to.equals((grades >= 2).idxmax(axis=1).where((grades >= 2).any(axis=1)))
    assert critical.fall_to.dropna().equals(
        ((grades <= -2).sum(axis=1) - 1.0).loc[lambda x: x >= 0]
    )
    answers = gb.simulate(post, np.linspace(-4, 4, 60), rng=1)
    for better, column in [("higher", "rise_to"), ("lower", "fall_to")]:
        persons = gb.assess_change(answers, answers, post, better=better, include="room").persons
        assert list(persons.can_improve) == list(
            gb.detectable_change(post)[column].notna()[persons.pre_score]
        )


# From R 4.2.2: mantelhaen.test(exact = TRUE), whose root finder stops at about four digits.
@pytest.mark.parametrize(
    ("alternative", "p", "low", "high"),
    [
        ("greater", 0.01931141112, 1.189352417, np.inf),
        ("less", 0.99359486, 0, 5.856503868),
        ("two-sided", None, 1.045272794, 6.772755454),
    ],
)
def test_the_group_test_on_equal_items_is_the_exact_mantel_haenszel_test(alternative, p, low, high):
    r1, r2 = [2, 5, 0, 7, 3, 4, 8, 1], [4, 5, 3, 6, 7, 6, 8, 2]
    ours = gb.group_change(r1, r2, alike(8, [0.4]), alternative=alternative)
    np.testing.assert_allclose(
        np.exp([ours.eta, ours.low, ours.high]), [2.594620376, low, high], rtol=2e-4
    )
    assert p is None or ours.p == pytest.approx(p, rel=1e-9)


def test_groups_with_forms_of_their_own_match_enumeration():
    rng = np.random.default_rng(1)
    bank = gb.ItemBank.from_thresholds({f"q{i}": rng.normal(size=i % 2 + 1) for i in range(5)})
    tables = [
        gb.simulate(bank, np.full(6, t), rng=rng).mask(np.eye(6, 5, t, dtype=bool)) for t in (0, 1)
    ]
    arm = np.array([0, 0, 0, 1, 1, 1])
    ours = gb.assess_change(*tables, bank, arms=arm, forms="fixed").common
    splits, seen = [], tables[1].sum(axis=1).to_numpy()
    for i in range(6):
        x, y = (table.iloc[i].dropna() for table in tables)
        splits.append(conditional(bank[x.index], bank[y.index], x.sum() + y.sum()))
    outcomes = np.array(list(itertools.product(*(s.support for s in splits))))
    logs = np.array(list(itertools.product(*(s.logs for s in splits)))).sum(axis=1)
    for row, kept in [
        ("1", np.ones(len(logs), bool)),
        ("1 - 0", outcomes.sum(axis=1) == seen.sum()),
    ]:
        sums, observed = outcomes[kept] @ arm, seen @ arm
        split = object.__new__(brute.Conditional)
        split.support = np.unique(sums)
        split.logs = np.array([logsumexp(logs[kept][sums == s]) for s in split.support])
        low = brute.root(lambda eta, s=split, r=observed: s.upper(r, eta) - 0.025)
        p = min(1, 2 * split.upper(observed, 0), 2 * split.lower(observed, 0))
        np.testing.assert_allclose(
            ours.loc[row, ["eta", "low", "p"]], [split.estimate(observed), low, p], atol=1e-9
        )


@pytest.mark.parametrize(("up", "down"), [(5300, 4700), (6500, 3500), (400, 0), (0, 0)])
def test_large_and_extreme_groups_on_one_item_are_binomial(up, down):
    ours = gb.group_change([0] * up + [1] * down + [0], [1] * up + [0] * down + [0], alike(1, [0]))
    if not up:
        assert np.isnan(ours.eta) and (ours.low, ours.high, ours.p) == (-np.inf, np.inf, 1)
        return
    exact = binomtest(up, up + down)
    assert ours.p == pytest.approx(exact.pvalue, rel=1e-8, abs=0)
    np.testing.assert_allclose(
        1 / (1 + np.exp([-ours.low, -ours.high])), exact.proportion_ci(), rtol=1e-9
    )


def test_arms_that_differ_completely_are_fishers_exact_test():
    before = pd.DataFrame({"q1": [0] * 300 + [1] * 300})
    common = gb.assess_change(before, 1 - before, alike(1, [0]), arms=before.q1).common
    assert common.p["1 - 0"] == pytest.approx(2 / math.comb(600, 300), rel=1e-8, abs=0)


def test_series_keep_their_people_and_samples_their_length():
    form, before = alike(5, [0]), pd.Series({"x": 0, "y": 3})
    usual = {"reliability": 0.8, "sd": 2}
    for table in (gb.fuzzy_test(before, 4, form), gb.classical_change(before, 4, form, **usual)):
        assert list(table.index) == ["x", "y"]
    assert gb.classical_change(2, 9, form, alike(12, [0]), **usual).rci.isna().all()
    with pytest.raises(gb.InputError, match="for each person"):
        gb.group_change([1, 2, 3], [4], form)


def test_the_reference_is_the_peak_of_the_plain_mixture():
    pre, post = alike(4, [-1, 1]), alike(3, [0, 0.5, 1])
    rng, z = np.random.default_rng(1), np.linspace(-8, 8, 161)
    theta = rng.normal(size=150)
    r1, r2 = (
        gb.simulate(f, x, rng=rng).sum(axis=1)
        for f, x in [(pre, theta), (post, theta + rng.normal(0.4, 1, 150))]
    )
    splits = {total: conditional(pre, post, total) for total in set(r1 + r2)}

    def mixtures(x):
        etas = x[0] + x[1] * z
        mixed = {
            t: softmax(-(z**2) / 2) @ softmax(s.logs + np.outer(etas, s.support), axis=1)
            for t, s in splits.items()
        }
        return [(mixed[a + b], splits[a + b].support - b) for a, b in zip(r1, r2, strict=True)]

    best = minimize(lambda x: -sum(np.log(p[d == 0][0]) for p, d in mixtures(x)), [0, 1]).x
    ours = gb.retest_reference(r1, r2, pre, post)
    np.testing.assert_allclose([ours.shift, ours.sd], best, atol=1e-5)
    expected = [
        min(1, 2 * p[d >= 0].sum(), 2 * p[d <= 0].sum()) for p, d in mixtures([ours.shift, ours.sd])
    ]
    known = gb.RetestReference(ours.shift, ours.sd)
    np.testing.assert_allclose(
        gb.change_test(r1, r2, pre, post, reference=known).p_reference, expected, atol=1e-8
    )


def test_untreated_people_against_a_reference_from_the_other_half(shared):
    data = pd.read_csv(shared / "data" / "sai_retest.csv", index_col=["study", "id"])
    calm = (
        "calm secure at.ease rested comfortable confident relaxed content joyful pleasant".split()
    )
    tables = [
        gb.score(data[data.time == t].iloc[:, 1:], lowest=1, highest=4, reverse=calm)
        for t in (1, 2)
    ]
    plain = gb.assess_change(
        *(table.dropna() for table in tables), gb.calibrate(pd.concat(tables)).bank
    )
    persons = plain.persons
    assert len(persons) == 303 and (persons.p <= 0.05).sum() == 41
    rates = []
    for seed in range(5):
        half = np.random.default_rng(seed).permutation(303) < 152
        for fitted, tested in [(persons[half], persons[~half]), (persons[~half], persons[half])]:
            reference = gb.retest_reference(fitted.pre_score, fitted.post_score, plain.bank)
            judged = gb.assess_change(
                *(t.loc[tested.index] for t in tables), plain.bank, reference=reference
            )
            rates.append(judged.persons.verdict.str.contains("above|below").mean())
    both_ways = np.reshape(rates, (5, 2)).mean(axis=1)
    assert ((both_ways > 0.02) & (both_ways < 0.07)).all()


def test_the_khan_quizzes_with_each_students_own_forms(shared):
    long = pd.read_csv(shared / "data" / "khan_quizzes_long.csv")
    waves = {
        quiz: rows.pivot(index="participant", columns="qID", values="accuracy")
        for quiz, rows in long.groupby("quiz")
    }
    result = gb.assess_waves(waves, forms="fixed", include=["common"])
    assert result.counts.sum(axis=1).tolist() == [50, 50] and "14" not in result.bank.items
    assert 0 < result.means.low.iloc[0] < result.means.eta.iloc[0] < result.means.eta.iloc[1]
    x, y = (waves[quiz].drop(columns=14).loc["P1"].dropna() for quiz in (0, 2))
    alone = gb.change_test(x.sum(), y.sum(), result.bank[x.index], result.bank[y.index])
    assert result.comparisons[0, 2].persons.p["P1"] == pytest.approx(alone.p[0])
