"""`mlcourse grade --dry-run`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

import click

from mlcourse.actions import grading
from mlcourse.actions.preview import Forecast, forecasts
from mlcourse.authoring.release import release
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.schedule import frozen_assignments


def dry_run(course: Course, names: Sequence[str], options: grading.Options) -> list[str]:
    """By the tests as they are now, released or not. Return what kept work from being judged."""
    summary, setup = grading.GradingSummary(), grading.judge_setup(course, options.sandbox)
    wanted = grading.with_work(course, names, options, summary)
    if not (total := sum(map(len, wanted.values()))):
        click.echo("Nothing to grade: there is no work under submitted/<student>/<assignment>/.")
        return summary.problems
    judges = grading.judges_for(course, options, setup, total)
    with closing(judges), open_gradebook(course) as gradebook:
        for name, students in wanted.items():
            try:
                draft = release(course, None, name, judges)
                with common.progress_bar(name) as update:
                    job = draft.assignment, students, judges, options, update
                    found = sorted(forecasts(course, gradebook, *job), key=lambda one: one.student)
            except CourseError as error:
                summary.problems.append(str(error))
                continue
            _print_forecasts(name, found)
            if name in frozen_assignments(gradebook):
                click.echo(f"{name} is frozen, so `grade` would leave it as it is.")
            elif draft.changed:
                click.echo(f"To apply this, run `mlcourse release {name}` and `mlcourse grade`.")
    click.echo("Nothing was changed. Scores are before late penalties.")
    return summary.problems


def _print_forecasts(name: str, found: Sequence[Forecast]) -> None:
    rows = [
        (one.student, one.cause, one.old, one.then, _change(one))
        for one in found
        if one.moves or one.old is None
    ]
    if rows:
        common.print_table((name, "what moves", "now", "then", "change"), rows, text_columns=2)
    kinds = Counter(one.kind for one in found)
    counts = [f"{kinds[kind]} would {kind}" for kind in ("rise", "fall", "stay")]
    counts += [f"{number} {kind}" for kind, number in kinds.items() if " " in kind]
    click.echo(f"{name}: {', '.join(counts)}.")


def _change(one: Forecast) -> str:
    return "" if one.then is None or one.old is None else f"{round(one.then - one.old, 2):+g}"
