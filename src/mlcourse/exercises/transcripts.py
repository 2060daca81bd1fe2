"""The steps that a script took with the reference, as the code that a student would type."""

import textwrap
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from mlcourse.exercises.code_writer import CodeWriter
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.scripts import Handle, Move, Played, request_of
from mlcourse.notebook_kit.calling.calls import Attribute, Call, Item, Request
from mlcourse.notebook_kit.calling.snippets import Snippet


def script_snippet(
    exercise: JudgedExercise, played: Played, writer: CodeWriter
) -> tuple[Snippet, bool]:
    """And whether it ends in results to compare: those steps that the script returns as they are.

    What the script works out from them stays with the judge.
    """
    returned, moves = played.returned, played.moves
    is_one_step = _step_giving(returned, moves) is not None
    parts = returned if isinstance(returned, tuple | list) and not is_one_step else [returned]
    steps = [step for part in parts for step in _steps_in(part, moves)]
    if exercise.accepts and any(_step_giving(part, moves) is None for part in parts):
        steps = []
    transcript = _Transcript(exercise, moves, writer, steps)
    lines = [transcript.line(number) for number in range(len(moves))]
    results = [transcript.objects[step] for step in steps]
    if steps == [len(moves) - 1] and is_one_step and not moves[-1].error:
        lines[-1] = lines[-1].partition(" = ")[2]
    elif steps:
        lines.append(results[0] if is_one_step else f"[{', '.join(results)}]")
    calls = "\n".join(filter(None, lines))
    return Snippet(writer.code(*filter(None, transcript.inputs)), calls), bool(steps)


def _steps_in(part: Any, moves: Sequence[Move]) -> list[int]:
    if (step := _step_giving(part, moves)) is not None:
        return [step]
    inner = part if isinstance(part, tuple | list) else ()
    return [step for one in inner for step in _steps_in(one, moves)]


def _step_giving(part: Any, moves: Sequence[Move]) -> int | None:
    for number, move in enumerate(moves):
        is_error = bool(move.error) and isinstance(part, str) and part == move.error
        if is_error or (move.is_data and not move.error and part is move.received):
            return number
    return None


class _Transcript:
    """Values and objects go by the names that the script has for them."""

    def __init__(
        self, exercise: JudgedExercise, moves: Sequence[Move], writer: CodeWriter, kept: list[int]
    ) -> None:
        self.exercise, self.moves, self.writer = exercise, moves, writer
        self.inputs: list[str] = []
        self._named: dict[int, str] = {}
        self._taken = {exercise.name}
        handles = {
            request.start: name
            for move in reversed(moves)
            for name, value in move.names.items()
            if isinstance(value, Handle) and not (request := request_of(value)).links
        }
        self.objects: dict[int, str] = {}
        last_use = self._last_uses() | dict.fromkeys(kept, len(moves))
        for number in sorted(last_use):
            name = handles.get(number, "result")
            holders = [step for step, held in self.objects.items() if held == name]
            is_spent = bool(holders) and last_use[holders[-1]] <= number
            self.objects[number] = name if is_spent else self._free(name)

    def _last_uses(self) -> dict[int, int]:
        """For each step that made an object, the last step that uses it."""
        uses: dict[int, int] = {}
        for number, move in enumerate(self.moves):
            for request in (pending := [move.request]):
                uses |= {request.start: number} if isinstance(request.start, int) else {}
                for link in request.links:
                    given = [*link.args, *link.kwargs.values()] if isinstance(link, Call) else []
                    pending += [arg for arg in given if isinstance(arg, Request)]
        return uses

    def _free(self, name: str) -> str:
        numbered = (name if n == 1 else f"{name}_{n}" for n in count(1))
        self._taken.add(free := next(one for one in numbered if one not in self._taken))
        return free

    def line(self, number: int) -> str:
        move, name = self.moves[number], self.objects.get(number)
        text = self._expression(move.request, move)
        if move.gave_iterator:
            text = f"list({text})"  # Such as `model.parameters()`, which can be read only once.
        if not move.error:
            return f"{name} = {text}" if name else text
        caught = f"{name} = type(error).__name__" if name else "pass"
        tried = textwrap.indent(f"{text}\n{name} = 'no error'" if name else text, "    ")
        return f"try:\n{tried}\nexcept Exception as error:\n    {caught}"

    def _expression(self, request: Request, move: Move) -> str:
        start, links = request.start, request.links
        if start is None:
            text, links = self.exercise.name, links[self.exercise.is_value :]
        else:
            text = self.objects[start] if isinstance(start, int) else self._routine(start)
        for link in links:
            match link:
                case Attribute(name):
                    text += f".{name}"
                case Item(key):
                    text += f"[{self.writer.exactly(key)}]"
                case Call(args, kwargs):
                    given = [self._argument(arg, move) for arg in args]
                    given += [f"{key}={self._argument(arg, move)}" for key, arg in kwargs.items()]
                    text += f"({', '.join(given)})"
        return text

    def _routine(self, function: Any) -> str:
        text = self.writer(function)
        return f"({text})" if text.startswith("lambda") else text

    def _argument(self, value: Any, move: Move) -> str:
        if isinstance(value, Request):
            return self._expression(value, move)
        if value is None or np.isscalar(value):
            return self.writer(value)
        if id(value) not in self._named:
            names = (name for name, known in move.names.items() if known is value)
            self._named[id(value)] = name = self._free(next(names, "argument"))
            self.inputs.append(self.writer.assignment(name, value))
        return self._named[id(value)]
