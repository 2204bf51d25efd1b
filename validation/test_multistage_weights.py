"""Sampling weights in a multistage calibration."""

import numpy as np
from multistage_designs import two_stages

import gainbook as gb


def test_the_sandwich_covers_where_the_plain_errors_do_not():
    rng = np.random.default_rng(1)
    sandwich = []
    plain = []
    for _ in range(200):
        bank, routing, answers = two_stages(2000, rng)
        fit = gb.calibrate(answers, routing=routing, weights=rng.lognormal(0, 0.8, 2000))
        errors = (fit.bank.thresholds - bank.thresholds)[1].abs()
        sandwich.append(errors < 1.96 * fit.se[1])
        plain.append(errors < 1.96 * np.sqrt(fit.inverse_information.diagonal()))
    print(f"covered: {np.mean(sandwich):.1%} by the sandwich, {np.mean(plain):.1%} without it")
    assert 0.93 < np.mean(sandwich) < 0.97
    assert np.mean(plain) < 0.9
