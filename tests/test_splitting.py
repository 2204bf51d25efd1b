"""Split items, against tables that were split by hand and against Fischer's test on two forms."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gainbook as gb

USUAL = {f"q{i}": np.array([-0.5, 0.5]) + i / 4 - 1 for i in range(1, 7)}
BANK = gb.ItemBank.from_thresholds(USUAL)
RNG = np.random.default_rng(1)
THETA = RNG.normal(size=300)
BEFORE = gb.simulate(BANK, THETA, rng=RNG)
AFTER = gb.simulate(gb.ItemBank.from_thresholds(USUAL | {"q1": USUAL["q1"] + 1.2}), THETA, rng=RNG)
ANSWERS = pd.concat([BEFORE, AFTER], ignore_index=True)
GROUPS = np.repeat(["f", "m"], 300)


@pytest.mark.parametrize(
    ("options", "df"),
    [
        ({}, 2),
        ({"model": "rsm"}, 1),
        ({"method": "mml", "groups": GROUPS}, 2),
        ({"anchors": BANK[["q2", "q3"]], "trust": ["bank"]}, 2),
    ],
)
def test_a_split_is_the_fit_of_a_table_with_a_column_for_each_group(options, df):
    fit = gb.calibrate(ANSWERS, **options | {"groups": GROUPS, "split": ["q1"]})
    tables = [BEFORE.rename(columns={"q1": "q1 (f)"}), AFTER.rename(columns={"q1": "q1 (m)"})]
    by_hand = gb.calibrate(pd.concat(tables, ignore_index=True), **options)
    assert fit.bank.items[:3] == ("q1 (f)", "q1 (m)", "q2")
    assert np.allclose(fit.bank.thresholds, by_hand.bank[fit.bank.items].thresholds, atol=1e-6)
    ratio = 2 * (by_hand.loglik - gb.calibrate(ANSWERS, **options).loglik)
    assert np.allclose([fit.split_test.chi2, fit.split_test.df], [ratio, df])
    assert np.isclose(fit.split_test.p, stats.chi2.sf(ratio, df), atol=0)
    assert "different forms" not in [finding.code for finding in fit.findings]


def test_each_groups_bank_keeps_the_names_and_the_scoring():
    raw = (ANSWERS + 1).assign(q1=3 - ANSWERS["q1"], sex=GROUPS)
    scoring = gb.Scoring(lowest=1, highest=3, reverse="q1")
    fit = gb.calibrate(gb.Responses.of(raw, scoring, columns="sex"), groups="sex", split="q1")
    men = fit.bank_for("m")
    assert men.items == BANK.items and men.reversed_items == ("q1",) and men.highest["q1"] == 2
    assert np.array_equal(men.thresholds.loc["q1"], fit.bank.thresholds.loc["q1 (m)"])
    with pytest.raises(gb.InputError, match="Name f or m"):
        fit.bank_for("x")


def test_a_group_that_never_saw_the_item_gets_no_copy():
    groups = np.resize(["a", "b", "c"], 600)
    answers = ANSWERS.assign(q2=ANSWERS["q2"].mask(groups == "c"))
    fit = gb.calibrate(answers, groups=groups, split="q2")
    assert list(fit.copies) == ["q2 (a)", "q2 (b)"] and fit.split_test.df == 2


def test_the_test_of_a_split_allows_for_weights():
    weights = np.resize([1, 9], 600)
    test = gb.calibrate(ANSWERS, groups=GROUPS, split="q1", weights=weights).split_test
    assert abs(test.design_effect - np.mean(weights**2) / np.mean(weights) ** 2) < 0.2


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        (ANSWERS, {"groups": None}, "give each row's group"),
        (ANSWERS, {"split": "q9"}, "no item q9 to split"),
        (ANSWERS, {"split": list(USUAL)}, "at least one item unsplit"),
        (ANSWERS, {"groups": ["f"] * 600}, "fewer than two"),
        (ANSWERS, {"anchors": BANK[["q1"]]}, "q1 is an anchor"),
        (ANSWERS, {"model": pd.DataFrame({"x": [1]})}, "A design matrix does not say"),
        (ANSWERS.assign(q1=ANSWERS["q1"].mask(GROUPS == "m", 0)), {}, "every answer in m is 0"),
        (ANSWERS.rename(columns={"q2": "q1 (f)"}), {}, r"repeated: q1 \(f\)"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(answers, options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.calibrate(answers, **{"groups": GROUPS, "split": "q1"} | options)


def test_change_with_a_split_is_fischers_test_on_two_forms():
    assert "drift" in [finding.code for finding in gb.assess_change(BEFORE, AFTER).findings]
    result = gb.assess_change(BEFORE, AFTER, split=["q1"])
    fit = result.calibration
    by_group = gb.calibrate(ANSWERS, groups=GROUPS, split="q1")
    assert np.isclose(fit.split_test.chi2, by_group.split_test.chi2)
    forms = fit.bank_for("pretest"), fit.bank_for("posttest")
    expected = gb.change_test(BEFORE.sum(axis=1), AFTER.sum(axis=1), *forms)
    assert np.allclose(result.persons["p"], expected["p"])
    codes = [finding.code for finding in result.findings]
    assert "no drift" in codes and "split" in codes and "other items" not in codes
    assert "assessed on 6 items" in str(result) and list(result.drift.index) == list(USUAL)[1:]


def test_a_split_leaves_the_reliable_change_index_as_it_is():
    plain = gb.assess_change(BEFORE, AFTER, cutoff=6).persons
    split = gb.assess_change(BEFORE, AFTER, cutoff=6, split="q1").persons
    assert plain["rci"].notna().all() and split["rci"].equals(plain["rci"])


def test_a_saved_split_bank_gives_the_same_verdicts_and_another_is_refused(tmp_path):
    result = gb.assess_change(BEFORE, AFTER, split="q1")
    result.bank.to_csv(tmp_path / "bank.csv")
    again = gb.assess_change(BEFORE, AFTER, gb.read_bank(tmp_path / "bank.csv"), split="q1")
    assert again.persons.equals(result.persons)
    with pytest.raises(gb.InputError, match=r"the bank has no q1 \(pretest\)"):
        gb.assess_change(BEFORE, AFTER, BANK, split="q1")


@pytest.mark.parametrize("forms", ["fixed", "adaptive"])
def test_waves_get_a_copy_each_and_a_report(forms, tmp_path):
    waves = {0: BEFORE, 4: AFTER, 8: gb.simulate(BANK, THETA, rng=2)}
    result = gb.assess_waves(waves, split="q1", forms=forms)
    assert result.bank.items[:3] == ("q1 (0)", "q1 (4)", "q1 (8)")
    gb.change_report(result).save(tmp_path / "report.html")
    assert "Against the unsplit model" in (tmp_path / "report.html").read_text("utf-8")


def test_a_bank_that_was_split_by_group_is_named_as_the_cause_and_the_remedy_works():
    fit = gb.calibrate(ANSWERS, groups=GROUPS, split=["q1"])
    with pytest.raises(gb.InputError, match=r"q1 was split .* q1 \(f\) and q1 \(m\)") as raised:
        gb.assess_change(BEFORE, AFTER, fit.bank)
    assert "renamed" not in str(raised.value)
    as_copy = [table.rename(columns={"q1": "q1 (f)"}) for table in (BEFORE, AFTER)]
    renamed = gb.assess_change(*as_copy, fit.bank).persons
    assert renamed.equals(gb.assess_change(BEFORE, AFTER, fit.bank_for("f")).persons)
