"""How each kind of failure is put to the student."""

import builtins
import re

from mlcourse.course.limits import Limits
from mlcourse.judging.student_session import Step
from mlcourse.notebook_kit.faults import FAULTS, Fault
from mlcourse.sandbox.runner.outputs import CUT_NOTE

CONFINEMENT_ERRORS = ("NotAvailable", "PermissionError", "URLError", "gaierror")
_LIBRARY_ERRORS = ("LinAlgError", "AxisError", "ShapeError", "UFuncTypeError", *CONFINEMENT_ERRORS)


def stopped(
    fault: Fault, seconds: float, limits: Limits, memory_mb: int = 0, never_ends: bool = False
) -> str:
    """The rest of a sentence that begins with what was running."""
    if fault == Fault.TIMEOUT:
        limit = f"{FAULTS[fault]} (the limit is {seconds:g} s of CPU time)"
        if never_ends:
            return f"{limit}. It seems to run forever: check the condition of each `while` loop."
        return f"{limit}. It is too slow: look for work that you can remove or do only once."
    details = {
        Fault.STALLED: f" (the limit is {limits.wall_seconds:g} s asleep or blocked).",
        Fault.MEMORY: f" (the limit is {memory_mb or limits.memory_mb} MB).",
        Fault.THREADS: f" (the limit is {limits.threads}).",
        Fault.DISK: f" (the limit is {limits.disk_mb} MB).",
        Fault.OVERSIZED: f" (the limit is {limits.reply_mb} MB).",
    }
    return FAULTS[fault] + details.get(fault, ".")


def step_stopped(step: Step, limits: Limits) -> str:
    assert step.stopped
    return stopped(step.stopped, step.seconds, limits, step.memory_mb, step.never_ends)


def raised(name: str) -> str:
    """The rest of a sentence that begins with what was running."""
    limit = ": in grading, code cannot use other processes, the network or files outside its folder"
    return f"raised {error_name(name)}{limit if name in CONFINEMENT_ERRORS else ''}."


def error_name(name: str) -> str:
    """The name to show: only a well-known one, since an invented one could spell out inputs."""
    known = getattr(builtins, name, None) if name.isidentifier() else None
    is_builtin = isinstance(known, type) and issubclass(known, BaseException)
    return f"`{name}`" if is_builtin or name in _LIBRARY_ERRORS else "an error"


def run_notes(steps: list[Step], limits: Limits) -> list[str]:
    notes = []
    for step in (step for step in steps if not step.options.test):
        if cause := what_went_wrong(step, limits):
            notes.append(
                f"{cause} Grading continued{' without that part' if step.stopped else ''}."
            )
        if any(map(_was_cut, step.outputs)):
            cell = _named(step)
            notes.append(
                f"{cell} printed too much, and its output was shortened. That costs no marks."
            )
    return notes[:12]


def what_went_wrong(step: Step, limits: Limits) -> str:
    """A sentence, or nothing if the cell ran to its end."""
    if step.stopped:
        return f"{_named(step)} {step_stopped(step, limits)}"
    errors = [error for error in step.errors if error.error != "NotImplementedError"]
    if not errors:
        return ""
    module = re.fullmatch(r"No module named '([\w.]+)'", errors[0].message)
    if module and module[1] in step.source:
        return f"{_named(step)} imports `{module[1]}`, which grading does not have."
    return f"{_named(step)} {raised(errors[0].error)}"


def _named(step: Step) -> str:
    opening = step.source.strip().split("\n")[0][:50].replace("`", "'")
    return f"The cell that begins `{opening}`"


def _was_cut(output: object) -> bool:
    match output:
        case [_, str(text)]:
            return text.endswith(CUT_NOTE)
    return False
