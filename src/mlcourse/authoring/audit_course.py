"""Audit whole assignments: each exercise over many seeds, then its answers in real notebooks."""

import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import zip_longest

from mlcourse.authoring.audit import Finding, audit_exercise
from mlcourse.authoring.leaks import leak_problems
from mlcourse.authoring.timing import time_problems
from mlcourse.authoring.toolkit_cell import released_checks
from mlcourse.course.errors import CourseError
from mlcourse.course.startup import start_quickly
from mlcourse.exercises.compared import Mistake
from mlcourse.exercises.data_files import beside
from mlcourse.exercises.judged import AnswerKey, JudgedExercise
from mlcourse.exercises.loading import adapted, load_exercises
from mlcourse.exercises.places import explained
from mlcourse.exercises.setup_cells import setup_namespace
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.filled_in import submission_of
from mlcourse.judging.judges.local import Judges
from mlcourse.judging.notebook_keys import load_written
from mlcourse.judging.results import Mark

# The form's name, its code, and the mistake that it is, if it is one.
DeclaredAnswer = tuple[str, str, Mistake | None]
_BY_CHANCE = (
    "Its results may vary by chance, as a new network's weights do. If so, seed it in its own "
    "code, as with `torch.manual_seed(0)` or `random_state=0`."
)


def audit_assignments(
    chosen: Sequence[tuple[Assignment, list[JudgedExercise]]],
    seeds: Sequence[int],
    judges: Judges,
    jobs: int,
) -> Iterator[list[Finding]]:
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), start_quickly) as pool:
        for assignment, exercises in chosen:
            tasks = [pool.submit(_audit, assignment, e.name, seeds) for e in exercises]
            in_notebooks = list(_notebook_problems(assignment, exercises, judges))
            findings = [task.result() for task in tasks]
            by_name = {finding.exercise: finding for finding in findings}
            for name, text, is_of_marks in in_notebooks:
                (by_name[name].problems if is_of_marks else by_name[name].weaknesses).append(text)
            for one in load_written(assignment).values():
                findings.append(
                    Finding(assignment.name, one.name, one.points, len(one.cases), 0, 0)
                )
            if findings:
                yield findings


def exercises_of(assignment: Assignment) -> list[JudgedExercise]:
    exercises = load_exercises(assignment.root, assignment.name, assignment.files)
    return adapted(exercises, assignment.adaptation)


def _audit(assignment: Assignment, name: str, seeds: Sequence[int]) -> Finding:
    exercises = exercises_of(assignment)
    (exercise,) = [e for e in exercises if e.name == name]
    with beside(assignment.files), explained(exercise.place):
        namespace = setup_namespace(next(iter(assignment.templates.values())), assignment.name)
        drawn = released_checks(assignment).get(name)
        exercise = exercise.after_setup(lambda: namespace)
        finding = audit_exercise(assignment.name, exercise, seeds, namespace, drawn)
        if drawn:
            finding.problems += leak_problems(name, drawn, exercises, namespace)
        limit = exercise.limits.within(assignment.limits).exercise_seconds
        finding.problems += time_problems(AnswerKey(exercise, seeds[0]), limit)
        return finding


def _declared_answers(exercise: JudgedExercise) -> list[DeclaredAnswer]:
    with explained(exercise.place):
        right: list[DeclaredAnswer] = [
            (form.__name__, exercise.as_answer(form), None) for form in exercise.right_forms
        ]
        return right + [
            (mistake.name, exercise.as_answer(mistake.function, mistake.variants[0]), mistake)
            for mistake in exercise.mistakes
        ]


def _notebook_problems(
    assignment: Assignment, exercises: list[JudgedExercise], judges: Judges
) -> Iterator[tuple[str, str, bool]]:
    """Each with its exercise, and whether it is a wrong mark and not just a missing hint.

    The nth notebook holds the nth declared answer to every exercise. One that builds on others
    has notebooks of its own, in which those are right.
    """
    notebook = next(iter(assignment.templates))
    everything = exercises_of(assignment)
    groups = [[e for e in exercises if not e.builds_on], *([e] for e in exercises if e.builds_on)]
    jobs = []
    for group in filter(None, groups):
        references = {e.name: e.as_answer(e.reference) for e in everything if group[0].builds_on}
        for declared in zip_longest(*map(_declared_answers, group)):
            chosen = {e.name: one for e, one in zip(group, declared, strict=True) if one}
            answers = references | {name: one[1] for name, one in chosen.items()}
            jobs.append((chosen, submission_of(assignment, {notebook: answers})))
    for chosen, graded in judges.grade(assignment, jobs):
        (result,) = graded.results
        if result.review:
            raise CourseError(
                f"{assignment.name}: a notebook of declared answers fails: {result.review}"
            )
        for mark in result.marks:
            if mark.cases and mark.answer_cell in chosen:
                name, _, mistake = chosen[mark.answer_cell]
                if problem := _problem(mark, mistake):
                    is_of_marks = (mistake is None) != (mark.score == mark.points)
                    yield mark.answer_cell, f"in a notebook, {name} {problem}", is_of_marks


def _problem(mark: Mark, mistake: Mistake | None) -> str:
    if mistake is None:
        return "" if mark.score == mark.points else f"loses marks. {mark.problem} {mark.line}"
    if mark.score == mark.points:
        return "keeps full marks"
    if mark.hint.endswith(mistake.hint):
        return ""
    return " ".join(filter(None, ["does not get its own hint.", mark.problem, _BY_CHANCE]))
