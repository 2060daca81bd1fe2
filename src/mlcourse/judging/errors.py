"""Say more of an error than its name, which is all that hidden inputs allow."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from mlcourse.course.limits import Limits
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.shown import public_key
from mlcourse.judging import wording
from mlcourse.judging.cell_names import cell_names
from mlcourse.judging.exercise_marks import quoted_line
from mlcourse.judging.judged_answers import JudgedAnswer
from mlcourse.judging.notes import what_went_wrong
from mlcourse.judging.repair.align import Slot
from mlcourse.judging.results import Mark
from mlcourse.judging.student_session import Step, StudentSession
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Snippet
from mlcourse.notebook_kit.faults import Fault

_ALREADY_EXPLAINED = ("MemoryError", "NotImplementedError")


def add_public_error(
    mark: Mark,
    answer: JudgedAnswer,
    answer_key: AnswerKey,
    session: StudentSession,
    slots: Sequence[Slot],
) -> None:
    """Quote the error's message, if it comes again where `session` has seen no hidden input."""
    if not (errors := answer.errors) or not _tells_of_error(mark, answer):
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


def place_error(mark: Mark, answer: JudgedAnswer) -> None:
    """An error on a few inputs must not read as the cause of an example that raises none."""
    if mark.example and mark.example.fault != Fault.ERROR and _tells_of_error(mark, answer):
        raised = wording.raised(answer.errors[0].error)
        mark.problem = f"The example below shows one fault. On some other inputs your code {raised}"


def explain_missing_name(
    mark: Mark, answer: JudgedAnswer, steps: Sequence[Step], limits: Limits
) -> None:
    """A name that a failed or stopped statement should have bound is not misspelt."""
    if not _tells_of_error(mark, answer) or answer.errors[0].error != "NameError":
        return
    if not (found := re.match(r"name '(\w+)'", answer.errors[0].message)):
        return
    for step in reversed(steps[: answer.position]):
        names = cell_names(step.source)
        if found[1] in names.binds | names.imports and (cause := what_went_wrong(step, limits)):
            mark.problem, mark.hint, mark.hint_lines = f"`{found[1]}` has no value. {cause}", "", ""
            return


def _tells_of_error(mark: Mark, answer: JudgedAnswer) -> bool:
    """Whether the mark's `problem` is the answer's first error."""
    if mark.score == mark.points or answer.answers.banned or answer.answers.stopped:
        return False
    return bool(answer.errors) and answer.errors[0].error not in _ALREADY_EXPLAINED
