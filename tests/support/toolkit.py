"""Run a notebook's check cells in this process, on its own toolkit cell."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from types import ModuleType
from typing import NamedTuple

from mlcourse.authoring.kit import load_toolkit
from mlcourse.course.naming import PACKED_LINE, is_setup
from mlcourse.course.notebooks import grade_id
from mlcourse.notebook_kit.checking.drawn import unpacked
from support.notebooks import find


class Printed(NamedTuple):
    """Failures go to standard error, and passes and hints to standard output."""

    out: str
    failures: str


def run_cell(source, namespace):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as failures:
        exec(source, namespace)
    return Printed(out.getvalue(), failures.getvalue())


def bare_toolkit():
    """The namespace of a notebook with no drawn checks."""
    load_toolkit(namespace := {})
    return namespace


def code_in(toolkit):
    """The modules that a released toolkit cell carries, by name."""
    return unpacked(dict(PACKED_LINE.findall(toolkit))[""])


class Checking:
    """A released notebook whose set-up cells have run."""

    def __init__(self, book):
        # As in a kernel, it is a module's, so that bans find the names that it has imported.
        sys.modules["_student"] = module = ModuleType("_student")
        self.book, self.namespace = book, vars(module)
        for cell in book["cells"]:
            if is_setup(grade_id(cell)):
                run_cell(cell["source"], self.namespace)

    def run(self, source):
        return run_cell(source, self.namespace)

    def check(self, name, answer):
        return self.run(f"{answer}\n{find(self.book, f'test_{name}')['source']}")
