"""Mark one declared exercise from what the student's function returned."""

from collections.abc import Mapping, Sequence

from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.shown import candidates
from mlcourse.exercises.trials import Question, Verdicts
from mlcourse.faults import Fault
from mlcourse.judging import wording
from mlcourse.judging.judged_answers import JudgedAnswer
from mlcourse.judging.results import ANSWER_CHARACTERS, CaseResult, Mark
from mlcourse.judging.student_session import Answers, Step, StudentSession
from mlcourse.limits import Limits
from mlcourse.naming import TEST_PREFIX
from mlcourse.repair.align import Slot, defined_names
from mlcourse.runner.calls import Outcome

# Public inputs are tried smallest first, in rounds of these sizes.
EXAMPLE_ROUNDS = (4, 16, 200)
_SHOWABLE = {
    Fault.VALUE,
    Fault.SHAPE,
    Fault.TYPE,
    Fault.NAN,
    Fault.CHANGED,
    Fault.ERROR,
    Fault.FORMULA,
}


def mark_exercise(
    answer_key: AnswerKey, answer: JudgedAnswer, slots: Sequence[Slot], limits: Limits
) -> Mark:
    exercise, answers = answer_key.exercise, answer.answers
    verdicts, earned = answer.verdicts, answer.earned
    limits, subject = exercise.limits.within(limits), f"Your {exercise.noun}"
    mark = Mark(
        cell=TEST_PREFIX + exercise.name,
        answer_cell=exercise.name,
        kind=exercise.kind,
        title=exercise.title,
        points=exercise.points,
        score=round(sum(earned), 6),
        answer="" if answer.home is None else slots[answer.home].source[:ANSWER_CHARACTERS],
        cases=[
            CaseResult(
                case.label,
                case.points,
                points,
                _fault(index, verdicts, answers),
                "".join(v.note for v in verdicts[index])[:500],
            )
            for index, (case, points) in enumerate(zip(exercise.cases, earned, strict=True))
        ],
    )
    for case in mark.cases:
        if not case.fault and not case.earned:
            case.fault = Fault.UNSUPPORTED
    if mark.score == mark.points:
        return mark
    if answers.banned:
        mark.problem = wording.banned(answers.banned)
    elif answers.stopped:
        cause = wording.stopped(answers.stopped, limits.exercise_seconds, limits)
        mark.problem = f"{subject} {cause}"
    elif errors := answer.errors:
        _explain_error(mark, subject, errors[0], slots, limits)
    mark.hint = exercise.diagnose(answer_key, verdicts) if all(verdicts) else ""
    return mark


def _fault(index: int, verdicts: Verdicts, answers: Answers) -> Fault | None:
    if answers.banned or answers.untouched:
        return Fault.BANNED if answers.banned else Fault.BLANK
    if not verdicts[index]:
        return answers.stopped if index == len(answers.cases) else Fault.UNREACHED
    faults = [verdict.fault for verdict in verdicts[index] if verdict.fault]
    return min(faults, key=lambda fault: fault == Fault.CHANGED, default=None)


def point_to_earlier(mark: Mark, exercise: JudgedExercise, marks: Mapping[str, Mark]) -> None:
    """A right line of code gives a wrong value if what it is computed from is wrong."""
    earlier = [marks.get(TEST_PREFIX + name) for name in sorted(exercise.builds_on)]
    wrong = [f"`{one.answer_cell}`" for one in earlier if one and one.score != one.points]
    if wrong and mark.attempted and mark.score != mark.points:
        advice = f"This builds on {' and '.join(wrong)}, which lost marks. Mend that first."
        mark.problem = f"{mark.problem} {advice}".strip()


def explain_undefined(
    mark: Mark,
    exercise: JudgedExercise,
    slots: Sequence[Slot],
    steps: Sequence[Step],
    limits: Limits,
) -> None:
    name = mark.answer_cell
    own = next(index for index, slot in enumerate(slots) if slot.grade_id == name)
    steps = [step for step in steps if step.index == own or name in defined_names(step.source)]
    mark.answer = slots[steps[-1].index if steps else own].source[:ANSWER_CHARACTERS]
    if not steps:
        mark.attempted = False
    elif errors := [error for step in steps for error in step.errors]:
        mark.problem = f"The cell that defines `{name}` {wording.raised(errors[0].error)}"
        mark.line = _line(errors[0], slots)
    elif (step := next((s for s in steps if s.stopped), None)) and step.stopped:
        cause = wording.stopped(step.stopped, step.seconds, limits, step.memory_mb)
        mark.problem = f"The cell that defines `{name}` {cause}"
    else:
        mark.problem = f"The notebook defines no {exercise.noun} called `{name}`. Was it renamed?"


def _explain_error(
    mark: Mark, subject: str, error: Outcome, slots: Sequence[Slot], limits: Limits
) -> None:
    mark.line = _line(error, slots)
    if error.error == "MemoryError":
        mark.problem = f"{subject} {wording.stopped(Fault.MEMORY, 0, limits)}"
    elif error.error == "NotImplementedError":
        mark.problem = f"{subject}, or one that it calls, still raises `NotImplementedError`."
    else:
        mark.problem = f"{subject} {wording.raised(error.error)}"


def _line(error: Outcome, slots: Sequence[Slot]) -> str:
    """The text comes from the submitted notebook, never from the student's process."""
    lines = slots[error.cell].source.split("\n") if 0 <= error.cell < len(slots) else []
    return (
        f"line {error.line}: {lines[error.line - 1].strip()[:200]}"
        if 0 < error.line <= len(lines)
        else ""
    )


def failed_in_sight(mark: Mark, answer_key: AnswerKey) -> list[Question]:
    """A question from each failed case that could have a failing example."""
    firsts = (
        case[0]
        for case, r in zip(answer_key.cases, mark.cases, strict=True)
        if r.fault in _SHOWABLE
    )
    return list(filter(answer_key.exercise.may_show, firsts))


def add_example(mark: Mark, answer_key: AnswerKey, session: StudentSession) -> None:
    """`session` must not have seen hidden inputs, or the example could carry them out."""
    exercise = answer_key.exercise
    pending = candidates(exercise, failed_in_sight(mark, answer_key))
    for size in EXAMPLE_ROUNDS:
        batch, pending = pending[:size], pending[size:]
        if not batch:
            return
        answers = session.ask(exercise, [batch], ())
        if not answers.cases:
            return
        for question, outcome in zip(batch, answers.cases[0], strict=True):
            if (verdict := exercise.verdict(question, outcome)).fault:
                mark.example = exercise.failing_example(question, verdict)
                return
