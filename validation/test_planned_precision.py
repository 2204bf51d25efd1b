"""Whether studies that follow a plan get the precision that it predicted."""

import numpy as np
import pandas as pd
import pretests
import pytest
from samples import rasch
from scipy.stats import chi2

import gainbook as gb

STUDIES = 200


def test_short_booklets_have_the_predicted_covariance_under_both_methods():
    """Eggen and Verhelst's II;3;18 on their spread bank, where CML and MML differ most."""
    studies = 400
    difficulties = np.delete(np.arange(-9, 10), 9) / 4
    bank = rasch(difficulties)
    design = gb.Design.item_interlaced(bank.items, 3).with_persons(500)
    given = design.forms(bank.items).repeat(500, axis=0)
    rng = np.random.default_rng(1)
    errors = {"cml": [], "mml": []}
    for _ in range(studies):
        answers = gb.simulate(bank, rng.normal(size=len(given)), rng=rng).where(given)
        for method, found in errors.items():
            found.append(gb.calibrate(answers, method=method).bank.thresholds[1] - difficulties)
    for method, found in errors.items():
        sizes, directions = np.linalg.eigh(gb.information(design, bank, method=method).matrix)
        white = np.array(found) @ directions[:, 1:] * np.sqrt(sizes[1:])
        covariance = white.T @ white / studies
        statistic = studies * (covariance.trace() - np.linalg.slogdet(covariance).logabsdet - 17)
        print(f"{method}: mean square {covariance.trace() / 17:.3f}, chi-squared {statistic:.0f}")
        assert covariance.trace() / 17 == pytest.approx(1, abs=3 * np.sqrt(2 / (17 * studies)))
        assert chi2.sf(statistic, 17 * 18 / 2) > 0.01


def test_a_pretest_has_the_predicted_errors():
    """Each study calibrates the known items afresh, so that their error is in the results."""
    bank, known, attributes = pretests.pretest()
    design = pretests.planned(bank, known, attributes)
    assert design.blueprint_table().met.all()
    predicted = gb.information(design, bank, known=known, mean=pretests.MEANS).se[1]
    rng = np.random.default_rng(2)
    errors = []
    for _ in range(STUDIES):
        anchors = pretests.calibrated(bank[known.items], rng)
        fit = gb.calibrate(pretests.answers_to(design, bank, rng), anchors=anchors)
        errors.append((fit.bank.thresholds[1] - bank.thresholds[1])[predicted.index])
    in_units = pd.DataFrame(errors) / predicted
    ratio = np.sqrt((in_units**2).mean(axis=None))
    covered = (abs(in_units) < 1.96).mean(axis=None)
    print(f"actual over predicted error {ratio:.3f}; within 1.96 of them {covered:.3f}")
    assert ratio == pytest.approx(1, abs=0.03) and covered == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize("guess_sd", [0.25, 0.5, 1])
def test_a_sample_for_rough_guesses_is_enough_beside_the_plain_one(guess_sd):
    guesses = np.linspace(-2, 2, 30)
    design = gb.Design.block_interlaced(rasch(guesses).items, 5)
    info = gb.information(design, rasch(guesses))
    truths = np.random.default_rng(3).normal(guesses, guess_sd, (1000, 30))
    needed = np.array([gb.information(design, rasch(x)).sample_size(0.15) for x in truths])
    plain = (needed <= info.sample_size(0.15)).mean()
    assured = (needed <= info.sample_size(0.15, guess_sd=guess_sd)).mean()
    print(f"guesses off by {guess_sd}: plain plan enough {plain:.2f}, assured plan {assured:.2f}")
    assert plain < 0.5 and assured == pytest.approx(0.8, abs=0.07)


def test_a_search_for_rough_guesses_does_no_worse_at_the_true_difficulties():
    guesses = np.linspace(-3, 3, 24)
    options = {"booklets": 12, "length": 4, "rng": 1, "progress": False}
    rough, plain = (gb.optimize_design(rasch(guesses), guess_sd=s, **options) for s in (1.5, 0))
    ratios = [
        gb.efficiency(gb.information(rough, bank), gb.information(plain, bank))
        for bank in map(rasch, np.random.default_rng(4).normal(guesses, 1.5, (STUDIES, 24)))
    ]
    print(f"efficiency against the plain search {np.mean(ratios):.4f}")
    assert np.mean(ratios) > 0.998


def test_a_multistage_test_has_the_predicted_errors():
    bank = rasch(np.linspace(-2.5, 2.5, 18))
    modules = dict(
        zip(["easy", "start", "hard"], np.reshape(bank.items, (3, 6)).tolist(), strict=True)
    )
    paths = {"low": [("start", 0, 3), "easy"], "high": [("start", 4, 6), "hard"]}
    routing = gb.Routing(modules, paths, score="module")
    predicted = gb.routed_information(routing, bank, persons=2000).se[1]
    rng = np.random.default_rng(5)
    errors = []
    for _ in range(STUDIES):
        answers = gb.simulate_routed(bank, rng.normal(size=2000), routing, rng=rng)
        fit = gb.calibrate(answers, routing=routing)
        errors.append(fit.bank.thresholds[1] - bank.thresholds[1])
    ratio = np.sqrt(((pd.DataFrame(errors) / predicted) ** 2).mean(axis=None))
    print(f"actual over predicted error {ratio:.3f}")
    assert ratio == pytest.approx(1, abs=0.05)
