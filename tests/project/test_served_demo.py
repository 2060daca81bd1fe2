"""What `make serve` runs, from an installed wheel."""

import re
import tomllib
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

from support.commands import wait_until
from support.course import REPOSITORY, CourseFolder
from support.serving import User


@pytest.mark.exhaustive
def test_the_demo_prints_a_students_link_and_an_instructors(install, tmp_path):
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    extra = [Requirement(line).name for line in project["optional-dependencies"]["serve"]]
    folder, log = CourseFolder(tmp_path, install("wheel", *extra)), tmp_path / "log"

    def links():
        assert process.poll() is None, log.read_text()
        found = re.findall(r"link: +(\S+)/sign-in#(\S+)\n", log.read_text())
        return len(found) == 2 and found

    with (
        log.open("w") as output,
        folder.start("mlcourse", "demo", "--serve", "--port", 0, stdout=output) as process,
    ):
        try:
            (url, first), (_, second) = wait_until(links, "the links")
            served = SimpleNamespace(url=url, tokens={"student": first, "staff": second})
            student, staff = User(served, "student"), User(served, "staff")
            assert "Final" in student.page("/") and "22 of 24" in staff.page("/staff")
            assert "Least squares" in student.page("/assignments/02-least-squares/solutions")
            assert student.request("GET", "/static/server.js").ok
        finally:
            process.kill()
