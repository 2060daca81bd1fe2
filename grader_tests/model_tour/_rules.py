"""What several exercises ban, or accept as close enough."""

from typing import Any

import numpy as np


def near(got: Any, expected: Any, tolerance: float) -> bool:
    return bool(np.all(np.abs(got - expected) <= tolerance))
