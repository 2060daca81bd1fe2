"""A trial as it is declared, as it is put to an answer, and the verdict on what came back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeAlias

from mlcourse.course.errors import CourseError
from mlcourse.exercises.base import Case, Function
from mlcourse.exercises.packing import pack, portable
from mlcourse.notebook_kit.calling.calls import Call, Outcome, Request, invoke
from mlcourse.notebook_kit.checking.traits import Traits
from mlcourse.notebook_kit.faults import Fault
from mlcourse.notebook_kit.values import size, unknown_type

# Carries out packed requests where the answer is, and says what came of each.
Run: TypeAlias = Callable[[Sequence[bytes]], list[Outcome]]


@dataclass(frozen=True)
class Trial:
    """One call of the answer. `view` picks out the part that is judged.

    If it `is_public`, the same trial under a public seed gives nothing away.
    """

    is_compared: ClassVar[bool] = True
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)
    view: Function | None = None
    shown: dict[str, Any] | None = None
    is_public: bool = True

    def set(self, case: Case, reference: Function, secrets: Sequence[object]) -> "Question":
        """Put it to the reference, which gives the expected result."""
        args = tuple(portable(arg, secrets) for arg in self.args)
        kwargs = {key: portable(arg, secrets) for key, arg in self.kwargs.items()}
        packed = pack(Request((Call(args, kwargs),)), secrets)
        outcome = invoke(reference, packed, {})
        require_result(outcome)
        expected = self.view(outcome.value) if self.view else outcome.value
        return Question(case, self, expected, outcome, packed)


def call(*args: Any, **kwargs: Any) -> Trial:
    """Arguments for a case, where some go by keyword."""
    return Trial(args, kwargs)


@dataclass(frozen=True, eq=False)
class Question:
    """A trial with its expected result. One that is not `packed` is asked a step at a time."""

    case: Case
    trial: Trial
    expected: Any
    of_reference: Outcome
    packed: bytes = b""

    @property
    def size(self) -> int:
        return size_of([*self.trial.args, *self.trial.kwargs.values()])

    @property
    def calls(self) -> int:
        """How often it calls the answer itself."""
        return 1

    def put(self, run: Run) -> Outcome:
        return run([self.packed])[0]

    @property
    def requests(self) -> list[bytes]:
        """Those that the reference was sent."""
        return [self.packed]

    def replay(self, outcomes: Sequence[Outcome]) -> Outcome:
        """As if `put` had got these replies to the `requests`."""
        return outcomes[0]


# Puts questions to an answer, and says what came of each, or nothing if it had to be stopped.
Ask: TypeAlias = Callable[[Sequence[Question]], list[Outcome]]


@dataclass(frozen=True)
class Verdict:
    """The judgement of one result. `detail` and `got` may come from student code; `note` never.

    `share` is the part of the case's points that is kept in spite of a fault.
    `figure` is that of a scored case, with the share that it would earn if there were no bounds.
    """

    outcome: Outcome
    fault: Fault | None = None
    detail: str = ""
    got: Any = None
    share: float = 0
    note: str = ""
    figure: tuple[float, float] | None = None


Verdicts: TypeAlias = list[list[Verdict]]


class Tried(NamedTuple):
    """A question with its verdict, and what is unusual about its arguments."""

    question: Question
    verdict: Verdict
    traits: Traits
    is_ordinary: bool


class Credit(NamedTuple):
    """A case's points. `note` says why, if they are more than its verdicts alone would give."""

    points: float
    note: str = ""


def plain_credit(cases: Sequence[Case], verdicts: Verdicts) -> list[Credit]:
    """A case with no verdicts was not reached."""
    return [
        Credit(case.points * min((v.share if v.fault else 1 for v in found), default=0))
        for case, found in zip(cases, verdicts, strict=True)
    ]


def put_all(questions: Sequence[Question], run: Run) -> list[Outcome]:
    """Single calls travel together, which saves a round trip for each."""
    if all(question.packed for question in questions):
        return run([question.packed for question in questions])
    return [question.put(run) for question in questions]


def run_here(answer: Function) -> Run:
    """Carry out requests in this process, unconfined, and so only for the course's own code."""
    kept: dict[int, Any] = {}
    return lambda requests: [invoke(answer, packed, kept) for packed in requests]


def require_result(outcome: Outcome) -> None:
    if outcome.error:
        raise CourseError(f"the reference raised {outcome.error}: {outcome.message}")
    if kind := unknown_type(outcome.value):
        raise CourseError(
            f"the result holds an object of type {kind}, which cannot be compared. Return numbers, "
            "text, arrays or tables, or declare a Model and use the object in a script"
        )


def size_of(arguments: Sequence[Any]) -> int:
    return sum(map(size, arguments))
