"""Checks of results, and parts that the declared answers share."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from mlcourse.exercises import Array


def require_probabilities(p: Array) -> None:
    assert np.all((p >= 0) & (p <= 1)), "Each probability must be between 0 and 1."


def require_decisions(decisions: Array) -> None:
    assert np.isin(decisions, [0, 1]).all(), "Each decision must be 0 or 1, or False or True."


def after_scaling(X: Array, y: Array, X_new: Array, *steps: Any) -> Array:
    return make_pipeline(StandardScaler(), *steps).fit(X, y).predict_proba(X_new)


def quadratic_risk(X: Array, ill: Array, X_new: Array, **options: Any) -> Array:
    return after_scaling(X, ill, X_new, PolynomialFeatures(2), LogisticRegression(**options))[:, 1]
