"""Tell the student and the instructor which cells did not run to their end."""

from mlcourse.judging import wording
from mlcourse.judging.student_session import Step
from mlcourse.limits import Limits
from mlcourse.runner.outputs import CUT_NOTE


def run_notes(steps: list[Step], limits: Limits) -> list[str]:
    notes = []
    for step in steps:
        if step.manner.test:
            continue
        opening = step.source.strip().split("\n")[0][:50].replace("`", "'")
        cell = f"The cell that begins `{opening}`"
        errors = [e for e in step.errors if e.error != "NotImplementedError"]
        if step.stopped:
            cause = wording.stopped(step.stopped, step.seconds, limits, step.memory_mb)
            notes.append(f"{cell} {cause} Grading went on without that part.")
        elif errors:
            notes.append(f"{cell} {wording.raised(errors[0].error)} Grading went on.")
        if any(map(_was_cut, step.outputs)):
            notes.append(f"{cell} printed too much, and its output was cut. That costs no marks.")
    return notes[:12]


def _was_cut(output: object) -> bool:
    match output:
        case [_, str(text)]:
            return text.endswith(CUT_NOTE)
    return False
