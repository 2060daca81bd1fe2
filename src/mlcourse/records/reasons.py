"""Why a score is not final. A reason is for the instructor, and names the step that clears it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from mlcourse.course.listing import listing

SHOWN_NAMES = 8
_STEP = re.compile(r"; [^;]*$")


class Cause(StrEnum):
    NEWER_WORK = "newer_work"
    NEWER_TESTS = "newer_tests"
    NOT_RUN = "not_run"
    NO_TIME = "no_time"
    OLD_MARK = "old_mark"
    UNMARKED = "unmarked"
    DUE_DATE = "due_date"


FOR_A_MARKER = (Cause.OLD_MARK, Cause.UNMARKED)


@dataclass(frozen=True)
class Review:
    cause: Cause
    reason: str


def to_grade(cause: Cause, change: str, *steps: str) -> Review:
    """`steps` come before grading again. Those that are empty are left out."""
    return Review(
        cause, f"{change}; {', then '.join([*filter(None, steps), 'run `mlcourse grade`'])}"
    )


def no_time(problem: str) -> Review:
    return Review(Cause.NO_TIME, f"{problem}; correct that in submitted/ and run `mlcourse grade`")


def not_run(problem: str, retry: bool) -> Review:
    step = (
        "run `mlcourse grade` again"
        if retry
        else "correct that in submitted/ or in the settings and run `mlcourse grade`"
    )
    return Review(Cause.NOT_RUN, f"{problem}; {step}, or mark every cell in Formgrader")


def unmarked(cells: Sequence[str]) -> Review:
    step = "enter it in Formgrader, on the class server or with `mlcourse marks`"
    return Review(Cause.UNMARKED, f"no mark yet for {some(cells)}; {step}")


def old_mark(cell: str, change: str, mark: float | None, extra_credit: float | None) -> Review:
    """Formgrader offers Resolve only beside a mark, and saves a box only when it changes."""
    given = [f"the mark of {mark:g}"] if mark is not None else []
    given += [f"extra credit of {extra_credit:g}"] if extra_credit else []
    step = (
        "empty the extra credit box and leave it, then enter what still holds"
        if mark is None
        else "press Resolve to keep the mark, or change it"
    )
    return Review(
        Cause.OLD_MARK,
        f"{cell} was given {' and '.join(given)} before its {change} changed; "
        f"mark it again, or in Formgrader {step}",
    )


def without_step(reason: str) -> str:
    """For a page, which offers steps of its own."""
    return ". Also, ".join(_STEP.sub("", one) for one in reason.split(". Also, "))


def together(reviews: Sequence[Review]) -> Review | None:
    if not reviews:
        return None
    return Review(reviews[0].cause, ". Also, ".join(review.reason for review in reviews))


def some(names: Sequence[str]) -> str:
    return listing(names, SHOWN_NAMES)
