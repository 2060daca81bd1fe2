"""Work out an assignment's answers, rubrics and set-up code, once for the whole class."""

from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.course.limits import MB, Limits
from mlcourse.course.naming import TEST_PREFIX, is_setup, question_subject
from mlcourse.course.notebooks import Notebook, grade_id, points_of, role
from mlcourse.exercises.data_files import beside
from mlcourse.exercises.judged import AnswerKey, JudgedExercise
from mlcourse.exercises.loading import adapted, load_declared, load_exercises
from mlcourse.exercises.setup_cells import setup_namespace
from mlcourse.exercises.written import Written
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.exercise_digests import exercise_digests
from mlcourse.sandbox.scratch import MAX_ENTRIES


@dataclass
class NotebookKey:
    """The answers to one notebook, worked out once for the whole class."""

    answer_keys: dict[str, AnswerKey] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    prelude: list[str] = field(default_factory=list)
    banned: list[str] = field(default_factory=list)
    symbols: list[tuple[str, str]] = field(default_factory=list)
    written: dict[str, Written] = field(default_factory=dict)
    # Found when a student first opens a withheld file.
    opened_by_reference: set[str] | None = None

    @property
    def exercises(self) -> list[JudgedExercise]:
        return [answer_key.exercise for answer_key in self.answer_keys.values()]

    def seconds_in_all(self, limits: Limits) -> float:
        """The time that exercises declare, and one search's, come on top of the course's limit."""
        declared = sum(exercise.limits.seconds for exercise in self.exercises)
        is_scored = any(exercise.is_scored for exercise in self.exercises)
        return limits.submission_seconds + declared + (limits.tuning_seconds if is_scored else 0)


def make_keys(assignment: Assignment) -> dict[str, NotebookKey]:
    _require_runnable(assignment)
    declared = {
        grade_id(cell): points_of(cell)
        for name, template in assignment.templates.items()
        for cell in template["cells"]
        if role(cell) == "test" and cell["cell_type"] == "code"
        if grade_id(cell) not in assignment.ordinary_tests[name]
    }
    loaded = load_exercises(assignment.root, assignment.name, assignment.files) if declared else []
    loaded = adapted(loaded, assignment.adaptation)
    exercises = {TEST_PREFIX + exercise.name: exercise for exercise in loaded}
    questions = _released_questions(assignment)
    written = load_written(assignment) if declared or questions else {}
    if declared | questions != {name: one.points for name, one in (exercises | written).items()}:
        raise CourseError(
            f"the exercises or points of {assignment.name} have changed since it was released; "
            f"run `mlcourse release {assignment.name}`"
        )
    with beside(assignment.files) if exercises and assignment.files else nullcontext():
        keys = {n: _key(t, exercises, assignment) for n, t in assignment.templates.items()}
    return {name: replace(key, written=written) for name, key in keys.items()}


def _require_runnable(assignment: Assignment) -> None:
    for name, template in assignment.templates.items():
        language = template["metadata"].get("kernelspec", {}).get("language", "python")
        if not language.lower().startswith("python"):
            raise CourseError(
                f"{assignment.name}: {name}.ipynb is in {language}, and only Python can be graded"
            )
    size, limit = sum(map(len, assignment.files.values())) / MB, assignment.limits.disk_mb
    if size > limit or len(assignment.files) > MAX_ENTRIES:
        raise CourseError(
            f"{assignment.name}: its {len(assignment.files)} files take {size:.0f} MB, and there "
            f"is room for {MAX_ENTRIES} files in c.Grader.disk_mb, which is {limit}"
        )


def _key(
    template: Notebook, exercises: dict[str, JudgedExercise], assignment: Assignment
) -> NotebookKey:
    @cache
    def namespace() -> dict[str, Any]:
        with beside(assignment.files):
            return setup_namespace(template, assignment.name)

    code = [cell for cell in template["cells"] if cell["cell_type"] == "code"]
    key = NotebookKey()
    for name in filter(exercises.__contains__, map(grade_id, code)):
        key.answer_keys[name] = AnswerKey(exercises[name].after_setup(namespace), assignment.seed)
    key.digests = exercise_digests(assignment, key.exercises) if key.answer_keys else {}
    key.banned = sorted({ban for exercise in key.exercises for ban in exercise.banned})
    key.symbols = sorted({one for exercise in key.exercises for one in exercise.given_symbols()})
    # A variable's stub raises at once, and a function's only when it is called.
    stubs = {exercise.name for exercise in key.exercises if not exercise.is_value}
    for cell in code if key.answer_keys else ():
        if is_setup(grade_id(cell)) or grade_id(cell) in stubs:
            key.prelude.append(cell["source"])
    return key


def _released_questions(assignment: Assignment) -> dict[str, float]:
    """The points of each, by the id of its answer cell."""
    cells = [cell for template in assignment.templates.values() for cell in template["cells"]]
    asked = {question_subject(grade_id(cell), cell["source"]) for cell in cells}
    return {
        grade_id(c): points_of(c) for c in cells if role(c) == "manual" and grade_id(c) in asked
    }


def load_written(assignment: Assignment) -> dict[str, Written]:
    declared = load_declared(assignment.root, assignment.name, assignment.files)
    written = [one for one in declared if isinstance(one, Written)]
    return {one.name: one for one in adapted(written, assignment.adaptation)}
