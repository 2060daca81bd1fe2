"""The command that sets and lists an assignment's groups."""

from pathlib import Path

import click

from mlcourse.actions.changes import Requester
from mlcourse.actions.grouping import describe_groups, end_groups, import_groups
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.lms.group_files import COLUMNS, group_rows
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.groups import read_groups
from mlcourse.records.loading import standings
from mlcourse.records.people import people_in


@click.command()
@click.argument("assignment")
@click.option("--from", "source", metavar="FILE", type=common.FILE, help="`student_id`, `group`.")
@click.option("--to", "target", metavar="FILE.csv", type=common.FILE, help="List them there.")
@click.option("--remove", is_flag=True, help="Let each student work alone again.")
@click.option("--why", default="", metavar="TEXT", help="A note for your records.")
def groups(
    assignment: str, source: Path | None, target: Path | None, remove: bool, why: str
) -> None:
    """Set or list the groups that hand in together and share a grade."""
    if bool(source) + bool(target) + remove > 1:
        raise CourseError("give only one of --from, --to and --remove")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        name, by = course.assignments([assignment])[0], Requester(why=why)
        if source:
            change = import_groups(course, gradebook, by, name, source)
        elif remove:
            change = end_groups(course, gradebook, by, name)
        else:
            known = read_groups(gradebook, name).on(name)
            rows = group_rows(people_in(gradebook).values(), known) if known or target else []
            return common.show_table(course, target, COLUMNS, rows)
        lines = describe_groups(course, gradebook, name)
        if not change.is_new:
            lines.append("Nothing is new.")
        elif change.moves:
            lines.append(f"Marks that moved: {len(change.moves)}.")
        if emptied := [
            one.student for one in change.moves if one.old.attempt and not one.new.attempt
        ]:
            lines.append(
                f"Work stays with its sender, so these now have none: {common.some(emptied)}."
            )
        if change.is_new and any(row.outdated for row in standings(course, gradebook, [name])):
            lines.append("Some work is not graded yet; run `mlcourse grade`.")
    for line in lines:
        common.say(line)
    return None
