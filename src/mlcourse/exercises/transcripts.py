"""A script that failed on public inputs, written out as the code that a student would type."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.scripts import Handle, Move, Played, ScriptQuestion, request_of
from mlcourse.exercises.shown import assignment_of, show_results
from mlcourse.exercises.trials import Verdict
from mlcourse.faults import FailingExample, Unusable
from mlcourse.runner.calls import Attribute, Call, Item, Request
from mlcourse.values import close, conform, show

MAX_LINES = 24


def show_script(
    exercise: JudgedExercise, question: ScriptQuestion, verdict: Verdict
) -> FailingExample:
    """Up to the first step whose result is both wrong and among those compared."""
    played = verdict.outcome
    assert isinstance(played, Played)
    pairs = list(zip(played.moves, map(question.counterparts(), played.moves), strict=True))
    got, expected, end = verdict.got, question.expected, len(pairs)
    if (played.error or played.problem) and (model := pairs[-1][1]):
        got, expected = pairs[-1][0].data, model.data if model.is_data else NO_ERROR
    elif wrong := next(_wrong_steps(exercise, played, pairs), None):
        end, got, expected = wrong
    elif not verdict.detail and not any(_is_returned(move, played) for move in played.moves):
        verdict = replace(verdict, detail="these figures are worked out from the results above")
    lines = _Transcript(exercise, played.moves).lines(end)
    if len(lines) > MAX_LINES:
        lines[MAX_LINES // 2 : -MAX_LINES // 2] = ["..."]
    return show_results(exercise, verdict, lines, got, expected)


class _NoError:
    def __repr__(self) -> str:
        return "no error"


NO_ERROR = _NoError()


def _is_returned(move: Move, played: Played) -> bool:
    parts = played.returned if isinstance(played.returned, tuple | list) else []
    return move.is_data and any(part is move.received for part in (played.returned, *parts))


def _wrong_steps(
    exercise: JudgedExercise, played: Played, pairs: Sequence[tuple[Move, Move | None]]
) -> Iterator[tuple[int, Any, Any]]:
    for end, (move, model) in enumerate(() if exercise.accepts else pairs, 1):
        if model and _is_returned(move, played):
            try:
                got = conform(move.data, model.data)
            except Unusable:
                yield end, move.data, model.data
                return
            if not close(got, model.data, exercise.rtol, exercise.atol):
                yield end, got, model.data


class _Transcript:
    """Values and objects go by the names that the script has for them."""

    def __init__(self, exercise: JudgedExercise, moves: Sequence[Move]) -> None:
        self.exercise, self.moves = exercise, moves
        self.written: list[str] = []
        self.assigned: dict[str, int] = {}
        self.objects = {
            request.start: name
            for move in reversed(moves)
            for name, value in move.names.items()
            if isinstance(value, Handle) and not (request := request_of(value)).links
        }

    def lines(self, end: int) -> list[str]:
        for number, move in enumerate(self.moves[:end]):
            text, name = self._expression(move.request, move), self.objects.get(number)
            if text != name:
                self.written.append(f"{name} = {text}" if name else text)
        return self.written

    def _expression(self, request: Request, move: Move) -> str:
        start, links = request.start, request.links
        if start is None:
            text, links = self.exercise.name, links[self.exercise.is_value :]
        else:
            text = self.objects.get(start, "_") if isinstance(start, int) else show(start)
        for link in links:
            match link:
                case Attribute(name):
                    text += f".{name}"
                case Item(key):
                    text += f"[{key!r}]"
                case Call(args, kwargs):
                    given = [self._argument(arg, move) for arg in args]
                    given += [f"{key}={self._argument(arg, move)}" for key, arg in kwargs.items()]
                    text += f"({', '.join(given)})"
        return text

    def _argument(self, value: Any, move: Move) -> str:
        if isinstance(value, Request):
            return self._expression(value, move)
        if value is None or np.isscalar(value):
            return show(value)
        names = (name for name, known in move.names.items() if known is value)
        name = next(names, f"argument_{len(self.assigned) + 1}")
        if self.assigned.get(name) != id(value):
            self.assigned[name] = id(value)
            self.written.append(assignment_of(name, value))
        return name
