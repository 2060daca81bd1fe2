"""The command that imports the scores of a paper or oral exam."""

from pathlib import Path

import click

from mlcourse.actions.changes import Requester
from mlcourse.actions.scores import ScoreImport, describe_scores, import_scores, remove_scores
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.records.gradebook import open_gradebook


@click.command()
@click.argument("name")
@click.option("--from", "source", metavar="FILE", type=common.FILE, help="`student_id`, `score`.")
@click.option("--out-of", "points", metavar="N", type=float, help="The full score.")
@click.option("--bonus", is_flag=True, help="Allow bonus points: scores above N.")
@click.option("--why", default="", metavar="TEXT", help="A note for your records.")
@click.option("--remove", is_flag=True, help="Take all of its scores out of the course.")
def scores(
    name: str, source: Path | None, points: float | None, bonus: bool, why: str, remove: bool
) -> None:
    """Import the scores of a paper or oral exam."""
    if remove == (source is not None or points is not None):
        raise CourseError("give --from FILE and --out-of N, or else --remove")
    with common.locked_course() as course, open_gradebook(course) as gradebook:
        by = Requester(why=why)
        if remove:
            change, lines = remove_scores(course, gradebook, by, name), [f"{name} is removed."]
        else:
            change = import_scores(course, gradebook, by, ScoreImport(name, source, points, bonus))
            lines = describe_scores(course, gradebook, name)
    click.echo(f"Marks that moved: {len(change.moves)}." if change.is_new else "Nothing is new.")
    for line in lines:
        common.say(line)
