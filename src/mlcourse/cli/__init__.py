"""The `mlcourse` command. The module of a command is imported only when that runs."""

import ast
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from mlcourse import __version__
from mlcourse.course.errors import CourseError, UnknownAssignment
from mlcourse.course.listing import suggestion
from mlcourse.course.startup import start_quickly
from mlcourse.sandbox.support import ONE_THREAD

# By stage of the term, in the order of the help. Each is a module and a function in it.
_STAGES = {
    "Start a course": "demo.demo machine.init machine.doctor machine.libraries",
    "Write assignments": "authoring.new machine.lab authoring.values authoring.audit",
    "Open the term": """
        lms.roster authoring.release dates.schedule groups.groups serving.serve serving.links
        publishing.site lms.gradescope
    """,
    "Look after students": "student.student dates.extend term.accommodate term.excuse",
    "Grade and mark": """
        lms.collect dates.times grading.grade marking.marks scores.scores similar.similar
        grading.report
    """,
    "Return grades": """
        term.publish grading.feedback publishing.solutions exporting.export term.freeze
    """,
    "Keep the course": "backup.backup backup.move_gradebook upkeep.upgrade upkeep.new_term",
}


def _commands_in(places: str) -> dict[str, list[str]]:
    return {one.split(".")[1].replace("_", "-"): one.split(".") for one in places.split()}


COMMANDS = _commands_in(" ".join(_STAGES.values()))


def _summary(module: str, function: str) -> str:
    """Read from the file, since to import every command would take seconds."""
    tree = ast.parse(Path(__file__).with_name(f"{module}.py").read_bytes())
    found = next(n for n in tree.body if isinstance(n, ast.FunctionDef) and n.name == function)
    return str(ast.get_docstring(found)).partition("\n")[0]


@contextmanager
def _explaining_names() -> Iterator[None]:
    """A command that needs notebooks must not say of imported scores that they do not exist."""
    try:
        yield
    except UnknownAssignment as error:
        from mlcourse.course.folder import CONFIG_FILE, Course
        from mlcourse.records.outside import require_no_scores_called

        if Path(CONFIG_FILE).is_file():
            require_no_scores_called(Course.open(Path.cwd()), error.name)
        raise


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            ctx.fail(f"no command is called {cmd_name!r}; {suggestion(cmd_name, list(COMMANDS))}")
        module, function = COMMANDS[cmd_name]
        return getattr(import_module(f"{__name__}.{module}"), function)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for stage, places in _STAGES.items():
            commands = _commands_in(places).items()
            with formatter.section(stage):
                formatter.write_dl([(name.ljust(width), _summary(*at)) for name, at in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _explaining_names():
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


def main() -> None:
    start_quickly()
    os.environ.update(ONE_THREAD)
    cli(prog_name="mlcourse")
