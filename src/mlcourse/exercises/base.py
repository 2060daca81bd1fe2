"""What every kind of exercise has: a reference, cases, mistakes and other right forms."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import numpy as np

from mlcourse.errors import CourseError

Array: TypeAlias = np.ndarray
Rng: TypeAlias = np.random.Generator
Calls: TypeAlias = Iterator[Any]
Function: TypeAlias = Callable[..., Any]


@dataclass(frozen=True)
class Trial:
    """One call of the student's function. `view` picks out the part that is judged."""

    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)
    view: Function | None = None
    shown: dict[str, Any] | None = None


def call(*args: Any, **kwargs: Any) -> Trial:
    """Arguments for a case, where some go by keyword."""
    return Trial(args, kwargs)


@dataclass(frozen=True)
class Case:
    """Its points are earned when all of its trials pass."""

    name: str
    label: str
    points: float
    draw: Callable[[Rng], list[Trial]]
    stated: Mapping[str, Function] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Mistake:
    function: Function
    hint: str
    variants: tuple[dict[str, Any], ...]

    @property
    def name(self) -> str:
        return self.function.__name__


class BaseExercise:
    """The part of a declaration that does not depend on the kind of exercise."""

    kind = ""
    min_mistakes = 1
    min_right_forms = 0

    def __init__(
        self, reference: Function, banned: Sequence[str] = (), rtol: float = 0, atol: float = 0
    ) -> None:
        self.reference = reference
        self.name: str = reference.__name__
        self.title = label_of(reference, first_paragraph=True)
        self.banned = tuple(banned)
        self.rtol, self.atol = rtol, atol
        self.cases: list[Case] = []
        self.mistakes: list[Mistake] = []
        self.right_forms: list[Function] = []
        self.equivalents: dict[str, str] = {}
        self.accepts: Function | None = None
        self.any_shape = self.indices = False

    @property
    def points(self) -> float:
        return round(sum(case.points for case in self.cases), 6)

    def worth(self, points: float) -> Self:
        """A copy whose cases keep their proportions."""
        scaled = copy.copy(self)
        scaled.cases = [replace(c, points=c.points * points / self.points) for c in self.cases]
        return scaled

    def mistake(self, function: Function | None = None, /, **variants: Sequence[Any]) -> Any:
        """Declare a wrong answer. Its docstring is the hint for a student who matches it.

        `@mistake(eps=[1e-7, 1e-12])` declares it once for each value of its argument `eps`.
        """

        def declare(wrong: Function) -> Function:
            settings = [{key: value} for key, values in variants.items() for value in values]
            self.mistakes.append(Mistake(wrong, label_of(wrong), tuple(settings or [{}])))
            return wrong

        return declare(function) if function else declare

    def also_right(self, function: Function) -> Function:
        """Declare another right answer, which must get full marks."""
        self.right_forms.append(function)
        return function

    def equivalent(self, mutant: str, because: str) -> None:
        """Say why a mutant that `mlcourse audit` names is still a right answer."""
        self.equivalents[mutant] = because

    def add_case(self, case: Case) -> None:
        if case.points <= 0:
            raise CourseError(f"{self.name}: the case {case.name} must be worth some points")
        if any(case.name == other.name for other in self.cases):
            raise CourseError(f"{self.name}: two cases are called {case.name}")
        self.cases.append(case)


def label_of(function: Function, first_paragraph: bool = False) -> str:
    text = inspect.getdoc(function)
    if not text:
        raise CourseError(f"{function.__module__}.{function.__name__} needs a docstring")
    return " ".join((text.split("\n\n")[0] if first_paragraph else text).split())
