"""Canvas marks work LATE by its own due date, and gives no time."""

import json
import zipfile
from datetime import datetime

from pages.reading import parse, rows, texts

from support.course import TINY
from support.notebooks import save

STUDENTS = {"before": 1, "after": 2, "inside": 3, "beyond": 4, "none": 5, "ungraded": 6}
TIMES = {"inside": b"2026-03-03 12:00 UTC", "beyond": b"2026-03-04 13:00 UTC"}


def test_an_extension_is_not_counted_as_lateness(course, tmp_path):
    def extend(*students):
        with course.gradebook() as gradebook:
            gradebook.update_or_create_assignment(TINY, duedate=datetime(2026, 3, 2, 12))
        for student in students:
            course.mlcourse("extend", TINY, student, "--days", 2)

    with course.gradebook() as gradebook, zipfile.ZipFile(tmp_path / "all.zip", "w") as download:
        for name, number in STUDENTS.items():
            gradebook.add_student(name, lms_user_id=str(number))
            work = json.dumps(course.answered())
            download.writestr(f"{name}_LATE_{number}_7{number}_tiny.ipynb", work)
    extend("before", "inside", "beyond", "ungraded")
    course.mlcourse("collect", TINY, tmp_path / "all.zip")
    for name, time in TIMES.items():
        save(course.root / "submitted" / name / TINY / "timestamp.txt", time)
    course.mlcourse("grade", *(f"--student={name}" for name in STUDENTS if name != "ungraded"))
    extend("after")
    course.mlcourse("report")
    report = parse((course.root / "report.html").read_text())
    assert "2 late" in texts(report, ".figures")[0]
    assert rows(report, ".late") == [["beyond", "1 h", "0"], ["none", "marked late by Canvas", "0"]]
    assert rows(report, ".extended") == [["after", "2 d"], ["before", "2 d"], ["ungraded", "2 d"]]
