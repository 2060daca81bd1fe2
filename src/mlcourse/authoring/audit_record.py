"""Which exercises have passed the audit as they are now. The file is meant to be committed."""

import json
from collections.abc import Sequence
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.course.files import write_atomically
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.exercise_digests import exercise_digests
from mlcourse.judging.provenance import sha256, versions

RECORD = "grader_tests/audited.json"


class AuditRecord:
    """An entry holds while the exercise, the grader and its libraries stay the same."""

    def __init__(self, root: Path, seeds: int) -> None:
        self._path, self._seeds = root / RECORD, seeds
        self._now: dict[str, str] = {}
        try:
            stored = json.loads(self._path.read_bytes()) if self._path.exists() else {}
            self._passed = {name: (int(n), digest) for name, (n, digest) in stored.items()}
        except (ValueError, TypeError, AttributeError) as error:
            raise CourseError(f"{RECORD} is damaged; delete it to audit everything") from error

    def changed(
        self, assignment: Assignment, exercises: Sequence[JudgedExercise]
    ) -> list[JudgedExercise]:
        digests, found = exercise_digests(assignment, exercises), []
        for exercise in exercises:
            name = f"{assignment.name}/{exercise.name}"
            self._now[name] = sha256(json.dumps([digests[exercise.name], versions()]))[:16]
            seeds, digest = self._passed.get(name, (0, ""))
            found += [exercise] * (seeds < self._seeds or digest != self._now[name])
        return found

    def add(self, assignment: str, exercise: str) -> None:
        if (name := f"{assignment}/{exercise}") not in self._now:
            return  # A written answer, which costs nothing to look at again.
        self._passed[name] = self._seeds, self._now[name]
        lines = [f" {json.dumps(n)}: {json.dumps(self._passed[n])}" for n in sorted(self._passed)]
        write_atomically(self._path, "{\n" + ",\n".join(lines) + "\n}\n")
