"""Choose which cells of a repaired notebook are run, in what order and in what manner."""

from mlcourse.course.limits import OwnLimits
from mlcourse.course.naming import SUMMARY, TEST_PREFIX, is_setup
from mlcourse.course.notebooks import is_illustration
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.dependencies import Dependencies
from mlcourse.judging.notebook_keys import NotebookKey
from mlcourse.judging.repair.align import Slot, defined_names
from mlcourse.judging.student_session import Step
from mlcourse.sandbox.runner.statements import RunOptions


def choose_steps(
    assignment: Assignment,
    name: str,
    key: NotebookKey,
    slots: list[Slot],
    dependencies: Dependencies,
    checks: dict[str, int],
) -> list[Step]:
    """Ordinary tests and variables may depend on any cell, so with them every cell runs.

    Otherwise a figure, which is slow, runs only if the student's code reads a name that it sets.
    `checks` has the slot of each answer's check.
    """
    hidden = assignment.ordinary_tests[name]
    as_kernel = bool(hidden) or not key.answer_keys
    seconds = assignment.ordinary_cell_seconds if as_kernel else assignment.limits.cell_seconds
    steps: list[Step] = []
    values = {exercise.name: exercise.limits for exercise in key.exercises if exercise.is_value}
    runs_all = as_kernel or bool(values) or assignment.run_illustrations
    shown = set() if runs_all else dependencies.figures_read(checks)
    scored = [exercise.name for exercise in key.exercises if exercise.is_scored]
    tuning = {slot for one in scored for slot in dependencies.read_by_answer(one, checks[one])}
    if scored:
        tuning |= shown  # A lab's figures fit the student's models, often many times.

    def add(index: int, source: str, answer_to: str = "", **options: bool) -> None:
        chosen = RunOptions(answer_to=answer_to, as_kernel=as_kernel, **options)
        # A variable's work is done in the cell that binds it, wherever the student has put that.
        own = [values[n] for n in values if n == answer_to or n in defined_names(source)]
        limits = own[0] if own else OwnLimits()
        usual = max(seconds, assignment.limits.tuning_seconds) if index in tuning else seconds
        steps.append(Step(index, source, limits.seconds or usual, chosen, limits.memory_mb))

    for index, slot in enumerate(slots):
        source = hidden.get(slot.grade_id, slot.source)
        if slot.kind != "code" or slot.grade_id in key.answer_keys or not source.strip():
            continue
        if slot.grade_id == SUMMARY:
            continue  # The checks that it sums up are not run.
        if slot.released and "skip-execution" in slot.released["metadata"].get("tags", ()):
            continue
        if slot.role == "test":
            add(index, source, test=True, every_magic=not key.answer_keys)
        elif slot.answered_in and TEST_PREFIX + slot.grade_id not in key.answer_keys:
            # An ordinary test runs in its place, so an answer typed below must run before it.
            home = next(i for i, other in enumerate(slots) if other is slot.answered_in)
            add(index, source, only_new=home < index)
            if home > index:
                add(home, slot.answered_in.source)
        elif not key.answer_keys:
            add(index, source, only_new=slot.replaced, every_magic=bool(slot.released))
        else:
            illustrate = runs_all or index in shown
            if not slot.untouched or _runs_untouched(slot, key, bool(steps), illustrate):
                add(index, source, slot.grade_id, keep_going=True, illustrate=illustrate)
    return steps


def _runs_untouched(
    slot: Slot, key: NotebookKey, after_student_code: bool, illustrations: bool
) -> bool:
    if is_setup(slot.grade_id):
        # It has run in the zygote, but the student's code may have undone it since.
        return after_student_code
    if not slot.released or TEST_PREFIX + slot.grade_id in key.answer_keys:
        return False
    return illustrations or not is_illustration(slot.released)
