"""Find a public input on which an answer fails, to show it, quote its error or give a hint."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice

from mlcourse.course.errors import CourseError
from mlcourse.exercises.judged import AnswerKey, JudgedExercise
from mlcourse.exercises.shown import candidates, public_key
from mlcourse.exercises.trials import Question, Verdict
from mlcourse.judging.exercise_marks import quoted_line, tells_of_error
from mlcourse.judging.judged_answers import JudgedAnswer
from mlcourse.judging.repair.align import Slot
from mlcourse.judging.results import Mark
from mlcourse.judging.student_session import StudentSession
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Snippet
from mlcourse.notebook_kit.checking.evidence import silently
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
    """A short failing example. `session` must not have seen hidden inputs, lest it show them."""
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


def add_probed_hint(mark: Mark, exercise: JudgedExercise, session: StudentSession) -> None:
    """Put a property that the answer lacks before the clues. `session` has seen no hidden input."""

    def ask(questions: Sequence[Question]) -> list[Outcome]:
        return list(chain(*session.ask(exercise, [questions], ()).cases))

    # A faulty probe is for the audit to report, and must not hold up a mark.
    with suppress(CourseError, RuntimeError):
        mark.hint = f"{silently(lambda: exercise.diagnose_by_probing(ask))} {mark.hint}".strip()


def add_public_error(
    mark: Mark,
    answer: JudgedAnswer,
    answer_key: AnswerKey,
    session: StudentSession,
    slots: Sequence[Slot],
) -> None:
    """Quote the error's message, if it comes again where `session` has seen no hidden input."""
    if not (errors := answer.errors) or not tells_of_error(mark, answer):
        return
    for outcome in _on_public_data(answer_key, session):
        if outcome.error == errors[0].error:
            line = quoted_line(slots, outcome.cell, outcome.line) or mark.line
            mark.line = f"{line}\n{outcome.error}: {outcome.message}".strip()
            mark.problem += " The message below comes from a run on public data."
            return


def _on_public_data(answer_key: AnswerKey, session: StudentSession) -> Iterator[Outcome]:
    """Its cases under a public seed, where that is allowed, and then the check cell's examples."""
    exercise = answer_key.exercise
    if exercise.is_value:
        return
    if any(question.trial.is_public for question in answer_key.questions):
        public = [[q for q in case if q.trial.is_public] for case in public_key(exercise).cases]
        yield from chain(*session.ask(exercise, list(filter(None, public)), ()).cases)
    for example in getattr(exercise, "examples", ()):
        if ran := session.show(exercise, Snippet("", example.code)):
            yield ran[0]
