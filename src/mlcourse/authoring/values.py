"""Compare the figures that the reading states with those that the solutions compute."""

import csv
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mlcourse.course.adaptation import Adaptation
from mlcourse.course.adapting.adapt import adapted_notebooks
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.exercises.base import BaseExercise, Case, quietly
from mlcourse.exercises.data_files import beside, data_files
from mlcourse.exercises.loading import load_exercises, load_values
from mlcourse.exercises.places import explain
from mlcourse.exercises.stated import Value

TABLE = Path("grader_tests", "stated_values.csv")


@dataclass(frozen=True)
class Comparison:
    id: str
    stated: str
    computed: str
    origin: str
    agrees: bool


def compare_values(course: Course, wanted: Sequence[str] = ()) -> tuple[list[Comparison], int]:
    """The rows of these assignments, or else all, and how many are of exercises left out."""
    root, assignments = course.root, course.assignments(wanted)
    try:
        with (root / TABLE).open(encoding="utf-8-sig", newline="") as file:
            rows = {row["id"]: (row["stated"], row["accept"]) for row in csv.DictReader(file)}
    except (OSError, KeyError, UnicodeError) as error:
        raise CourseError(f"{TABLE} must be a CSV with id, stated and accept: {error!r}") from error
    values, left_out = {}, set()
    for name in assignments:
        gone = [Adaptation.of(book).left_out for book in adapted_notebooks(course, name).values()]
        files = data_files(course.path("source", name))
        for value in _values(root, name, files):
            values[value.id] = replace(value, compute=partial(_computed, value.compute, files))
            if any(value.origin in names for names in gone):
                left_out.add(value.id)
    if unknown := sorted(set(values) - set(rows)):
        raise CourseError(f"{TABLE} has no row for {', '.join(unknown)}")
    chosen = [key for key in rows if key not in left_out and (key in values or not wanted)]
    return [_compare(key, *rows[key], values.get(key)) for key in chosen], len(left_out)


def _computed(compute: Callable[[], Any], files: Mapping[str, bytes]) -> Any:
    with beside(files):
        return compute()


def _values(root: Path, assignment: str, files: Mapping[str, bytes]) -> Iterator[Value]:
    yield from load_values(root, assignment, files)
    for exercise in load_exercises(root, assignment, files):
        for case in exercise.cases:
            for key in case.stated:
                yield Value(key, exercise.name, partial(_read, exercise, case, key))


def _read(exercise: BaseExercise, case: Case, key: str) -> Any:
    trials = case.draw(np.random.default_rng(0))
    return case.stated[key](*(exercise.reference(*trial.args, **trial.kwargs) for trial in trials))


def _compare(key: str, stated: str, accept: str, value: Value | None) -> Comparison:
    if value is None:
        return Comparison(key, stated, "nothing computes it", "", False)
    try:
        with quietly():
            numbers = np.ravel(np.asarray(value.compute(), dtype=float)).tolist()
        verdict = agrees(stated, accept, numbers)
    except Exception as error:
        return Comparison(key, stated, explain(error), value.origin, False)
    return Comparison(key, stated, " ".join(f"{n:.6g}" for n in numbers), value.origin, verdict)


def agrees(stated: str, accept: str, numbers: list[float]) -> bool:
    """`accept` is empty for the printed precision, `exact`, or a band `low..high`."""
    if ".." in accept:
        low, high = map(float, accept.split(".."))
        return len(numbers) == 1 and low <= numbers[0] <= high
    figures = re.sub(r"about|[%,]", "", stated).split()
    return len(figures) == len(numbers) and all(
        _figure_agrees(figure, number, accept == "exact")
        for figure, number in zip(figures, numbers, strict=True)
    )


def _figure_agrees(figure: str, number: float, exact: bool) -> bool:
    if figure in ("nan", "inf"):
        return str(number) == figure
    if exact:
        return math.isclose(number, Fraction(figure), rel_tol=1e-8, abs_tol=1e-10)
    last_place = Decimal(1).scaleb(int(Decimal(figure).as_tuple().exponent))
    return math.isfinite(number) and abs(Decimal(number) - Decimal(figure)) <= last_place / 2
