"""Personal links, and the file from which an instructor sends them out."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.files import make_folder, write_private
from mlcourse.course.folder import Course, is_safe_id
from mlcourse.course.targets import check_target
from mlcourse.lms.names import squash
from mlcourse.lms.tables import read_rows
from mlcourse.records.access import Account, Role
from mlcourse.records.people import Person, is_excluded, people_in, require_student
from mlcourse.reports.grades_csv import csv_text
from mlcourse.web.settings import LOOPBACK, Settings
from mlcourse.web.state import last_address

COLUMNS = ("student_id", "last_name", "first_name", "email", "token", "link")


def personal_link(address: str, token: str) -> str:
    """A browser never sends what follows `#`, so no log on the way can hold the token."""
    return f"{address}/sign-in#{token}"


def address_of(course: Course) -> str:
    """Where links lead. It is empty if none is set, and the server has never run."""
    return Settings(course).url or last_address(course)


def is_local(address: str) -> bool:
    return urlsplit(address).hostname in LOOPBACK


def chosen_holders(
    course: Course,
    gradebook: api.Gradebook,
    students: Sequence[str],
    staff: Sequence[str],
    markers: Sequence[str],
) -> dict[Account, Person]:
    """Those named, or else every student."""
    people = people_in(gradebook)
    for student in students:
        require_student(gradebook, student)
    for name in (name for name in (*staff, *markers) if not is_safe_id(name)):
        raise CourseError(f"{name!r} cannot be a name; use letters, digits and spaces")
    for name in set(staff) & set(markers):
        raise CourseError(f"{name} can have one role; give either --staff or --marker")
    if not (students or staff or markers):
        students = [
            one for one in people if is_safe_id(one) and not is_excluded(course, people[one])
        ]
        if not students:
            raise CourseError("the roster is empty; import it first with `mlcourse roster FILE`")
    found = {Account(Role.STUDENT, student): people[student] for student in students}
    found |= {Account(Role.MARKER, name): Person(name) for name in markers}
    return found | {Account(Role.STAFF, name): Person(name) for name in staff}


def link_rows(
    holders: Mapping[Account, Person], tokens: Mapping[Account, str], address: str
) -> list[Sequence[str]]:
    """Under `COLUMNS`."""
    return [
        (p.id, p.last_name, p.first_name, p.email, tokens[who], personal_link(address, tokens[who]))
        for who, p in holders.items()
    ]


def write_links(
    course: Course,
    path: Path,
    holders: Mapping[Account, Person],
    tokens: Mapping[Account, str],
    address: str,
) -> None:
    """The rows of other people stay in the file, which may hold the only copy of their links."""
    check_target(course, path, ".csv")
    kept, issued = [], {who.name for who in holders}
    if path.exists() and path.stat().st_size:
        try:
            earlier = read_rows(path, {name: squash(name) for name in COLUMNS}, ["token", "link"])
        except CourseError as error:
            raise CourseError(
                f"{path} is no file of links ({error}); choose another name"
            ) from error
        kept = [
            [row[name] for name in COLUMNS] for row in earlier if row["student_id"] not in issued
        ]
    make_folder(path.parent)
    write_private(path, csv_text([COLUMNS, *kept, *link_rows(holders, tokens, address)]))
