"""The paired test, margins, points and the error of a reference, against plain calculations."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import brentq, minimize_scalar
from scipy.special import softmax
from trials import BANK, CHANGE, occasions, refused, run, save, stacked

import gainbook as gb
from gainbook.change.conditional import Splits
from gainbook.change.inference import METHODS, Rule, infer, infer_batch
from gainbook.change.paired import RepeatedAnswers, fit_widening, paired_scores
from gainbook.study.notes import paired_finding

MIXED = gb.ItemBank.from_betas({"a": [1, 1, -1], "b": [0.5], "c": [-np.inf, 0.3], "d": [2, 1]})
POINTS = ["points", "points_low", "points_high"]


def same_sums(betas, x, y):
    """Every posttest with these item sums: its gain over `y`, and its log weight."""
    kept = (x >= 0) & (y >= 0)
    betas, x, y = betas[kept], x[kept], y[kept]
    items = np.arange(len(x))
    found = []
    for other in product(range(betas.shape[1]), repeat=len(x)):
        other = np.array(other, int)
        rest = x + y - other
        if ((rest >= 0) & (rest < betas.shape[1])).all():
            weight = (betas[items, other] + betas[items, rest]).sum()
            found.append((other.sum() - y.sum(), weight, (other == y).all()))
    return map(np.array, zip(*found, strict=True))


def mixed_answers(people, seed):
    rng = np.random.default_rng(seed)
    theta = rng.normal(size=people)
    tables = [gb.simulate(MIXED, x, rng=rng).to_numpy(int) for x in (theta, theta + 1)]
    return [np.where(rng.random(x.shape) < 0.1, -1, x) for x in tables]


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("method", METHODS)
def test_the_paired_test_equals_enumeration(method, alternative):
    before, after = mixed_answers(25, 1)
    rule = Rule(method, alternative)
    u = rule.draws(25, None, 1)
    ours = infer(paired_scores(RepeatedAnswers(before, after, MIXED.betas)), rule, u)
    d = np.arange(-9.0, 10)
    listed = np.empty((25, len(d)))
    for row, x, y in zip(listed, before, after, strict=True):
        gains, logs, _ = same_sums(MIXED.betas, x, y)
        row[:] = [np.logaddexp.reduce(logs[gains == gain]) for gain in d]
    expected = np.transpose(infer_batch(Splits(d, listed), rule, u))
    np.testing.assert_allclose(ours[["eta", "low", "high", "p"]], expected, atol=1e-8)


def test_the_widening_is_the_peak_of_the_enumerated_likelihood():
    before, after = mixed_answers(60, 2)
    gaps = np.array([[2], [1], [1], [1]])

    def loss(w):
        betas = MIXED.betas - w * np.arange(4) ** 2 / (2 * gaps)
        total = w**2 / 18
        for x, y in zip(before, after, strict=True):
            gains, logs, observed = same_sums(betas, x, y)
            total -= logs[observed][0] - np.logaddexp.reduce(logs[gains == 0])
        return total

    best = minimize_scalar(loss, bounds=(-4, 4), options={"xatol": 1e-3}).x
    assert fit_widening(RepeatedAnswers(before, after, MIXED.betas)) == pytest.approx(
        best, abs=2e-3
    )


def test_the_sign_test_and_the_repeats_of_a_real_retest(shared):
    data = pd.read_csv(shared / "data" / "epi_retest.csv", index_col=["study", "id"])
    reverse = [f"V{i}" for i in (5, 15, 20, 29, 32, 34, 37, 41, 51)]
    before, after = (
        gb.score(data[data.time == t].iloc[:, 1:], lowest=1, highest=2, reverse=reverse)
        for t in (1, 2)
    )
    result = gb.assess_change(before, after, paired=True)
    gains = (after - before).loc[result.persons.index]
    up, down = (gains > 0).sum(axis=1), (gains < 0).sum(axis=1)
    expected = np.minimum(1, 2 * stats.binom.cdf(np.minimum(up, down), up + down, 0.5))
    np.testing.assert_allclose(result.persons.p, expected, atol=1e-12)
    assert result.repetition.code == "repeats"
    figures = result.repetition.figures.astype(float).iloc[0]
    np.testing.assert_allclose(figures, [0.82, 0.65, 0.53], atol=0.011)


def test_one_person_needs_no_bank_for_right_or_wrong_items():
    before = pd.DataFrame([[0] * 7 + [1, 1, np.nan]], ["ann"])
    after = pd.DataFrame([[1] * 7 + [1, np.nan, 0]], ["ann"])
    result = gb.assess_change(before, after, paired=True, better="higher")
    ann = result.persons.loc["ann"]
    assert (ann.p, ann.points, ann.verdict) == (pytest.approx(2 / 2**7), 7, "improved")
    low = stats.binomtest(7, 7).proportion_ci().low
    assert 0 < ann.points_low <= 7 * (2 * low - 1) + 1e-8
    assert "earlier calibration" not in gb.change_report(result).html
    unmoved = gb.assess_change(before, before, paired=True).persons
    assert unmoved.verdict.tolist() == ["no information"]


def test_answers_that_follow_the_model_do_not_repeat():
    check = gb.assess_change(*occasions(1500), BANK).repetition
    same, expected, _ = check.figures.astype(float).iloc[0]
    assert check.code == "few repeats" and same == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("margin", [{"margin": 1.2}, {"margin_points": 7}])
def test_a_verdict_on_a_margin_follows_the_interval(method, alternative, margin):
    before, after = occasions(300)
    after = after.mask(np.random.default_rng(1).random(after.shape) < 0.03)
    options = {"method": method, "alternative": alternative, "better": "lower", "alpha": 0.2}
    persons = gb.assess_change(before, after, BANK, rng=1, **options, **margin).persons
    fall, rise = persons.get("margin_low", -1.2), persons.get("margin_high", 1.2)
    low, high = (persons[end].clip(-99, 99) for end in ("low", "high"))
    fall, rise = np.clip(fall, -50, 50), np.clip(rise, -50, 50)
    expected = np.select(
        [persons.eta.isna(), high < fall, low > rise, (fall < low) & (high < rise)],
        ["no information", "improved beyond margin", "worsened beyond margin", "within margin"],
        "undecided",
    )
    assert persons.verdict.tolist() == expected.tolist()
    assert alternative != "two-sided" or len(set(expected)) > 2


def test_a_margin_in_points_is_converted_on_the_items_answered():
    before, after = (table[:1] for table in occasions())
    before = before.assign(q3=np.nan)
    form = BANK[before.dropna(axis=1).columns]
    theta = gb.person_estimates(form).theta[before.sum(axis=1).iloc[0]]

    def total(level):
        return gb.score_distribution(form, level) @ np.arange(25)

    row = gb.assess_change(before, after, BANK, margin_points=2).persons.iloc[0]
    expected = [brentq(lambda m, x=x: total(theta + m) - total(theta) - x, -9, 9) for x in (-2, 2)]
    np.testing.assert_allclose([row.margin_low, row.margin_high], expected, atol=1e-7)


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("method", METHODS)
def test_points_are_finite_and_agree_with_the_logits(method, alternative):
    r1, r2 = np.indices((28, 28)).reshape(2, -1)
    options = {"method": method, "alternative": alternative, "rng": 1}
    found = gb.change_test(r1, r2, BANK, points=True, **options)
    assert (abs(found[POINTS]) <= 27).all(axis=None) and (found.points == r2 - r1).all()
    assert ((found.low > 0) == (found.points_low > 0)).all()
    assert ((found.high < 0) == (found.points_high < 0)).all()
    logs = np.log(gb.score_distribution(BANK, 0))
    for i in range(1, len(r1), 37):  # never narrower than at a fixed total
        total = r1[i] + r2[i]
        post = np.arange(max(0, total - 27), min(27, total) + 1)
        chances = softmax(logs[post] + logs[total - post] + np.clip(found.low[i], -99, 99) * post)
        assert found.points_low[i] <= chances @ (2 * post - total) + 1e-8


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("skipped", [0, 1, 5])
def test_points_cover_the_change_in_true_score_from_floor_to_ceiling(skipped, alternative):
    post = BANK[BANK.items[skipped:]]
    r1, r2 = np.indices((28, post.max_score + 1)).reshape(2, -1)
    found = gb.change_test(r1, r2, BANK, post, alternative=alternative, points=True)
    low, high = found.points_low.to_numpy(), found.points_high.to_numpy()
    before, after = (gb.score_distribution(form, np.linspace(-6, 6, 25)) for form in (BANK, post))
    for chances in (before, after):
        true = chances @ np.arange(chances.shape[1])
        change = (true - true[:, None])[..., None]
        covers = (low <= change) & (change <= high)
        assert (before[:, None, r1] * after[:, r2] * covers).sum(axis=2).min() >= 0.95


@pytest.mark.parametrize(("widening", "words"), [(2.42, "further apart"), (-2.42, "closer")])
def test_the_note_on_spacing_says_what_was_estimated(widening, words):
    assert f"2.42 logits {words}" in paired_finding(True, widening).fact


def test_paired_points_allow_for_the_error_of_the_item_sums():
    before = pd.DataFrame([[2] * 8 + [np.nan]], columns=BANK.items)
    after = pd.DataFrame([[0] * 8 + [3]], columns=BANK.items)
    row = gb.assess_change(before, after, BANK, paired=True).persons.iloc[0]
    plain = gb.change_test(16, 0, BANK[BANK.items[:8]], points=True).iloc[0]
    assert row.points == -16 and row.points_low == pytest.approx(plain.points_low)
    assert row.points_low < -19


def test_a_missed_occasion_has_no_points_and_a_few_people_are_printed():
    before, after = (table[:3].astype(float) for table in occasions())
    after.iloc[0] = np.nan
    after.iloc[1] = 0
    result = gb.assess_change(before, after, BANK)
    assert result.persons[POINTS].iloc[0].isna().all()
    assert f"{-before.iloc[1].sum():.1f}" in str(result) and "inf" not in str(result).split()


def test_on_a_long_form_the_error_of_a_reference_is_that_of_a_prediction_interval():
    form = gb.ItemBank.from_thresholds({i: [-1, 0, 1] for i in range(200)})
    rng = np.random.default_rng(1)
    half = rng.normal(0, 0.15, 20)
    r1, r2 = (gb.simulate(form, x, rng=rng).sum(axis=1) for x in (-half, half))
    gains = np.arange(0, 161, 20)
    reference = gb.retest_reference(r1, r2, form)
    ours = gb.change_test(300 - gains // 2, 300 + gains // 2, form, reference=reference)
    sample = gb.change_test(r1, r2, form).eta
    t = (ours.eta - sample.mean()) / (sample.std() * np.sqrt(1 + 1 / 20))
    student = 2 * stats.t.sf(abs(t), 19)
    near_the_level = (student > 0.01) & (student < 0.2)
    assert near_the_level.any()
    np.testing.assert_allclose(ours.p_reference[near_the_level], student[near_the_level], rtol=0.15)


@pytest.mark.parametrize(
    "options",
    [
        {"paired": True, "reference": "control", "method": "blaker"},
        {"paired": True, "split": ["q1"], "alternative": "less", "method": "randomized"},
        {"margin": 1.5, "adjust": "holm", "alpha": 0.3},
        {"margin_points": 5, "method": "randomized"},
    ],
)
def test_with_waves_arms_skips_and_a_report(options):
    rng = np.random.default_rng(1)
    tables = [*occasions(80), occasions(80, 2)[1][:70]]
    waves = {t: x.mask(rng.random(x.shape) < 0.02) for t, x in enumerate(tables)}
    include = ["room", "fuzzy", "classical", "common", "repeats"]
    arms = np.arange(80) % 2
    result = gb.assess_waves(
        waves, arms=arms, control=0, better="lower", include=include, rng=1, **options
    )
    plain = gb.assess_waves(waves, arms=arms, control=0, split=options.get("split", ()))
    np.testing.assert_allclose(result.means.eta, plain.means.eta)
    assert result.counts.sum(axis=1).tolist() == [80, 70]
    page = gb.change_report(result.comparisons[0, 1]).html
    assert all(word in page and word in " ".join(str(result).split()) for word in result.counts)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--margin 5", "--margin-points 5"),
        ("--margin 0", "above 0"),
        ("--margin nan", "above 0"),
        ("--margin-points 27", "from 0 to 27"),
        ("--margin 1 --margin-points 5", "not both"),
        ("--paired --margin-points 5", "does not go with --paired,"),
        ("--paired --reference 0,1", "--reference control"),
        ("--margin 1 --reference 0,1", "different questions"),
    ],
)
def test_what_does_not_go_together_is_refused(in_empty_folder, flags, message):
    save(stacked(*occasions()))
    assert message in " ".join(refused(f"{CHANGE} {flags}").split())


@pytest.mark.parametrize(
    ("flags", "options"),
    [("--paired", {"paired": True}), ("--margin-points 4", {"margin_points": 4})],
)
def test_the_command_gives_the_functions_results(in_empty_folder, flags, options):
    save(stacked(*occasions()))
    assert run(f"{CHANGE} --bank bank.csv {flags} --out v.csv").exit_code == 0
    expected = gb.assess_change(*occasions(), BANK, **options).persons.reset_index(drop=True)
    found = pd.read_csv("v.csv").drop(columns="id")
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)
