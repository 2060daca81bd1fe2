"""The whole round on a synthetic class."""

import contextlib
import random
import shutil
from collections.abc import Sequence
from pathlib import Path

import click

from mlcourse.actions.grading import Options, grade
from mlcourse.actions.settings import change_settings
from mlcourse.authoring import synthetic_term
from mlcourse.authoring.publishing.solutions import make_solutions
from mlcourse.authoring.scaffold import make_course
from mlcourse.authoring.synthetic import colab_answers, hand_in, synthetic_answers
from mlcourse.cli import authoring, common, dates, exporting, grading, serving
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.libraries.installing import is_installed
from mlcourse.course.libraries.sets import COLAB, shipped_set
from mlcourse.course.notebooks import read_notebook
from mlcourse.course.page_settings import ADDRESS
from mlcourse.course.times import format_moment, utc_now
from mlcourse.exercises.loading import load_exercises
from mlcourse.records.access import Account, Role, issue_tokens
from mlcourse.records.findings import read_findings
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.loading import standings
from mlcourse.sandbox.support import why_unconfined
from mlcourse.web.links import personal_link

ASSIGNMENTS = (
    *("02-least-squares", "06-logistic-regression", "07-metrics-calibration"),
    *("09-regularisation", "10-honest-evaluation"),
)
SKILLS = {
    "right": 1,
    "strong": 0.9,
    "good": 0.8,
    "fair": 0.7,
    "shaky": 0.5,
    "lost": 0.3,
    "blank": 0,
}
ON_COLAB = "synthetic-on-colab"
MARKER = ".mlcourse-demo"


@click.command()
@common.assignments_argument
@click.option("--to", "folder", default="demo", show_default=True, type=click.Path(path_type=Path))
@common.sandbox_option
@click.option("--serve", is_flag=True, help="Show a term in progress on the class server.")
@click.option(
    "--students",
    "size",
    default=24,
    show_default=True,
    type=click.IntRange(8, 3000),
    help="With --serve.",
)
@serving.port_option
@click.pass_context
def demo(
    context: click.Context,
    assignments: tuple[str, ...],
    folder: Path,
    no_sandbox: bool,
    serve: bool,
    size: int,
    port: int,
) -> None:
    """Grade a synthetic class, in a folder of its own."""
    if serve:
        serving.require_server()
    folder = folder.absolute()
    names = assignments or (synthetic_term.ASSIGNMENTS if serve else ASSIGNMENTS)
    if (folder / MARKER).is_file():
        shutil.rmtree(folder)
    make_course(folder, names)
    (folder / MARKER).write_text("`mlcourse demo` made this folder, and replaces it on each run.\n")
    if serve:
        _serve_term(folder, Course.open(folder).assignments(names), size, port)
        return
    if cause := why_unconfined():
        click.echo(f"The synthetic work is the course's own code, and runs unconfined: {cause}.")
    no_sandbox = no_sandbox or bool(cause)
    with contextlib.chdir(folder):
        click.secho("Releasing", bold=True)
        context.invoke(authoring.release, assignments=names, no_sandbox=no_sandbox)
        for name in names:
            context.invoke(dates.schedule, assignment=name, opens=format_moment(utc_now()))
        students = _hand_in_synthetic_work()
        click.secho(f"\nGrading {len(students)} synthetic students", bold=True)
        try:
            context.invoke(grading.grade, no_sandbox=no_sandbox)
        except SystemExit as ending:
            if ending.code:
                raise CourseError("the demo's grading failed, as shown above") from None
        click.echo()
        _print_scores(students)
        click.echo()
        context.invoke(grading.report, path=folder / "report.html")
        context.invoke(exporting.export, path=folder / "grades.csv")
    example = next((folder / "feedback" / "synthetic-shaky").glob("*/*.html"))
    click.echo(
        f"The feedback pages are under {folder / 'feedback'}. Open, for example,\n  {example}"
    )


def _serve_term(folder: Path, names: Sequence[str], size: int, port: int) -> None:
    course = Course.open(folder)
    click.secho(f"Preparing a term with {size} synthetic students", bold=True)
    with course.lock(), open_gradebook(course) as gradebook:
        term = synthetic_term.SyntheticTerm(folder, gradebook, names, size)
        with common.progress_bar("Judging their attempts") as update:
            term.hand_in(update)
        with common.progress_bar("Grading") as update:
            problems = grade(term.course, names, Options(), update).problems
        if problems:
            raise CourseError(f"the demo's grading failed: {problems[0]}")
        term.mark_and_publish()
    make_solutions(term.course, term.published)

    def print_links(address: str) -> None:
        student = Account(Role.STUDENT, term.students[0])
        with term.course.lock(), open_gradebook(term.course) as gradebook:
            change_settings(term.course, gradebook, synthetic_term.STAFF, {ADDRESS: address})
            tokens = issue_tokens(gradebook, [student, serving.FIRST_STAFF])
            gradebook.db.commit()
        links = [personal_link(address, token) for token in tokens.values()]
        click.echo("A synthetic student's link: {}\nThe instructor's link:      {}".format(*links))

    with contextlib.chdir(folder):
        serving.run_server(serving.DEFAULT_HOST, port, then=print_links)


def _hand_in_synthetic_work() -> list[str]:
    """Return the students. With no network, the one on Colab is left out."""
    course, rng = common.current_course(), random.Random(0)
    colab = shipped_set(COLAB)
    for name in course.assignments():
        exercises = load_exercises(course.root, name)
        (released,) = course.path("release", name).glob("*.ipynb")
        work = {ON_COLAB: colab_answers(exercises)} if is_installed(colab) else {}
        for student, skill in SKILLS.items():
            work[f"synthetic-{student}"] = synthetic_answers(exercises, skill, rng)
        for who, answers in work.items():
            path = course.path("submitted", name, who) / released.name
            hand_in(path, read_notebook(released), answers, colab if who == ON_COLAB else None)
    return list(work)


def _print_scores(students: list[str]) -> None:
    course = common.current_course()
    with open_gradebook(course) as gradebook:
        scores = {
            (row.student.id, row.assignment): row.score for row in standings(course, gradebook)
        }
        names = course.assignments()
        libraries = {
            student: notebooks[0].result.libraries.partition(" ")[0]
            for student, notebooks in read_findings(gradebook, names[0])
        }
    rows = [
        (student, libraries[student], *(f"{scores[student, name]:g}" for name in names))
        for student in students
    ]
    headings = "student", "libraries", *(name[:11].rstrip("-") for name in names)
    common.print_table(headings, rows, text_columns=2)
