"""The manual's commands and its worked example, run as they are printed."""

import os
import re
import shlex
import zipfile
from pathlib import Path

import click
import pytest

from mlcourse.cli import cli
from mlcourse.course.rules import Server
from mlcourse.course.settings import Grader
from mlcourse.records.late import LatePolicy
from mlcourse.records.marking.settings import Marking
from mlcourse.reports.scheme import FinalGrade
from support.course import REPOSITORY, CourseFolder, read_csv

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
NAME = "02-least-squares"


def blocks(page, language):
    text = (REPOSITORY / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def follow(page, folder, scripts, more=""):
    """Run the page's `sh` blocks in one shell, with the environment activated."""
    script = "".join([f"source {scripts}/activate\n", *blocks(page, "sh"), more])
    shell = CourseFolder(folder, Path("/bin"))
    return shell.run("bash", "-ec", script, env={"HOME": os.fspath(folder)})


@pytest.mark.exhaustive
def test_the_instructors_guide_and_the_demo_from_a_git_install(install, tmp_path):
    scripts = install("git")
    (downloads := tmp_path / "Downloads").mkdir()
    (downloads / "roster.csv").write_text("id,last_name\ns001,Synthetic\ns002,Synthetic\n")
    with zipfile.ZipFile(downloads / "submissions.zip", "w") as archive:
        archive.write(REPOSITORY / "source" / NAME / "least_squares.ipynb", "s001/work.ipynb")
    demo = f"cp gradebook.db before.db\nmlcourse demo {NAME}\ncmp gradebook.db before.db"
    output = follow("instructor.md", tmp_path, scripts, demo)
    rows = read_csv(tmp_path / "my-course" / "grades.csv")
    assert [(row["student_id"], row["score"]) for row in rows] == [
        ("s001", "100.0"),
        ("s002", "0.0"),
    ]
    assert re.search(
        r"on-colab +colab +100\nsynthetic-right +\w+ +100\n(.*\n)+.*-blank +\w+ +0\n", output
    )
    assert Path(output.split()[-1]).is_file()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_shown_is_accepted_and_every_link_leads_somewhere(page):
    text = page.read_text()
    for line in re.findall(r"^mlcourse (.*)", text, re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        cli.get_command(click.Context(cli), name).make_context(name, arguments, click.Context(cli))
    for target, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", text):
        assert (path := page.parent / target if target else page).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    ("page", "kind"),
    [
        *(("settings.md", Grader), ("settings.md", LatePolicy), ("server.md", Server)),
        *(("marking.md", Marking), ("term.md", FinalGrade)),
    ],
)
def test_every_setting_is_described(page, kind):
    text, names = (REPOSITORY / "docs" / page).read_text(), kind.class_own_traits(config=True)
    assert [name for name in names if f"| `{name}` |" not in text] == []
