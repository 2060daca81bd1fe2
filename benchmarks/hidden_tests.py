"""The tests that the peers run in the student's kernel. The file is copied beside the notebook.

Like an instructor's own, they import nothing of this project and read stored expected values.
"""

import pickle
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

Answer = Callable[..., Any]
Case = dict[str, Any]
CASES = "hidden_cases.pickle"


@cache
def cases() -> dict[str, list[Case]]:
    return pickle.loads(Path(__file__).with_name(CASES).read_bytes())


def check(exercise: str, number: int, answer: Answer) -> None:
    """Raise unless the answer passes this case."""
    case = cases()[exercise][number]
    # nbgrader gives nothing to a cell that prints a warning.
    with warnings.catch_warnings(action="ignore"):
        _CHECKS[case["kind"]](answer, case)


def points(exercise: str, answer: Answer) -> float:
    """As a cell's result, this is nbgrader's partial credit."""
    earned = 0.0
    for number, case in enumerate(cases()[exercise]):
        try:
            check(exercise, number, answer)
        except Exception:
            continue
        earned += case["points"]
    return round(earned, 6)


def _check_calls(answer: Answer, case: Case) -> None:
    for args, kwargs, expected in case["calls"]:
        got = answer(*args, **kwargs)
        if case["accepts"]:
            assert case["accepts"](_as_arrays(got, expected), expected, *args, **kwargs)
        else:
            _assert_close(got, expected, case["rtol"], case["atol"])


def _as_arrays(got: Any, expected: Any) -> Any:
    if isinstance(expected, list):
        return [_as_arrays(*pair) for pair in zip(got, expected, strict=True)]
    return np.asarray(got, float)


def _assert_close(got: Any, expected: Any, rtol: float, atol: float) -> None:
    if isinstance(expected, list):
        for pair in zip(got, expected, strict=True):
            _assert_close(*pair, rtol, atol)
    elif isinstance(expected, dict):
        _assert_close([got[key] for key in expected], list(expected.values()), rtol, atol)
    elif isinstance(expected, str):
        assert got == expected
    else:
        assert np.shape(got) == np.shape(expected)
        np.testing.assert_allclose(np.asarray(got, float), expected, rtol, atol)


def _check_step(answer: Answer, case: Case) -> None:
    import sympy

    step = answer(*case["symbols"])[case["index"]]
    values = sympy.lambdify(case["symbols"], step, [np])(*case["points_at"])
    expected = case["expected"]
    _assert_close(np.broadcast_to(values, expected.shape), expected, case["rtol"], case["atol"])


def _check_sensors(answer: Answer, case: Case) -> None:
    ratios = [
        np.mean((answer(*readings) - truth) ** 2) / oracle
        for readings, truth, oracle in case["sensors"]
    ]
    assert np.exp(np.mean(np.log(ratios))) <= case["full_at"]


def _check_readings(answer: Answer, case: Case) -> None:
    for step in 1e-4 * np.eye(20):
        changes = (answer(x, y + step, x) - answer(x, y, x) for x, y in case["samples"])
        assert any(abs(change).max() > 1e-9 for change in changes)


_CHECKS = {
    "calls": _check_calls,
    "step": _check_step,
    "sensors": _check_sensors,
    "readings": _check_readings,
}
