"""Say in one line where in solutions/ or grader_tests/ something is wrong."""

import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

from mlcourse.course.errors import CourseError
from mlcourse.course.naming import PACKAGES
from mlcourse.exercises.course_code import as_spelt, is_course_module

_IN_COURSE = re.compile(rf".*/((?:{'|'.join(PACKAGES)})/.*)")


class Misdeclared(CourseError):
    """A fault in the course's code. Its message begins with the file and the line."""

    def __init__(self, text: str) -> None:
        super().__init__(as_spelt(" ".join(text.split())).removeprefix(": "))


def calling_place() -> str:
    """The line of the course's code that is running, as `grader_tests/quiz/mean.py:12`."""
    return _first_place(traceback.walk_stack(sys._getframe()))


def explain(error: BaseException, place: str = "") -> str:
    """The error in one line. `place` is for one that did not pass through the course's code."""
    if isinstance(error, Misdeclared):
        return str(error)
    place = _first_place(reversed(list(traceback.walk_tb(error.__traceback__)))) or place
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, CourseError):
        cause = str(error)
    elif isinstance(error, SyntaxError) and (path := _IN_COURSE.fullmatch(error.filename or "")):
        place, cause = f"{path[1]}:{error.lineno}", f"{type(error).__name__}: {error.msg}"
    return str(Misdeclared(f"{place}: {cause}"))


@contextmanager
def explained(place: str = "") -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise Misdeclared(explain(error, place)) from error


def _first_place(frames: Iterable[tuple[FrameType, int]]) -> str:
    for frame, line in frames:
        path = _IN_COURSE.fullmatch(frame.f_code.co_filename)
        if path and is_course_module(frame.f_globals.get("__name__")):
            return f"{path[1]}:{line}"
    return ""
