"""The file that says who is in which group."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.lms.spreadsheet import tidy
from mlcourse.lms.tables import STUDENT_HEADINGS, Row, Students, read_each, read_rows
from mlcourse.records.groups import Group
from mlcourse.records.people import Person

COLUMNS = ("student_id", "name", "section", "group")
LONGEST_NAME = 100
_HEADINGS = {
    "student_id": f"{STUDENT_HEADINGS} loginid canvasuserid userid login",
    "group": "group groupname team teamname groupnumber groupno groupid teamnumber groups",
}
_NO_GROUP = {"?", "none", "nogroup", "notinagroup", "unassigned", "alone", "individual", "tbd"}


class GroupNames:
    """Names that differ only in case or spacing are one group's, which keeps the first spelling."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._spellings = {_key(name): name for name in known}

    def find(self, text: str) -> str:
        """Empty for words that mean no group, which would make one of all who have none."""
        if len(name := tidy(text)) > LONGEST_NAME:
            raise CourseError(f"a group's name may have at most {LONGEST_NAME} characters")
        return "" if _key(name) in _NO_GROUP else self._spellings.setdefault(_key(name), name)


def _key(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def read_group_file(path: Path, students: Students) -> dict[str, str]:
    """The name of each student's group. It is empty for one who is listed with none."""
    rows = read_rows(path, _HEADINGS, ["student_id"], ["group"])
    names, found = GroupNames(), dict[str, tuple[int, str]]()

    def take(row: Row) -> None:
        name = names.find(row["group"])
        if not (name or row["student_id"]):
            return
        student = students.find(row["student_id"])
        first, earlier = found.setdefault(student, (row.number, name))
        if earlier != name:
            where = f"the group {earlier!r}" if earlier else "no group"
            raise CourseError(f"row {first} puts {student} in {where}; keep one of these rows")

    read_each(rows, take)
    return {student: name for student, (_, name) in found.items()}


def group_rows(people: Iterable[Person], groups: Mapping[str, Group]) -> list[tuple[str, ...]]:
    """Under `COLUMNS`, by group. Those in none come last, so that the file can be filled in."""
    rows = [
        (one.id, one.name, one.section, groups[one.id].name if one.id in groups else "")
        for one in people
        if one.id in groups or not one.is_dropped
    ]
    return sorted(rows, key=lambda row: (not row[3], in_order(row[3])))


def in_order(name: str) -> str:
    """So that group 2 comes before group 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())
