"""Check the references of lab-3-capacity against independent methods."""

import numpy as np
import pytest
from numpy.polynomial.legendre import legfit, legval, legvander
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge, RidgeCV

from grader_tests.lab_3_capacity._simulator import sine_sensor
from solutions import lab_3_capacity as lab
from support.course import REPOSITORY

X, Y, GRID, TRUTH = sine_sensor(np.random.default_rng(0))
COLUMNS = legvander(2 * X - 1, 9)[:, 1:]


def test_ridge_curve_is_scikit_learns_ridge():
    expected = Ridge(alpha=20 * 0.01).fit(COLUMNS, Y).predict(legvander(2 * GRID - 1, 9)[:, 1:])
    assert_allclose(lab.ridge_curve(X, Y, GRID, 9, 0.01), expected, atol=1e-10)


def test_lasso_terms_meet_the_conditions_for_a_minimum():
    level, *weights = lab.lasso_terms(X, Y, 9, 0.03)
    residuals, kept = Y - level - COLUMNS @ weights, np.array(weights) != 0
    pull = 2 * COLUMNS.T @ residuals / 20
    assert residuals.mean() == pytest.approx(0)
    assert_allclose(pull[kept], 0.03 * np.sign(weights)[kept])
    assert np.all(abs(pull[~kept]) < 0.03)


def test_left_out_residuals_give_scikit_learns_score():
    search = RidgeCV(alphas=[20 * 0.01]).fit(COLUMNS, Y)
    assert np.mean(lab.left_out_residuals(X, Y, 9, 0.01) ** 2) == pytest.approx(-search.best_score_)


def test_reading_noise_is_unbiased():
    """It is a quadratic form, so its mean under unit noise is its sum over the unit vectors."""
    assert sum(lab.reading_noise(X, unit, 9, 0.01) for unit in np.eye(20)) == pytest.approx(1)


def test_the_oracle_takes_the_best_degree():
    fits = [legval(2 * GRID - 1, legfit(2 * X - 1, Y, degree)) for degree in range(19)]
    least = min(np.mean((fit - TRUTH) ** 2) for fit in fits)
    assert lab.oracle_error(X, Y, GRID, TRUTH) == pytest.approx(least)


def test_the_file_gives_back_the_simulated_sine(monkeypatch):
    monkeypatch.chdir(REPOSITORY / "source" / "lab-3-capacity")
    for read, drawn in zip(lab.load_sensors("sine")[0], (X, Y, GRID, TRUTH), strict=True):
        assert_allclose(read, drawn, rtol=1e-4)
