"""Bad input gets one line that names the cause."""

import re
import subprocess
import sys

import pytest
from click.testing import CliRunner

from mlcourse.cli import COMMANDS, cli
from support.course import TINY, CourseFolder


@pytest.fixture
def refused(course):
    def run(*arguments):
        (line,) = course.mlcourse(*arguments, status=1).splitlines()
        return line

    return run


@pytest.mark.parametrize("command", ["grade", "release", "feedback", "report", "values", "audit"])
def test_an_unknown_assignment(refused, command):
    assert "no assignment is called '01-tine'; did you mean 01-tiny?" in refused(command, "01-tine")


def test_an_unknown_student(course, refused):
    course.submit("ann")
    assert "'anne' has no submission" in refused("grade", "--student", "anne")
    assert "no student has the id 'anne'" in refused("extend", TINY, "anne", "--days", "1")


def test_a_folder_that_is_no_course(tmp_path):
    (line,) = CourseFolder(tmp_path).mlcourse("grade", status=1, fresh=True).splitlines()
    assert "is no course" in line
    assert not (tmp_path / ".mlcourse").exists()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("c.Grader.memory = 5", "did you mean memory_mb?"),
        ("c.Grader.memory_mb = 'lots'", "memory_mb"),
        ("c.LatePolicy.percent_per_day = 120", "percent_per_day"),
        ("import nothing_of_the_kind", "ModuleNotFoundError"),
        ("c.Grader.sandbox = (", "SyntaxError"),
    ],
)
def test_a_wrong_setting(course, refused, line, cause):
    course.configure(line)
    assert cause in refused("grade")


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        ("gradebook.db", "cannot use the gradebook"),
        (".mlcourse/seed", "seed is damaged"),
        (f"release/{TINY}/tiny.ipynb", "cannot read the notebook"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(course, refused, damaged, cause):
    course.submit("ann")
    (course.root / damaged).write_text("not what it should be" * 20)
    assert cause in refused("grade")
    assert (course.root / damaged).read_text().startswith("not what")


def test_init_leaves_a_folder_in_use_alone(refused):
    assert "not an empty folder" in refused("init", ".")
    assert "not an empty folder" in refused("demo", "--to", ".")


def test_help_imports_no_scientific_library():
    command = [sys.executable, "-X", "importtime", "-m", "mlcourse", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "mlcourse.cli" in imported
    assert not imported & {"numpy", "scipy", "sklearn", "sympy", "matplotlib", "nbgrader"}


def test_help_lists_each_command_once_under_its_stage_of_the_term():
    stages = CliRunner().invoke(cli, ["--help"]).output.split("\n\n")[3:]
    listed = {one.partition(":")[0]: re.findall(r"^  (\S+)", one, re.MULTILINE) for one in stages}
    assert [name for names in listed.values() for name in names] == list(COMMANDS)
    assert "schedule" in listed["Open the term"] and "publish" in listed["Return grades"]
