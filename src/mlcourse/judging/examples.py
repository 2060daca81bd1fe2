"""Find a public input on which an answer fails, to show in feedback."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from mlcourse.exercises.judged import AnswerKey, JudgedExercise
from mlcourse.exercises.shown import candidates
from mlcourse.exercises.trials import Question, Verdict
from mlcourse.judging.results import Mark
from mlcourse.judging.student_session import StudentSession
from mlcourse.notebook_kit.faults import FailingExample, Fault

# Public inputs are tried smallest first, in rounds of these sizes.
ROUNDS = (4, 16, 200)
# Of those that fail, so many are written out in search of one with short numbers.
MOST_WRITTEN, MOST_ENTRIES = 6, 150
_SHOWABLE = {
    Fault.VALUE,
    Fault.SHAPE,
    Fault.TYPE,
    Fault.NAN,
    Fault.CHANGED,
    Fault.ERROR,
    Fault.FORMULA,
}


def failed_in_sight(mark: Mark, answer_key: AnswerKey) -> list[Question]:
    """A question from each case that lost points and could have a failing example."""
    firsts = (
        case[0]
        for case, result in zip(answer_key.cases, mark.cases, strict=True)
        if result.fault in _SHOWABLE and result.earned < result.points
    )
    return list(filter(answer_key.exercise.may_show, firsts))


def find_example(
    mark: Mark, answer_key: AnswerKey, session: StudentSession
) -> FailingExample | None:
    """`session` must not have seen hidden inputs, or the example could carry them out."""
    exercise, found = answer_key.exercise, []
    failures = failures_among(
        exercise, candidates(exercise, failed_in_sight(mark, answer_key)), session
    )
    for question, verdict in islice(failures, MOST_WRITTEN):
        example = exercise.failing_example(question, verdict, partial(session.show, exercise))
        if example and example.is_short:
            if not example.has_long_numbers:
                return example
            found.append(example)
    return min(found, key=lambda example: len(example.inputs), default=None)


def failures_among(
    exercise: JudgedExercise, questions: Sequence[Question], session: StudentSession
) -> Iterator[tuple[Question, Verdict]]:
    pending = [question for question in questions if question.size <= MOST_ENTRIES]
    for size in ROUNDS:
        batch, pending = pending[:size], pending[size:]
        if not batch or not (answers := session.ask(exercise, [batch], ())).cases:
            return
        for question, outcome in zip(batch, answers.cases[0], strict=True):
            if (verdict := exercise.verdict(question, outcome)).fault:
                yield question, verdict
