"""The references of lab-1-regression, against independent computations."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from grader_tests.lab_1_regression._simulator import delivery_firm
from solutions import lab_1_regression as lab


@pytest.fixture(scope="module")
def firm():
    trips, kwh, new_trips, _ = delivery_firm(np.random.default_rng(0), 1500)
    return lab.tidy_trips(trips), kwh, lab.tidy_trips(new_trips)


def test_tidy_depots_share_their_units_and_spellings(firm):
    log, _, _ = firm
    means = log.groupby("depot")[["km", "load_kg"]].mean()
    assert_allclose(means, [[74.5, 574.5]] * 4, rtol=0.1)
    assert set(log["van"]) == {"box", "chiller", "panel"} and log["temp_c"].min() > -40


def test_the_design_matches_scikit_learn(firm):
    log, _, new = firm
    steps = make_column_transformer(
        (OneHotEncoder(drop="first"), ["depot", "van"]),
        (make_pipeline(SimpleImputer(), StandardScaler()), ["km", "load_kg", "temp_c", "stops"]),
    )
    design = np.vstack(lab.trip_design(log, new))
    assert_allclose(design[:, :-1], steps.fit(log).transform(pd.concat([log, new])), atol=1e-12)


def test_both_solvers_reach_least_squares(firm):
    log, kwh, new = firm
    X, _ = lab.trip_design(log, new)
    exact = LinearRegression(fit_intercept=False).fit(X, kwh)
    assert_allclose(lab.cholesky_weights(X, kwh)[0], exact.coef_)
    (step,) = lab.steps_for_designs([(X, kwh)])
    reached = lab.MiniBatchRegressor(step, epochs=40).fit(X, kwh).losses_[-1]
    assert 1 <= reached / np.mean((exact.predict(X) - kwh) ** 2) < 1.01


def test_the_forecast_comes_close_to_the_noise_of_five_percent():
    trips, kwh, new_trips, new_kwh = delivery_firm(np.random.default_rng(0), 1500)
    complete = lab.tidy_trips(new_trips).notna().all(axis=1)
    ratios = new_kwh / lab.energy_forecast(trips, kwh, new_trips)
    assert 0.045 < np.std(ratios[complete]) < 0.06
