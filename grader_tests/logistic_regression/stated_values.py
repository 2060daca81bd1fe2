"""Figures in the reading that no exercise computes."""

import math

from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mlcourse.exercises import direct_value


@direct_value("06.odds_factor")
def odds_factor() -> float:
    return math.exp(0.7)


@direct_value("06.squared_error_plateau")
def plateau() -> float:
    return expit(50.0) ** 2 / 2


@direct_value("06.default_c")
def default_c() -> float:
    return LogisticRegression().C
