"""The symbols of a derivation: as SymPy's, as code, and at random points."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcourse.exercises.base import Rng


@dataclass(frozen=True)
class MatrixRange:
    rows: int
    columns: int
    low: float
    high: float


def matrix(rows: int, columns: int = 1, low: float = -2, high: float = 2) -> MatrixRange:
    """An argument that is a matrix, or a column vector, of symbols."""
    return MatrixRange(rows, columns, low, high)


@dataclass(frozen=True)
class Symbols:
    """A derivation's symbols with their ranges. `parameters` is the order of its arguments."""

    ranges: Mapping[str, Any]
    parameters: Sequence[str]

    def made(self) -> tuple[Any, ...]:
        """SymPy's objects, made by the very lines that a check cell has."""
        names: dict[str, Any] = {}
        exec("\n".join(self.lines()), names)
        made = (names[name] for name in self.parameters)
        return tuple(one.as_immutable() if one.is_Matrix else one for one in made)

    def assumption(self, name: str) -> str:
        spec = self.ranges[name]
        return "positive" if isinstance(spec, tuple | range) and spec[0] > 0 else "real"

    def scalars(self) -> list[tuple[str, str]]:
        names = (n for n in self.parameters if not isinstance(self.ranges[n], MatrixRange))
        return [(name, self.assumption(name)) for name in names]

    def sample(self, rng: Rng, count: int) -> dict[str, np.ndarray]:
        """Points for every symbol. The first is rounded, because feedback may print it."""

        def uniform(low: float, high: float) -> np.ndarray:
            values = rng.uniform(low, high, count)
            values[0] = np.clip(float(f"{values[0]:.2g}"), low, high)
            return values

        points: dict[str, np.ndarray] = {}
        for name, spec in self.ranges.items():
            if isinstance(spec, MatrixRange):
                for row in entry_names(name, spec):
                    points.update({entry: uniform(spec.low, spec.high) for entry in row})
            elif isinstance(spec, range):
                points[name] = rng.choice(spec, count).astype(float)
            elif callable(spec):
                points[name] = spec(*(points[key] for key in inspect.signature(spec).parameters))
            else:
                points[name] = uniform(*spec)
        return points

    def lines(self) -> list[str]:
        has_matrix = any(isinstance(spec, MatrixRange) for spec in self.ranges.values())
        lines = ["from sympy import Matrix, Symbol" if has_matrix else "from sympy import Symbol"]
        for name in self.parameters:
            if isinstance(spec := self.ranges[name], MatrixRange):
                names = entry_names(name, spec)
                rows = f"[Symbol(name, real=True) for name in row] for row in {names}"
                lines.append(f"{name} = Matrix([{rows}])")
            else:
                lines.append(f"{name} = Symbol({name!r}, {self.assumption(name)}=True)")
        return lines

    def spellings(self) -> Iterator[tuple[str, str]]:
        """Each symbol's name, and the code for it. An entry of a matrix has no variable."""
        for name, spec in self.ranges.items():
            if not isinstance(spec, MatrixRange):
                yield name, name
                continue
            for i, row in enumerate(entry_names(name, spec)):
                yield from ((entry, f"{name}[{i}, {j}]") for j, entry in enumerate(row))


def entry_names(name: str, spec: MatrixRange) -> list[list[str]]:
    return [
        [f"{name}_{i + 1}{j + 1 if spec.columns > 1 else ''}" for j in range(spec.columns)]
        for i in range(spec.rows)
    ]
