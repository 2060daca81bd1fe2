"""The `mlcourse` command. Each command imports what it needs only when it runs."""

import os
import sys
from typing import Any

import click

from mlcourse import __version__
from mlcourse.cli import (
    authoring,
    dates,
    demo,
    exporting,
    grading,
    lms,
    machine,
    marking,
    publishing,
    serving,
    similar,
    student,
    term,
    upkeep,
)
from mlcourse.course.errors import CourseError
from mlcourse.course.startup import start_quickly
from mlcourse.sandbox.support import ONE_THREAD


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CourseError as error:
            raise click.ClickException(" ".join(str(error).split())) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}") from error
        except KeyboardInterrupt:
            click.echo(
                "\nInterrupted. Nothing is half done; run the command again to finish.", err=True
            )
            sys.exit(130)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def cli() -> None:
    """Run the course in the current folder. With no assignment named, a command acts on all."""


for _command in (
    *(demo.demo, machine.init, lms.roster, authoring.release, lms.collect, dates.times),
    *(grading.grade, marking.marks, similar.similar, grading.feedback, grading.report),
    *(exporting.export, term.freeze, student.student, dates.extend, term.accommodate, term.excuse),
    *(lms.gradescope, publishing.solutions, publishing.site, serving.links, serving.serve),
    *(upkeep.upgrade, upkeep.new_term),
    *(machine.lab, authoring.new, authoring.values, authoring.audit),
    *(machine.libraries, machine.doctor),
):
    cli.add_command(_command)


def main() -> None:
    start_quickly()
    os.environ.update(ONE_THREAD)
    cli(prog_name="mlcourse")
