import numpy as np
import pandas as pd
import pytest
from samples import B, alike, people, rasch

import gainbook as gb


def on_equal_items(r1, n1, r2, n2, **options):
    return gb.change_test(r1, r2, alike(n1, [0]), alike(n2, [0]), **options).iloc[0]


def test_extreme_scores():
    np.testing.assert_allclose(on_equal_items(0, 5, 5, 5), [np.inf, 0.8316, np.inf, 2 / 252], 1e-4)


def test_where_other_programs_p_and_interval_disagree():
    ours = on_equal_items(1, 4, 9, 10)
    assert [round(ours.p, 6), round(ours.low, 4), round(ours.high, 4)] == [
        0.081918,
        -0.2523,
        7.3567,
    ]


def test_ties_are_not_split_by_rounding():
    assert round(on_equal_items(1, 7, 8, 14).p, 6) == 0.156656
    for shift in np.linspace(-3, 3, 25):
        form = alike(3, [shift])
        assert gb.change_test(0, 3, form, alternative="greater").p[0] == 0.05
        assert gb.significance_table(form).symbols.loc[0, 3] == "."
        # Two equal scores sit on the mean, where the UMPU test is the equal-tailed one.
        ours = gb.change_test(1, 1, form, method="randomized", u=[0.25, 0.75]).p
        np.testing.assert_allclose(ours, 2 * (0.2 + 0.6 / 4))


@pytest.mark.parametrize("method", ["clopper-pearson", "randomized"])
@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
def test_floor_ceiling_and_no_answers_give_no_information(method, alternative):
    before, after = people("00000 11111 ..... 10100 ....."), people("00000 11111 11010 ..... .....")
    options = {"method": method, "alternative": alternative, "alpha": 0.5, "rng": 1}
    persons = gb.assess_change(before, after, alike(5, [0]), forms="fixed", **options).persons
    assert set(persons.verdict) == {"no information"}
    np.testing.assert_array_equal(
        persons[["eta", "low", "high", "p"]], [[np.nan, -np.inf, np.inf, 1]] * 5
    )
    np.testing.assert_array_equal(persons.pre_score, [0, 5, np.nan, 2, np.nan])


def test_an_empty_row_and_a_constant_item_with_no_bank():
    answers = people(B + " ...").assign(same=[1] * 7 + [np.nan])
    result = gb.assess_change(answers, answers)
    np.testing.assert_allclose(result.bank.thresholds[1], np.log([0.5, 1, 2]), atol=1e-10)
    np.testing.assert_array_equal(result.persons.pre_score, [1] * 7 + [np.nan])
    assert result.persons.verdict.iloc[-1] == "no information"
    assert "same answer: same" in " ".join(result.notes)


@pytest.mark.parametrize(("better", "first"), [("higher", "improved"), ("lower", "worsened")])
def test_better_turns_the_verdict_and_not_the_estimate(better, first):
    result = gb.assess_change(
        people("00000 11111"), people("11111 00000"), alike(5, [0]), better=better
    )
    assert result.persons.verdict[0] == first != result.persons.verdict[1]
    assert result.persons.eta.tolist() == [np.inf, -np.inf]
    assert list(result.persons) == [
        "pre_score",
        "post_score",
        "eta",
        "low",
        "high",
        "p",
        "verdict",
        "points",
        "points_low",
        "points_high",
    ]


@pytest.mark.parametrize("method", ["clopper-pearson", "randomized"])
def test_each_person_is_tested_on_their_own_items(method):
    rng = np.random.default_rng(1)
    bank = gb.ItemBank.from_thresholds({f"q{i}": rng.normal(size=i % 3 + 1) for i in range(70)})
    theta = pd.Series(rng.normal(size=300), [f"p{i}" for i in range(300)])
    before, after = (
        gb.simulate(bank, theta, rng=rng).mask(rng.random((300, 70)) < 0.8) for _ in "12"
    )
    shuffled = after.iloc[20:].sample(frac=1, random_state=1).iloc[:, :4:-1]
    result = gb.assess_change(before.iloc[:-10], shuffled, bank, method=method, rng=1)
    assert list(result.persons.index) == list(theta.index[20:-10])
    assert [len(ids) for ids in result.unpaired] == [20, 10]
    for person, row in result.persons.iloc[::15].iterrows():
        x, y = before.loc[person].dropna(), shuffled.loc[person].dropna()
        alone = gb.change_test(
            x.sum(), y.sum(), bank[x.index], bank[y.index], method=method, u=row.get("u")
        )
        np.testing.assert_allclose(alone.iloc[0], row[alone.columns].astype(float), atol=1e-9)


def test_people_named_by_several_columns():
    index = pd.MultiIndex.from_tuples([("a", 1), ("b", 1)], names=["site", "id"])
    before, after = people("00000 11111").set_axis(index), people("11111 11111").set_axis(index)
    persons = gb.assess_change(before, after[::-1], alike(5, [0])).persons
    assert persons.verdict.to_dict() == {("a", 1): "increased", ("b", 1): "no information"}


@pytest.fixture
def trial():
    rng = np.random.default_rng(2)
    theta = rng.normal(size=200)
    return [gb.simulate(rasch(np.linspace(-1, 1, 24)), theta, rng=rng).astype(float) for _ in "12"]


@pytest.mark.parametrize(
    "design", ["halves", "short branch", "rare branch", "extra item", "sparse"]
)
def test_different_forms_with_no_bank_need_the_users_word(trial, design):
    before, after = trial
    if design == "sparse":
        after = after.mask(np.random.default_rng(1).random(after.shape) < 0.5)
    elif design == "extra item":
        after.iloc[:150, 0] = np.nan
    else:
        rows, width = {"halves": (100, 8), "short branch": (90, 1), "rare branch": (10, 3)}[design]
        after.iloc[:rows, :width] = after.iloc[rows:, -width:] = np.nan
    with pytest.raises(gb.InputError, match="forms='fixed'"):
        gb.assess_change(before, after)
    assert gb.assess_change(before, after, forms="adaptive").calibration.method == "mml"
    assert len(gb.assess_change(before, after, forms="fixed").persons) == 200


def test_skips_and_a_posttest_form_common_to_all_need_no_word(trial):
    rng = np.random.default_rng(1)
    skipped = [table.mask(rng.random(table.shape) < 0.15) for table in trial]
    assert gb.assess_change(*skipped).calibration.rows == 400
    assert len(gb.assess_change(trial[0].iloc[:, :16], trial[1].iloc[:, 8:]).bank) == 24


@pytest.mark.parametrize(
    ("index", "message"),
    [
        ([7, 7], "Posttest: There is more than one row for person 7"),
        (["0", "1"], "No person has"),
        ([0, None], "no person"),
    ],
)
def test_people_who_cannot_be_matched(index, message):
    with pytest.raises(gb.InputError, match=message):
        gb.assess_change(people("10 01"), people("10 01").set_axis(index), rasch([0, 0]))


def test_one_person_is_no_calibration_sample():
    with pytest.raises(gb.InputError, match="Give a bank"):
        gb.assess_change(people("1100"), people("0011"))


def test_occasions_with_different_item_names_and_unnamed_columns():
    with pytest.raises(gb.InputError, match="share no item name"):
        gb.assess_change(people(B), people(B).add_suffix("_t2"))
    scores = gb.score(people(B).to_numpy())
    assert gb.assess_change(scores, scores, rasch([0, 1, 2])).bank.items == ("q1", "q2", "q3")


def test_an_item_that_the_bank_lacks():
    with pytest.raises(gb.InputError, match="no item q3"):
        gb.assess_change(people(B), people(B), rasch([0, 0]))


def test_unused_end_categories_in_one_arm_of_a_real_trial(shared):
    data = pd.read_csv(shared / "data" / "ahi-cesd.csv", index_col="id")
    ends = set()
    for _, arm in data.groupby("intervention"):
        tables = [
            gb.score(arm[arm.occasion == t].filter(regex=r"ahi\d"), lowest=1, highest=5)
            for t in (0, 1)
        ]
        result = gb.assess_change(*tables)
        for item, category in np.argwhere(result.bank.betas == -np.inf):
            name = result.bank.items[item]
            assert not any((table[name] == category).any() for table in tables)
            assert f"{category} on item {name}" in " ".join(result.notes)
            ends.add(category)
        assert (result.persons.pre_score == tables[0].sum(axis=1)[result.persons.index]).all()
    assert ends & {0, 4}


@pytest.fixture
def treated():
    rng, bank = np.random.default_rng(4), alike(12, [-1, 0, 1])
    theta, arm = rng.normal(size=120), pd.Series(np.resize(["placebo", "drug"], 120))
    change = rng.normal(0.3 - 2 * (arm == "drug"), 0.5)
    return [gb.simulate(bank, x, rng=rng) for x in (theta, theta + change)], bank, arm


@pytest.mark.parametrize("adjust", ["holm", "benjamini-hochberg"])
def test_the_verdict_follows_the_last_p_value(treated, adjust):
    tables, bank, arm = treated
    options = {"better": "lower", "arms": arm[::-1], "control": "placebo"}
    plain = gb.assess_change(*tables, bank, adjust=adjust, **options)
    relative = gb.assess_change(*tables, bank, adjust=adjust, reference="control", **options)
    assert (
        (plain.persons.p_adjusted <= 0.05) == plain.persons.verdict.isin(["improved", "worsened"])
    ).all()
    assert (
        plain.persons.p_adjusted >= plain.persons.p
    ).all() and plain.persons.arm.tolist() == arm.tolist()
    flagged = relative.persons[relative.persons.p_adjusted <= 0.05]
    assert set(flagged.verdict) == {"better than reference"} and set(flagged.arm) == {"drug"}
    controls = plain.persons[arm == "placebo"]
    assert relative.reference == gb.retest_reference(controls.pre_score, controls.post_score, bank)
    assert "moved at all, beyond" in " ".join(
        str(plain).split()
    ) and "untreated people" in " ".join(str(relative).split())
    assert plain.means.low["drug - placebo"] < -2 < plain.means.high["drug - placebo"]


def test_the_usual_indices_beside_the_verdicts(treated):
    (before, after), bank, _ = treated
    result = gb.assess_change(before, after, bank, better="lower", cutoff=15, include=["fuzzy"])
    covariances, total = before.cov().to_numpy(), before.sum(axis=1)
    alpha = 12 / 11 * (1 - covariances.trace() / covariances.sum())
    usual = gb.classical_change(
        total, after.sum(axis=1), bank, reliability=alpha, sd=total.std(), cutoff=15, better="lower"
    )
    pd.testing.assert_frame_equal(result.persons[usual.columns], usual)
    assert (
        result.agreement.loc["RCI"].sum().to_dict()
        == result.counts
        == result.agreement.loc["z test"].sum().to_dict()
    )
    assert (result.persons.reject[result.persons.p <= 0.05] == 1).all()


def test_room_follows_the_reference():
    bank, before = alike(9, [-1, 0, 1]), people("111000000 333333333")
    options = {"better": "lower", "include": "room"}
    assert gb.assess_change(before, 0 * before, bank, **options).persons.can_improve.tolist() == [
        False,
        True,
    ]
    rising = gb.assess_change(
        before, 0 * before, bank, reference=gb.RetestReference(1.5, 0.2), **options
    )
    assert rising.persons.can_improve.all() and rising.counts["better than reference"] == 2


def test_an_arm_too_small_for_a_mean_is_left_blank(treated):
    tables, bank, arm = treated
    result = gb.assess_change(*tables, bank, arms=arm.mask(arm.index == 0, "odd"), include="common")
    assert result.means.eta.isna().to_dict() == {
        "drug": False,
        "odd": True,
        "placebo": False,
        "odd - drug": True,
        "placebo - drug": False,
    }
    assert result.common.p.notna().all() and "did not change alike" in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": "control"}, "name it with `control=`"),
        ({"reference": (0, 1)}, "RetestReference"),
        ({"reference": "control", "arms": ["a"] * 4 + ["b"] * 116, "control": "a"}, "at least 20"),
        ({"cutoff": 50}, "from 0 to 36"),
        ({"arms": ["a", "b"]}, "one label for each"),
        ({"arms": pd.Series({0: "a"})}, "Person 1 has no group"),
        ({"arms": ["a"] * 120, "control": "b"}, "no arm 'b'"),
        ({"adjust": "bonferroni"}, "holm"),
        ({"include": ["rci"]}, "classical"),
    ],
)
def test_bad_options_are_named(treated, options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.assess_change(*treated[0], treated[1], **options)
