"""Keep a mistake in `--to` from overwriting the course, or from publishing grades and answers."""

from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course

_STEPS = ("source", "release", "submitted", "autograded")
_FOLDERS = ("solutions", "grader_tests", "attempts", "archive", ".mlcourse")
_OTHER_KINDS = (".db", ".py", ".ipynb", ".md", ".toml", ".xlsx", ".xls", ".csv", ".zip", ".html")


def check_target(course: Course, path: Path, suffix: str) -> None:
    given = path.suffix.lower()
    if given != suffix and (given in _OTHER_KINDS or (path.exists() and not path.is_file())):
        raise CourseError(f"refusing to write {path}: give a file name that ends in {suffix}")
    steps = [getattr(course.directory, f"{step}_directory") for step in _STEPS]
    for folder in (*steps, *_FOLDERS):
        if path.resolve().is_relative_to((course.root / folder).resolve()):
            raise CourseError(f"refusing to write {path}: choose a place outside {folder}/")
