"""Import an assignment's declarations from a course folder."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlcourse.errors import CourseError
from mlcourse.exercises.base import BaseExercise
from mlcourse.exercises.course_code import PACKAGES, as_spelt, course_code
from mlcourse.exercises.stated import Value
from mlcourse.naming import declaration_files, module_of


def load_exercises(root: Path, assignment: str) -> list[BaseExercise]:
    """In the order of one module, or else of their references. An ordinary assignment has none."""
    found = [item for item in _declared(root, assignment) if isinstance(item, BaseExercise)]
    if len(declaration_files(root, module_of(root, assignment))) > 1:
        found.sort(key=lambda exercise: exercise.reference.__code__.co_firstlineno)
    return found


def load_values(root: Path, assignment: str) -> list[Value]:
    return [item for item in _declared(root, assignment) if isinstance(item, Value)]


def _declared(root: Path, assignment: str) -> list[Any]:
    paths = declaration_files(root, name := module_of(root, assignment))
    if len({path.parent for path in paths}) > 1:
        raise CourseError(f"grader_tests/ has both {name}.py and {name}/; keep one of them")
    if not paths:
        return []
    code = course_code(root)
    with explained(root):
        modules = [code.module(".".join(p.relative_to(root).with_suffix("").parts)) for p in paths]
    return list({id(item): item for module in modules for item in vars(module).values()}.values())


@contextmanager
def explained(root: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise CourseError(explain(error, root)) from error


def explain(error: BaseException, root: Path) -> str:
    """One line for an error in the course's own code, with the place."""
    folders = tuple(str(root / name) for name in PACKAGES)
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(folders)
    ]
    place = f"{Path(frames[-1].filename).relative_to(root)}:{frames[-1].lineno}: " if frames else ""
    return as_spelt(f"{place}{type(error).__name__}: {error}")
