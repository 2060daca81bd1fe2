"""A trial of several steps. Its code runs in the judge, and what it yields runs beside the answer.

    model = yield construct(alpha=0.5)
    yield model.fit(X, y)
    p = yield model.predict(X_new)

Where the reference gives data, the script gets data of the same form. Where it gives an object,
the object stays where it is, and the script gets a handle on it.
"""

import copy
import inspect
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import count
from typing import Any, TypeAlias

from mlcourse.course.errors import CourseError
from mlcourse.exercises.base import Case, Function, Rng
from mlcourse.exercises.course_code import is_course_module
from mlcourse.exercises.packing import pack
from mlcourse.exercises.trials import Question, Run, Trial, require_result, size_of
from mlcourse.notebook_kit.calling.calls import Attribute, Call, Item, Outcome, Request, invoke
from mlcourse.notebook_kit.faults import Fault, Unusable
from mlcourse.notebook_kit.values import (
    as_data,
    conform,
    count_not_finite,
    describe,
    rebuilt,
    unknown_type,
)

Script: TypeAlias = Generator[Any, Any, Any]
MAX_STEPS = 10_000
# What a script's own arithmetic raises on results that have the right form and senseless values.
_FROM_BAD_VALUES = (AssertionError, ValueError, IndexError, KeyError, ArithmeticError)


class Handle:
    """Stands for an object beside the answer. Nothing happens until it is yielded."""

    __iter__ = None

    def __init__(self, request: Request) -> None:
        self.__request = request

    def __getattr__(self, name: str) -> "Handle":
        if name.startswith("__"):
            raise AttributeError(name)
        return _followed(self, Attribute(name))

    def __getitem__(self, key: Any) -> "Handle":
        return _followed(self, Item(key))

    def __call__(self, /, *args: Any, **kwargs: Any) -> "Handle":
        sent = {key: _as_sent(value) for key, value in kwargs.items()}
        return _followed(self, Call(tuple(map(_as_sent, args)), sent))

    def __bool__(self) -> bool:
        raise CourseError("this is a step that has not been yielded, or an object and not data")


def request_of(handle: Handle) -> Request:
    (request,) = vars(handle).values()
    return request


def _followed(handle: Handle, link: Attribute | Item | Call) -> Handle:
    request = request_of(handle)
    return Handle(replace(request, links=(*request.links, link)))


def _as_sent(argument: Any) -> Any:
    return request_of(argument) if isinstance(argument, Handle) else argument


def construct(*args: Any, **kwargs: Any) -> Handle:
    """Call the student's class or function. Of a variable, take a fresh copy."""
    return Handle(Request())(*args, **kwargs)


def apply(function: Function, /, *args: Any, **kwargs: Any) -> Handle:
    """Call this function beside the answer, as in `apply(sklearn.clone, model)`."""
    return Handle(Request(start=function))(*args, **kwargs)


class Raised(Exception):
    """A step raised the error called `name`. A script that expects it may catch this."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


@dataclass
class Move:
    """One step of a script. `names` are the script's variables as it took that step."""

    request: Request
    names: dict[str, Any]
    is_data: bool = True
    gave_none: bool = False
    gave_iterator: bool = False
    data: Any = None
    received: Any = None
    error: str = ""

    @property
    def subject(self) -> str:
        """The last method or attribute, or nothing for the answer itself."""
        names = [link.name for link in self.request.links if isinstance(link, Attribute)]
        return names[-1] if names else getattr(self.request.start, "__name__", "")

    def named(self, answer: str) -> str:
        if self.subject or self.request.start is None:
            return f"`{self.subject or answer}`"
        return f"What `{answer}` returns"

    @property
    def arguments(self) -> list[Any]:
        calls = [link for link in self.request.links if isinstance(link, Call)]
        return [arg for call in calls for arg in (*call.args, *call.kwargs.values())]


@dataclass(frozen=True)
class Played(Outcome):
    """One run of a script. `value` is what it `returned`, as data, unless a `problem` ended it."""

    returned: Any = None
    moves: list[Move] = field(default_factory=list)
    problem: Unusable | None = None
    note: str = ""
    figure: tuple[float, float] | None = None

    @property
    def telling_error(self) -> tuple[int, str] | None:
        """A script has few inputs and many ways to raise, so the step and the words must agree."""
        return (len(self.moves), self.message) if self.error else None


@dataclass(frozen=True)
class ScriptTrial(Trial):
    """Each run of the script gets a generator in the same state."""

    script: Callable[[Rng], Script] | None = None
    rng: Rng | None = None
    any_shape: bool = False

    def start(self) -> Script:
        assert self.script and self.rng
        return self.script(copy.deepcopy(self.rng))

    def set(self, case: Case, reference: Function, secrets: Sequence[object]) -> Question:
        kept: dict[int, Any] = {}

        def take(move: Move) -> Outcome:
            outcome = invoke(reference, pack(move.request, secrets), kept)
            result = kept.get(move.request.keep or 0)
            is_own = is_course_module(type(result).__module__) and not isinstance(result, tuple)
            move.is_data = not (result is None or is_own or unknown_type(outcome.value))
            if move.is_data:
                move.data, move.gave_iterator = outcome.value, isinstance(result, Iterator)
                move.received = rebuilt(conform(move.data, move.data), move.data)
            return outcome

        played = _play(self.start(), take, tolerated=())
        require_result(played := self.finish(played))
        if not played.moves:
            raise CourseError(f"the case {case.name} never uses the answer")
        return ScriptQuestion(case, self, played.value, played, secrets=secrets)

    def finish(self, played: Played) -> Played:
        if isinstance(played.returned, Handle):
            raise CourseError(
                "only data can be compared, and this case gives an object or a step that it has "
                "not yielded"
            )
        return replace(played, value=as_data(played.returned))


@dataclass(frozen=True, eq=False)
class ScriptQuestion(Question):
    trial: ScriptTrial
    of_reference: Played
    secrets: Sequence[object] = ()

    @property
    def size(self) -> int:
        """The entries in the steps up to the first result, which is where most failures show."""
        moves = self.of_reference.moves
        first = next((n for n, move in enumerate(moves) if move.is_data), len(moves))
        return size_of([arg for move in moves[: first + 1] for arg in move.arguments])

    @property
    def calls(self) -> int:
        return sum(move.request.start is None for move in self.of_reference.moves)

    def counterparts(self) -> Callable[[Move], Move | None]:
        """For each step in turn, the reference's. A script may take more steps with an answer."""
        ahead: dict[str, list[Move]] = {}
        for move in reversed(self.of_reference.moves):
            ahead.setdefault(move.subject, []).append(move)

        def counterpart(move: Move) -> Move | None:
            moves = ahead.get(move.subject, [])
            return moves.pop() if len(moves) > 1 else next(iter(moves), None)

        return counterpart

    def put(self, run: Run) -> Played:
        counterpart = self.counterparts()

        def take(move: Move) -> Outcome:
            model = counterpart(move)
            wanted = model is None or model.is_data
            (outcome,) = run([pack(replace(move.request, send=wanted), self.secrets)])
            move.is_data = wanted and (model is not None or not unknown_type(outcome.value))
            move.gave_none = not wanted and outcome.value is False
            if move.is_data and not outcome.error:
                move.data = outcome.value
                move.received = self._received(move.data, model)
            return outcome

        try:
            return self.trial.finish(_play(self.trial.start(), take, _FROM_BAD_VALUES))
        except CourseError as error:
            # The reference never came this way. That holds up this answer, and not the class.
            raise RuntimeError(f"{self.case.place}: {error}") from error

    @cached_property
    def requests(self) -> list[bytes]:
        moves = self.of_reference.moves
        return [pack(replace(move.request, send=move.is_data), self.secrets) for move in moves]

    def replay(self, outcomes: Sequence[Outcome]) -> Played:
        replies = iter(outcomes)
        return self.put(lambda requests: [next(replies, Outcome(error="StopIteration"))])

    def _received(self, data: Any, model: Move | None) -> Any:
        """Checked first, since a wrong shape would broadcast and give a wrong figure quietly."""
        expected = model.data if model else data
        conformed = conform(data, expected, self.trial.any_shape)
        if count_not_finite(conformed) > count_not_finite(expected):
            raise Unusable(Fault.NAN)
        return rebuilt(conformed, expected)

    def note_on(self, played: Played, name: str) -> str:
        """Say which step failed, in the judge's words alone, which cannot carry hidden inputs."""
        if played.note:
            return played.note
        last = played.moves[-1]
        if not played.problem:
            start = last.request.start
            if isinstance(start, int) and played.moves[start].gave_none:
                return f"{played.moves[start].named(name)} gave None. Is a `return` missing?"
            return f"The error happened in `{last.subject}`." if last.subject else ""
        *_, model = map(self.counterparts(), played.moves)
        if played.problem.fault == Fault.NAN:
            return f"{last.named(name)} gives NaN or infinity."
        wanted = describe(model.data) if model else "data"
        if model and played.problem.fault == Fault.TYPE and isinstance(model.data, list):
            wanted += "".join(f", beginning with {describe(item)}" for item in model.data[:1])
        return f"{last.named(name)} should give {wanted}."


def script_trials(
    script: Function, any_shape: bool, kind: Callable[..., ScriptTrial] = ScriptTrial
) -> Callable[[Rng], list[Trial]]:
    if not inspect.isgeneratorfunction(script):
        raise CourseError(f"{script.__name__} must yield its steps, as in `yield construct()`")
    return lambda rng: [kind((), script=script, rng=rng, any_shape=any_shape)]


def _play(
    script: Script, take: Callable[[Move], Outcome], tolerated: tuple[type[Exception], ...]
) -> Played:
    moves: list[Move] = []
    outcome, changed = Outcome(), False
    resume: Callable[[], Any] = script.__next__
    for number in count():
        try:
            step = resume()
        except StopIteration as end:
            return Played(changed=changed, returned=end.value, moves=moves)
        except Raised:
            break
        except tolerated as error:
            asserted = str(error) if type(error) is AssertionError else ""
            note = asserted or "The test could not use the values that your code returned."
            return Played(moves=moves, problem=Unusable(Fault.VALUE), note=note)
        if type(step) is Trial:
            step = construct(*step.args, **step.kwargs)
        if not isinstance(step, Handle):
            script.throw(CourseError("a script can yield only steps such as `model.fit(X, y)`"))
        if number == MAX_STEPS:
            note = f"The test had not ended after {MAX_STEPS:,} steps."
            return Played(moves=moves, problem=Unusable(Fault.VALUE), note=note)
        names = dict(inspect.getgeneratorlocals(script))
        moves.append(move := Move(replace(request_of(step), keep=number), names))
        try:
            outcome = take(move)
        except Unusable as problem:
            return Played(moves=moves, problem=problem)
        changed, move.error = changed or outcome.changed, outcome.error
        if outcome.error == "MemoryError":
            break
        if outcome.error:
            resume = partial(script.throw, Raised(outcome.error))
        else:
            handle = Handle(Request(start=number))
            resume = partial(script.send, move.received if move.is_data else handle)
    return Played(**vars(outcome), moves=moves)
