"""Commands that write pages for students and for the public."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click

from mlcourse.authoring.publishing.answered import AnsweredAssignment, answered, run
from mlcourse.authoring.publishing.folder import GeneratedFolder
from mlcourse.authoring.publishing.site import site_files
from mlcourse.authoring.publishing.solutions import made_from, solutions_folder, write_solutions
from mlcourse.authoring.publishing.worked import worked_files
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.naming import WORKED_SOLUTIONS
from mlcourse.course.rules import ConfiguredRules
from mlcourse.course.times import format_moment, utc_now
from mlcourse.judging.judges.local import usable_cores
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.late import LateRules, late_rules
from mlcourse.records.loading import load
from mlcourse.records.people import is_excluded, people_in
from mlcourse.records.schedule import Schedule, schedule_of, scheduled_rows
from mlcourse.records.window import Window

FOLDER = click.Path(path_type=Path)


@click.command()
@common.assignments_argument
@click.option("--to", "folder", default=WORKED_SOLUTIONS, show_default=True, type=FOLDER)
@common.jobs_option
def solutions(assignments: tuple[str, ...], folder: Path, jobs: int | None) -> None:
    """Write worked solutions, to hand out after the deadline."""
    target, course = solutions_folder(folder), common.current_course()
    ran = _run_answers(course, assignments, jobs, with_checks=True)
    files = {name: content for one in ran for name, content in worked_files(one).items()}
    write_solutions(target, {one.name: made_from(course, one.name) for one in ran}, files)
    for name in files:
        if name.endswith("-solutions.html"):
            click.echo(f"Wrote {folder / name}, and the notebook beside it.")
    _warn_if_open(course, [one.name for one in ran])


@click.command()
@common.assignments_argument
@click.option("--to", "folder", default="site", show_default=True, type=FOLDER)
@click.option("--title", metavar="TEXT", help="[default: the course's id]")
@common.jobs_option
def site(assignments: tuple[str, ...], folder: Path, title: str | None, jobs: int | None) -> None:
    """Write what is open, or named, as a static site with no solution in it."""
    target, course = GeneratedFolder(folder, "site"), common.current_course()
    ran = _run_answers(course, assignments or _open_assignments(course), jobs, with_checks=False)
    target.replace(site_files(title or course.directory.course_id or course.root.name, ran))
    click.echo(
        f"The site holds {common.count(len(ran), 'assignment')}. Open {folder / 'index.html'}"
    )


def _open_assignments(course: Course) -> list[str]:
    with open_gradebook(course) as gradebook:
        rows, late = scheduled_rows(gradebook), late_rules(course)
        people = people_in(gradebook).values()
    sections = {one.section for one in people if not is_excluded(course, one)}
    rules = ConfiguredRules(course, rows)
    released = [name for name in course.assignments() if course.is_released(name)]
    schedules = (schedule_of(name, rows.get(name), rules, course.timezone) for name in released)
    names = [one.name for one in schedules if _is_open_to_all(one, sections, late)]
    if not names:
        raise CourseError(
            "no assignment is open. Name those that the site should hold, or release them and "
            "give them a date with `mlcourse schedule`"
        )
    if others := [name for name in course.assignments() if name not in names]:
        click.echo(
            f"Left out, as not open: {', '.join(others)}. To take one, name all that you want."
        )
    return names


def _is_open_to_all(schedule: Schedule, sections: set[str], late: LateRules) -> bool:
    """To each section that has dates, and to each student, who may be in none of those."""
    each = [*map(schedule.with_dates, schedule.sections), *map(schedule.for_section, sections)]
    each += [schedule] if schedule.is_set or not each else []
    return all(Window(one, late, utc_now()).has_opened for one in each)


def _run_answers(
    course: Course, wanted: Sequence[str], jobs: int | None, with_checks: bool
) -> list[AnsweredAssignment]:
    names = course.assignments(wanted)
    if not wanted and (unreleased := [name for name in names if not course.is_released(name)]):
        click.echo(f"Left out, as not released: {', '.join(unreleased)}.")
        names = [name for name in names if name not in unreleased]
    if not names:
        raise CourseError("no assignment has been released; run `mlcourse release`")
    with common.locked_course():
        found = [answered(course, name) for name in names]
    pool = ThreadPoolExecutor(jobs or usable_cores())
    try:
        with common.progress_bar("Running the notebooks") as update:
            for done, _ in enumerate(pool.map(partial(run, with_checks=with_checks), found), 1):
                update(done, len(found))
    finally:
        pool.shutdown(cancel_futures=True)
    for warning in (warning for one in found for warning in one.warnings):
        click.echo(f"warning: {warning}")
    return found


def _warn_if_open(course: Course, names: Sequence[str]) -> None:
    with open_gradebook(course) as gradebook:
        loaded = load(course, gradebook, names)
    rows, schedules = loaded.standings(), loaded.term.schedules
    for name in (name for name in names if name in schedules):
        ends = [one.due for one in schedules[name].variants.values()]
        ends += [row.window.due for row in rows if row.assignment == name]
        if (last := max(filter(None, ends), default=None)) and last > utc_now():
            click.echo(f"warning: some work on {name} is not due until {format_moment(last)}.")
