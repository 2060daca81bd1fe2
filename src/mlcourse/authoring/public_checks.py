"""Put the course's own answers to an exercise's public checks, as a notebook would."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mlcourse.exercises.base import Function, quietly
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.notebook_kit.checking.drawn import Drawn
from mlcourse.notebook_kit.checking.toolkit import Toolkit


class _Failed(BaseException):
    pass


class _SilentToolkit(Toolkit):
    """Stops at the first failure, and shows nothing. The audit tries the bans elsewhere."""

    def _fail(self, text: str) -> None:
        raise _Failed(text)

    def _show(self) -> None:
        if self._report.is_unwritten:
            self._fail("it raises NotImplementedError")

    def _check_imports(self, answer: Any) -> None:
        """The course's own answers are graded in notebooks too, which shows any that is lacking."""

    def _typeset(self, name: str, step: Any) -> None:
        pass

    def _show_plot(self, pictures: Any) -> None:
        pass

    @contextmanager
    def _tripwires(self) -> Iterator[None]:
        yield


class PublicChecks:
    def __init__(self, exercise: JudgedExercise, namespace: dict[str, Any], drawn: Drawn) -> None:
        self._exercise, self._namespace = exercise, namespace
        self._cell = compile(exercise.public_checks(namespace), "<check cell>", "exec")
        self._names = dict(exercise.names_for_checks(namespace))
        toolkit = _SilentToolkit(self._names, lambda name: drawn, AssertionError)
        self._names |= {n: getattr(toolkit, n) for n in vars(Toolkit) if n.startswith("check")}

    def failure(self, form: Function) -> str:
        """The first, or nothing if it passes them all."""
        try:
            with quietly():
                self._names[self._exercise.name] = self._exercise.as_in_notebook(
                    form, self._namespace
                )
                exec(self._cell, self._names)
        except (_Failed, Exception) as error:
            return " ".join(str(error).split()) or type(error).__name__
        return ""
