# ruff: noqa: F821
# mypy: ignore-errors

# Tables and times. Dtypes and the names of a Series or an index are not compared.
import collections as _collections
import datetime as _datetime

import pandas as _pd


def _frame(columns: list, rows: list, index: list | None = None) -> _t.Any:
    return _pd.DataFrame(rows, index and _pd.Index(index), _pd.Index(columns), dtype=object)


def _series(cells: list, index: list | None = None) -> _t.Any:
    return _pd.Series(cells, index and _pd.Index(index), dtype=object)


def _other_key(label: _t.Any) -> _t.Any:
    if _pd.isna(label) is True or _pd.isna(label) is _np.True_:
        return None
    if isinstance(label, _datetime.date | _np.datetime64):
        return "time", _pd.Timestamp(label).isoformat()
    if isinstance(label, _datetime.timedelta | _np.timedelta64):
        return _pd.Timedelta(label)
    if isinstance(label, _pd.Interval):
        return _key(label.left), _key(label.right), label.closed
    return label if label.__hash__ else id(label)


def _labels(index: _t.Any) -> list:
    return (index.get_level_values(0) if index.nlevels == 1 else index).tolist()


def _lacking(ours: list, theirs: list) -> list:
    lacking = _collections.Counter(_key(ours)) - _collections.Counter(_key(theirs))
    return [label for label in ours if _key(label) in lacking]


def _columns(table: _t.Any) -> list[list]:
    return [table.tolist()] if table.ndim == 1 else [cells.tolist() for _, cells in table.items()]


def _same_cell(got: _t.Any, expected: _t.Any, tolerance: float, scale: float) -> bool:
    if isinstance(expected, tuple) and isinstance(got, list | tuple | _np.ndarray):
        pairs = zip(got, expected, strict=False)
        return len(got) == len(expected) and all(_same_cell(*p, tolerance, scale) for p in pairs)
    is_float = isinstance(expected, float)
    return _key(got) == _key(expected) or is_float and _same_number(got, expected, tolerance, scale)


def _table_mismatch(got: _t.Any, expected: _t.Any, tolerance: float) -> str:
    if not isinstance(got, type(expected)):
        return f"the result should be a {type(expected).__name__}"
    places = [""]
    if expected.ndim == 2:
        yours, wanted = _labels(got.columns), _labels(expected.columns)
        if missing := _lacking(wanted, yours):
            return f"the column {missing[0]!r} is missing"
        if extra := _lacking(yours, wanted):
            return f"the column {extra[0]!r} is extra"
        if _key(yours) != _key(wanted):
            return "the columns are in a different order"
        places = [f", column {name!r}," for name in wanted]
    if len(got) != len(expected):
        return f"there are {len(got)} rows and should be {len(expected)}"
    yours, wanted = _labels(got.index), _labels(expected.index)
    if _key(yours) != _key(wanted):
        if _key(wanted) == tuple(range(len(wanted))):
            return "the index should be 0, 1, 2, ...; is a reset_index missing?"
        missing = _lacking(wanted, yours)
        return f"the index lacks {missing[0]!r}" if missing else "the rows are in a different order"
    for place, theirs, ours in zip(places, _columns(got), _columns(expected), strict=True):
        scale = _scale(ours)
        for row, a, b in zip(wanted, theirs, ours, strict=True):
            if not _same_cell(a, b, tolerance, scale):
                return f"in row {row!r}{place} yours is {a!r}, not {b!r}"
    return ""


def _time_mismatch(got: _t.Any, expected: _t.Any, tolerance: float) -> str:
    return "" if _key(got) == _key(expected) else "the values differ"


def _table_state(table: _t.Any) -> _t.Any:
    axes = [_labels(axis) for axis in table.axes]
    return _key([axes, _columns(table)]), str(
        list(table.dtypes) if table.ndim == 2 else table.dtype
    )


_COMPARED.append((_pd.DataFrame | _pd.Series, _table_mismatch))
_COMPARED.append((_pd.Timestamp | _pd.Timedelta | _pd.Period | _pd.Interval, _time_mismatch))
_COMPARED.append((_datetime.time, _time_mismatch))
_WATCHED.append((_pd.DataFrame | _pd.Series, _table_state))
