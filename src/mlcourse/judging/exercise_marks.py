"""Mark one declared exercise from what the student's function returned."""

import re
from collections.abc import Mapping, Sequence

from mlcourse.course.code_names import names_read
from mlcourse.course.limits import Limits
from mlcourse.course.naming import TEST_PREFIX
from mlcourse.exercises.corners import CORNERS_SHARE
from mlcourse.exercises.judged import AnswerKey, JudgedExercise
from mlcourse.exercises.trials import Verdict
from mlcourse.exercises.written import Written
from mlcourse.judging import wording
from mlcourse.judging.cell_names import cell_names
from mlcourse.judging.judged_answers import JudgedAnswer
from mlcourse.judging.repair.align import Slot, defined_names
from mlcourse.judging.results import ANSWER_CHARACTERS, CaseResult, Criterion, Mark
from mlcourse.judging.student_session import Answers, Step
from mlcourse.judging.wrong_results import wrong_results_digest
from mlcourse.notebook_kit.calling import bans
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.checking.evidence import silently
from mlcourse.notebook_kit.faults import Fault


def mark_exercise(
    answer_key: AnswerKey, answer: JudgedAnswer, slots: Sequence[Slot], limits: Limits
) -> Mark:
    exercise, answers = answer_key.exercise, answer.answers
    verdicts, credits = answer.verdicts, answer.credits
    limits, subject = exercise.limits.within(limits), f"Your {exercise.noun}"
    mark = Mark(
        cell=TEST_PREFIX + exercise.name,
        answer_cell=exercise.name,
        kind=exercise.kind,
        title=exercise.title,
        points=exercise.points,
        score=round(sum(answer.earned), 6),
        answer="" if answer.home is None else slots[answer.home].source[:ANSWER_CHARACTERS],
        cases=[
            CaseResult(
                case.label,
                case.points,
                credit.points,
                _fault(verdicts[index], answers),
                _notes(verdicts[index], credit.note),
                next((v.figure for v in verdicts[index] if not answers.banned), None),
            )
            for index, (case, credit) in enumerate(zip(exercise.cases, credits, strict=True))
        ],
    )
    for case in mark.cases:
        if not case.fault and not case.earned:
            case.fault = Fault.UNSUPPORTED
    if mark.score == mark.points:
        return mark
    if answers.banned:
        mark.problem = bans.in_words(answers.banned)
    elif answers.stopped:
        cause = wording.stopped(
            answers.stopped, limits.exercise_seconds, limits, never_ends=answers.never_ends
        )
        mark.problem = f"{subject} {cause}"
    elif errors := answer.errors:
        _explain_error(mark, subject, errors[0], slots, limits)
    if answer.is_complete:
        mark.hint = silently(
            lambda: (
                exercise.diagnose(answer_key, verdicts)
                or exercise.diagnose_code(answer_key, verdicts, mark.answer)
            )
        )
        mark.wrong_results = silently(lambda: wrong_results_digest(answer_key, verdicts))
    return mark


def add_clues(mark: Mark, answer_key: AnswerKey, answer: JudgedAnswer) -> None:
    if mark.score != mark.points and answer.is_complete:
        mark.hint = silently(lambda: answer_key.exercise.clues(answer_key, answer.verdicts))


def _notes(verdicts: Sequence[Verdict], last: str) -> str:
    notes = dict.fromkeys([*(verdict.note for verdict in verdicts), last])
    return " ".join(filter(None, notes))[:500]


def _fault(verdicts: Sequence[Verdict], answers: Answers) -> Fault | None:
    if answers.banned or answers.untouched:
        return Fault.BANNED if answers.banned else Fault.BLANK
    faults = [verdict.fault for verdict in verdicts if verdict.fault]
    return min(faults, key=lambda fault: fault == Fault.CHANGED, default=None)


def point_to_earlier(mark: Mark, exercise: JudgedExercise, marks: Mapping[str, Mark]) -> None:
    """Name the wrong earlier answers that this one is computed from, as they may be the cause."""
    if mark.score == mark.points:
        return
    used = names_read(mark.answer) & set(exercise.earlier)
    used |= exercise.builds_on if exercise.is_value else set()
    earlier = [marks.get(TEST_PREFIX + name) for name in sorted(used)]
    # A function that only misses a corner is unlikely to be the cause.
    enough = 1 if exercise.is_value else 1 - CORNERS_SHARE
    wrong = [
        f"`{m.answer_cell}`"
        for m in earlier
        if m and not m.is_choice and (m.score or 0) < enough * m.points - 1e-6
    ]
    if wrong and mark.attempted:
        advice = f"This uses {' and '.join(wrong)}, which lost marks. Fix that first."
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
        mark.line = quoted_line(slots, errors[0].cell, errors[0].line)
    elif (step := next((s for s in steps if s.stopped), None)) and step.stopped:
        cause = wording.step_stopped(step, limits)
        mark.problem = f"The cell that defines `{name}` {cause}"
    else:
        mark.problem = f"The notebook defines no {exercise.noun} called `{name}`. Was it renamed?"


def _explain_error(
    mark: Mark, subject: str, error: Outcome, slots: Sequence[Slot], limits: Limits
) -> None:
    mark.line = quoted_line(slots, error.cell, error.line)
    if error.error == "MemoryError":
        mark.problem = f"{subject} {wording.stopped(Fault.MEMORY, 0, limits)}"
    elif error.error == "NotImplementedError":
        mark.problem = f"{subject}, or one that it calls, still raises `NotImplementedError`."
        mark.problem += " If your answer is complete, delete the line below."
    else:
        mark.problem = f"{subject} {wording.raised(error.error)}"


def quoted_line(slots: Sequence[Slot], cell: int, line: int) -> str:
    """The text comes from the submitted notebook, never from the student's process."""
    lines = slots[cell].source.split("\n") if 0 <= cell < len(slots) else []
    return f"line {line}: {lines[line - 1].strip()[:200]}" if 0 < line <= len(lines) else ""


def place_error(mark: Mark, answer: JudgedAnswer) -> None:
    """Say that an error came on other inputs, where the failing example raises none."""
    if mark.example and mark.example.fault != Fault.ERROR and tells_of_error(mark, answer):
        raised = wording.raised(answer.errors[0].error)
        mark.problem = f"The example below shows one error. On some other inputs your code {raised}"


def explain_missing_name(
    mark: Mark, answer: JudgedAnswer, steps: Sequence[Step], limits: Limits
) -> None:
    """Blame a NameError on the failed or stopped statement that should have bound the name."""
    if not tells_of_error(mark, answer) or answer.errors[0].error != "NameError":
        return
    if not (found := re.match(r"name '(\w+)'", answer.errors[0].message)):
        return
    for step in reversed(steps[: answer.position]):
        names = cell_names(step.source)
        if found[1] in names.binds | names.imports and (
            cause := wording.what_went_wrong(step, limits)
        ):
            mark.problem, mark.hint, mark.hint_lines = f"`{found[1]}` has no value. {cause}", "", ""
            return


def tells_of_error(mark: Mark, answer: JudgedAnswer) -> bool:
    """Whether the mark's `problem` is the answer's first error."""
    if mark.score == mark.points or answer.answers.banned or answer.answers.stopped:
        return False
    return bool(answer.errors) and answer.errors[0].error not in (
        "MemoryError",
        "NotImplementedError",
    )


def add_rubrics(marks: list[Mark], written: dict[str, Written]) -> None:
    """Give written answers their question and rubric. Feedback must not get the model answer."""
    for mark in marks:
        if exercise := written.get(mark.cell):
            mark.question = exercise.question
            mark.rubric = [Criterion(case.label, case.points) for case in exercise.cases]
