"""Figures in the reading that no exercise computes."""

from typing import Any

import numpy as np

from mlcourse.exercises import direct_value


@direct_value("08.condition_powers")
def condition_of_powers() -> Any:
    return np.linalg.cond(np.vander(np.linspace(-1, 1, 20), 16))
