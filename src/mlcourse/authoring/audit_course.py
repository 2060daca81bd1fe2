"""Audit whole assignments: each exercise over many seeds, then its answers in real notebooks."""

import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import zip_longest
from pathlib import Path

from mlcourse.adaptation import Adaptation
from mlcourse.authoring.audit import Finding, audit_exercise
from mlcourse.authoring.refresh import setup_namespace
from mlcourse.authoring.sources import as_answer
from mlcourse.batch.judges import Judges
from mlcourse.batch.proof import submission_of
from mlcourse.errors import CourseError
from mlcourse.exercises.adapting import adapted
from mlcourse.exercises.base import BaseExercise, Mistake
from mlcourse.exercises.loading import explain, load_exercises
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.results import Mark
from mlcourse.notebooks import Notebook

# The form's name, its code, and the mistake that it is, if it is one.
DeclaredAnswer = tuple[str, str, Mistake | None]


def audit_assignments(
    assignments: Sequence[Assignment], seeds: Sequence[int], judges: Judges, jobs: int
) -> Iterator[list[Finding]]:
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        for assignment in assignments:
            declared = load_exercises(assignment.root, assignment.name)
            if not (exercises := adapted(declared, assignment.adaptation)):
                continue
            template = next(iter(assignment.templates.values()))
            tasks = [
                pool.submit(_audit, assignment.root, assignment.name, template, index, seeds)
                for index in range(len(exercises))
            ]
            in_notebooks = list(_notebook_problems(assignment, exercises, judges))
            findings = [task.result() for task in tasks]
            for finding in findings:
                finding.problems += [
                    text for name, text in in_notebooks if name == finding.exercise
                ]
            yield findings


def _audit(root: Path, name: str, template: Notebook, index: int, seeds: Sequence[int]) -> Finding:
    exercise = adapted(load_exercises(root, name), Adaptation.of(template))[index]
    try:
        return audit_exercise(name, exercise, seeds, setup_namespace(template, name))
    except CourseError:
        raise
    except Exception as error:
        raise CourseError(f"{exercise.name}: {explain(error, root)}") from error


def _declared_answers(exercise: BaseExercise) -> list[DeclaredAnswer]:
    right: list[DeclaredAnswer] = [
        (f.__name__, as_answer(f, exercise.name), None) for f in exercise.right_forms
    ]
    return right + [
        (mistake.name, as_answer(mistake.function, exercise.name, mistake.variants[0]), mistake)
        for mistake in exercise.mistakes
    ]


def _notebook_problems(
    assignment: Assignment, exercises: list[BaseExercise], judges: Judges
) -> Iterator[tuple[str, str]]:
    """The nth notebook holds the nth declared answer to every exercise."""
    notebook = next(iter(assignment.templates))
    jobs = []
    for attempts in zip_longest(*map(_declared_answers, exercises)):
        chosen = {
            e.name: attempt for e, attempt in zip(exercises, attempts, strict=True) if attempt
        }
        answers = {name: attempt[1] for name, attempt in chosen.items()}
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
                    yield mark.answer_cell, f"in a notebook, {name} {problem}"


def _problem(mark: Mark, mistake: Mistake | None) -> str:
    if mistake is None:
        return "" if mark.score == mark.points else f"loses marks. {mark.problem} {mark.line}"
    if mark.score == mark.points:
        return "keeps full marks"
    return "" if mark.hint == mistake.hint else f"does not get its own hint. {mark.problem}"
