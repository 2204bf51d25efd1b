"""Level, power and coverage of linear models, weights and split items, on simulated answers."""

import numpy as np
import pandas as pd
from scipy import stats

import gainbook as gb

MOST_FALSE_ALARMS = 0.07
LEAST_COVERAGE = 0.92
Z = stats.norm.ppf(0.975)
TRUSTED = ["lowest", "highest", "items", "direction"]  # a rare false stop would end a simulation
W = pd.DataFrame({"carry": np.tile([0, 1, 2], 4), "words": np.repeat([0, 1], 6)})
EFFECTS = pd.Series({"carry": 0.8, "words": 0.5})
DIFFICULTIES = (W - W.mean()) @ EFFECTS
SUMS = gb.ItemBank.from_thresholds(DIFFICULTIES)
SYMPTOMS = {f"q{i}": np.array([-0.5, 0.5]) + x for i, x in enumerate(np.linspace(-1, 1, 8))}


def rates(title, study, runs):
    rng = np.random.default_rng(1)
    means = pd.DataFrame([study(rng) for _ in range(runs)]).mean()
    print(f"\n{title}, {runs} runs\n{means.round(3).to_string()}")
    return means


def fit(answers, **options):
    return gb.calibrate(answers, trust=TRUSTED, **options)


def symptoms(shift):
    return gb.ItemBank.from_thresholds(SYMPTOMS | {"q3": SYMPTOMS["q3"] + shift})


def test_the_test_of_a_linear_model():
    one_item_off = gb.ItemBank.from_thresholds(DIFFICULTIES + 0.5 * (W.index == 4))

    def study(rng):
        sound, faulty = (
            gb.simulate(x, rng.normal(size=500), rng=rng) for x in (SUMS, one_item_off)
        )
        linear = fit(sound, model=W)
        return {
            "false alarms": gb.compare_models(linear, fit(sound)).p < 0.05,
            "power, one item 0.5 off": gb.compare_models(fit(faulty, model=W), fit(faulty)).p
            < 0.05,
            "coverage": (abs(linear.coef["estimate"] - EFFECTS) < Z * linear.coef["se"]).mean(),
        }

    found = rates("LLTM against the Rasch model, 500 people", study, 1000)
    assert found["false alarms"] <= MOST_FALSE_ALARMS
    assert found["power, one item 0.5 off"] > 0.7
    assert found["coverage"] >= LEAST_COVERAGE


def test_weighted_intervals_and_likelihood_ratios():
    def study(rng):
        # People above the mean are four times as likely to be drawn.
        is_above = rng.random(1000) < 0.8
        theta = abs(rng.normal(size=1000)) * np.where(is_above, 1, -1)
        weights = np.where(is_above, 1, 4)
        answers = gb.simulate(SUMS, theta, rng=rng)
        marginal = fit(answers, weights=weights, method="mml")
        free = fit(answers, weights=weights)
        linear = fit(answers, weights=weights, model=W)
        errors = abs(free.bank.thresholds[1].to_numpy() - DIFFICULTIES.to_numpy())
        se_as_counts = np.sqrt(free.inverse_information.diagonal())
        return {
            "mean covered": abs(marginal.mean) < Z * np.sqrt(marginal.cov.iloc[-2, -2]),
            "sd covered": abs(marginal.sd - 1) < Z * np.sqrt(marginal.cov.iloc[-1, -1]),
            "thresholds covered": np.mean(errors < Z * free.se[1]),
            "thresholds covered, weights as counts": np.mean(errors < Z * se_as_counts),
            "false alarms": gb.compare_models(linear, free).p < 0.05,
            "false alarms, unadjusted": stats.chi2.sf(2 * (free.loglik - linear.loglik), 9) < 0.05,
        }

    found = rates("Weights of 1 and 4, 1,000 people", study, 1000)
    assert found[["mean covered", "sd covered", "thresholds covered"]].min() >= LEAST_COVERAGE
    assert found["false alarms"] <= MOST_FALSE_ALARMS < found["false alarms, unadjusted"]


def test_the_test_of_a_split():
    def rejects(rng, people, mean, shift):
        """Nan where the sample has no finite estimates, and so no test."""
        tables = [
            gb.simulate(symptoms(0), rng.normal(mean, 1, people), rng=rng),
            gb.simulate(symptoms(shift), rng.normal(mean + 0.5, 1, people), rng=rng),
        ]
        answers = pd.concat(tables, ignore_index=True)
        try:
            split = fit(answers, groups=np.repeat([0, 1], people), split="q3")
        except gb.InputError as error:
            assert "finite estimates" in str(error)
            return np.nan
        return float(split.split_test.p < 0.05)

    def study(rng):
        near_the_floor = rejects(rng, 100, -2, 0)
        return {
            "false alarms, 300 a group": rejects(rng, 300, 0, 0),
            "false alarms, 100 a group near the floor": near_the_floor,
            "no estimates near the floor": np.isnan(near_the_floor),
            "power, shift of 0.5, 300 a group": rejects(rng, 300, 0, 0.5),
        }

    found = rates("One item split", study, 1000)
    assert found.filter(like="false alarms").max() <= MOST_FALSE_ALARMS
    assert found["no estimates near the floor"] < 0.05
    assert found["power, shift of 0.5, 300 a group"] > 0.8


def test_a_split_takes_a_response_shift_out_of_the_mean_change():
    def study(rng):
        theta = rng.normal(size=300)
        before = gb.simulate(symptoms(0), theta, rng=rng)
        after = gb.simulate(symptoms(1), theta + 0.3, rng=rng)
        result = {}
        for name, items in {"unsplit": [], "split": ["q3"]}.items():
            mean = gb.assess_change(before, after, split=items, trust=TRUSTED).means.loc["all"]
            result[f"bias, {name}"] = mean["eta"] - 0.3
            result[f"coverage, {name}"] = mean["low"] < 0.3 < mean["high"]
        return result

    found = rates("One item of eight shifts by 1, 300 people", study, 500)
    assert abs(found["bias, split"]) < 0.02 and found["bias, unsplit"] < -0.1
    assert found["coverage, split"] >= LEAST_COVERAGE
