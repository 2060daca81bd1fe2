"""Who works with whom on each assignment, and under whose name their marks are.

An attempt and its marks are stored under the member who sent it, and the others only read them.
So a change of groups moves no file and no mark, and whoever leaves has just what they sent.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records import schema

# Building a statement takes longer than running it.
_MEMBER, _SENDER, _WORK = schema.groups.c, schema.groups.alias().c, api.SubmittedAssignment
_OF_ALL = (
    sql.select(_MEMBER.student_id, _WORK.student_id, _WORK.id)
    .select_from(schema.groups)
    .join(_SENDER.name.table, _SENDER.name == _MEMBER.name)
    .join(api.Assignment, api.Assignment.name == _SENDER.assignment)
    .join(_WORK, _WORK.student_id == _SENDER.student_id)
    .outerjoin(schema.results, schema.results.c.submission_id == _WORK.id)
    .where(_MEMBER.assignment == sql.bindparam("name"), _SENDER.assignment == _MEMBER.assignment)
    .where(_WORK.assignment_id == api.Assignment.id)
    .order_by(schema.results.c.serial.desc().nulls_last(), _WORK.student_id)
)
_OF_SOME = _OF_ALL.where(_MEMBER.student_id.in_(sql.bindparam("ids", expanding=True)))


class Group(NamedTuple):
    name: str
    members: tuple[str, ...]


@dataclass(frozen=True)
class Groups:
    """`by_student` goes by student, and then by assignment."""

    by_student: dict[str, dict[str, Group]] = field(default_factory=dict)

    def of(self, assignment: str, student: str) -> Group | None:
        own = self.by_student.get(student)
        return own.get(assignment) if own else None

    def members(self, assignment: str, student: str) -> tuple[str, ...]:
        """One who is in no group is alone."""
        group = self.of(assignment, student)
        return group.members if group else (student,)

    def on(self, assignment: str) -> dict[str, Group]:
        """By student."""
        return {who: own[assignment] for who, own in self.by_student.items() if assignment in own}

    def with_partners(self, students: Iterable[str]) -> set[str]:
        """The students, and all who share a group with any of them."""
        found = set(students)
        own = [group for who in found for group in self.by_student.get(who, {}).values()]
        return found.union(*(group.members for group in own))


def read_groups(gradebook: api.Gradebook, *names: str) -> Groups:
    """With no `names`, those of every assignment."""
    table, members = schema.groups, defaultdict(list)
    query = table.select().join(api.Student, api.Student.id == table.c.student_id)
    for assignment, student, name in gradebook.db.execute(
        query.where(table.c.assignment.in_(names)) if names else query
    ):
        members[assignment, name].append(student)
    found: dict[str, dict[str, Group]] = {}
    for (assignment, name), students in members.items():
        group = Group(name, tuple(sorted(students)))
        for student in students:
            found.setdefault(student, {})[assignment] = group
    return Groups(found)


class Submission(NamedTuple):
    """One of nbgrader's."""

    student: str
    id: str


def group_submissions(
    gradebook: api.Gradebook, assignment: str, students: Collection[str] = ()
) -> dict[str, list[Submission]]:
    """For each member of a group that has any, or only for the `students`, those of all members.

    The first was graded last, and has the group's marks. The others count only if the group ends.
    """
    query = _OF_SOME if students else _OF_ALL
    found: dict[str, list[Submission]] = {}
    for who, *submission in gradebook.db.execute(query, {"name": assignment, "ids": [*students]}):
        found.setdefault(who, []).append(Submission(*submission))
    return found


def marked_under(gradebook: api.Gradebook, assignment: str, student: str) -> str:
    """The student under whose name nbgrader has the marks that count for this one."""
    found = group_submissions(gradebook, assignment, [student]).get(student)
    return found[0].student if found else student


def superseded(
    gradebook: api.Gradebook, assignment: str, students: Collection[str] = ()
) -> set[str]:
    """The members, or only the `students`, whose own marks do not count, since a partner's do."""
    found = group_submissions(gradebook, assignment, students)
    return {who for who, kept in found.items() if kept[0].student != who}


def left_out(gradebook: api.Gradebook, assignment: str, excluded: set[str]) -> set[str]:
    """Those of the `excluded` whose work serves nobody else."""
    groups = read_groups(gradebook, assignment) if excluded else Groups()
    return {who for who in excluded if excluded.issuperset(groups.members(assignment, who))}
