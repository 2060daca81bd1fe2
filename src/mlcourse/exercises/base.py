"""What every kind of exercise has: a reference, parts that are worth points, and its cells."""

import copy
import inspect
import io
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any, Self, TypeAlias

import numpy as np

from mlcourse.course.errors import CourseError
from mlcourse.exercises.places import calling_place

Array: TypeAlias = np.ndarray
Rng: TypeAlias = np.random.Generator
Calls: TypeAlias = Iterator[Any]
Function: TypeAlias = Callable[..., Any]


@dataclass(frozen=True)
class Case:
    """A part of an exercise. `draw` gives its trials, if the judge marks it.

    `explanation` says why its answer is right, and only the worked solutions show it.
    """

    name: str
    label: str
    points: float
    draw: Callable[[Rng], list[Any]] = lambda rng: []
    stated: Mapping[str, Function] = field(default_factory=dict)
    place: str = field(default_factory=calling_place)
    is_corner: bool = False
    explanation: str = ""

    @property
    def is_main(self) -> bool:
        return not (self.is_corner or self.stated)


@dataclass(frozen=True)
class GeneratedCell:
    """A cell that release writes into the source notebook. `flags` are nbgrader's metadata."""

    name: str
    source: str
    kind: str = "code"
    flags: Mapping[str, Any] = field(default_factory=dict)


class BaseExercise:
    """A part of an assignment that is worth points, declared by its reference.

    `kind` is stored with each mark, and `task` stands in the notebook's table of points.
    """

    kind = ""
    task = ""

    def __init__(self, reference: Function) -> None:
        self.place = calling_place()
        if not (inspect.isfunction(inspect.unwrap(reference)) or inspect.isclass(reference)):
            raise CourseError(
                f"{type(self).__name__}(...) takes what solutions/ defines with `def` or `class`, "
                f"not an object of type {type(reference).__name__}"
            )
        self.reference = reference
        self.name: str = reference.__name__
        self.title = label_of(reference, first_paragraph=True)
        self.cases: list[Case] = []

    @property
    def points(self) -> float:
        return round(sum(case.points for case in self.cases), 6)

    def add_case(self, case: Case) -> None:
        if not is_positive(case.points):
            raise CourseError(
                f"{self.name}: the case {case.name} must be worth some points, not {case.points!r}"
            )
        if any(case.name == other.name for other in self.cases):
            raise CourseError(f"{self.name}: two cases are called {case.name}")
        self.cases.append(case)

    def worth(self, points: float) -> Self:
        """A copy whose cases keep their proportions."""
        scaled = copy.copy(self)
        scaled.cases = [replace(c, points=c.points * points / self.points) for c in self.cases]
        return scaled

    def cells(self, assignment: str, namespace: dict[str, Any]) -> list[GeneratedCell]:
        """Its cells of the source notebook. `namespace` holds what the set-up cells define."""
        raise NotImplementedError


def is_positive(number: Any) -> bool:
    return isinstance(number, Real) and 0 < float(number) < math.inf


def label_of(function: Function, first_paragraph: bool = False) -> str:
    text = inspect.cleandoc(function.__doc__ or "")
    if not text:
        raise CourseError(f"{function.__name__} needs a docstring")
    return " ".join((text.split("\n\n")[0] if first_paragraph else text).split())


@contextmanager
def quietly() -> Iterator[None]:
    with warnings.catch_warnings(), np.errstate(all="ignore"), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield
