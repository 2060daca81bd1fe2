"""SciPy's sparse matrices and arrays. A reply may claim any shape, so none is made dense."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values.base import LIKENESS, Foreign, Malformed, ValueType, as_data
from mlcourse.notebook_kit.values.numbers import narrowed, within
from mlcourse.notebook_kit.values.writing import Writer, enclosed


@dataclass(frozen=True, eq=False)
class Entries:
    """`places` has a row of indices for each of the `values`, which are in order and not zero."""

    shape: list[int]
    places: np.ndarray
    values: np.ndarray
    made_by: Any = field(default=None, repr=False)


def _aligned(a: Entries, b: Entries) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The places that either has, and the values of each there."""
    if np.array_equal(a.places, b.places):
        return a.places, a.values, b.values
    places, where = np.unique(np.vstack([a.places, b.places]), axis=0, return_inverse=True)
    left, right = (np.zeros(len(places), one.values.dtype) for one in (a, b))
    left[where.ravel()[: len(a.values)]] = a.values
    right[where.ravel()[len(a.values) :]] = b.values
    return places, left, right


class Sparse(ValueType):
    classes = (Entries, "scipy.sparse:sparray", "scipy.sparse:spmatrix")
    code = 8

    def reduce(self, value: Any, depth: int) -> Any:
        if isinstance(value, Entries):
            return value
        listed = value.tocoo(copy=True)
        listed.sum_duplicates()
        kept = np.flatnonzero(listed.data)
        if not isinstance(values := as_data(listed.data[kept]), np.ndarray):
            return Foreign(f"sparse matrix of {listed.dtype.name}")
        places = np.column_stack(listed.coords).astype(np.int64)[kept]
        order = np.lexsort(places.T[::-1])
        return Entries(list(map(int, value.shape)), places[order], values[order], type(value))

    def parts(self, data: Any) -> list[Any]:
        return [data.values] if isinstance(data, Entries) else []

    def receive(self, sent: Any) -> Any:
        match sent:
            case [list(shape), np.ndarray() as places, np.ndarray(ndim=1) as values] if (
                0 < len(shape) <= 8
                and all(type(n) is int and 0 <= n < 2**63 for n in shape)
                and (places.dtype.kind, places.shape) == ("i", (len(values), len(shape)))
                and ((places >= 0) & (places < shape)).all()
            ):
                steps = np.diff(places, axis=0)
                if (steps[np.arange(len(steps)), (steps != 0).argmax(axis=1)] > 0).all():
                    return Entries(shape, places, values)
        raise Malformed("not a sparse matrix")

    def snapshot(self, value: Any) -> Any:
        """SciPy itself sorts and merges the stored entries in place, which is no change."""
        try:
            data = as_data(value)
            return data.shape, value.dtype, data.places.tobytes(), data.values.tobytes()
        except (ValueError, AttributeError):
            # Its parts no longer fit together, or it is complex.
            return value.shape, value.dtype

    def size(self, value: Any) -> int:
        return int(value.nnz)

    def dense(self, data: Any, shape: tuple[int, ...]) -> Any:
        if tuple(data.shape) != shape:
            return data
        array = np.zeros(shape)
        array[tuple(data.places.T)] = data.values
        return array

    def conform(self, got: Any, expected: Any, any_shape: bool) -> Any:
        ours, theirs = tuple(expected.shape), tuple(super().conform(got, expected, True).shape)
        most = 100 * math.prod(ours) + 10_000
        is_free = any_shape and len(ours) == len(theirs) and max(theirs) <= 100 * max(ours) + 1000
        if ours != theirs and not (is_free and math.prod(theirs) <= most):
            raise Unusable(Fault.SHAPE, f"its shape is {theirs}, not {ours}")
        return got

    def close(self, got: Any, expected: Any, rtol: float, atol: float) -> bool:
        return got.shape == expected.shape and not self.difference(got, expected, rtol, atol)

    def difference(self, got: Any, expected: Any, rtol: float, atol: float) -> str:
        places, theirs, ours = _aligned(got, expected)
        for n in np.flatnonzero(~within(theirs.astype(float), ours, rtol, atol))[:1]:
            return f"at {places[n].tolist()} yours is {theirs[n]:.12g}, not {ours[n]:.12g}"
        return ""

    def alike(self, a: Any, b: Any, atol: float) -> bool:
        return self.close(a, b, LIKENESS, min(atol, 1e-12))

    def rebuild(self, conformed: Any, expected: Any) -> Any:
        from scipy.sparse import coo_array

        values = narrowed(conformed.values, expected.values.dtype)
        listed = coo_array((values, tuple(conformed.places.T.copy())), tuple(conformed.shape))
        return (expected.made_by or coo_array)(listed)

    def describe(self, data: Any) -> str:
        return f"a sparse matrix of shape {tuple(data.shape)}"

    def source(self, value: Any, writer: Writer) -> str:
        if math.prod(value.shape) <= 60:
            parts = [writer(value.toarray())]
        else:
            listed = value.tocoo()
            places = tuple(axis.tolist() for axis in listed.coords)
            parts = [writer((listed.data, places)), f"shape={value.shape}"]
        family = "matrix" if type(value).__name__.endswith("matrix") else "array"
        made = enclosed(writer.name(f"sparse.coo_{family}("), parts, ")")
        return made if value.format == "coo" else f"{made}.to{value.format}()"
