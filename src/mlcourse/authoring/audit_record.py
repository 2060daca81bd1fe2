"""Which exercises have passed the audit as they are now. The file is meant to be committed."""

import json
import platform
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path

import mlcourse
from mlcourse.authoring.toolkit_cell import released_checks
from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import CONFIG_FILE, Course
from mlcourse.course.naming import PACKAGES
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.places import explained
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.exercise_digests import exercise_digests
from mlcourse.judging.provenance import digest_of, sha256

RECORD = "grader_tests/audited.json"


class AuditRecord:
    """An entry holds while the exercise, the settings and all code around it stay the same."""

    def __init__(self, course: Course, seeds: int, sandbox: bool, strict: bool) -> None:
        self._path, self._seeds = course.root / RECORD, seeds
        self._surroundings = [_surroundings(course), sandbox, strict]
        self._now: dict[str, str] = {}
        try:
            stored = json.loads(self._path.read_bytes()) if self._path.exists() else {}
            self._passed = {name: (int(n), digest) for name, (n, digest) in stored.items()}
        except (ValueError, TypeError, AttributeError) as error:
            raise CourseError(f"{RECORD} is damaged; delete it to audit everything") from error

    def changed(
        self, assignment: Assignment, exercises: Sequence[JudgedExercise]
    ) -> list[JudgedExercise]:
        digests, checks = exercise_digests(assignment, exercises), released_checks(assignment) or {}
        # An exercise may build on another's solution, and its checks may give one away.
        shared = [self._surroundings, [_right_answers(exercise) for exercise in exercises]]
        found = []
        for exercise in exercises:
            name = f"{assignment.name}/{exercise.name}"
            key = [digests[exercise.name], repr(checks.get(exercise.name)), shared]
            self._now[name] = sha256(json.dumps(key))[:16]
            seeds, digest = self._passed.get(name, (0, ""))
            if seeds < self._seeds or digest != self._now[name]:
                found.append(exercise)
        return found

    def add(self, assignment: str, exercise: str) -> None:
        if (name := f"{assignment}/{exercise}") not in self._now:
            return  # A written answer, which costs nothing to look at again.
        self._passed[name] = self._seeds, self._now[name]
        lines = [f" {json.dumps(n)}: {json.dumps(self._passed[n])}" for n in sorted(self._passed)]
        write_atomically(self._path, "{\n" + ",\n".join(lines) + "\n}\n")


def _right_answers(exercise: JudgedExercise) -> list[str]:
    with explained(exercise.place):
        return [exercise.as_answer(form) for form in (exercise.reference, *exercise.right_forms)]


def _surroundings(course: Course) -> list[object]:
    """The grader, Python, each installed package, the instructor's own modules and the settings."""
    home, root = Path(mlcourse.__file__).parent, course.root
    grader = [*home.rglob("*.py"), *home.rglob("*.txt")]
    packages = [path.parent for path in root.glob("*/__init__.py")]
    own = [path for path in root.glob("*.py") if path.name != CONFIG_FILE]
    own += [path for one in packages if one.name not in PACKAGES for path in one.rglob("*.py")]
    return [
        _digest_below(home, [path for path in grader if not path.is_relative_to(home / "bundled")]),
        platform.python_version_tuple()[:2],
        sorted({f"{package.name}=={package.version}" for package in distributions()}),
        _digest_below(root, own),
        repr(sorted(course.settings.trait_values(config=True).items())),
    ]


def _digest_below(folder: Path, paths: list[Path]) -> str:
    return digest_of({str(path.relative_to(folder)): path.read_bytes() for path in sorted(paths)})
