"""Make an attempt of work, whichever way it came."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import Notebook
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.align import align
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import (
    NotHandedIn,
    NotRead,
    Submission,
    read_submission,
)
from mlcourse.records.attempts import Attempt, Route, staging, store
from mlcourse.records.blank import has_no_answers


class NotGradable(CourseError):
    pass


def add_attempt(
    course: Course,
    attempt: Attempt,
    templates: Mapping[str, Notebook],
    fill: Callable[[Path], None],
) -> Attempt:
    """`fill` writes its files into a folder. The attempt gets its row from `filing.settle`."""
    with staging(course, attempt.assignment, attempt.student) as staged:
        fill(staged)
        submission = read_submission(list_folder(staged), templates, course.settings.limits)
        is_blank = has_no_answers(course, attempt.assignment, submission, templates)
        if attempt.route == Route.SERVER:
            require_gradable(submission, templates)
            if is_blank:
                raise NotGradable(
                    "This notebook has no answers. It may be the one that you downloaded. "
                    "Save your work, and choose the file that holds it."
                )
        return store(course, replace(attempt, is_blank=is_blank), staged)


def require_gradable(submission: Submission, templates: Mapping[str, Notebook]) -> None:
    try:
        for name, found in submission.notebooks.items():
            if isinstance(found, NotRead):
                raise Unreadable(found.cause)
            if isinstance(found, NotHandedIn):
                raise Unreadable(
                    f"{name}.ipynb is missing. An attempt replaces the whole of the last one, "
                    "so send every notebook, even one that you have not begun"
                )
            align(found, templates[name])
    except Unreadable as problem:
        raise NotGradable(f"This cannot be graded: {problem}".rstrip(".?") + ".") from problem
