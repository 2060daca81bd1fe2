"""Add and update students. Nobody is ever removed, and the caller commits."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.lms.canvas_columns import store_columns
from mlcourse.lms.names import spellings, squash
from mlcourse.lms.roster.headings import WORKSHEET
from mlcourse.lms.roster.reading import Roster, RosterRow
from mlcourse.lms.roster.worksheet import Times, read_times, store_extensions, store_worksheet
from mlcourse.records import schema
from mlcourse.records.gradebook import put
from mlcourse.records.people import CANVAS, PLAIN, STUDENT_FIELDS, Person, people_in
from mlcourse.records.schema import ACCOUNT_FIELDS


@dataclass
class Changes:
    """`updated` has each as they were and as they are. `absent` are not in this file."""

    added: list[Person] = field(default_factory=list)
    updated: list[tuple[Person, Person]] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def enrol(
    gradebook: api.Gradebook, roster: Roster, assignment: str = "", zone: str = ""
) -> Changes:
    known = people_in(gradebook)
    changes = Changes()
    entries = _identify(roster, known, changes.notes)
    dropped = {student for student, one in known.items() if one.is_dropped}
    changes.absent = sorted(set(known) - set(entries) - dropped)
    changes.notes += [
        f"row {entry.row} is {student}, who was dropped and stays so until you take them back"
        for student, entry in entries.items()
        if student in dropped
    ]
    # Times mean nothing without an assignment.
    times = read_times(entries, zone) if assignment else Times()
    changes.notes += times.notes
    for student, entry in entries.items():
        old = known.get(student)
        new = _merged(old, entry) if old else entry.member
        if new != old:
            save_member(gradebook, new, is_new=old is None)
        if old is None:
            changes.added.append(new)
        elif new != old:
            changes.updated.append((old, new))
        if roster.kind == PLAIN and entry.member.id not in (student, *new.former_ids):
            changes.notes.append(f"row {entry.row} is {student}, who keeps that id")
    if roster.kind == WORKSHEET:
        store_worksheet(gradebook, entries, assignment, times)
    if roster.canvas_columns:
        excused = {student: entry.excused for student, entry in entries.items()}
        store_columns(gradebook, roster.canvas_columns, excused)
    if times.extended:
        changes.notes += store_extensions(gradebook, assignment, times)
    return changes


class _Register:
    """The students that the gradebook already has, by everything that identifies one."""

    def __init__(self, known: dict[str, Person]) -> None:
        self.known = known
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for member in known.values():
            keys = [("id", member.id.casefold()), ("digits", member.id.lstrip("0"))]
            keys += [("canvas", member.canvas_id or member.lms_user_id)]
            keys += [("alias", alias) for alias in member.aliases]
            keys += [("former", former.casefold()) for former in member.former_ids]
            keys += [("name", name) for name in _spellings(member)]
            for key in keys:
                self._index[key].add(member.id)

    def find(self, kind: str, *values: str) -> set[str]:
        return set().union(*(self._index[kind, value] for value in values if value))


def _spellings(member: Person) -> set[str]:
    return spellings(member.first_name, member.last_name)


def _identify(roster: Roster, known: dict[str, Person], notes: list[str]) -> dict[str, RosterRow]:
    """By the id that each has or will have. One that is in use never changes: it names folders."""
    register, entries = _Register(known), dict[str, RosterRow]()
    members = [entry.member for entry in roster.entries]
    listed = register.find("id", *(member.id.casefold() for member in members))
    recognised = register.find("alias", *(alias for member in members for alias in member.aliases))
    recognised |= register.find("canvas", *(member.canvas_id for member in members))
    for entry in roster.entries:
        try:
            if student := _renamed(entry.member, register):
                is_twice = student in listed
                notes.append(
                    f"row {entry.row} has {entry.member.id}, a former id of {student}"
                    + (", who has a row too, so it is passed over" if is_twice else "")
                )
                if is_twice:
                    continue
            student = student or _existing(entry.member, register, listed, roster.kind)
            if not student and (
                student := _namesake(entry.member, register, recognised, roster.kind)
            ):
                notes.append(f"row {entry.row} was matched to {student} by name alone")
        except CourseError as error:
            raise CourseError(f"row {entry.row}: {error}") from error
        if (student := student or entry.member.id) in entries:
            other = entries[student].row
            raise CourseError(f"row {entry.row}: it and row {other} could both be {student}")
        entries[student] = entry
    return entries


def _renamed(new: Person, register: _Register) -> str:
    """The student who once had this id, unless it is somebody's now."""
    if register.find("id", key := new.id.casefold()):
        return ""
    for student in sorted(register.find("former", key)):
        old, others = register.known[student], new.aliases - {key}
        has_same_id = others & old.aliases or student in register.find("canvas", new.canvas_id)
        if new.name and old.name and not (has_same_id or _spellings(new) & _spellings(old)):
            raise CourseError(
                f"{new.id} is a former id of {student}, who is called {old.name}. If this is the "
                f"same student, write {student}. If not, add {new.name} under another id, and "
                f"then rename that to {new.id}"
            )
        return student
    return ""


def _namesake(new: Person, register: _Register, recognised: set[str], kind: str) -> str:
    """The known student of this name, as an earlier roster may share no id with the LMS."""
    if kind == PLAIN:
        return ""
    key = "canvas_id" if kind == CANVAS else "email"
    named = register.find("name", *_spellings(new)) - recognised
    found = sorted(student for student in named if not getattr(register.known[student], key))
    if len(found) > 1:
        raise CourseError(
            f"it could be any of the students {', '.join(found)}; "
            "first import a plain roster that gives each an email, or for Canvas an lms_user_id"
        )
    return "".join(found)


def _existing(new: Person, register: _Register, listed: set[str], kind: str) -> str:
    """The known student that this is, if any. `listed` are those whose ids this file has."""
    namesakes = register.find("name", *_spellings(new))
    if not new.id:
        if len(namesakes) != 1:
            raise CourseError(
                f"it has no email or id, and {len(namesakes)} students are called "
                f"{new.first_name} {new.last_name}; import the gradebook export first, "
                "or add an `Email address` column"
            )
        return namesakes.pop()
    found = register.find("canvas", new.canvas_id)
    if not found:
        found = {new.id} & set(register.known) or register.find("id", new.id.casefold())
        if kind != PLAIN or not found:
            found |= register.find("alias", *new.aliases) - listed
    if len(found) > 1:
        raise CourseError(f"it could be any of the students {', '.join(sorted(found))}")
    for student in found:
        old = register.known[student]
        if new.canvas_id and old.canvas_id not in ("", new.canvas_id) and student not in namesakes:
            raise CourseError(f"{student} already has another name and Canvas ID, {old.canvas_id}")
        return student
    for student in register.find("digits", new.id.lstrip("0")) - listed:
        raise CourseError(
            f"the id {new.id!r} is {student!r} but for leading zeros, which spreadsheets drop; "
            "write it as before"
        )
    return ""


def _merged(old: Person, entry: RosterRow) -> Person:
    """`old` with what the row adds. An empty cell or lost leading zeros erase nothing."""
    news = {
        name: value
        for name, value in vars(entry.member).items()
        if value and name != "id" and value != getattr(old, name).lstrip("0")
    }
    # Where a full name divides is a guess, which must not replace what another file stated.
    if squash(entry.cells.get("name", "")) in _spellings(old) and "last_name" not in entry.cells:
        news |= {"first_name": old.first_name, "last_name": old.last_name}
    return replace(old, **news)


def save_member(gradebook: api.Gradebook, member: Person, is_new: bool) -> None:
    students = api.Student.__table__
    statement = students.insert() if is_new else students.update().filter_by(id=member.id)
    values = {name: getattr(member, name) or None for name in ("id", *STUDENT_FIELDS)}
    gradebook.db.execute(statement.values(values))
    account = {name: getattr(member, name) for name in ACCOUNT_FIELDS}
    put(gradebook, schema.accounts, student_id=member.id, **account)
