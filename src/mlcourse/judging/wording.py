"""How each kind of failure is put to the student."""

import builtins

from mlcourse.course.limits import Limits
from mlcourse.judging.student_session import Step
from mlcourse.notebook_kit.faults import FAULTS, Fault

CONFINEMENT_ERRORS = ("NotAvailable", "PermissionError", "URLError", "gaierror")
_LIBRARY_ERRORS = ("LinAlgError", "AxisError", "ShapeError", "UFuncTypeError", *CONFINEMENT_ERRORS)


def stopped(
    fault: Fault, seconds: float, limits: Limits, memory_mb: int = 0, never_ends: bool = False
) -> str:
    """The rest of a sentence that begins with what was running."""
    if fault == Fault.TIMEOUT:
        limit = f"{FAULTS[fault]} (the limit is {seconds:g} s of CPU time)"
        if never_ends:
            return f"{limit}. It seems never to end: check the condition of each `while` loop."
        return f"{limit}. It is too slow: look for work that you can leave out or do only once."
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
    limit = ": in grading, code has no other processes, no network and no files but its own"
    return f"raised {error_name(name)}{limit * (name in CONFINEMENT_ERRORS)}."


def error_name(name: str) -> str:
    """Only a well-known name is repeated, since an invented one could spell out hidden inputs."""
    known = getattr(builtins, name, None) if name.isidentifier() else None
    is_builtin = isinstance(known, type) and issubclass(known, BaseException)
    return f"`{name}`" if is_builtin or name in _LIBRARY_ERRORS else "an error"
