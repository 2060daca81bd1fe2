"""Figures in the reading that no exercise computes."""

import math

import numpy as np

from mlcourse.exercises import direct_value


@direct_value("02.irreducible_error")
def noise_variance() -> float:
    return 0.1**2


@direct_value("02.double_digits")
def double_digits() -> float:
    return (np.finfo(float).nmant + 1) * math.log10(2)


@direct_value("02.digits_lost_direct")
def digits_lost_direct() -> float:
    return math.log10(1e6)


@direct_value("02.digits_lost_normal")
def digits_lost_normal() -> float:
    return math.log10(1e6**2)
