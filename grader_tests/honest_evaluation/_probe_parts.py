"""What the probes of several exercises share."""

from typing import Any

import numpy as np

from mlcourse.exercises import Array


def as_masks(splits: Any, n: int) -> Array:
    """Splits of n rows as masks, whose shape does not depend on how many rows each side has."""
    return np.array([[np.isin(np.arange(n), list(rows)) for rows in split] for split in splits])
