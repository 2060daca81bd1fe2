"""Commands that set up a course on this machine, open it, and check it."""

import os
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

import click

from mlcourse.actions.grading import judge_setup
from mlcourse.authoring.scaffold import make_course
from mlcourse.authoring.upkeep.bases import record_base
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.libraries.installing import NotInstalled, folder_of, install, is_installed
from mlcourse.course.libraries.sets import LibrarySet, library_sets
from mlcourse.judging.judges.local import Setup
from mlcourse.judging.provenance import versions
from mlcourse.records.gradebook import describe_gradebook, open_gradebook
from mlcourse.records.late import late_policy
from mlcourse.records.marking.settings import marking_settings
from mlcourse.reports.scheme import grading_scheme
from mlcourse.sandbox.probes import try_libraries, try_protections
from mlcourse.sandbox.support import why_unconfined
from mlcourse.web.deployment.checks import check_deployment

HOOKS = {
    ("GenerateAssignment", "exporter_class"): "ReleaseExporter",
    ("Autograde", "exporter_class"): "AutogradeExporter",
    ("GenerateFeedback", "exporter_class"): "FeedbackExporter",
    ("ExportApp", "plugin_class"): "CsvExport",
    ("HTMLExporter", "preprocessors"): "EscapeNames",
}


class _SeveralAfterOnly(click.Command):
    """click gives an option a fixed number of values, so `--only A B` is read as two options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt, listing = [], False
        for previous, word in zip(["", *args], args, strict=False):
            if word.startswith("-"):
                listing = word.partition("=")[0] == "--only"
            elif listing and previous != "--only":
                spelt.append("--only")
            spelt.append(word)
        return super().parse_args(ctx, spelt)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["DIR", "[--only ASSIGNMENT...]"]


@click.command(cls=_SeveralAfterOnly)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--only", multiple=True, metavar="ASSIGNMENT...", help="Take just these assignments.")
def init(folder: Path, only: tuple[str, ...]) -> None:
    """Make a working course in a new folder."""
    record_base(folder, make_course(folder, only))
    click.echo(f"Made a course in {folder}. It holds the solutions, so keep it private.")
    click.echo("Next, in that folder: `mlcourse serve`, and open the link that it prints.")
    click.echo("With no server: `mlcourse doctor`, `mlcourse roster FILE`, `mlcourse release`.")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED, metavar="[JUPYTER OPTION]...")
def lab(options: tuple[str, ...]) -> None:
    """Open JupyterLab on the course, with Formgrader ready."""
    import sysconfig

    from jupyterlab.labapp import main as start_jupyterlab

    course = common.current_course()
    course.make_exchange()
    with open_gradebook(course):
        click.echo("In JupyterLab, choose Nbgrader > Formgrader.")
    os.environ["PATH"] = os.pathsep.join(
        [sysconfig.get_path("scripts"), os.environ.get("PATH", "")]
    )
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    extension = "--ServerApp.jpserver_extensions=mlcourse.hooks.lab=True"
    sys.argv = ["jupyter-lab", *as_root, extension, *options]
    start_jupyterlab()


@click.command()
def libraries() -> None:
    """Install the sets of libraries that student code runs on."""
    failures = []
    for one in library_sets(common.current_course().settings.libraries):
        if not is_installed(one):
            click.echo(f"Installing the libraries {one.name}, which takes about a minute.")
        try:
            install(one)
        except NotInstalled as error:
            failures.append(str(error).rstrip("."))
            continue
        click.echo(f"{one} is ready, in {folder_of(one) or 'this environment'}.")
    if failures:
        raise CourseError(
            f"{'; '.join(failures)}. Check that pip can reach its index, and that each version has "
            "a wheel for this Python. To grade without a set, take it out with c.Grader.libraries"
        )


@click.command()
def doctor() -> None:
    """Try each protection, and check the settings, gradebook and deployment."""
    course, failures = common.current_course(), 0
    known = {**versions(), "nbgrader": version("nbgrader")}
    click.echo("Versions: " + ", ".join(f"{name} {number}" for name, number in known.items()))
    click.echo(
        "Limits: " + ", ".join(f"{k} {v:g}" for k, v in vars(course.settings.limits).items())
    )
    cause = why_unconfined() or ("" if course.settings.sandbox else "c.Grader.sandbox is False")
    setup = judge_setup(course, not cause)
    student_code = f"Student code (unconfined: {cause})" if cause else "Student code"
    sections: dict[str, Iterable[tuple[str, bool]]] = {
        "The course": _course_checks(course),
        "The deployment": check_deployment(course),
        student_code: try_protections(setup.sandbox, setup.private),
        **{
            f"The libraries {one}": _library_checks(one, setup)
            for one in library_sets(course.settings.libraries)
        },
    }
    for title, checks in sections.items():
        click.secho(f"\n{title}", bold=True)
        for promise, held in checks:
            click.echo(f"  {'ok  ' if held else 'FAIL'}  {promise}")
            failures += not held
    if failures:
        raise CourseError(f"{common.count(failures, 'check')} failed")


def _library_checks(libraries: LibrarySet, setup: Setup) -> Iterator[tuple[str, bool]]:
    try:
        yield from try_libraries(setup.sandbox, setup.private, setup.preload, install(libraries))
    except CourseError as error:
        yield str(error), False


def _course_checks(course: Course) -> Iterator[tuple[str, bool]]:
    for (section, key), name in HOOKS.items():
        yield (
            f"c.{section}.{key} names mlcourse.hooks.{name}",
            name in str(course.config[section].get(key)),
        )
    try:
        yield f"the late policy is {type(late_policy(course)).__name__}", True
    except CourseError as error:
        yield str(error), False
    try:
        markers = marking_settings(course).markers
        known = {*course.assignments(), *(name for _, name in course.submitted())}
        groups = grading_scheme(course, sorted(known)).groups
        counts = common.count(len(markers), "marker"), common.count(len(groups), "group")
        yield "there are shares for {}, and the final grade has {}".format(*counts), True
    except CourseError as error:
        yield str(error), False
    try:
        yield describe_gradebook(course), True
    except CourseError as error:
        yield str(error), False
