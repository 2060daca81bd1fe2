"""Figures in the reading that no exercise computes."""

import sys
from typing import Any

import numpy as np

from mlcourse.exercises import direct_value


@direct_value("05.product_underflow")
def product_underflow() -> Any:
    return np.prod(np.full(1000, 0.1))


@direct_value("05.smallest_normal")
def smallest_normal() -> float:
    return sys.float_info.min
