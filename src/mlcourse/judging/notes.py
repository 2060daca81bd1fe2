"""Tell the student and the instructor which cells did not run to their end."""

import re

from mlcourse.course.limits import Limits
from mlcourse.judging import wording
from mlcourse.judging.student_session import Step
from mlcourse.sandbox.runner.outputs import CUT_NOTE


def run_notes(steps: list[Step], limits: Limits) -> list[str]:
    notes = []
    for step in (step for step in steps if not step.options.test):
        if cause := what_went_wrong(step, limits):
            notes.append(f"{cause} Grading went on{' without that part' if step.stopped else ''}.")
        if any(map(_was_cut, step.outputs)):
            cell = _named(step)
            notes.append(f"{cell} printed too much, and its output was cut. That costs no marks.")
    return notes[:12]


def what_went_wrong(step: Step, limits: Limits) -> str:
    """A sentence, or nothing if the cell ran to its end."""
    if step.stopped:
        return f"{_named(step)} {wording.step_stopped(step, limits)}"
    errors = [error for error in step.errors if error.error != "NotImplementedError"]
    if not errors:
        return ""
    module = re.fullmatch(r"No module named '([\w.]+)'", errors[0].message)
    if module and module[1] in step.source:
        return f"{_named(step)} imports `{module[1]}`, which grading does not have."
    return f"{_named(step)} {wording.raised(errors[0].error)}"


def _named(step: Step) -> str:
    opening = step.source.strip().split("\n")[0][:50].replace("`", "'")
    return f"The cell that begins `{opening}`"


def _was_cut(output: object) -> bool:
    match output:
        case [_, str(text)]:
            return text.endswith(CUT_NOTE)
    return False
