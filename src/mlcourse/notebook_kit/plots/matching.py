"""Find the first difference between the series of two panels. Style and order play no part."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlcourse.notebook_kit.plots.panels import Kind, Panel, Series
from mlcourse.notebook_kit.values import within

SHOWN = 6
# Pairs of points that are compared at once.
BATCH = 500_000
_LINES = (Kind.LINE, Kind.MARKED_LINE)
_MARKED = (Kind.POINTS, Kind.MARKED_LINE)


class Difference(NamedTuple):
    """`sentence` holds nothing of the student's figure, and no numbers. The other two may."""

    sentence: str
    yours: str
    expected: str


@dataclass(frozen=True)
class Matcher:
    """`may_name` says whether a sentence may quote this text of the expected figure."""

    rtol: float
    atol: float
    may_name: Callable[[str], bool]

    def differences(self, got: Panel, expected: Panel) -> Iterator[Difference]:
        yield from self._lines_and_points(got, expected)
        for kind in (Kind.BARS, Kind.HORIZONTAL_BARS):
            yield from self._bars(got, expected, kind)
        for kind in (Kind.IMAGE, Kind.AREA):
            yield from self._whole_series(got, expected, kind)

    def is_same(self, got: Series, expected: Series) -> bool:
        """Whether one series can stand for the other."""
        kinds, a, b = {got.kind, expected.kind}, got.values, expected.values
        if Kind.RULE in kinds and kinds <= {Kind.RULE, *_LINES}:
            return self._equal(_level(a), _level(b)) and not np.isnan(_level(b)).all()
        if kinds <= set(_LINES):
            pairs = (a, b), (a[::-1], b), (_ends(a), _ends(b))
            return any(self._equal(*pair) for pair in pairs)
        if kinds == {Kind.IMAGE}:
            return self._equal(a, b)
        is_alike = len(kinds) == 1 or kinds <= set(_MARKED)
        return is_alike and not (len(self._lacking(b, a)) or len(self._lacking(a, b)))

    def _equal(self, got: np.ndarray, expected: np.ndarray) -> bool:
        is_fit = got.shape == expected.shape
        return is_fit and bool(within(got, expected, self.rtol, self.atol).all())

    def _lacking(self, wanted: np.ndarray, among: np.ndarray) -> np.ndarray:
        """Some of the wanted points that are not among the others, if there are any."""
        wanted, among = np.unique(wanted, axis=0), np.unique(among, axis=0)
        if self._equal(among, wanted):
            return wanted[:0]
        step = max(1, BATCH // max(1, len(among)))
        for start in range(0, len(wanted), step):
            some = wanted[start : start + step]
            near = within(among[None], some[:, None], self.rtol, self.atol)
            if len(lacking := some[~np.any(near[..., 0] & near[..., 1], axis=1)]):
                return lacking
        return wanted[:0]

    def _subject(self, series: Series, otherwise: str) -> str:
        return f"`{series.name}`" if series.name and self.may_name(series.name) else otherwise

    def _lines_and_points(self, got: Panel, expected: Panel) -> Iterator[Difference]:
        spare, loose = got.of(*_LINES, Kind.RULE), expected.of(Kind.POINTS)
        lines, markers = expected.of(*_LINES, Kind.RULE), _pooled(got.of(*_MARKED))
        missing = []
        for line in lines:
            if (place := self._place_of(line, spare)) is None:
                missing.append(line)
            else:
                del spare[place]
        for line in missing:
            subject = self._subject(line, "the expected line" if len(lines) == 1 else "")
            subject = subject or "one of the expected lines"
            sentence = f"no line has the points of {subject}"
            # Both sides list the same things: one line each, or all those without a partner.
            shown = (spare, missing) if spare else (got.series, expected.series)
            if same := [one for one in spare if self.is_same(_as_points(one), _as_points(line))]:
                sentence = f"the points of {subject} are joined in the wrong order"
                shown = same[:1], [line]
            elif line.kind != Kind.RULE and not len(self._lacking(line.values, markers)):
                if line.kind == Kind.MARKED_LINE:
                    continue
                sentence = f"the points of {subject} are not joined by a line"
            elif partly := self._partly_right(line, spare):
                sentence = f"a line has {partly[0].format(subject)}"
                shown = [partly[1]], [line]
            yield Difference(sentence, *map(described, shown))
        for series in loose:
            if len(lacking := self._lacking(series.values, markers)):
                subject = self._subject(series, "the expected points")
                others = [
                    one for one in got.of(*_MARKED) if not self._is_among(one, expected.series)
                ]
                if partly := self._partly_right(series, others):
                    sentence = f"the markers have {partly[0].format(subject)}"
                    yield Difference(sentence, described([partly[1]]), described([series]))
                    continue
                sentence = f"some of {subject} have no marker, or have one in the wrong place"
                wanted = f"a marker at {_listed(lacking)}"
                yield Difference(sentence, described(got.series), wanted)
        known = _pooled(expected.of(*_LINES, Kind.POINTS))
        for series in [*spare, *got.of(Kind.POINTS)]:
            if series.kind in _MARKED:
                if len(extra := self._lacking(series.values, known)):
                    yours = f"a marker at {_listed(extra)}"
                    yield Difference("there are points that were not asked for", yours, "none")
            # A straight line is a guide for the eye, and costs nothing.
            elif len(_ends(series.values)) > 2 and not self._is_among(series, lines):
                sentence = "there is a line that was not asked for"
                yield Difference(sentence, described([series]), "no such line")

    def _partly_right(self, wanted: Series, among: Sequence[Series]) -> tuple[str, Series] | None:
        """A series that has the wanted numbers on the other axes or on one only, and words for it.

        Several may share their x values, so the nearest one is taken.
        """
        if wanted.kind == Kind.RULE:
            return None
        fit = [one for one in among if one.values.shape == wanted.values.shape]
        fit = [one for one in fit if one.kind != Kind.RULE]
        fit.sort(key=lambda one: abs(np.sort(one.values, 0) - np.sort(wanted.values, 0)).sum())
        for one in fit:
            if self.is_same(one._replace(values=one.values[:, ::-1]), wanted):
                return "the right values for {}, but x and y are swapped", one
        for axis, right, wrong in ((1, "y", "x"), (0, "x", "y")):
            for one in fit:
                if self._shares(one, wanted, axis) and not self._shares(one, wanted, 1 - axis):
                    return f"the right {right} values for {{}}, but the wrong {wrong} values", one
        return None

    def _shares(self, got: Series, expected: Series, axis: int) -> bool:
        yours, wanted = got.values[:, axis], expected.values[:, axis]
        if expected.kind == Kind.POINTS:
            return self._equal(np.sort(yours), np.sort(wanted))
        return self._equal(yours, wanted) or self._equal(yours[::-1], wanted)

    def _place_of(self, wanted: Series, among: Sequence[Series]) -> int | None:
        return next((n for n, one in enumerate(among) if self.is_same(one, wanted)), None)

    def _is_among(self, series: Series, expected: Sequence[Series]) -> bool:
        return any(self.is_same(series, one) for one in expected)

    def _bars(self, got: Panel, expected: Panel, kind: Kind) -> Iterator[Difference]:
        yours, wanted = (_Bars.of(panel.of(kind)) for panel in (got, expected))
        if len(yours.rows) != len(wanted.rows):
            amount = "many" if len(yours.rows) > len(wanted.rows) else "few"
            sentence = f"there are too {amount} {kind}"
            if not (len(yours.rows) and len(wanted.rows)):
                asked = "that were not asked for"
                sentence = f"there are {kind} {asked}" if yours.ticks else f"there are no {kind}"
            yield Difference(sentence, described(got.series), described(expected.series))
            return
        is_free = np.ones(len(yours.rows), bool)
        for number, length in enumerate(wanted.rows[:, 1]):
            is_there = self._in_the_same_place(yours, wanted, number)
            is_as_long = within(yours.rows[:, 1], np.array(length), self.rtol, self.atol)
            if (fits := is_free & is_there & is_as_long).any():
                is_free[fits.argmax()] = False
                continue
            size = "height" if kind == Kind.BARS else "length"
            problem = f"has the wrong {size}" if is_there.any() else "is in the wrong place"
            yield Difference(
                f"a bar {problem}", described(got.of(kind)), described(expected.of(kind))
            )
            return

    def _in_the_same_place(self, yours: "_Bars", wanted: "_Bars", number: int) -> np.ndarray:
        """By name where both have names. pandas writes even a numeric position as a name."""
        name, position = wanted.ticks[number], wanted.rows[number, 0]
        if name and any(yours.ticks):
            is_same_number = yours.numbers == wanted.numbers[number]
            return (np.array(yours.ticks) == name) | is_same_number
        places = yours.rows[:, 0], yours.numbers
        targets = [one for one in (position, wanted.numbers[number]) if not np.isnan(one)]
        found = [within(a, np.array(b), self.rtol, self.atol) for a in places for b in targets]
        return np.any(found, axis=0)

    def _whole_series(self, got: Panel, expected: Panel, kind: Kind) -> Iterator[Difference]:
        spare, noun = got.of(kind), "image" if kind == Kind.IMAGE else "shaded area"
        for series in expected.of(kind):
            if (place := self._place_of(series, spare)) is None:
                sentence = (
                    f"the {noun} shows the wrong values" if spare else f"the {noun} is missing"
                )
                yield Difference(sentence, described(spare or got.series), described([series]))
                return
            del spare[place]
        # seaborn shades an interval round a line without being asked.
        if spare and kind == Kind.IMAGE:
            yield Difference("there is an image that was not asked for", described(spare), "none")


class _Bars(NamedTuple):
    """All those of a panel. `numbers` are their ticks' texts as numbers, or NaN."""

    rows: np.ndarray
    ticks: list[str]
    numbers: np.ndarray

    @classmethod
    def of(cls, series: Sequence[Series]) -> "_Bars":
        ticks = [tick.casefold() for one in series for tick in one.ticks or [""] * len(one.values)]
        return cls(_pooled(series), ticks, np.array(list(map(as_number, ticks))))


def as_number(text: str) -> float:
    with suppress(ValueError):
        return float(text.replace("\N{MINUS SIGN}", "-"))
    return np.nan


def _pooled(series: Sequence[Series]) -> np.ndarray:
    return np.concatenate([np.zeros((0, 2)), *(one.values for one in series)])


def _as_points(series: Series) -> Series:
    return series if series.kind == Kind.RULE else series._replace(kind=Kind.POINTS)


def _level(points: np.ndarray) -> np.ndarray:
    """The coordinate that all the points share, and NaN for the other."""
    return np.where((points == points[0]).all(axis=0), points[0], np.nan)


def _ends(points: np.ndarray) -> np.ndarray:
    """A straight line looks the same through any of its points, and in any order."""
    with np.errstate(all="ignore"):
        spans = np.ptp(points, axis=0)
        along = points[:, 0 if spans[0] else 1]
        ends = points[[along.argmin(), along.argmax()]]
        offsets = (points - ends[0]) / np.where(spans, spans, 1)
        direction = np.sign(ends[1] - ends[0])
        aside = offsets[:, 0] * direction[1] - offsets[:, 1] * direction[0]
    return ends if (abs(aside) < 1e-9).all() else points


def described(series: Sequence[Series]) -> str:
    """A line of text for each of the first few."""
    lines = [
        f"{one.name!r}: {_described(one)}" if one.name else _described(one)
        for one in series[:SHOWN]
    ]
    more = [f"and {len(series) - SHOWN} more"] if len(series) > SHOWN else []
    return "\n".join([*lines, *more]) or "nothing"


def _described(series: Series) -> str:
    kind, values = series.kind, series.values
    if kind == Kind.IMAGE:
        first = ", ".join(f"{value:.6g}" for value in values[0].ravel()[:SHOWN])
        return f"an image of shape {values.shape}, whose first row begins {first}"
    if kind == Kind.RULE:
        x, y = values[0]
        return f"a line at y = {y:.6g}" if np.isnan(x) else f"a line at x = {x:.6g}"
    if kind in (Kind.BARS, Kind.HORIZONTAL_BARS):
        return f"{kind} as (place, size): {_listed(values, series.ticks)}"
    words = {Kind.POINTS: "markers at", Kind.AREA: "a shaded area with corners at"}
    return f"{words.get(kind, 'a line through')} {_listed(values)}"


def _listed(points: np.ndarray, names: Sequence[str] = ()) -> str:
    places = names or [f"{x:.6g}" for x in points[:SHOWN, 0]]
    pairs = ", ".join(f"({x}, {y:.6g})" for x, y in zip(places, points[:SHOWN, 1], strict=False))
    return f"{pairs} and {len(points) - SHOWN} more" if len(points) > SHOWN else pairs
