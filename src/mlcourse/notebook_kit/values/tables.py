"""pandas frames and series. pandas is imported only to rebuild what a reference made with it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values.base import (
    LIKENESS,
    MAX_ITEMS,
    Foreign,
    Malformed,
    ValueType,
    brief,
    describe,
    holds_floats,
    key,
    snapshot,
    wrong_type,
)
from mlcourse.notebook_kit.values.columns import (
    Column,
    as_column,
    as_index,
    as_series,
    cells_of,
    first_wrong,
    is_column,
    keys_of,
    same_keys,
)
from mlcourse.notebook_kit.values.containers import Sequence, as_label
from mlcourse.notebook_kit.values.numbers import numeric
from mlcourse.notebook_kit.values.writing import Writer, enclosed, prefixed


@dataclass(frozen=True, eq=False)
class Table:
    """A series has one column and no `header`. `index_name` is only for showing.

    `model` holds the real axes, dtypes and name, which are not sent.
    """

    index: Column
    header: Column | None
    columns: list[Column]
    index_name: str
    model: Any = field(default=(None, None, (), None), repr=False)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        """Where an array is expected, a table of numbers will do."""
        arrays = [numeric(column) for column in self.columns]
        if any(array is None for array in arrays):
            raise ValueError("not a table of numbers")
        if self.header is None:
            return np.asarray(self.columns[0])
        return np.array(self.columns).T if arrays else np.zeros((len(self.index), 0))


def _columns_of(value: Any) -> list[Any]:
    return [value] if value.ndim == 1 else [column for _, column in value.items()]


def _lacking(ours: Column, theirs: Column) -> list[Any]:
    """The labels that the first has more often than the second."""
    lacking = Counter(keys := keys_of(ours)) - Counter(keys_of(theirs))
    return [label for k, label in zip(keys, cells_of(ours), strict=True) if k in lacking]


def _counts_up(index: Column) -> bool:
    return isinstance(index, np.ndarray) and np.array_equal(index, np.arange(len(index)))


def _index_difference(got: Column, expected: Column) -> str:
    if same_keys(got, expected):
        return ""
    if len(got) != len(expected):
        return f"it has {len(got)} rows, not {len(expected)}"
    if _counts_up(expected):
        return "the index should be 0, 1, 2, ...; is a reset_index missing?"
    if not (missing := _lacking(expected, got)):
        return "the rows are in a different order"
    if _counts_up(got):
        return f"the index is 0, 1, 2, ..., but should hold labels such as {brief(missing[0])}"
    return f"the index lacks {brief(missing[0])}, and has {brief(_lacking(got, expected)[0])}"


def _holds(column: Column) -> set[str]:
    if isinstance(column, np.ndarray):
        return set() if np.isnan(column).all() else {"a number"}
    return {"a sequence" if isinstance(c, list) else describe(c) for c in column if c is not None}


def _cell_text(cell: Any, digits: int = 12) -> str:
    return "NaN" if key(cell) == "nan" else brief(cell, digits)


class Frame(ValueType):
    classes = (Table, "pandas:DataFrame", "pandas:Series")
    code = 9

    def reduce(self, value: Any, depth: int) -> Any:
        if isinstance(value, Table):
            return value
        real, depth = _columns_of(value), depth + 3
        header = None if value.ndim == 1 else as_column(value.columns, depth)
        index, columns = as_column(value.index, depth), [as_column(c, depth) for c in real]
        if sum(len(part) for part in (index, *columns) if isinstance(part, list)) > MAX_ITEMS:
            return Foreign("very large table")
        names = ", ".join(str(name) for name in value.index.names if name is not None)
        if value.ndim == 1:
            return Table(
                index, None, columns, names, (value.index, None, [value.dtype], value.name)
            )
        model = value.index, value.columns, [column.dtype for column in real], None
        return Table(index, header, columns, names, model)

    def parts(self, data: Any) -> list[Any]:
        return [data.index, data.header, *data.columns] if isinstance(data, Table) else []

    def receive(self, sent: Any) -> Any:
        match sent:
            case [index, header, list(columns), str(index_name)] if (
                is_column(index)
                and (len(columns) == 1 if header is None else is_column(header, len(columns)))
                and all(is_column(column, len(index)) for column in columns)
            ):
                return Table(index, header, columns, index_name)
        raise Malformed("not a table")

    def snapshot(self, value: Any) -> Any:
        parts = [*value.axes, *_columns_of(value)]
        return [(str(part.dtype), self._contents(part)) for part in parts]

    def _contents(self, part: Any) -> Any:
        if isinstance(part.dtype, np.dtype) and part.dtype != object:
            return snapshot(part.to_numpy())
        return [cell if type(cell) is str else key(as_label(cell, 0)) for cell in part.tolist()]

    def size(self, value: Any) -> int:
        return int(value.size)

    def items(self, data: Any, most: int) -> list[Any] | None:
        if len(data.index) > most:
            return None
        if data.header is None:
            return cells_of(data.columns[0])
        return list(map(list, zip(*map(cells_of, data.columns), strict=True)))

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        """The order of rows and columns is left to `close`, as a judge function may not care."""
        if not isinstance(got, Table) or (got.header is None) != (expected.header is None):
            raise wrong_type(got, expected)
        if got.header is not None:
            for label in _lacking(expected.header, got.header)[:1]:
                raise Unusable(Fault.SHAPE, f"the column {brief(label)} is missing")
            for label in _lacking(got.header, expected.header)[:1]:
                raise Unusable(Fault.SHAPE, f"the column {brief(label)} is extra")
        rows, wanted = len(got.index), len(expected.index)
        if rows != wanted and not (any_shape and rows <= 100 * (wanted + 1)):
            raise Unusable(Fault.SHAPE, f"it has {rows} rows, not {wanted}")
        for n, place in enumerate(self._places(got, expected)):
            ours = _holds(expected.columns[place])
            if ours and (odd := _holds(got.columns[n]) - ours):
                where = "it" if got.header is None else f"the column {self._name(got, n)}"
                raise Unusable(Fault.TYPE, f"{where} holds {min(odd)}, not {min(ours)}")
        return got

    def _places(self, got: Table, expected: Table) -> list[int]:
        """Where each column stands in the expected table."""
        if got.header is None or expected.header is None:
            return [0]
        places: dict[str, list[int]] = {}
        for place, name in enumerate(keys_of(expected.header)):
            places.setdefault(name, []).append(place)
        return [places[name].pop(0) for name in keys_of(got.header)]

    def _name(self, table: Any, place: int) -> str:
        return brief(cells_of(table.header)[place])

    def close(self, got: Any, expected: Any, rtol: float, atol: float) -> bool:
        return not self.difference(got, expected, rtol, atol)

    def difference(self, got: Any, expected: Any, rtol: float, atol: float) -> str:
        if got.header is not None and not same_keys(got.header, expected.header):
            return "the columns are in a different order"
        if text := _index_difference(got.index, expected.index):
            return text
        for n, pair in enumerate(zip(got.columns, expected.columns, strict=True)):
            if (row := first_wrong(*pair, rtol, atol)) is not None:
                theirs, ours = (_cell_text(cells_of(column)[row]) for column in pair)
                column = "" if got.header is None else f", column {self._name(got, n)},"
                label = _cell_text(cells_of(expected.index)[row])
                return f"in row {label}{column} yours is {theirs}, not {ours}"
        return ""

    def same_labels(self, a: Any, b: Any) -> bool:
        if a.header is None or b.header is None:
            return a.header is b.header and same_keys(a.index, b.index)
        return same_keys(a.header, b.header) and same_keys(a.index, b.index)

    def alike(self, a: Any, b: Any, atol: float) -> bool:
        return self.same_labels(a, b) and self.close(a, b, LIKENESS, min(atol, 1e-12))

    def count_not_finite(self, data: Any) -> int:
        return sum(
            column.count(None) if isinstance(column, list) else int((~np.isfinite(column)).sum())
            for column in data.columns
        )

    def holds_floats(self, data: Any) -> bool:
        return any(map(holds_floats, data.columns))

    def rebuild(self, conformed: Any, expected: Any) -> Any:
        import pandas

        index, header, dtypes, name = expected.model
        columns = {
            n: as_series(conformed.columns[n], dtypes[place] if dtypes else None)
            for n, place in enumerate(self._places(conformed, expected))
        }
        if conformed.header is None:
            made = columns[0]
            made.name = name
        else:
            made = pandas.DataFrame(columns, index=range(len(conformed.index)))
            made.columns = as_index(conformed.header, header)
        made.index = as_index(conformed.index, index)
        return made

    def describe(self, data: Any) -> str:
        if data.header is None:
            return f"a Series of length {len(data.index)}"
        return f"a DataFrame of shape {len(data.index), len(data.columns)}"

    def source(self, value: Any, writer: Writer) -> str:
        index = value.index
        is_usual = type(index).__name__ == "RangeIndex" and _counts_up(index.to_numpy())
        more = [] if is_usual and value.size and not index.name else [_index_source(index, writer)]
        more = [prefixed("index=", text) for text in more]
        if value.ndim == 1:
            if value.name is not None:
                more.append(f"name={writer.exactly(value.name)}")
            return enclosed(writer.name("pd.Series("), [_cells_source(value, writer), *more], ")")
        header = value.columns
        by_name = header.is_unique and header.nlevels == 1 and not header.name
        columns = [
            prefixed(f"{writer.exactly(name) if by_name else n}: ", _cells_source(column, writer))
            for n, (name, column) in enumerate(value.items())
        ]
        listed = prefixed("{", ",\n".join(columns)) + "}"
        made = enclosed(writer.name("pd.DataFrame("), [listed, *more], ")")
        return made if by_name else f"{made}.set_axis({_index_source(header, writer)}, axis=1)"


def _cells_source(column: Any, writer: Writer, is_label: bool = False) -> str:
    """A list, wherever pandas would find the dtype from that."""
    import pandas

    cells, dtype = column.tolist(), column.dtype
    if dtype == np.float64 and not is_label:
        cells = writer.floats(column.to_numpy()).tolist()
    listed = writer.exactly(cells)
    if isinstance(dtype, pandas.CategoricalDtype):
        more = [writer.exactly(dtype.categories.tolist())]
        if dtype.ordered:
            more.append("ordered=True")
        return enclosed(writer.name("pd.Categorical("), [listed, *more], ")")
    if pandas.Series(cells).dtype == dtype or dtype == np.dtype(object):
        return listed
    return enclosed(writer.name("pd.array("), [listed, repr(str(dtype))], ")")


def _index_source(index: Any, writer: Writer) -> str:
    if index.nlevels > 1:
        levels = (
            _cells_source(index.get_level_values(n), writer, True) for n in range(index.nlevels)
        )
        parts = [enclosed("[", levels, "]"), f"names={writer.exactly(list(index.names))}"]
        return enclosed(writer.name("pd.MultiIndex.from_arrays("), parts, ")")
    parts = [_cells_source(index.get_level_values(0), writer, True)]
    if index.names[0] is not None:
        parts.append(f"name={writer.exactly(index.names[0])}")
    return enclosed(writer.name("pd.Index("), parts, ")")


class Labels(Sequence):
    """A bare Index, or an array of pandas's own, is the sequence of its values."""

    classes = ("pandas:Index", "pandas.api.extensions:ExtensionArray")
    recognises = ValueType.recognises

    def origin(self, value: Any) -> str:
        return "index" if hasattr(value, "names") else "array"

    def size(self, value: Any) -> int:
        return len(value)

    def source(self, value: Any, writer: Writer) -> str:
        if hasattr(value, "names"):
            return _index_source(value, writer)
        return enclosed(writer.name("pd.array("), [_cells_source(value, writer)], ")")
