"""One person, visit by visit: against enumeration, and from files to verdicts."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, stats
from trials import BANK, refused, run

import gainbook as gb
from gainbook.change.scan import scan_splits
from gainbook.change.trend import trend_p

SMALL = gb.ItemBank.from_thresholds({"a": [-0.5, 0.8], "b": [0.3], "c": [-1.0]})
FORMS = [SMALL[list(items)] for items in ("abc", "ab", "bc", "abc", "a")]
RELAPSE = [20, 21, 19, 20, 6, 5, 7, 6, 20, 21, 20]
MONITOR = "monitor a.csv --person id --time date --bank bank.csv --better lower"


def chances_at(theta, forms=FORMS):
    rows = [gb.score_distribution(form, theta) for form in forms]
    return np.array([np.pad(row, (0, SMALL.max_score + 1 - len(row))) for row in rows])


def every_course(theta, forms=FORMS):
    """All sequences of scores, and the probability of each."""
    scores = np.array(list(itertools.product(*(range(form.max_score + 1) for form in forms))))
    return scores, chances_at(theta, forms)[np.arange(len(forms)), scores].prod(axis=1)


def enumerated_scan_p(scores, weights):
    p = np.empty(len(scores))
    for total in np.unique(scores.sum(axis=1)):
        own = scores.sum(axis=1) == total
        w = weights[own] / weights[own].sum()
        tails = []
        for sums in scores[own].cumsum(axis=1).T[:-1]:
            below = ((sums < sums[:, None]) + (sums == sums[:, None]) / 2) @ w
            tails.append(np.minimum(below, 1 - below))
        best = np.min(tails, axis=0)
        p[own] = (best <= best[:, None] * (1 + 1e-8)) @ w
    return p


def as_answers(scores, forms=FORMS):
    """A caseload with these scores, which is all that the tests see of the answers."""
    tables = {}
    for visit, form in enumerate(forms):
        tops = np.array([form[[item]].max_score for item in form.items])
        cells = np.clip(scores[:, [visit]] - (tops.cumsum() - tops), 0, tops)
        tables[visit] = pd.DataFrame(cells, columns=list(form.items)).rename_axis("id")
    return tables


def caseload(people=30, visits=9, seed=1):
    """Dates of their own, skipped answers, and for everyone a fall after four visits."""
    rng = np.random.default_rng(seed)
    theta = rng.normal(0.8, 0.5, (people, 1)) - 2.0 * (np.arange(visits) >= 4)
    days = rng.integers(3, 12, theta.shape).cumsum(axis=1).ravel()
    dates = (np.datetime64("2025-01-01") + days).astype(str)
    ids = np.repeat([f"p{person}" for person in range(people)], visits)
    index = pd.MultiIndex.from_arrays([ids, dates], names=["id", "date"])
    answers = gb.simulate(BANK, pd.Series(theta.ravel(), index), rng=rng)
    return answers.mask(rng.random(answers.shape) < 0.1)


@pytest.mark.parametrize("theta", [-2.0, 1.0])
def test_the_best_split_equals_enumeration_at_any_level(theta):
    scores, weights = every_course(0.3)
    chances = np.tile(chances_at(theta), (len(scores), 1, 1))
    assert np.allclose(scan_splits(scores, chances).p, enumerated_scan_p(scores, weights))


def test_the_trend_equals_enumeration():
    scores, weights = every_course(0.3)
    slopes = scores @ np.arange(len(FORMS))
    for course in range(0, len(scores), 13):
        w = weights * (scores.sum(axis=1) == scores[course].sum())
        up, down = w[slopes >= slopes[course]].sum(), w[slopes <= slopes[course]].sum()
        p, rises = trend_p(scores[course], chances_at(-0.5))
        assert p == pytest.approx(min(1, 2 * min(up, down) / w.sum()), abs=1e-10)
        assert p > 0.99 or rises == (up < down)


@pytest.mark.parametrize("level", [-3.5, 0.0, 2.5])
def test_a_long_trend_equals_the_table_of_all_sums(level):
    totals = gb.simulate(BANK, level + np.linspace(0, 0.8, 12), rng=2).sum(axis=1).to_numpy()
    table = np.zeros((12 * 27 + 1, 66 * 27 + 1))
    table[0, 0] = 1
    for time in range(12):
        chances = enumerate(gb.score_distribution(BANK, level))
        table = sum(chance * np.roll(table, (r, time * r), (0, 1)) for r, chance in chances)
    given_total = table[totals.sum()] / table[totals.sum()].sum()
    observed = totals @ np.arange(12)
    expected = 2 * min(given_total[observed:].sum(), given_total[: observed + 1].sum())
    p = gb.monitor(totals, BANK).review["p_trend"].item()
    assert p == pytest.approx(min(1, expected), abs=1e-10)


def test_two_visits_give_the_tests_of_two_occasions():
    pairs = np.array(list(itertools.product(range(0, 28, 3), repeat=2)))[1:-1]
    totals = pd.DataFrame(pairs).stack()
    course = gb.monitor(totals, BANK, horizon=2)
    review = course.review.sort_index()
    blaker = gb.change_test(*pairs.T, BANK, method="blaker")
    assert np.allclose(review["p_trend"], gb.change_test(*pairs.T, BANK).p)
    assert np.allclose(review["p_step"], blaker.p)
    assert np.array_equal(course.persons.sort_index()["alarms"], blaker.p <= 0.05)


def test_first_alarms_follow_the_rule_and_their_exact_rate_is_within_alpha():
    alpha = 0.1
    scores, _ = every_course(0)
    alarms = gb.monitor(
        as_answers(scores), SMALL, alpha=alpha, horizon=5, trust=["bank", "direction"]
    )
    alarms = alarms.visits["alarm"].to_numpy().reshape(scores.shape)
    by_rule = np.zeros(scores.shape, bool)
    for visits in range(2, 6):
        early, weights = every_course(0, FORMS[:visits])
        p = enumerated_scan_p(early, weights)
        by_rule[:, visits - 1] = p.repeat(len(scores) // len(early)) <= alpha / 4
    assert np.array_equal(alarms.cumsum(axis=1) > 0, by_rule.cumsum(axis=1) > 0)
    rates = [every_course(theta)[1] @ alarms.any(axis=1) for theta in np.linspace(-6, 6, 25)]
    assert alpha / 5 < max(rates) <= alpha


@pytest.mark.parametrize("reference", [None, gb.RetestReference(-0.2, 0.4)])
def test_neither_later_visits_nor_other_people_change_a_row(reference):
    answers = caseload()
    whole = gb.monitor(answers, BANK, reference=reference).visits
    assert whole["alarm"].sum() > 15
    for visits in (1, 3, 5, 6):
        early = gb.monitor(answers.groupby("id").head(visits), BANK, reference=reference).visits
        pd.testing.assert_frame_equal(early, whole.loc[early.index], check_dtype=False)
    alone = gb.monitor(answers.loc["p7"], BANK, reference=reference).visits
    pd.testing.assert_frame_equal(alone, whole.loc["p7"])


def test_a_relapse_to_the_first_level_is_seen_and_dated():
    course = gb.monitor(RELAPSE, BANK, better="lower")
    alarms = course.visits[course.visits["alarm"]]
    assert alarms[["verdict", "since"]].to_numpy().tolist() == [["improved", 4], ["worsened", 8]]
    assert course.persons[["attention", "change"]].to_numpy().tolist() == [["relapse", 0]]
    assert gb.monitor(RELAPSE[:8], BANK).review["step_at"].item() == 4


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, ["decreased", "increased"]),
        ({"better": "higher"}, ["worsened", "improved"]),
        ({"reference": gb.RetestReference(0, 0.1)}, ["below reference", "above reference"]),
    ],
)
def test_a_direction_is_claimed_only_if_it_is_stated(options, words):
    visits = gb.monitor(RELAPSE, BANK, **options).visits
    assert visits["verdict"][visits["alarm"]].tolist() == words


def test_totals_give_what_their_answers_give():
    answers = caseload().fillna(1)
    by_item, by_total = (gb.monitor(x, BANK) for x in (answers, answers.sum(axis=1)))
    pd.testing.assert_frame_equal(by_item.visits, by_total.visits, atol=1e-5)
    pd.testing.assert_frame_equal(by_item.review.sort_index(), by_total.review.sort_index())


def test_a_reference_is_the_mixture_over_each_visit_s_own_level():
    # A total of 27 is expected at the bank's centre, which is 0, by symmetry.
    def mixed(score):
        def density(e):
            return gb.score_distribution(BANK, e)[score] * stats.norm.pdf(e, 0, 0.8 / np.sqrt(2))

        return integrate.quad(density, -6, 6)[0]

    f = np.array([mixed(score) for score in range(28)])
    splits = f * f[::-1] / (f @ f[::-1])
    review = gb.monitor([21, 6], BANK, reference=gb.RetestReference(0, 0.8)).review
    assert review["p_trend"].item() == pytest.approx(2 * splits[21:].sum(), rel=0.01)


def test_a_reference_s_shift_comes_once():
    totals = [24, 6, 7, 6, 7, 6]
    assert gb.monitor(totals, BANK).visits["alarm"].any()
    assert not gb.monitor(totals, BANK, reference=gb.RetestReference(-3, 0)).visits["alarm"].any()


def test_points_have_exact_and_finite_limits():
    visits = gb.monitor([0, 9, 27], BANK).visits
    assert np.isfinite(visits.loc[:, "theta":"change_high"]).all(axis=None)
    assert visits["points"].tolist() == [0, 9, 27] and visits["change_high"].max() == 27
    low = optimize.brentq(lambda x: gb.score_distribution(BANK, x)[9:].sum() - 0.025, -9, 9)
    expected = gb.score_distribution(BANK, low) @ np.arange(28)
    assert visits["points_low"].tolist()[:2] == pytest.approx([0, expected])


def test_the_change_in_points_is_that_of_two_occasions():
    answers = caseload(visits=2)
    before, after = (answers.groupby("id").nth(visit).droplevel("date") for visit in (0, 1))
    expected = gb.assess_change(before, after, BANK).persons
    later = gb.monitor(answers, BANK).visits.groupby("id").nth(1).droplevel("date")
    ours = later.loc[expected.index, ["change", "change_low", "change_high"]]
    assert np.allclose(ours, expected[["points", "points_low", "points_high"]], equal_nan=True)


def test_a_reference_from_few_people_asks_for_more():
    rng = np.random.default_rng(1)
    twice = [gb.simulate(BANK, rng.normal(0, 0.5, 25), rng=rng).sum(axis=1) for _ in range(2)]
    estimated = gb.retest_reference(*twice, BANK)
    known = gb.RetestReference(estimated.shift, estimated.sd)
    p = [gb.monitor(RELAPSE[:5], BANK, reference=x).review["p_step"] for x in (known, estimated)]
    assert p[1].item() > 1.3 * p[0].item()


def test_a_skipped_item_is_not_counted_as_0():
    answers = caseload(people=1).droplevel("id")
    visits = gb.monitor(answers, BANK).visits
    theta = gb.person_estimates(BANK, "ml", responses=answers)["theta"]
    assert np.allclose(visits["points"], gb.score_distribution(BANK, theta) @ np.arange(28))
    assert np.allclose(visits["theta"], gb.person_estimates(BANK, responses=answers)["theta"])
    assert visits["answered"].tolist() == answers.count(axis=1).tolist()


def test_a_blank_visit_keeps_its_row_and_uses_no_horizon():
    visits = gb.monitor([None, 21, None, 20, 4, 5, None], BANK, horizon=3).visits
    quiet = ["no information"] * 3 + ["no detectable change"]
    assert visits["verdict"].tolist() == [*quiet, "decreased", "past horizon", "no information"]
    assert np.array_equal(visits["change"], [np.nan, 0, np.nan, -1, -17, -16, np.nan], True)


def test_a_verdict_names_the_level_that_it_is_measured_from():
    visits = gb.monitor([20, None, 22, 6, 5, 7, 6, 22, 21], BANK, better="lower").visits
    expected = [np.nan, np.nan, 20, 21, 21, 21, 21, 6, 6]
    assert np.allclose(visits["against"], expected, equal_nan=True)


def test_nobody_who_is_badly_off_hides_behind_a_verdict():
    totals = {
        "recovered": [12, 12, 26, 27, 26, 11, 10, 11],
        "steady": [12, 11, 13],
        "nearly back": [3, 24, 24, 24, 6, 5, 6, 6],
        "half back": [3, 24, 24, 24, 12, 11, 12, 11],
        "ceiling": [26, 25, 27],
        "untested": [8] * 8 + [20],
    }
    visits = pd.concat({name: pd.Series(own) for name, own in totals.items()})
    for scores, better in [(visits, "lower"), (27 - visits, "higher")]:
        persons = gb.monitor(scores, BANK, better=better, horizon=8).persons
        assert list(persons["attention"].items()) == [
            ("ceiling", "near the worst score"),
            ("half back", "worse than at first"),
            ("untested", "past horizon"),
            ("nearly back", ""),
            ("steady", ""),
            ("recovered", ""),
        ]
        assert persons.loc["untested", "verdict"] == "past horizon"


def test_advice_on_an_impossible_score_can_be_followed():
    with pytest.raises(gb.InputError, match="subtract the number of items") as refusal:
        gb.monitor([18, 28], BANK)
    assert "=" not in str(refusal.value)
    answers = pd.DataFrame([[1] * 9, [4] * 9], columns=BANK.items)
    with pytest.raises(gb.InputError, match=r"gb\.score\(lowest=\)"):
        gb.monitor(answers, BANK)
    assert gb.monitor(gb.score(answers, lowest=1), BANK).visits["score"].tolist() == [0, 27]


def test_the_list_starts_with_who_needs_attention():
    totals = {
        "better": [21, 20, 5, 4],
        "floor": [0, 0, 0],
        "absent": [None],
        "steady": [12, 11, 13],
        "slipping": [10, 12, 15],
        "long": [12] * 13,
        "worse before": [5, 4, 22, 21, 23, 22],
        "relapse": RELAPSE[:10],
        "partly back": [3, 2, 26, 25, 26, 15, 14, 15],
    }
    visits = pd.concat({name: pd.Series(own, dtype=float) for name, own in totals.items()})
    course = gb.monitor(visits, BANK, better="lower", horizon=12)
    flagged = {
        "relapse": "relapse",
        "worse before": "worsening",
        "partly back": "worse than at first",
        "long": "past horizon",
    }
    order = [*flagged, "slipping", "steady", "floor", "absent", "better"]
    assert course.persons.index.tolist() == course.review.index.tolist() == order
    assert course.persons["attention"].tolist() == [*flagged.values(), *[""] * 5]
    mirrored = gb.monitor(27 - visits, BANK, better="higher", horizon=12)
    assert mirrored.persons["attention"].equals(course.persons["attention"])
    assert course.review.loc[["floor", "absent"], "trend"].eq("no information").all()
    assert (course.findings[0].code, course.findings[0].people) == ("past horizon", ("long",))


@pytest.mark.parametrize(
    ("visits", "options", "cause"),
    [
        ([5, 28], {}, "impossible"),
        ([], {}, "no answers"),
        ([5, 6], {"horizon": 1}, "horizon"),
        ([5, 6], {"alpha": 5}, "alpha"),
        ([5, 6], {"better": "less"}, "better"),
        ([5, 6], {"reference": "control"}, "retest_reference"),
        ([5, 6], {"dates": "day"}, "no column"),
        (pd.Series([5, 6], [2, 1]), {}, "order of time"),
        (pd.Series([5, 6], pd.to_datetime(["2025-02-01", "2025-01-01"])), {}, "order of time"),
        (pd.Series([5, 6], ["p1", "p1"]), {}, "more than one row"),
        (pd.Series([5, 6], [1, None]), {}, "no visit"),
        (caseload().fillna(0) + 1, {}, "No answer is 0"),
        (3 - caseload(), {}, "contradict the bank"),
    ],
)
def test_bad_input_is_refused_with_its_cause(visits, options, cause):
    with pytest.raises(gb.InputError, match=cause):
        gb.monitor(visits, BANK, **options)


@pytest.fixture
def export(in_empty_folder):
    BANK.to_csv("bank.csv")
    return caseload().reset_index()


def verdicts_of(command):
    result = run(f"{command} --visits v.csv --out o.csv --review r.xlsx")
    assert result.exit_code == 0, result.stderr
    return pd.read_csv("v.csv", index_col=[0, 1])["verdict"].sort_index().tolist()


def test_the_command_gives_the_same_verdicts_from_every_layout(export):
    course = gb.monitor(caseload(), BANK, better="lower")
    expected = course.visits["verdict"].sort_index().tolist()
    export.sample(frac=1, random_state=1).to_csv("a.csv", index=False)
    assert verdicts_of(f"{MONITOR} --items q*") == expected
    listed = pd.read_csv("o.csv", index_col=0)
    assert listed["since"].dropna().to_dict() == course.persons["since"].dropna().to_dict()

    export.melt(["id", "date"]).to_csv("a.csv", index=False)
    assert verdicts_of(f"{MONITOR} --item-column variable --answer-column value") == expected

    names = list("abcdefghi")
    export.assign(date=np.resize(names, len(export))).to_csv("a.csv", index=False)
    assert verdicts_of(f"{MONITOR} --items q* --occasions {','.join(names)}") == expected


def test_the_command_takes_totals_a_horizon_and_a_reference(export):
    totals = caseload().fillna(1).sum(axis=1).rename("sum")
    totals.to_csv("a.csv")
    reference = gb.RetestReference(0.1, 0.3)
    course = gb.monitor(totals, BANK, better="lower", horizon=8, reference=reference)
    command = f"{MONITOR} --totals sum --horizon 8 --reference 0.1,0.3"
    assert verdicts_of(command) == course.visits["verdict"].sort_index().tolist()
    assert "--horizon" in run(command).stderr


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("id", "P0", "differ only in letter case"),
        ("id", None, "Row 3 has answers but no id"),
        ("date", None, "Row 3 has answers but no date"),
        ("date", "soon", "do not show which came first"),
        ("date", caseload().index[0][1], "more than one row for id p0"),
    ],
)
def test_the_command_stops_at_a_row_that_it_cannot_place(export, column, cell, cause):
    export.loc[1, column] = cell
    export.to_csv("a.csv", index=False)
    assert cause in refused(f"{MONITOR} --items q* --out o.csv")
    assert not Path("o.csv").exists()


def test_the_command_never_takes_people_for_visits(export):
    export.to_csv("a.csv", index=False)
    assert "--time" in refused("monitor a.csv --person id --items q* --bank bank.csv")
    assert "--person" in refused("monitor a.csv --time date --items q* --bank bank.csv")
