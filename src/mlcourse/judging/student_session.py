"""Run one student's cells and calls, starting a fresh process after each hang or crash."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from mlcourse.course.limits import Limits
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.trials import Question, put_all
from mlcourse.judging.repair import Unreadable
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Shown, Snippet
from mlcourse.notebook_kit.faults import Fault
from mlcourse.sandbox.process import Stopped, StudentProcess
from mlcourse.sandbox.runner.edits import Bug
from mlcourse.sandbox.runner.statements import RunOptions
from mlcourse.sandbox.runner.wire import Malformed, as_outcome
from mlcourse.sandbox.zygote_client import ZygoteClient

MAX_RESTARTS = 60
EDIT_SECONDS = 5
FOR_TIME = (Fault.TIMEOUT, Fault.STALLED)
# An input of so many times the size of any other may take far longer for that reason alone.
MUCH_LARGER = 4


class OverBudget(Exception):
    """The submission as a whole has used more than its share."""


class OtherLibraries(Exception):
    """The student's process has libraries that cannot read an argument."""


class _Undefined(Exception):
    """The notebook has no answer to put the questions to."""


@dataclass
class Step:
    """A cell to run, and then what came of running it.

    `defined` are the exercises that it defines, and `supplied` those that read a name it binds.
    `eventful` tells whether it has outputs or errors, which only a session that records keeps.
    `opened` are the withheld files that the student's code opened.
    """

    index: int
    source: str
    seconds: float
    options: RunOptions = RunOptions()
    memory_mb: int = 0
    defined: set[str] = field(default_factory=set)
    supplied: set[str] = field(default_factory=set)
    eventful: bool = False
    outputs: list[Any] = field(default_factory=list)
    errors: list[Outcome] = field(default_factory=list)
    wrote_to_stderr: bool = False
    opened: set[str] = field(default_factory=set)
    stopped: Fault | None = None
    never_ends: bool = False
    skipped: set[int] = field(default_factory=set)
    abandoned: bool = False
    recorded: bool = False


@dataclass
class Answers:
    """Outcomes for each round that was reached. `stopped` is why there are no more.

    `never_ends` is set if one call of no unusual size used most of the time.
    """

    cases: list[list[Outcome]] = field(default_factory=list)
    banned: str = ""
    untouched: bool = False
    stopped: Fault | None = None
    never_ends: bool = False


class EditPlace(NamedTuple):
    number: int
    cell: int
    line: int
    bug: Bug
    adds: bool


@dataclass(eq=False)
class StudentSession:
    """One pass through the cells. One that is shown hidden inputs must not `record`.

    In one that is `for_feedback`, a cell that is stopped has cost no marks. `seconds` is its
    budget. It reports any of the `withheld` files that the cells and files of `own_code` open.
    """

    zygote: ZygoteClient
    steps: Sequence[Step]
    files: Mapping[str, bytes]
    limits: Limits
    exercises: Sequence[JudgedExercise] = ()
    seconds: float | None = None
    record: bool = True
    for_feedback: bool = False
    allows_for_load: bool = False
    withheld: Collection[str] = ()
    own_code: Collection[str] = ()
    position: int = 0
    _process: StudentProcess | None = None
    _seconds_of_ended: float = 0
    _starts: int = 0

    @property
    def seconds_used(self) -> float:
        return self._seconds_of_ended + (self._process.seconds_used if self._process else 0)

    @property
    def next_step(self) -> Step | None:
        return self.steps[self.position] if self.position < len(self.steps) else None

    def run_steps(self) -> Iterator[Step]:
        """Yield each step once it has run. Functions can be called in between."""
        while step := self.next_step:
            process = self._current()
            self.position += 1
            if not self._run(process, step):
                self.close()
                self._current()
            yield step

    def start(self) -> None:
        """Run all the steps."""
        for _ in self.run_steps():
            pass

    def _require_time(self) -> None:
        budget = self.limits.submission_seconds if self.seconds is None else self.seconds
        if self.seconds_used > budget:
            raise OverBudget

    def _current(self) -> StudentProcess:
        """A process that has run the steps so far, less any statement that once stopped one."""
        while self._process is None:
            self._starts += 1
            self._require_time()
            if self._starts > MAX_RESTARTS:
                raise OverBudget
            spare_mb = sum(exercise.limits.memory_mb for exercise in self.exercises)
            process = self._process = self.zygote.spawn(self.limits, spare_mb, self.allows_for_load)
            seconds = self.limits.cell_seconds
            names = {exercise.name: exercise.is_value for exercise in self.exercises}
            plots = [exercise.name for exercise in self.exercises if exercise.draws]
            try:
                list(
                    process.request(
                        "begin", seconds, files=self.files, exercises=names, plots=plots
                    )
                )
                if self.withheld:
                    watched: dict[str, Any] = {"names": self.withheld, "own_code": self.own_code}
                    list(process.request("watch", seconds, **watched))
            except Stopped as stop:
                cause = f"its files do not fit into {self.limits.disk_mb} MB (c.Grader.disk_mb)"
                raise Unreadable(cause) if stop.fault == Fault.DISK else stop from None
            if not all(self._run(process, step) for step in self.steps[: self.position]):
                self.close()
        return self._process

    def close(self) -> None:
        """End the process, and with it everything that student code has seen."""
        if self._process:
            self._seconds_of_ended += self._process.seconds_used
            self._process.close()
            self._process = None
            self.zygote.end()

    def ask(
        self, exercise: JudgedExercise, cases: Sequence[Sequence[Question]], banned: Sequence[str]
    ) -> Answers:
        """All the cases share the exercise's time, however many requests they take."""
        process, answers = self._current(), Answers()
        self._require_time()
        seconds, requests_made = exercise.limits.within(self.limits).exercise_seconds, count()
        # The size of each request so far, and the CPU time that had been used before it.
        begun: list[tuple[int, float]] = []

        def run_singly(requests: Sequence[bytes]) -> list[Outcome]:
            return [outcome for request in requests for outcome in run([request])]

        def run(requests: Sequence[bytes]) -> list[Outcome]:
            begun.append((sum(map(len, requests)), process.cpu_seconds))
            asked = {"name": exercise.name, "banned": banned, "requests": requests}
            outcomes = None
            continued = next(requests_made) > 0
            for kind, content in process.request("calls", seconds, 0, 0, continued, **asked):
                if kind == "banned" and isinstance(content, str) and content in banned:
                    answers.banned = content
                elif kind == "untouched" and not continued:
                    answers.untouched = True
                elif kind == "case" and isinstance(content, list) and outcomes is None:
                    outcomes = [as_outcome(item) for item in content]
                elif kind == "unreadable" and self.zygote.has_other_libraries:
                    raise OtherLibraries
                elif kind != "done":
                    raise Malformed
            if answers.untouched:
                raise _Undefined
            if outcomes is None or len(outcomes) != len(requests):
                raise Malformed
            return outcomes

        send = run_singly if self.allows_for_load else run
        try:
            with process.memory_of_its_own(exercise.limits.memory_mb), suppress(_Undefined):
                for questions in cases:
                    answers.cases.append(put_all(questions, send))
        except Stopped as stop:
            answers.stopped = stop.fault
        except Malformed:
            answers.stopped = Fault.GARBLED
        if answers.stopped == Fault.TIMEOUT:
            answers.never_ends = _is_stuck(begun, process.cpu_seconds)
        if answers.stopped == Fault.GARBLED:
            answers.cases = []
        hogged = any(outcome.error == "MemoryError" for case in answers.cases for outcome in case)
        if answers.stopped or hogged:
            self.close()
        return answers

    def show(self, exercise: JudgedExercise, snippet: Snippet) -> tuple[Outcome, Shown] | None:
        """Run an example as its reader would."""
        seconds = exercise.limits.within(self.limits).exercise_seconds
        asked = {"name": exercise.name, "snippet": snippet, "is_value": exercise.is_value}
        match self._reply_to("snippet", seconds, **asked):
            case [outcome, [str(code), str(text), str(argument), str(argument_text)]]:
                with suppress(Malformed):
                    return as_outcome(outcome), Shown(code, text, argument, argument_text)
        return None

    def pictures(self, exercise: JudgedExercise, snippet: Snippet) -> list[str]:
        """What an example draws. Each text claims to be a PNG in base64."""
        seconds = exercise.limits.within(self.limits).exercise_seconds
        reply = self._reply_to("pictures", seconds, name=exercise.name, snippet=snippet)
        return [one for one in reply if isinstance(one, str)] if isinstance(reply, list) else []

    def try_edits(
        self, name: str, cells: Collection[int], numbers: Collection[int], requests: list[bytes]
    ) -> dict[EditPlace, list[Outcome]]:
        asked = {"name": name, "cells": cells, "numbers": numbers, "requests": requests}
        reply, found = self._reply_to("edits", EDIT_SECONDS, **asked), {}
        for item in reply if isinstance(reply, list) else ():
            match item:
                case [int(n), int(cell), int(line), str(bug), bool(adds), list(outcomes)] if (
                    n in numbers
                    and cell in cells
                    and bug in Bug.__members__
                    and len(outcomes) == len(requests)
                ):
                    place = EditPlace(n, cell, line, Bug[bug], adds)
                    with suppress(Malformed):
                        found[place] = list(map(as_outcome, outcomes))
        return found

    def _reply_to(self, action: str, seconds: float, **arguments: Any) -> Any:
        """Send a request, and give its last reply, or None if the process had to be stopped."""
        process = self._current()
        self._require_time()
        try:
            return dict(process.request(action, seconds, **arguments))["done"]
        except Stopped:
            self.close()
            return None

    def _run(self, process: StudentProcess, step: Step) -> bool:
        """Whether the process can go on."""
        if step.abandoned:
            return True
        self._require_time()
        statement: int | None = None
        record = self.record and not step.recorded
        replies = process.request(
            "cell",
            step.seconds,
            0 if step.options.keep_going else step.seconds,
            replies=len(step.source) // 2,
            index=step.index,
            source=step.source,
            options=step.options,
            skip=step.skipped,
            keep=record,
        )
        try:
            with process.memory_of_its_own(step.memory_mb):
                for reply in replies:
                    match reply:
                        case "at", int(number):
                            statement = number
                        case "opened", str(name) if name in self.withheld:
                            step.opened.add(name)
                        case "done", [
                            list(outputs),
                            list(errors),
                            bool(wrote_to_stderr),
                            bool(had_output),
                            list(defined),
                            list(supplied),
                        ]:
                            step.defined, step.supplied = _names(defined), _names(supplied)
                            step.eventful = had_output or bool(errors)
                            if record:
                                step.errors = [as_outcome(error) for error in errors[:20]]
                                step.outputs, step.wrote_to_stderr = outputs, wrote_to_stderr
                                step.recorded = True
                        case "done", "memory":
                            # What the statement did allocate would starve the exercises.
                            raise Stopped(Fault.MEMORY)
                        case _:
                            raise Malformed
        except (Stopped, Malformed) as stop:
            if not self.for_feedback:
                step.stopped = stop.fault if isinstance(stop, Stopped) else Fault.GARBLED
            step.abandoned = statement is None or statement in step.skipped or len(step.skipped) > 2
            if statement is not None:
                step.skipped.add(statement)
            return False
        return True


def _is_stuck(begun: Sequence[tuple[int, float]], now: float) -> bool:
    *finished, (size, start) = begun
    is_usual = not finished or size <= MUCH_LARGER * max(size for size, _ in finished)
    return is_usual and 2 * (now - start) >= now - begun[0][1]


def _names(reply: list[Any]) -> set[str]:
    return {name for name in reply[:1000] if isinstance(name, str)}
