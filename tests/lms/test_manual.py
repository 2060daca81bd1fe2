"""The commands of docs/lms.md, run on the tiny assignment."""

import json
import re
import shlex

from support.course import REPOSITORY, TINY, read_csv


def test_the_commands_of_the_manual(desk, rosters):
    work = json.dumps(desk.answered())
    (desk.root / "canvas-gradebook.csv").write_text(rosters["canvas"], encoding="utf-8")
    (desk.root / "worksheet.csv").write_text(rosters["worksheet"], encoding="utf-8")
    desk.roster("plain")
    desk.zip({"leeann_101_900_tiny.ipynb": work}, "course/submissions.zip")
    desk.zip({"Sam Kim_13_assignsubmission_file/tiny.ipynb": work}, "course/moodle-submissions.zip")
    manual = (REPOSITORY / "docs" / "lms.md").read_text().replace("02-least-squares", TINY)
    for command in re.findall(r"^mlcourse (.*)", manual, re.MULTILINE):
        desk.mlcourse(*shlex.split(command))
    assert [row["Tiny (77)"] for row in read_csv(desk.root / "for-canvas.csv")].count("10") == 2
    assert {row["Identifier"]: row["Grade"] for row in read_csv(desk.root / "for-moodle.csv")}[
        "Participant 13"
    ] == "10"
    assert (desk.root / "feedback.zip").is_file()
    assert (desk.root / "autograder.zip").is_file()
