"""Import an assignment's declarations from a course folder, and adapt them to its settings."""

import inspect
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.errors import CourseError
from mlcourse.course.naming import TEST_PREFIX, declaration_files, module_of
from mlcourse.exercises.base import BaseExercise
from mlcourse.exercises.course_code import course_code
from mlcourse.exercises.data_files import data_files
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.places import Misdeclared, explained
from mlcourse.exercises.stated import Value

Kind = TypeVar("Kind", bound=BaseExercise)
# Those beside the notebook. None stands for the ones in the assignment's folder in source/.
Files = Mapping[str, bytes] | None


def load_declared(root: Path, assignment: str, files: Files = None) -> list[BaseExercise]:
    """An assignment's exercises, if any: in one module's order, or else their references'."""
    found = [item for item in _items(root, assignment, files) if isinstance(item, BaseExercise)]
    if len(declaration_files(root, module_of(root, assignment))) > 1:
        found.sort(key=lambda exercise: inspect.getsourcelines(exercise.reference)[1])
    earlier: dict[str, BaseExercise] = {}
    for exercise in found:
        if twin := earlier.get(exercise.name):
            raise Misdeclared(f"{exercise.place}: {twin.name} is declared at {twin.place} too")
        if isinstance(exercise, JudgedExercise):
            exercise.secrets = [one.reference for one in found]
            exercise.earlier = {n: e for n, e in earlier.items() if isinstance(e, JudgedExercise)}
        earlier[exercise.name] = exercise
    return found


def load_exercises(root: Path, assignment: str, files: Files = None) -> list[JudgedExercise]:
    """Those that the judge marks."""
    declared = load_declared(root, assignment, files)
    return [one for one in declared if isinstance(one, JudgedExercise)]


def load_values(root: Path, assignment: str, files: Files = None) -> list[Value]:
    return [item for item in _items(root, assignment, files) if isinstance(item, Value)]


def _items(root: Path, assignment: str, files: Files) -> list[Any]:
    paths = declaration_files(root, name := module_of(root, assignment))
    if len({path.parent for path in paths}) > 1:
        raise CourseError(f"grader_tests/ has both {name}.py and {name}/; keep one of them")
    if not paths:
        return []
    code = course_code(root, data_files(root / "source" / assignment) if files is None else files)
    items: dict[int, Any] = {}
    for path in (path.relative_to(root) for path in paths):
        with explained(path.as_posix()):
            module = code.module(".".join(path.with_suffix("").parts))
        items |= {id(item): item for item in vars(module).values()}
    return list(items.values())


def adapted(exercises: Iterable[Kind], adaptation: Adaptation) -> list[Kind]:
    kept = []
    for exercise in (one for one in exercises if one.name not in adaptation.left_out):
        # Points stand on an exercise's answer if a person marks that, and else on its test.
        cells = exercise.name, TEST_PREFIX + exercise.name
        points = next(filter(None, map(adaptation.points.get, cells)), None)
        kept.append(exercise.worth(points) if points else exercise)
    return kept
