"""What an answer did on one input, as a diagnosis needs it."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from mlcourse.notebook_kit.checking.traits import Traits
from mlcourse.notebook_kit.faults import Fault


@dataclass(frozen=True)
class Seen:
    """`passes` tries another conformed result, and is set only where several are right.

    An input is `ordinary` if it belongs to a main case and has nothing unusual about it.
    `atol` and `rtol` are the exercise's own.
    """

    fault: Fault | None
    got: Any
    expected: Any
    error: str = ""
    message: str = ""
    ordinary: bool = True
    sizes: Mapping[str, float] = field(default_factory=dict)
    traits: Traits = frozenset()
    passes: Callable[[Any], bool] | None = None
    atol: float = 0
    rtol: float = 0

    @property
    def is_wrong(self) -> bool:
        """In its result, whatever became of the arguments."""
        return self.fault not in (None, Fault.CHANGED)

    @property
    def has_result(self) -> bool:
        return self.fault in (None, Fault.CHANGED, Fault.VALUE, Fault.NAN, Fault.SHAPE, Fault.TYPE)


def silently(diagnose: Callable[[], str]) -> str:
    """A result that trips up the diagnosis costs its hint, and never holds up its mark."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return diagnose()
    except (ArithmeticError, LookupError, ValueError, TypeError, RuntimeError):
        return ""
