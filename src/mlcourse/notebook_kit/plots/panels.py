"""A plot as data: its panels, each with its series, scales and labels, and without any style."""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from mlcourse.notebook_kit.faults import Fault, Unusable

MOST_PANELS, MOST_SERIES, MOST_NUMBERS, MOST_CHARACTERS = 64, 500, 200_000, 200
TOO_LARGE = "the figure has too many panels, lines or points"


class Kind(StrEnum):
    """`values` has a row (x, y) for each point or corner, or (position, length) for each bar."""

    LINE = "line"
    MARKED_LINE = "marked line"
    POINTS = "points"
    AREA = "area"
    BARS = "bars"
    HORIZONTAL_BARS = "horizontal bars"
    # From `axhline` and `axvline`, which cross the whole panel. One coordinate is NaN.
    RULE = "rule"
    # `values` is the image itself.
    IMAGE = "image"


class Series(NamedTuple):
    """`name` is its entry in the legend. Bars have `ticks`: the text at each one, if it has any."""

    kind: Kind
    values: np.ndarray
    name: str
    ticks: list[str]


class Panel(NamedTuple):
    """`unread` names what it shows besides its series, such as contours."""

    series: list[Series]
    xscale: str
    yscale: str
    xlabel: str
    ylabel: str
    title: str
    legend: list[str]
    unread: list[str]

    def of(self, *kinds: Kind) -> list[Series]:
        return [series for series in self.series if series.kind in kinds]


def is_too_large(panels: list[Panel]) -> bool:
    series = [one for panel in panels for one in panel.series]
    numbers = sum(one.values.size for one in series)
    return len(panels) > MOST_PANELS or len(series) > MOST_SERIES or numbers > MOST_NUMBERS


def panels_in(data: Any) -> list[Panel]:
    """From what a student's process sent, none of which is trusted. Raises Unusable."""
    if not isinstance(data, list | tuple):
        raise Unusable(Fault.TYPE, TOO_LARGE if isinstance(data, str) else "it is not a plot")
    panels = list(map(_panel, data))
    if is_too_large(panels):
        raise Unusable(Fault.TYPE, TOO_LARGE)
    return panels


def _panel(data: Any) -> Panel:
    match data:
        case [[*series], *texts, [*legend], [*unread]] if len(texts) == 5:
            xscale, yscale, xlabel, ylabel, title = _texts(texts)
            lists = _texts(legend), _texts(unread)
            return Panel(list(map(_series, series)), xscale, yscale, xlabel, ylabel, title, *lists)
    raise Unusable(Fault.TYPE, "it is not a plot")


def _series(data: Any) -> Series:
    match data:
        case [str(kind), np.ndarray() as values, name, [*ticks]] if kind in tuple(Kind):
            is_pairs = values.shape[1:] == (2,) and (kind == Kind.RULE or np.isfinite(values).all())
            is_fit = values.ndim in (2, 3) if kind == Kind.IMAGE else is_pairs
            if is_fit and values.size and len(ticks) in (0, len(values)):
                return Series(Kind(kind), values.astype(float), _texts([name])[0], _texts(ticks))
    raise Unusable(Fault.TYPE, "it is not a plot")


def _texts(items: list[Any]) -> list[str]:
    if not all(isinstance(item, str) for item in items):
        raise Unusable(Fault.TYPE, "it is not a plot")
    return [item[:MOST_CHARACTERS] for item in items]
