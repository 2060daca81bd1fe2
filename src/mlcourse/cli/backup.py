"""Commands that back up a course, and that put a restored gradebook into PostgreSQL."""

from pathlib import Path

import click

from mlcourse.authoring.backup.backing_up import back_up
from mlcourse.authoring.backup.to_postgresql import move_to_postgresql
from mlcourse.cli import common
from mlcourse.course.folder import CONFIG_FILE


@click.command()
@click.option(
    "--to",
    "folder",
    required=True,
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="A new folder outside the course, or that of the last backup.",
)
def backup(folder: Path) -> None:
    """Copy the course, also while it is in use.

    The copy is itself a course. The next backup to the same folder copies only what is new.
    """
    done = back_up(common.current_course(), Path(CONFIG_FILE), folder)
    click.echo(f"Backed up to {folder}: {common.count(done.copied, 'file')} copied.")
    if done.kept:
        kept = common.count(done.kept, "file")
        click.echo(f"Kept the earlier version of {kept}, changed or removed, in {done.kept_in}.")
    done.require_complete()


@click.command()
@click.option("--to", "url", required=True, metavar="URL", help="Such as postgresql:///my_course.")
def move_gradebook(url: str) -> None:
    """Move the gradebook into an empty PostgreSQL database.

    This is the last step of a restore onto PostgreSQL.
    """
    with common.locked_course() as course:
        old = move_to_postgresql(course, Path(CONFIG_FILE), url)
    click.echo(f"The gradebook is now in PostgreSQL, as the last line of {CONFIG_FILE} says.")
    click.echo(f"The SQLite file is no longer used, and is kept as {old}.")
