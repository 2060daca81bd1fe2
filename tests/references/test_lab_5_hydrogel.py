"""The references of lab-5-hydrogel, against independent computations."""

import numpy as np
from numpy.testing import assert_allclose
from scipy import optimize, stats

from grader_tests.lab_5_hydrogel._simulator import compressed, random_gel, supplier_test
from solutions import lab_5_hydrogel as lab


def stress_from_energy(stretch, c1, c2, c3):
    """The slope of the strain energy, by a complex step."""
    s = stretch + 1e-30j
    return np.polyval([c3, c2, c1, 0], s**2 + 2 / s - 3).imag / 1e-30


def simulated(seed, **rig):
    gel = random_gel(rng := np.random.default_rng(seed))
    return *compressed(rng, gel, **rig), gel


def test_the_fit_matches_curve_fit():
    stretch, stress, sigma, _ = simulated(0)
    wanted = optimize.curve_fit(
        stress_from_energy, stretch, stress, sigma=sigma, absolute_sigma=True
    )
    found = lab.constants_and_covariance(lab.stiffening_design(stretch, 3), stress, sigma)
    for ours, theirs in zip(found, wanted, strict=True):
        assert_allclose(ours, theirs, rtol=1e-4)


def test_the_chance_is_uniform_for_a_right_model():
    chances = []
    for seed in range(300):
        stretch, stress, sigma, _ = simulated(seed, count=8)
        X = lab.stiffening_design(stretch, 3)
        c, _ = lab.constants_and_covariance(X, stress, sigma)
        chances.append(lab.misfit_chance(stress - X @ c, sigma, 3)[1])
    assert stats.kstest(chances, "uniform").pvalue > 0.01


def test_the_limits_match_a_root_of_the_truth_when_there_is_little_noise():
    stretch, stress, sigma, gel = simulated(1, noise=1e-7)
    stiffness = gel.stress(0.99999) / stress_from_energy(0.99999, 1, 0, 0)
    root = optimize.brentq(
        lambda s: gel.stress(s) / stress_from_energy(s, stiffness, 0, 0) - 1.1, 0.5, 0.95
    )
    found = lab.neo_hookean_limits(stretch, stress, sigma, np.array([0.1]))
    assert_allclose(found, root, atol=0.002)
    assert_allclose(gel.limits(np.array([0.1])), root, atol=1e-5)


def test_the_forecast_matches_curve_fit_with_a_zero_error():
    _, (stretch, stress, sigma) = supplier_test(np.random.default_rng(0), 0)
    c, C = optimize.curve_fit(
        lambda s, c1, c2, c3, zero: stress_from_energy(s, c1, c2, c3) + zero,
        stretch,
        stress,
        sigma=sigma,
    )
    row = np.array([*(stress_from_energy(0.45, *unit) for unit in np.eye(3)), 0])
    found = lab.gel_forecast(stretch, stress, sigma, np.array([0.45]))
    assert_allclose(np.ravel(found), [row @ c, np.sqrt(row @ C @ row)], rtol=1e-4)
