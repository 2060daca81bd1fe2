"""Read Matplotlib's figures into panels of plain data."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from mlcourse.notebook_kit.plots.capturing import new_figures
from mlcourse.notebook_kit.plots.panels import (
    MOST_CHARACTERS,
    TOO_LARGE,
    Kind,
    Panel,
    Series,
    is_too_large,
)

_NO_STYLE = ("None", "none", "", " ", None)


class _Drawn(NamedTuple):
    """`artist` has the label and the colour by which a legend knows the series."""

    kind: Kind
    values: Any
    artist: Any


def plot_data(draw: Callable[..., Any], /, *args: Any, **kwargs: Any) -> list[Panel] | str:
    """Call the function, and give what it drew in place of what it returns."""
    with new_figures() as figures:
        draw(*args, **kwargs)
        panels = [_panel(axes) for figure in figures for axes in _in_reading_order(figure)]
    panels = [panel for panel in panels if panel.series or panel.unread]
    return TOO_LARGE if is_too_large(panels) else panels


def _in_reading_order(figure: Any) -> list[Any]:
    """Row by row, and without colour bars."""
    panels = [axes for axes in figure.axes if axes.get_visible() and not hasattr(axes, "_colorbar")]

    def place(axes: Any) -> tuple[int, int]:
        cell = axes.get_subplotspec()
        cell = cell and cell.get_topmost_subplotspec()
        return (cell.rowspan.start, cell.colspan.start) if cell else (0, 0)

    return sorted(panels, key=place)


def _panel(axes: Any) -> Panel:
    unread: list[str] = []
    legends = filter(None, [*(one.get_legend() for one in _twins(axes)), *axes.figure.legends])
    entries = [
        (_text(text.get_text()), handle)
        for legend in legends
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False)
    ]
    series = []
    if axes.name != "rectilinear":
        unread.append(f"{axes.name} axes")
    else:
        for kind, values, artist in _drawn_on(axes, unread):
            if (values := _usable(kind, values)).size:
                ticks = _ticks_of_bars(axes, kind, values)
                series.append(Series(kind, values, _name(artist, entries), ticks))
    titles = [axes.get_title(side) for side in ("center", "left", "right")]
    title = _text(" ".join(titles)) or _text(axes.figure.get_suptitle())
    labels = _label(axes, "x"), _label(axes, "y"), title
    legend = [text for text, _ in entries if text]
    return Panel(series, axes.get_xscale(), axes.get_yscale(), *labels, legend, unread[:5])


def _twins(axes: Any) -> list[Any]:
    return [one for one in axes.figure.axes if one.get_subplotspec() == axes.get_subplotspec()]


def _text(text: Any) -> str:
    return " ".join(str(text).split())[:MOST_CHARACTERS]


def _label(axes: Any, which: str) -> str:
    """Its own, or else that of an axis that it shares, or the figure's."""
    sharing = getattr(axes, f"get_shared_{which}_axes")().get_siblings(axes)
    in_order = [axes, *(one for one in axes.figure.axes if one in sharing)]
    labels = [getattr(one, f"get_{which}label")() for one in in_order if one.axison]
    labels.append(getattr(axes.figure, f"get_sup{which}label")())
    return next(filter(None, map(_text, labels)), "")


def _usable(kind: Kind, values: Any) -> np.ndarray:
    """As floats, and without the points and bars that cannot be seen."""
    array: np.ndarray = np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
    if kind in (Kind.IMAGE, Kind.RULE) or not array.size:
        return array
    array = array[np.isfinite(array).all(axis=1)]
    return array[array[:, 1] != 0] if kind in (Kind.BARS, Kind.HORIZONTAL_BARS) else array


def _drawn_on(axes: Any, unread: list[str]) -> Iterator[_Drawn]:
    from matplotlib import collections, container, patches

    in_containers: set[Any] = set()
    for group in axes.containers:
        if isinstance(group, container.BarContainer):
            in_containers |= set(group.patches)
            yield _bars(group)
        elif isinstance(group, container.ErrorbarContainer):
            in_containers |= set(group.lines[1])  # The caps are style.
    for line in axes.lines:
        if line.get_visible() and line not in in_containers:
            yield from _line(axes, line)
    for image in axes.images:
        yield _Drawn(Kind.IMAGE, image.get_array(), image)
    for one in (one for one in axes.collections if one.get_visible()):
        if isinstance(one, collections.PathCollection):
            yield _Drawn(Kind.POINTS, one.get_offsets(), one)
        elif isinstance(one, collections.LineCollection):
            yield from (_Drawn(Kind.LINE, segment, one) for segment in one.get_segments())
        elif isinstance(one, collections.QuadMesh) and one.get_array() is not None:
            yield _Drawn(Kind.IMAGE, one.get_array(), one)
        elif type(one).__name__ in ("PolyCollection", "FillBetweenPolyCollection"):
            corners = [path.vertices for path in one.get_paths()]
            yield _Drawn(Kind.AREA, np.concatenate([np.zeros((0, 2)), *corners]), one)
        else:
            unread.append(type(one).__name__)
    for patch in (one for one in axes.patches if one.get_visible() and one not in in_containers):
        if isinstance(patch, patches.StepPatch):
            heights, edges, _ = patch.get_data()
            kind = Kind.BARS if patch.orientation == "vertical" else Kind.HORIZONTAL_BARS
            yield _Drawn(kind, np.c_[(edges[:-1] + edges[1:]) / 2, heights], patch)
        elif isinstance(patch, patches.Polygon) and len(steps := _steps(patch.get_xy())):
            yield _Drawn(Kind.BARS, steps, patch)
        elif not (isinstance(patch, patches.Rectangle) and not patch.get_width()):
            unread.append(type(patch).__name__)


def _line(axes: Any, line: Any) -> Iterator[_Drawn]:
    points, transform = np.array(line.get_xydata()), line.get_transform()
    if not len(points):
        return
    if transform is axes.get_yaxis_transform():
        yield _Drawn(Kind.RULE, [[np.nan, points[0, 1]]], line)
    elif transform is axes.get_xaxis_transform():
        yield _Drawn(Kind.RULE, [[points[0, 0], np.nan]], line)
    elif type(line).__name__ != "AxLine":
        if frequency := getattr(axes, "freq", None):
            points[:, 0] = _as_dates(points[:, 0], frequency)
        is_marked = str(line.get_marker()) not in _NO_STYLE
        if line.get_linestyle() not in _NO_STYLE and line.get_linewidth() and len(points) > 1:
            yield _Drawn(Kind.MARKED_LINE if is_marked else Kind.LINE, points, line)
        elif is_marked:
            yield _Drawn(Kind.POINTS, points, line)


def _as_dates(ordinals: np.ndarray, frequency: Any) -> np.ndarray:
    """pandas counts regular times in periods, and Matplotlib counts them in days."""
    import pandas
    from matplotlib.dates import date2num

    try:
        periods = pandas.PeriodIndex.from_ordinals(ordinals.astype(int), freq=frequency)
        return date2num(periods.to_timestamp().to_numpy())
    except (ValueError, TypeError, OverflowError):
        return ordinals


def _bars(group: Any) -> _Drawn:
    is_upright = group.orientation != "horizontal"
    shown = [bar for bar in group.patches if bar.get_visible()]
    if is_upright:
        rows = [(bar.get_x() + bar.get_width() / 2, bar.get_height()) for bar in shown]
    else:
        rows = [(bar.get_y() + bar.get_height() / 2, bar.get_width()) for bar in shown]
    return _Drawn(Kind.BARS if is_upright else Kind.HORIZONTAL_BARS, rows, group)


def _steps(corners: np.ndarray) -> np.ndarray:
    """The bars of a histogram that is drawn as an outline. Any other polygon has none."""
    if len(corners) < 4 or np.diff(corners, axis=0).all(axis=1).any():
        return np.zeros((0, 2))
    left, right = corners[1:-1:2], corners[2::2]
    tops = np.cumprod(right[:, 0] > left[:, 0]).astype(bool)
    return np.c_[(left[tops, 0] + right[tops, 0]) / 2, left[tops, 1]]


def _ticks_of_bars(axes: Any, kind: Kind, bars: np.ndarray) -> list[str]:
    """The nearest tick's text for each bar, if the ticks were given texts."""
    axis = {Kind.BARS: axes.xaxis, Kind.HORIZONTAL_BARS: axes.yaxis}.get(kind)
    formatters = ("StrCategoryFormatter", "FixedFormatter", "FuncFormatter")
    if not axis or type(axis.get_major_formatter()).__name__ not in formatters:
        return []
    if type(axis.get_major_locator()).__name__ not in ("StrCategoryLocator", "FixedLocator"):
        return []
    places = np.asarray(axis.get_majorticklocs(), float)
    texts = axis.get_major_formatter().format_ticks(places)
    return [_text(texts[abs(places - bar).argmin()]) for bar in bars[:, 0]] if len(places) else []


def _name(artist: Any, entries: list[tuple[str, Any]]) -> str:
    """Its text in the legend: that of the one entry that looks like it, or else its own label."""
    look, label = _look(artist), _text(artist.get_label())
    alike = {text for text, handle in entries if look and _look(handle) == look}
    if len(alike) == 1:
        return alike.pop()
    return label if label in (text for text, _ in entries) else ""


def _look(artist: Any) -> tuple[Any, ...]:
    """Its colour and the style of its line, or nothing if it has no single colour."""
    from matplotlib.colors import to_rgba_array

    artist = next(iter(getattr(artist, "patches", ())), artist)
    if hasattr(artist, "get_xydata"):
        colours, style = artist.get_color(), artist.get_linestyle()
    elif hasattr(artist, "get_facecolor"):
        colours, style = artist.get_facecolor(), "None"
    else:
        return ()
    distinct = np.unique(to_rgba_array(colours)[:, :3], axis=0)
    return (*distinct[0].tolist(), style) if len(distinct) == 1 else ()
