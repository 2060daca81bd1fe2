"""What the mistakes and right forms of several exercises are built from."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mlcourse.exercises import Array


def central(values: Any, confidence: float) -> Array:
    return np.quantile(values, [(1 - confidence) / 2, (1 + confidence) / 2])


def central_by_hand(values: list[float], confidence: float) -> list[float]:
    ordered, ends = sorted(values), []
    for share in (0.5 - confidence / 2, 0.5 + confidence / 2):
        place = share * (len(ordered) - 1)
        below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
        ends.append(below + place % 1 * (above - below))
    return ends


def replicates(metric: Callable, y: Array, p: Array, draws: Any) -> Array:
    return np.array([metric(y[rows], p[rows]) for rows in draws])
