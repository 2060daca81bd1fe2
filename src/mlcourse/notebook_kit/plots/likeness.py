"""Recognise a declared mistake in a plot, whatever its style."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

from mlcourse.notebook_kit.faults import Unusable
from mlcourse.notebook_kit.plots.panels import Kind, panels_in
from mlcourse.notebook_kit.plots.rule import PlotRule

Known = TypeVar("Known")
# How a plot is wrong on one input: the first difference, and a few sums of its numbers.
Trace: TypeAlias = Sequence[Any]
# For each aspect that is wrong, a trace for each input, which is empty where that is right.
Traces: TypeAlias = Mapping[str, Sequence[Trace]]


def trace_of(rule: PlotRule, aspect: str, got: Any, expected: Any) -> Trace:
    if not (found := rule.difference(aspect, got, expected)):
        return []
    return [found.sentence, *(_sums(got) if aspect == "data" else [])]


def _sums(plot: Any) -> list[float]:
    """They depend on neither the order of the series nor how points are shared among them."""
    try:
        panels = panels_in(plot)
    except Unusable:
        return []
    sums = []
    with np.errstate(all="ignore"):
        for panel in panels:
            pairs = [one.values for one in panel.series if one.kind not in (Kind.IMAGE, Kind.AREA)]
            for image in (one.values.ravel() for one in panel.of(Kind.IMAGE)):
                pairs.append(np.c_[np.arange(image.size), image])
            points = np.concatenate([np.zeros((0, 2)), *pairs])
            x, y = np.unique(points[np.isfinite(points).all(axis=1)], axis=0).T
            sums += [abs(x).sum(), abs(y).sum(), (abs(x) * np.maximum(y, -y / 2)).sum()]
    return [float(f"{one:.8g}") for one in sums]


def mistakes_in(yours: Traces, known: Sequence[tuple[Known, Traces]]) -> list[Known]:
    """Those whose every wrong aspect is wrong in the same way. Aspects are independent."""
    made = [
        (mistake, set(traces))
        for mistake, traces in known
        if traces and all(_are_same(yours.get(aspect, ()), traces[aspect]) for aspect in traces)
    ]
    widest = [mistake for mistake, own in made if not any(own < other for _, other in made)]
    return list(dict.fromkeys(widest))


def _are_same(yours: Sequence[Trace], known: Sequence[Trace]) -> bool:
    return len(yours) == len(known) and all(
        len(a) == len(b) and a[:1] == b[:1] and np.allclose(a[1:], b[1:], 1e-5, 0)
        for a, b in zip(yours, known, strict=True)
    )


def wrong_aspects(traces: Traces) -> Traces:
    return {aspect: own for aspect, own in traces.items() if any(own)}
