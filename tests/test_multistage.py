"""Routing rules, and CML that conditions on them, against enumeration."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from multistage_designs import CENTRES, TWO_STAGES, bank_of, routing_of, two_stages
from scipy.optimize import linprog
from scipy.special import logsumexp, softmax

import gainbook as gb
from gainbook.calibration import path_sums
from gainbook.calibration.design_matrix import linear_family
from gainbook.calibration.fitting import fit_items
from gainbook.calibration.models import PARTIAL_CREDIT, RATING_SCALE
from gainbook.calibration.multistage import fit_multistage, routed_gradients

FIVE_MODULES = {"a": 0.0, "b": -0.6, "c": 0.6, "d": -0.5, "e": 0.5}
THREE_STAGES = {
    "module": {
        "bd": [("a", 0, 1), ("b", 0, 2), "d"],
        "be": [("a", 0, 1), ("b", 3, 4), "e"],
        "cd": [("a", 2, 4), ("c", 0, 1), "d"],
        "ce": [("a", 2, 4), ("c", 2, 4), "e"],
    },
    "total": {
        "bd": [("a", 0, 1), ("b", 0, 2), "d"],
        "be": [("a", 0, 1), ("b", 3, 5), "e"],
        "cd": [("a", 2, 4), ("c", 2, 4), "d"],
        "ce": [("a", 2, 4), ("c", 5, 8), "e"],
    },
}


def fit(answers, routing, family=PARTIAL_CREDIT, anchors=None):
    responses = gb.Responses.of(answers)
    varying = responses.on(list(answers.columns[answers.nunique() > 1]))
    model = family.model_for(varying, anchors)
    return model, fit_multistage(responses, model, routing)


def keeps_rules(patterns, items, stages, score):
    modules = np.array([item.partition("_")[0] for item in items])
    kept = np.ones(len(patterns), bool)
    total = 0
    for module, lowest, highest in stages:
        own = patterns[:, modules == module].sum(axis=1)
        total = total + own
        deciding = total if score == "total" else own
        kept &= (lowest <= deciding) & (deciding <= highest)
    return kept


def comparisons(answers, routing, model):
    """For each person: the points on each step, of their pattern and of all its rivals."""
    steps = model.steps
    step_items = np.array(model.items)[steps.item]
    categories = {item: sorted(answers[item].dropna().unique()) for item in answers}

    def points(patterns, items):
        by_step = pd.DataFrame(patterns, columns=items).reindex(columns=step_items).to_numpy()
        return (by_step >= steps.end) * steps.width

    answers = answers.dropna(how="all")
    for _, alike in answers.groupby([*answers.notna().to_numpy().T, answers.sum(axis=1)]):
        alike = alike.dropna(axis=1)
        items = list(alike.columns)
        rivals = np.array(list(itertools.product(*(categories[item] for item in items))))
        rivals = rivals[rivals.sum(axis=1) == alike.iloc[0].sum()]
        modules = {item.partition("_")[0] for item in items}
        waiting = alike.to_numpy()
        for stages in routing.paths.values():
            on_path = keeps_rules(waiting, items, stages, routing.score)
            if modules <= {stage.module for stage in stages} and on_path.any():
                allowed = rivals[keeps_rules(rivals, items, stages, routing.score)]
                yield points(waiting[on_path], items), points(allowed, items)
                waiting = waiting[~on_path]
        assert not len(waiting)


def assert_is_the_enumerated_peak(answers, routing, model, estimate):
    loglik = gradient = information = outer_products = 0
    for seen, rivals in comparisons(answers, routing, model):
        log_weights = -rivals @ estimate.values
        chances = softmax(log_weights)
        deviations = rivals - chances @ rivals
        loglik += (-seen @ estimate.values - logsumexp(log_weights)).sum()
        by_person = chances @ rivals - seen
        gradient += by_person.sum(axis=0)
        outer_products += by_person.T @ by_person
        information += len(seen) * deviations.T @ (chances[:, None] * deviations)
    design = model.design_times(np.eye(len(model.parameters)))
    covariance = design @ np.linalg.pinv(design.T @ information @ design, 1e-10) @ design.T
    if model.has_free_origin:
        centring = np.eye(len(design)) - model.steps.width / model.steps.width.sum()
        covariance = centring @ covariance @ centring.T
    assert estimate.loglik == pytest.approx(loglik, abs=1e-7)
    assert abs(design.T @ gradient).max() < 1e-6
    np.testing.assert_allclose(estimate.covariance, covariance, atol=1e-6)
    betas = model.steps.betas(estimate.values)
    gradients = routed_gradients(gb.Responses.of(answers), model, routing, betas)
    np.testing.assert_allclose(gradients.T @ gradients, outer_products, atol=1e-8)


def three_stages(score, seed=1, skips=0.0):
    """Partial credit answers, routed by hand after the skips are made."""
    rng = np.random.default_rng(seed)
    bank = bank_of(FIVE_MODULES, 2, (-0.4, 0.4))
    routing = routing_of(THREE_STAGES[score], score)
    complete = gb.simulate(bank, rng.normal(size=700), rng=rng)
    complete = complete.mask(rng.random(complete.shape) < skips)
    given = np.zeros(complete.shape, bool)
    for name, stages in routing.paths.items():
        rows = keeps_rules(complete.fillna(0).to_numpy(), bank.items, stages, score)
        given[rows] = [item[0] in f"a{name}" for item in bank.items]
    return bank, routing, complete.where(given)


@pytest.mark.parametrize("score", ["module", "total"])
@pytest.mark.parametrize("skips", [0, 0.08])
def test_partial_credit_agrees_with_enumeration(score, skips):
    _, routing, answers = three_stages(score, skips=skips)
    assert_is_the_enumerated_peak(answers, routing, *fit(answers, routing))


@pytest.mark.parametrize("family", [PARTIAL_CREDIT, RATING_SCALE])
@pytest.mark.parametrize("anchored", [False, True])
def test_any_model_agrees_with_enumeration(family, anchored):
    bank, routing, answers = three_stages("total", seed=2)
    anchors = bank[["a_0", "e_1"]] if anchored else None
    assert_is_the_enumerated_peak(answers, routing, *fit(answers, routing, family, anchors))


@pytest.mark.parametrize("score", ["module", "total"])
def test_constant_items_count_for_the_routing_and_categories_may_be_unused(score):
    rng = np.random.default_rng(3)
    betas = {"a_0": [0, 0], "a_1": [0, 0.3], "a_2": [0, 50], "b_0": [0, 50], "c_0": [0, -50, 0]}
    betas |= {"c_1": [0, 0.5], "d_0": [-50, 0, -0.5], "d_1": [0, -0.5]}
    bank = gb.ItemBank.from_betas(betas, start=0)
    paths = {"low": [("a", 0, 2), "b", "c"], "high": [("a", 3, 3), "b", "d"]}
    if score == "total":
        paths = {"low": ["b", ("a", 0, 3), "c"], "high": ["b", ("a", 4, 4), "d"]}
    routing = routing_of(paths, score)
    answers = gb.simulate_routed(bank, rng.normal(size=600), routing, rng=rng)
    model, estimate = fit(answers, routing, anchors=bank[["a_0", "d_1"]])
    assert "a_2" not in model.items and "b_0" not in model.items
    assert_is_the_enumerated_peak(answers, routing, model, estimate)


def test_batches_of_forms_change_nothing(monkeypatch):
    _, routing, answers = three_stages("total", skips=0.08)
    monkeypatch.setattr(path_sums, "_BUDGET", 2000)
    assert_is_the_enumerated_peak(answers, routing, *fit(answers, routing))


def test_rules_that_allow_every_score_give_plain_cml():
    rng = np.random.default_rng(4)
    routing = routing_of({"one": ["start", "easy"], "other": ["start", "hard"]})
    answers = gb.simulate_routed(bank_of(CENTRES, 6), rng.normal(size=2000), routing, rng=rng)
    assert answers["easy_0"].count() == pytest.approx(1000, abs=70)
    plain = gb.calibrate(answers)
    _, estimate = fit(answers, routing)
    np.testing.assert_allclose(estimate.values, plain.bank.thresholds[1], atol=1e-7)
    np.testing.assert_allclose(estimate.covariance, plain.cov, atol=1e-7)


def test_it_is_unbiased_in_a_skewed_population_where_plain_cml_is_not():
    bank, routing, answers = two_stages(40_000, np.random.default_rng(5))
    truth = bank.thresholds[1].to_numpy()
    _, estimate = fit(answers, routing)
    plain = fit_items(gb.Responses.of(answers)).bank.thresholds[1].to_numpy()
    assert abs((estimate.values - truth).reshape(3, 8).mean(axis=1)).max() < 0.03
    assert (plain - truth)[16:].mean() > 0.3


def has_one_peak(answers, routing, model):
    """By a linear programme: no direction but the origin's makes every rival no likelier."""
    gaps = [rivals - x for seen, rivals in comparisons(answers, routing, model) for x in seen]
    gaps = np.unique(np.vstack(gaps), axis=0)[:, 1:]
    plan = linprog(-gaps.sum(axis=0), -gaps, np.zeros(len(gaps)), bounds=(-1, 1))
    return plan.fun > -1e-7 and np.linalg.matrix_rank(gaps) == gaps.shape[1]


@pytest.mark.parametrize(("steps", "people"), [((0,), 30), ((-0.3, 0.3), 45)])
def test_it_refuses_just_when_there_is_no_peak(steps, people):
    rng = np.random.default_rng(6)
    length = 3 if len(steps) == 1 else 2
    bank = bank_of({"a": 0, "b": -0.5, "c": 0.5}, length, steps)
    routing = routing_of({"low": [("a", 0, 1), "b"], "high": [("a", 2, 4), "c"]})
    outcomes = []
    for _ in range(15):
        answers = gb.simulate_routed(bank, rng.normal(size=people), routing, rng=rng)
        varying = gb.Responses.of(answers.loc[:, answers.nunique() > 1])
        outcomes.append(has_one_peak(answers, routing, PARTIAL_CREDIT.model_for(varying)))
        if outcomes[-1]:
            fit(answers, routing)
        else:
            with pytest.raises(gb.InputError, match="No finite estimates exist"):
                fit(answers, routing)
    assert any(outcomes) and not all(outcomes)


def test_a_range_of_one_score_links_nothing():
    rng = np.random.default_rng(7)
    routing = routing_of(
        {
            "low": [("start", 0, 1), "easy"],
            "high": [("start", 2, 2), "hard"],
            "out": [("start", 3, 3)],
        }
    )
    answers = gb.simulate_routed(bank_of(CENTRES, 3), rng.normal(size=2000), routing, rng=rng)
    with pytest.raises(
        gb.InputError, match=r"this routing.*item hard_0, hard_1 and hard_2 against"
    ):
        fit(answers, routing)


def test_answers_that_break_the_rules_are_named():
    _, routing, answers = two_stages(50, np.random.default_rng(8))
    answers.index = [f"p{i}" for i in range(50)]
    low = answers["easy_0"].first_valid_index()
    too_good = answers.copy()
    too_good.loc[low, "start_0":"start_7"] = 1
    with pytest.raises(gb.InputError, match=f"1 row of 50. Person {low}.*start of 0 to 3, not 8"):
        routing.paths_taken(too_good)
    on_both = answers.copy()
    on_both.loc[low, "hard_2"] = 1
    with pytest.raises(gb.InputError, match=f"Person {low}.*low, does not hold item hard_2"):
        routing.paths_taken(on_both)
    with pytest.raises(gb.InputError, match="Item pilot has answers, but is on no path"):
        routing.paths_taken(answers.assign(pilot=1))
    with pytest.raises(gb.InputError, match="Module hard: No item matches"):
        routing.paths_taken(answers.iloc[:, :16])


def test_the_wrong_kind_of_score_is_noticed():
    _, _, answers = three_stages("total")
    with pytest.raises(gb.InputError, match="does not allow the answers"):
        routing_of(THREE_STAGES["total"], "module").paths_taken(answers)


def test_a_path_may_end_early_and_a_row_may_be_empty():
    routing = routing_of({"out": [("a", 0, 0)], "on": [("a", 1, 2), "b"]})
    rows = [[0, 0, None], [0, 1, 1], [1, None, None], [None, None, None]]
    taken = routing.paths_taken(pd.DataFrame(rows, columns=["a_0", "a_1", "b_0"]))
    assert taken[:3].tolist() == ["out", "on", "on"] and pd.isna(taken[3])


def test_paths_that_cannot_be_told_apart_or_repeat_an_item_are_refused():
    answers = pd.DataFrame({"x": [1], "y": [0]})
    modules = {"old": ["x"], "new": ["x"], "end": ["y"]}
    twins = {"one": [("old", 0, 1), "end"], "other": [("new", 1, 1), "end"]}
    with pytest.raises(gb.InputError, match="fit both path one and path other"):
        gb.Routing(modules, twins, score="module").paths_taken(answers)
    with pytest.raises(gb.InputError, match="gives item x more than once"):
        gb.Routing(modules, {"one": ["old", "new", "end"]}, score="module").paths_taken(answers)


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ({}, "paths must be given by name"),
        ([["a"]], "paths must be given by name"),
        ({"p": []}, "path p has no stages"),
        ({"p": ["z"]}, "Path p: Each module must be"),
        ({"p": [("a", 1)]}, "Each stage must be"),
        ({"p": ["a", 0, 2]}, "Each stage must be"),
        ({"p": [("a", 2, 1)]}, "highest score of a"),
        ({"p": [("a", 0.5, 1)]}, "lowest score of a"),
        ({"p": [("a", 0, 2), "b"], "q": [("a", 2, 4)]}, "score 2 leads to both p and q"),
    ],
)
def test_unsound_rules_are_refused(paths, message):
    with pytest.raises(gb.InputError, match=message):
        gb.Routing({"a": ["x"], "b": ["y"]}, paths, score="module")


def test_a_simulation_needs_a_path_for_every_score():
    routing = routing_of({"low": [("start", 0, 2), "easy"], "high": [("start", 4, 8), "hard"]})
    with pytest.raises(gb.InputError, match="from the score 3 after start"):
        gb.simulate_routed(bank_of(CENTRES, 8), np.zeros(100), routing, rng=1)


FILE = """format = 1
score = "module"
[modules]
start = ["start_*"]
easy = ["easy_*"]
hard = ["hard_*"]
[paths]
low = [["start", 0, 3], "easy"]
high = [["start", 4, 8], "hard"]
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_gives_the_same_rules(encoding, in_empty_folder):
    Path("rules.toml").write_text(FILE, encoding)
    assert gb.read_routing("rules.toml") == routing_of(TWO_STAGES)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "format 2"),
        ('score = "module"', "", "lacks score"),
        ('"module"', '"sum"', "score must be"),
        ("[paths]", "[routes]", "Each key"),
        ('"easy"]', "easy]", "line 8"),
    ],
)
def test_an_unsound_file_is_refused(old, new, message, in_empty_folder):
    Path("rules.toml").write_text(FILE.replace(old, new))
    with pytest.raises(gb.InputError, match=f"rules.toml: .*{message}"):
        gb.read_routing("rules.toml")


def test_whole_weights_are_repeated_rows_and_their_scale_changes_nothing():
    _, routing, answers = three_stages("total", skips=0.05)
    weights = np.random.default_rng(0).integers(0, 4, len(answers))
    weighted = gb.calibrate(answers, routing=routing, weights=weights)
    repeated = answers.loc[answers.index.repeat(weights)].reset_index(drop=True)
    assert np.allclose(
        weighted.coef.estimate, gb.calibrate(repeated, routing=routing).coef.estimate
    )
    rescaled = gb.calibrate(answers, routing=routing, weights=7.3 * weights)
    assert np.allclose(rescaled.coef, weighted.coef)


def test_a_linear_model_agrees_with_enumeration():
    _, routing, answers = three_stages("module")
    steps = gb.calibrate(answers, routing=routing).cov.index
    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(len(steps), 4)), steps)
    model, estimate = fit(answers, routing, linear_family(matrix, answers.columns))
    assert_is_the_enumerated_peak(answers, routing, model, estimate)


def test_a_routed_fit_is_compared_only_with_another():
    _, routing, answers = three_stages("module")
    general = gb.calibrate(answers, routing=routing)
    assert gb.compare_models(gb.calibrate(answers, model="rsm", routing=routing), general).df > 0
    with pytest.raises(gb.InputError, match="different routing rules"):
        gb.compare_models(gb.calibrate(answers, model="rsm", forms="fixed"), general)
