"""Linking and equating, against least squares, numerical derivatives and hand calculations."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag
from scipy.optimize import brentq
from trials import run

import gainbook as gb
from gainbook.calibration.drift import AnchorDifferences

ITEMS = [f"q{i}" for i in range(1, 14)]
TRUTH = pd.DataFrame(np.add.outer(np.cos(np.arange(13)), [-0.6, 0.6]), ITEMS)
TRUTH.loc[["q2", "q6", "q12"], 1] = np.nan
OLD_FORM = ITEMS[:10]
NEW_FORM = ITEMS[3:]
COMMON = ITEMS[3:10]
from_thresholds = gb.ItemBank.from_thresholds


def calibrated(thresholds, seed, **options):
    rng = np.random.default_rng(seed)
    answers = gb.simulate(from_thresholds(thresholds), rng.normal(0, 1, 1500), rng=rng)
    return gb.calibrate(answers, **options).bank


def flat(bank):
    values = bank.thresholds.to_numpy().ravel()
    return values[~np.isnan(values)]


def with_values(bank, values):
    table = bank.thresholds.copy().to_numpy(copy=True)
    table[~np.isnan(table)] = values
    return replace(from_thresholds(pd.DataFrame(table, list(bank.items))), cov=bank.cov)


def jacobian(function, x, h=1e-5):
    return np.array([function(x + h * e) - function(x - h * e) for e in np.eye(len(x))]).T / (2 * h)


def codes(result):
    return [finding.code for finding in result.findings]


OLD = calibrated(TRUTH.loc[OLD_FORM], 1)
SOUND = calibrated(TRUTH.loc[NEW_FORM], 2)
NEW = calibrated(TRUTH.loc[NEW_FORM].add(0.8 * (TRUTH.index[3:] == "q5"), axis=0), 2)


def least_squares(items, moved=None):
    """Regress new less old on a constant, and on one item's steps."""
    covariance = (NEW[items].cov + OLD[items].cov).to_numpy()
    design = np.ones((len(covariance), 1))
    if moved:
        design = np.c_[design, OLD[items].cov.index.get_level_values("item") == moved]
    root = np.linalg.cholesky(covariance)
    x = np.linalg.solve(root, design)
    y = np.linalg.solve(root, flat(NEW[items]) - flat(OLD[items]))
    estimates, (residual,), _, _ = np.linalg.lstsq(x, y)
    return estimates[-1], np.linalg.inv(x.T @ x)[-1, -1] ** 0.5, residual


def test_shift_drifts_and_wald_statistic_are_those_of_generalized_least_squares():
    linked = gb.link(NEW, OLD)
    kept = [item for item in COMMON if item != "q5"]
    assert linked.anchors.index[linked.anchors.kept].tolist() == kept
    assert (-linked.shift, linked.se) == pytest.approx(least_squares(kept)[:2])
    for item, row in linked.anchors.iterrows():
        expected = least_squares(sorted({*kept, item}), item)
        assert (row.drift, row.se) == pytest.approx(expected[:2])
    assert linked.mean_mean == pytest.approx(np.mean(flat(OLD[COMMON]) - flat(NEW[COMMON])))
    wald = AnchorDifferences.between(NEW, OLD).wald()
    assert wald == pytest.approx((least_squares(COMMON)[2], 12))
    assert codes(linked) == ["anchors set aside"]


def test_the_joined_bank_keeps_old_values_and_shifts_the_rest():
    linked = gb.link(NEW, OLD)
    unchanged = [item for item in OLD_FORM if item != "q5"]
    renewed = ["q5", *ITEMS[10:]]
    assert linked.bank.items == tuple(ITEMS) and linked.bank[unchanged] == OLD[unchanged]
    assert flat(linked.bank[renewed]) == pytest.approx(flat(NEW[renewed]) + linked.shift)


def test_covariances_through_a_link_are_those_of_numerical_derivatives():
    def outcome(values):
        new_values, old_values = np.split(values, [len(NEW.cov)])
        linked = gb.link(with_values(NEW, new_values), with_values(OLD, old_values))
        return np.append(flat(linked.bank), gb.equate(linked, "*", "*").table.equated[9])

    derivatives = jacobian(outcome, np.append(flat(NEW), flat(OLD)))
    expected = derivatives @ block_diag(NEW.cov, OLD.cov) @ derivatives.T
    linked = gb.link(NEW, OLD)
    assert linked.bank.cov.to_numpy() == pytest.approx(expected[:-1, :-1], abs=1e-9)
    assert gb.equate(linked, "*", "*").table.se[9] == pytest.approx(expected[-1, -1] ** 0.5)


def test_a_link_back_is_the_opposite_and_order_and_letter_case_do_not_count():
    linked = gb.link(NEW, OLD)
    back = gb.link(OLD, NEW)
    assert (back.shift, back.se) == pytest.approx((-linked.shift, linked.se))
    shuffled = NEW[NEW.items[::-1]]
    again = gb.link(shuffled.renamed(item.upper() for item in shuffled.items), OLD)
    assert (again.shift, again.se) == pytest.approx((linked.shift, linked.se))


def test_singular_covariances():
    """Two centred banks of the same items differ by nothing, and a rating scale has few steps."""
    scale = TRUTH.dropna()
    same_items = gb.link(calibrated(scale, 3), calibrated(scale, 4))
    assert (same_items.shift, same_items.se) == pytest.approx((0, 0), abs=1e-8)
    new, old = calibrated(scale[2:], 3, model="rsm"), calibrated(scale[:8], 4, model="rsm")
    assert AnchorDifferences.between(new, old).wald()[1] == 5 + 1
    linked = gb.link(new, old)
    true_shift = scale[2:].mean(axis=None) - scale[:8].mean(axis=None)
    assert abs(linked.shift - true_shift) < 3 * linked.se < 0.1


def test_steps_that_spread_out_are_reported():
    spread = TRUTH.loc[NEW_FORM].copy()
    spread.loc["q9"] += [-0.6, 0.6]
    linked = gb.link(calibrated(spread, 2), OLD)
    assert (codes(linked), linked.findings[-1].items) == (["anchors disagree"], ("q9",))
    assert codes(gb.link(calibrated(spread, 2), OLD, exclude="q9")) == ["anchors set aside"]


def test_without_a_covariance_the_error_comes_from_the_spread():
    linked = gb.link(SOUND, replace(OLD, cov=None))
    differences = (OLD[COMMON].thresholds - SOUND[COMMON].thresholds).mean(axis=1)
    assert (linked.shift, linked.se) == pytest.approx((differences.mean(), differences.sem()))
    assert codes(linked) == ["no covariance"] and linked.bank.cov is None


def test_few_anchors_a_majority_and_alpha_of_0():
    one = gb.link(NEW[["q4", "q12"]], OLD)
    assert one.anchors.kept.all() and codes(one)[0] == "few anchors" and one.se > 0
    two = gb.link(NEW[["q4", "q5"]], OLD)
    assert two.anchors.kept.all() and codes(two) == ["few anchors", "anchors disagree"]
    assert gb.link(NEW, OLD, alpha=0).anchors.kept.all()
    bare = gb.link(from_thresholds({"q2": 1, "z": 2}), OLD)
    assert "link error unknown" in str(bare) and bare.bank.items[-1] == "z"
    assert codes(gb.link(OLD, OLD)) == ["same anchors"]


def test_unused_categories_are_compared_only_where_both_banks_have_the_step():
    old = gb.ItemBank.from_betas({"a": [1], "b": [0, -1], "c": [-np.inf, 1], "d": [0.5]})
    new = gb.ItemBank.from_betas({"a": [2, 1], "b": [1], "c": [0, 3], "d": [1.5]})
    linked = gb.link(new, old)
    assert linked.shift == pytest.approx(1) and linked.anchors.index.tolist() == ["a", "b", "d"]
    expected = gb.ItemBank.from_betas({"a": [1, -1], "b": [0, -1], "c": [-1, 1], "d": [0.5]})
    assert linked.bank.betas == pytest.approx(expected.betas)
    assert (codes(linked)[0], linked.findings[0].items) == ("other categories", ("a", "c"))


def test_the_joined_bank_remembers_ranges_constant_items_and_scoring(tmp_path):
    old = replace(OLD, constant={"k": 0, "q13": 2}, highest={"q1": 3, "k": 1}, lowest_code=1)
    new = replace(SOUND, constant={"q1": 0, "m": 1}, highest={"q12": 2}, reversed_items=("q11",))
    gb.link(new, old).bank.to_csv(tmp_path / "joined.csv", cov=True)
    joined = gb.read_bank(tmp_path / "joined.csv")
    assert (joined.constant, joined.highest) == ({"k": 0, "m": 1}, {"q1": 3, "k": 1, "q12": 2})
    assert (joined.lowest_code, joined.reversed_items) == (1, ("q11",))


@pytest.mark.parametrize(
    ("new", "options", "message"),
    [
        (NEW[ITEMS[10:]], {}, "share no item"),
        (NEW.thresholds, {}, "must be an ItemBank"),
        (NEW, {"exclude": "q*"}, "leaves no anchor"),
        (NEW, {"exclude": ["q1"]}, "No item matches"),
        (NEW, {"alpha": 5}, "between 0 and 0.5"),
        (replace(NEW, highest={"q4": 3}), {}, "different highest scores for q4"),
        (replace(NEW, reversed_items=("q11",)), {}, "has q7 reversed"),
    ],
)
def test_links_that_are_refused(new, options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.link(new, replace(OLD, highest={"q4": 2}, reversed_items=("q7",)), **options)


def true_score(form, theta):
    scores = np.arange(form.betas.shape[1])
    odds = np.exp(form.betas + theta * scores)
    return (odds @ scores / odds.sum(axis=1)).sum()


def plainly_equated(first, second, score):
    return true_score(second, brentq(lambda x: true_score(first, x) - score, -20, 20, xtol=1e-13))


def test_equating_and_its_error_agree_with_a_plain_root_and_numerical_derivatives():
    first, second = OLD_FORM[:6], OLD_FORM[4:]

    def inner_scores(values):
        bank = with_values(OLD, values)
        return np.array([plainly_equated(bank[first], bank[second], s) for s in range(1, 10)])

    derivatives = jacobian(inner_scores, flat(OLD))
    errors = np.diag(derivatives @ OLD.cov.to_numpy() @ derivatives.T) ** 0.5
    equating = gb.equate(OLD, first, second, pass_mark=6)
    assert equating.table.equated.tolist() == pytest.approx([0, *inner_scores(flat(OLD)), 11])
    assert equating.table.se.tolist() == pytest.approx([0, *errors, 0], rel=1e-5)
    assert equating.lowest_pass == np.ceil(inner_scores(flat(OLD))[5])


def test_a_form_equates_to_itself_without_error():
    for mark in range(OLD.max_score + 1):
        same = gb.equate(OLD, "*", "*", pass_mark=mark)
        assert same.lowest_pass == mark and same.pass_mark.se == pytest.approx(0, abs=1e-9)


def test_through_a_link_a_drifted_anchor_has_its_own_values_on_each_form():
    linked = gb.link(NEW, OLD)
    equated = gb.equate(linked, "*", "*", pass_mark=9).pass_mark.equated
    assert equated == pytest.approx(plainly_equated(OLD, linked.bank[NEW_FORM], 9))


def test_constant_items_add_their_points_and_a_missing_covariance_is_named():
    bank = replace(from_thresholds({"a": 0, "b": 0, "c": 0}), constant={"easy": 1})
    equating = gb.equate(bank, ["a", "b", "easy"], ["c"])
    assert equating.table.equated.to_dict() == pytest.approx({1: 0, 2: 0.5, 3: 1})
    assert equating.table.se.isna().all()
    assert codes(equating) == ["unused categories", "no covariance"]


@pytest.mark.parametrize(
    ("first", "mark", "message"),
    [("z*", 1, "No item matches"), ([], 1, "at least one"), ("q1", 3, "from 0 to 2")],
)
def test_equatings_that_are_refused(first, mark, message):
    with pytest.raises(gb.InputError, match=message):
        gb.equate(OLD, first, "q2", pass_mark=mark)


@pytest.fixture
def saved(in_empty_folder):
    OLD.to_csv("old.csv", cov=True)
    NEW.to_csv("new.csv", cov=True)


@pytest.mark.parametrize("name", ["joined.csv", "joined.xlsx"])
def test_the_commands_give_what_the_functions_give(saved, name):
    linked = gb.link(NEW, OLD)
    assert "Set aside: q5" in run(f"link new.csv old.csv --out {name} --drift drift.csv").stdout
    joined = gb.read_bank(name)
    assert flat(joined) == pytest.approx(flat(linked.bank))
    assert joined.cov.to_numpy() == pytest.approx(linked.bank.cov.to_numpy())
    assert pd.read_csv("drift.csv").drift.tolist() == pytest.approx(linked.anchors.drift.tolist())
    assert run("link new.csv old.csv").stdout == linked.bank.csv(cov=True)

    for arguments, expected in {
        f"{name} --from-items q1,q2 --to-items q1?": gb.equate(joined, ["q1", "q2"], "q1?"),
        "new.csv --old old.csv": gb.equate(linked, "*", "*"),
    }.items():
        result = run(f"equate {arguments} --pass-mark 2 --out table.csv")
        assert f"is worth {expected.table.equated[2]:.2f}" in result.stdout
        written = pd.read_csv("table.csv", index_col="score")
        assert written.to_numpy() == pytest.approx(expected.table.to_numpy())


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("link new.csv old.csv --out old.csv", "already in use"),
        ("link new.csv old.csv --out a.csv --drift a.csv", "already in use"),
        ("link new.csv old.csv --out a.csv --exclude q*", "--exclude leaves no anchor"),
        ("equate new.csv --old old.csv --out old.csv", "already in use"),
        ("equate new.csv --old old.csv --pass-mark 99 --out a.csv", "--pass-mark must be"),
        ("equate new.csv --out a.csv", "Name the two forms"),
        ("equate new.csv --from-items z --to-items q4", "--from-items: No item matches"),
        ("equate new.csv --from-items q5 --to-items q4 --alpha 0.1", "are for a link"),
    ],
)
def test_a_refused_command_changes_no_file(saved, command, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = run(command)
    assert result.exit_code == 2 and message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
