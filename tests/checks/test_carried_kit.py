"""What a released notebook carries, and when a release keeps the code of the one before."""

import ast
import copy
import subprocess
import sys

import nbformat
import pytest
from nbgrader.utils import compute_checksum

from mlcourse.authoring.kit import UNPACKING, carried_modules, kit_source
from mlcourse.authoring.toolkit_cell import LOADER, put_kit_in
from support.course import MEAN_SQUARE, REPOSITORY, SUMMED, TINY
from support.notebooks import cell, find, load
from support.toolkit import Checking, code_in

KIT = REPOSITORY / "src" / "mlcourse" / "notebook_kit"
NEWER = "# A newer kit.\n"


@pytest.fixture
def source(released_course):
    return load(released_course.root / "source" / TINY / "tiny.ipynb")


@pytest.fixture
def earlier(released_course):
    return load(released_course.released())


def toolkit(book):
    return find(book, "toolkit")["source"]


def test_the_kit_imports_nothing_of_ours_outside_itself():
    imported = set()
    for path in KIT.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                imported.add("." * node.level + (node.module or ""))
            elif isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
    ours = {name for name in imported if name.startswith(("mlcourse", "solutions", "grader_", "."))}
    assert ours and all(name.startswith("mlcourse.notebook_kit") for name in ours)


def test_a_release_carries_the_kit_without_plots_which_loads_with_numpy_alone(earlier):
    assert len(toolkit(earlier).splitlines()) < 12
    modules = [path for path in KIT.rglob("*.py") if path.parent.name != "plots"]
    assert len(code_in(toolkit(earlier))) == len(modules)
    absent = ["mlcourse", "pandas", "scipy", "sympy", "msgpack", "matplotlib", "IPython"]
    program = [
        f"import sys\nsys.modules.update(dict.fromkeys({absent}))",
        toolkit(earlier),
        "_package()",
        *(f"import {name}" for name in carried_modules() if not name.endswith(".cell")),
    ]
    subprocess.run([sys.executable, "-I", "-"], input="\n".join(program), text=True, check=True)


def test_a_source_notebook_holds_no_code_and_checks_as_the_students_does(source, earlier):
    assert toolkit(source).startswith(LOADER) and '_PACKED[""]' not in toolkit(source)
    find(source, "test_mean_square")["source"] = find(earlier, "test_mean_square")["source"]
    for answer, fails in ((MEAN_SQUARE, False), (SUMMED, True)):
        authors, students = (Checking(b).check("mean_square", answer) for b in (source, earlier))
        assert authors == students and ("✗ Negative numbers." in authors.failures) == fails


def other_drawn_checks(source, earlier):
    find(source, "toolkit")["source"] += '\n_PACKED["more"] = "abc"'


def other_check_cell(source, earlier):
    find(source, "test_mean_square")["source"] = find(source, "test_running_total")["source"]


def edited_release(source, earlier):
    find(earlier, "toolkit")["source"] += "\nprint('by accident')"


def sliders_that_version_1_lacked(source, earlier):
    old = find(earlier, "toolkit")
    old["source"] = old["source"].replace(UNPACKING, "class CheckFailed(AssertionError): ...")
    old["metadata"]["nbgrader"]["checksum"] = compute_checksum(nbformat.from_dict(old))
    source["cells"].append(cell("@sliders(n=[1, 2])\ndef draw(n): ..."))


@pytest.mark.parametrize(
    "change", [other_drawn_checks, other_check_cell, edited_release, sliders_that_version_1_lacked]
)
def test_a_newer_kit_goes_in_only_once_the_old_cannot_serve(source, earlier, change, monkeypatch):
    monkeypatch.setattr(
        "mlcourse.authoring.toolkit_cell.kit_source", lambda _: NEWER + kit_source()
    )
    put_kit_in(unchanged := copy.deepcopy(source), earlier)
    assert toolkit(unchanged) == toolkit(earlier)
    change(source, earlier)
    put_kit_in(source, earlier)
    assert toolkit(source).startswith(NEWER)


def test_only_a_notebook_with_a_variable_gets_quiet_stubs(source):
    with_variable = copy.deepcopy(source)
    with_variable["cells"].append(cell('@checks_for_variable("n")\ndef _(n): ...'))
    for book in (source, with_variable):
        put_kit_in(book, None)
    assert ["quiet_stubs" in toolkit(book) for book in (source, with_variable)] == [False, True]


def test_nbgrader_puts_the_kit_into_a_notebook_that_is_missing(course):
    released = (path := course.released()).read_bytes()
    path.unlink()
    course.nbgrader("generate_assignment", TINY, "--notebook", "tiny")
    assert path.read_bytes() == released
