"""The four routes by which work comes in."""

import time
import zipfile
import zlib
from datetime import timedelta

from exchange.students import student_of

from mlcourse.course.times import utc_now
from support.course import TINY, CourseFolder
from support.notebooks import save
from support.serving import User

ROUTES = ("server", "collect", "exchange", "inbox")


def table(course, *lines):
    return save(course.root.parent / "table.csv", "\n".join(lines).encode())


def collect(course, work, assignment=TINY, days_ago=0, status=0):
    """A download with these notebooks, as bytes by the name of their folder."""
    path, date = course.root.parent / "download.zip", time.localtime(time.time() - days_ago * 86400)
    with zipfile.ZipFile(path, "w") as archive:
        for folder, content in work.items():
            name = f"{folder}/{course.released(assignment).name}"
            archive.writestr(zipfile.ZipInfo(name, date[:6]), content)
    return course.mlcourse("collect", assignment, path, status=status)


def collect_from_moodle(course, work, assignment, days_ago):
    """With a worksheet that gives the time. A student's email is their id at example.org."""
    at = utc_now() - timedelta(days=days_ago)
    numbers = {student: zlib.crc32(student.encode()) for student in work}
    rows = [
        f"Participant {number},{student}@example.org,Submitted for grading,,{at:%d %B %Y %H:%M}"
        for student, number in numbers.items()
    ]
    sheet = table(course, "Identifier,Email address,Status,Grade,Last modified (submission)", *rows)
    course.mlcourse("roster", sheet, "--assignment", assignment, "--timezone", "UTC")
    folders = {f"Synthetic_{numbers[one]}_assignsubmission_file": work[one] for one in work}
    return collect(course, folders, assignment, days_ago)


def submit_to_exchange(course, student, content, assignment=TINY):
    """The assignment must have been released to the exchange."""
    folder = course.root.parent / student / "work"
    own = CourseFolder(folder) if folder.exists() else student_of(course, student)
    save(folder / assignment / course.released(assignment).name, content)
    own.nbgrader("submit", assignment)
    return own


def upload(served, student, content, assignment=TINY):
    """The server's reply, whether it takes the work or not."""
    return User(served, student).api(
        "POST", f"/api/assignments/{assignment}/attempts", data=content
    )
