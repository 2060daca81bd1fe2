"""Grade the course's own answers, to learn whether its tests can be trusted in this grader."""

import copy
import json
import logging
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mlcourse.course.adaptation import rescaled, source_points
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import answer_texts, grade_id, in_run_order, role
from mlcourse.judging.assignment import AnswerTexts, Assignment
from mlcourse.judging.filled_in import filled_in, submission_of
from mlcourse.judging.judge import uses_libraries
from mlcourse.judging.judges.local import Judges
from mlcourse.judging.repair.folder import printable
from mlcourse.judging.results import GradedSubmission, Mark
from mlcourse.judging.wording import CONFINEMENT_ERRORS

_UNCONFINED = (
    "Code in grading has no shell, other processes, network or files outside its assignment. "
    "Do without them, or set c.Grader.sandbox = False and trust the students"
)
_DIFFERENT = (
    "It passes in a plain kernel, so look for a limit in c.Grader, a module in c.Grader.preload, "
    "a file outside the assignment's folder or a package that only another kernel has"
)


@dataclass
class Shortfall:
    """A test in which the course's own answer earns less than the full points."""

    notebook: str
    mark: Mark
    cause: str

    def __str__(self) -> str:
        mark = self.mark
        return f"scores {mark.score or 0:g} of {mark.points:g} in {mark.cell}. {self.cause}".strip()


def require_stock_scores(course: Course, assignment: Assignment, judges: Judges) -> None:
    """Before grading ordinary tests, which nbgrader's own commands release without a proof."""
    source = course.path("source", assignment.name)
    if not any(assignment.ordinary_tests.values()):
        return
    if not all((source / f"{name}.ipynb").is_file() for name in assignment.templates):
        return
    answers = answer_texts(source, assignment.templates)
    ((_, graded),) = judges.grade(assignment, [(None, submission_of(assignment, answers))])
    # A fault of the grader's is reported with each student's work.
    if not graded.retry and (problem := difference_from_stock(course, assignment, answers, graded)):
        raise CourseError(f"{assignment.name} is not graded: the reference {problem}")


def shortfalls(graded: GradedSubmission) -> list[Shortfall]:
    found = []
    for result in graded.results:
        errors = list(_errors(graded.notebooks[result.name]))
        for mark in result.marks:
            if (mark.cases or mark.kind == "test") and mark.score != mark.points:
                # The first error in the notebook is often the cause of the rest.
                own = [text for cell, text in errors if cell == mark.cell]
                texts = dict.fromkeys([text for _, text in errors[:1]] + own[:1])
                seen = f"Errors: {'; '.join(texts)}." if texts else ""
                cause = " ".join(filter(None, (mark.problem, mark.line, seen)))
                found.append(Shortfall(result.name, mark, cause))
    return found


def shortfalls_on_other_libraries(
    assignment: Assignment, answers: AnswerTexts, judges: Judges, points: float
) -> Iterator[str]:
    """A warning for each set on which the reference earns less than its `points` on our own."""
    if not uses_libraries(assignment, submission_of(assignment, answers)):
        return
    names = [libraries.name for libraries in assignment.libraries[1:]]
    jobs = [(name, submission_of(assignment, answers, name)) for name in names]
    for name, graded in judges.grade(assignment, jobs):
        short = shortfalls(graded)
        earned = sum(mark.points for result in graded.results for mark in result.marks)
        earned -= sum(one.mark.points - (one.mark.score or 0) for one in short)
        if graded.review:
            yield f"the reference cannot be graded on every set of libraries: {graded.review}"
        elif short and earned < points - 1e-6:
            yield (
                f"on the libraries {name}, the reference {short[0]} Students who have those may "
                "be unable to pass. Mend the exercise, or tell them which versions to install"
            )


def barred_calls(graded: GradedSubmission) -> list[str]:
    """What the course's own cells tried that confinement does not allow."""
    texts = (text for notebook in graded.notebooks.values() for _, text in _errors(notebook))
    return [text for text in texts if text.startswith(CONFINEMENT_ERRORS)]


def difference_from_stock(
    course: Course, assignment: Assignment, answers: AnswerTexts, graded: GradedSubmission
) -> str:
    """How the reference does worse in an ordinary test here than under nbgrader, if it does."""
    for result in graded.results:
        if result.review:
            return f"cannot be graded: {result.review}"
    short = [one for one in shortfalls(graded) if not one.mark.cases]
    if not short:
        return ""
    barred = barred_calls(graded)
    stock = _scores_in_kernel(course, assignment, answers)
    for one in short:
        if stock.get((one.notebook, one.mark.cell), 0) > (one.mark.score or 0):
            return f"{one} {_UNCONFINED if barred else _DIFFERENT}"
    # Answers that are missing from source/ could hide what a right one would run into.
    for text in barred:
        if text.startswith(("NotAvailable", "PermissionError")) and "install" not in text:
            return f"{short[0]} It raised {text}. {_UNCONFINED}"
    return ""


def _errors(graded_notebook: str) -> Iterator[tuple[str, str]]:
    """Each error's grade id and text. They come from the course's code, not from a student's."""
    for cell in json.loads(graded_notebook)["cells"]:
        for output in cell.get("outputs", ()):
            if output["output_type"] == "error":
                text = ": ".join(
                    filter(None, (output["ename"], " ".join(output["evalue"].split())))
                )
                opening = cell["source"].strip().split("\n")[0][:40]
                yield grade_id(cell), f"{printable(text)} (in `{grade_id(cell) or opening}`)"


def _scores_in_kernel(
    course: Course, assignment: Assignment, answers: AnswerTexts
) -> dict[tuple[str, str], float]:
    """Run the reference as nbgrader would: unconfined, and as deep in autograded/."""
    import nbformat
    from nbgrader import preprocessors, utils

    scores = {}
    parent = course.root / course.directory.autograded_directory
    parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".proof-", dir=parent) as temporary:
        (folder := Path(temporary, assignment.name)).mkdir()
        for name, content in assignment.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        for name in in_run_order(assignment.templates):
            texts = answers[name] | assignment.ordinary_tests[name]
            book = nbformat.from_dict(filled_in(assignment.templates[name], texts))
            nbformat.write(book, folder / f"{name}.ipynb")
            options = {"config": course.config, "log": logging.Logger("proof", logging.CRITICAL)}
            resources = {"metadata": {"path": str(folder)}}
            try:
                with utils.setenv(NBGRADER_EXECUTION="autograde"):
                    kernel = preprocessors.Execute(shutdown_kernel="immediate", **options)
                    kernel.extra_arguments = [*kernel.extra_arguments, "--log-level=ERROR"]
                    kernel.preprocess(book, resources)
                preprocessors.IgnorePattern(**options)(book, resources)
                for cell in (cell for cell in book.cells if role(cell) == "test"):
                    as_written = copy.deepcopy(cell)
                    as_written.metadata.nbgrader.points = source_points(cell)
                    credit = utils.determine_grade(as_written)[0] or 0
                    scores[name, grade_id(cell)] = rescaled(credit, cell)
            except Exception as error:
                raise CourseError(
                    f"{assignment.name}: the reference loses marks, and nbgrader cannot run "
                    f"{name}.ipynb either: {type(error).__name__}: {error}"
                ) from error
    return scores
