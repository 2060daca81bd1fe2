"""When a result counts as right."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values import (
    close,
    conform,
    count_not_finite,
    difference,
    holds_floats,
    is_plain,
    rebuilt,
    within,
)
from mlcourse.notebook_kit.values.containers import brief_key

Arguments = tuple[Sequence[Any], Mapping[str, Any]]


class Comparison(NamedTuple):
    """`got` is conformed, if it could be. `detail` may hold what student code produced."""

    fault: Fault | None
    got: Any
    detail: str = ""


@dataclass(frozen=True)
class Rule:
    """`accepts(got, expected, *args, **kwargs)` takes the place of the tolerances."""

    rtol: float
    atol: float
    any_shape: bool = False
    indices: bool = False
    accepts: Callable[..., Any] | None = None

    def compare(self, got: Any, expected: Any, arguments: Arguments = ((), {})) -> Comparison:
        """Both are data."""
        try:
            conformed = conform(got, expected, self.any_shape)
        except Unusable as problem:
            return Comparison(problem.fault, got, problem.detail)
        if self.indices and holds_floats(got):
            return Comparison(Fault.TYPE, got, "it holds floats, which cannot index an array")
        if self.passes(conformed, expected, arguments):
            return Comparison(None, conformed)
        broken = count_not_finite(conformed) > count_not_finite(expected)
        return Comparison(Fault.NAN if broken else Fault.VALUE, conformed)

    def passes(self, conformed: Any, expected: Any, arguments: Arguments) -> bool:
        if not self.accepts:
            return close(conformed, expected, self.rtol, self.atol)
        if not is_plain(expected):
            conformed = rebuilt(conformed, expected)
            expected = rebuilt(conform(expected, expected), expected)
        try:
            with np.errstate(all="ignore"):
                return bool(self.accepts(conformed, expected, *arguments[0], **arguments[1]))
        except (ValueError, LookupError, ArithmeticError):
            # Such as a NaN used as an index. The reference passes, so the result is at fault.
            return False

    def explain(self, found: Comparison, expected: Any) -> str:
        """Where the two part, if printing both might not show it."""
        if found.fault not in (Fault.VALUE, Fault.NAN) or self.accepts:
            return found.detail
        return self._first_wrong(found.got, expected)

    def _first_wrong(self, got: Any, expected: Any) -> str:
        if isinstance(expected, list) and len(got) == len(expected):
            found = enumerate(map(self._first_wrong, got, expected), 1)
            return next((f"in part {n}, {text}" for n, text in found if text), "")
        if isinstance(expected, dict):
            texts = ((name, self._first_wrong(got[name], one)) for name, one in expected.items())
            return next((f"in {brief_key(name)}, {text}" for name, text in texts if text), "")
        if not isinstance(got, np.ndarray):
            return difference(got, expected, self.rtol, self.atol)
        if got.shape != (wanted := np.asarray(expected)).shape:
            return ""
        for place in np.argwhere(~within(got, wanted, self.rtol, self.atol))[:1].tolist():
            theirs, ours = float(got[*place]), float(wanted[*place])
            digits = 6 if f"{theirs:.4g}" != f"{ours:.4g}" else 12
            text = f"yours is {theirs:.{digits}g}, not {ours:.{digits}g}"
            return f"at {place} {text}" if place else text
        return ""
