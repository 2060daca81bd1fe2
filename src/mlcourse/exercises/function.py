"""An exercise in which the student implements a function."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mlcourse.exercises.base import BaseExercise, Case, Function, Trial, label_of


@dataclass(frozen=True)
class PublicCheck:
    """A public check: some code whose last line is the expression to be checked."""

    label: str
    code: str
    tolerance: float | None


class Exercise(BaseExercise):
    """A number passes when it is within `atol`, or within `rtol` times the expected one.

    With `indices`, the result is for indexing arrays, so a whole float does not pass.
    """

    kind = "function"
    min_mistakes = 3
    min_right_forms = 2

    def __init__(
        self,
        reference: Function,
        *,
        rtol: float = 1e-9,
        atol: float = 1e-9,
        banned: Sequence[str] = (),
        indices: bool = False,
    ) -> None:
        super().__init__(reference, banned, rtol, atol)
        self.indices = indices
        self.examples: list[PublicCheck] = []

    def example(self, label: str, code: str, tolerance: float | None = None) -> None:
        """Declare a public check. The reference supplies the expected value."""
        self.examples.append(PublicCheck(label, textwrap.dedent(code).strip(), tolerance))

    def case(self, points: float) -> Callable[[Function], Function]:
        """Declare a hidden case: given a generator, it returns arguments or yields several sets."""

        def declare(draw: Function) -> Function:
            self.add_case(
                Case(draw.__name__, label_of(draw), points, lambda rng: _trials(draw(rng)))
            )
            return draw

        return declare

    def stated(
        self, points: float, values: Mapping[str, Function]
    ) -> Callable[[Function], Function]:
        """Declare a case on fixed inputs. `values` reads each stated value off the results."""

        def declare(draw: Function) -> Function:
            self.add_case(
                Case(draw.__name__, label_of(draw), points, lambda rng: _trials(draw()), values)
            )
            return draw

        return declare

    def judge(self, accepts: Function | None = None, /, *, any_shape: bool = False) -> Any:
        """Replace the tolerance by `accepts(got, expected, *args, **kwargs) -> bool`.

        `got` has the structure and shapes of `expected`, unless `any_shape` is set.
        """

        def declare(function: Function) -> Function:
            self.accepts, self.any_shape = function, any_shape
            return function

        return declare(accepts) if accepts else declare


def _trials(drawn: Any) -> list[Trial]:
    calls = drawn if inspect.isgenerator(drawn) else [drawn]
    return [
        one if isinstance(one, Trial) else Trial(one if isinstance(one, tuple) else (one,))
        for one in calls
    ]
