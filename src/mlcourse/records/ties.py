"""Whose work bears on whose standing, so that reading one student does not read the class.

A group shares its work. Its slip days also depend on each member's earlier late work, which may
be that of other groups.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime
from functools import cached_property

import sqlalchemy as sql
from nbgrader import api

from mlcourse.records.groups import Groups
from mlcourse.records.people import Person
from mlcourse.records.schedule import Schedule
from mlcourse.records.schema import attempts

# An assignment and a student.
Place = tuple[str, str]


class Ties:
    """It may name more than is needed, but never less."""

    def __init__(
        self,
        gradebook: api.Gradebook,
        groups: Groups,
        schedules: Mapping[str, Schedule],
        people: Iterable[Person],
        has_slip_days: bool,
    ) -> None:
        self._gradebook, self._groups, self._has_slip_days = gradebook, groups, has_slip_days
        sections = {"", *(one.section for one in people)}
        self._dates = {
            name: {schedule.for_section(section).due for section in sections}
            for name, schedule in schedules.items()
        }

    def needed_by(self, students: Collection[str]) -> set[Place]:
        """The work of others on which the standings of these students depend."""
        shared = [(name, who) for who in students for name in self._groups.by_student.get(who, ())]
        found = self._reached(shared, self._may_precede)
        return {(name, who) for name, who in found if who not in students}

    def affected_by(self, students: Collection[str], names: Collection[str]) -> set[str]:
        """These students, and all whose marks can move with theirs on the assignments `names`."""
        own = [(name, who) for who in students for name in names if self._groups.by_student]
        found = self._reached(own, lambda other, name: self._may_precede(name, other))
        return {*students, *(who for _, who in found)}

    def _reached(self, start: Iterable[Place], leads_to: Callable[[str, str], bool]) -> set[Place]:
        found, waiting = set[Place](), list(start)
        while waiting:
            if (place := waiting.pop()) not in found:
                found.add(place)
                name, who = place
                waiting += [(name, member) for member in self._groups.members(name, who)]
                waiting += [(other, who) for other in self._late[who] if leads_to(other, name)]
        return found

    def _may_precede(self, first: str, second: str) -> bool:
        earliest = min(due or datetime.min for due in self._dates[first])
        return earliest <= max(due or datetime.max for due in self._dates[second])

    @cached_property
    def _late(self) -> dict[str, set[str]]:
        """By student, the assignments on which they or their group may have spent slip days."""
        found: dict[str, set[str]] = defaultdict(set)
        due = {name: min(filter(None, own)) for name, own in self._dates.items() if any(own)}
        if not (self._has_slip_days and due):
            return found
        work, name = api.SubmittedAssignment, api.Assignment.name
        # The time in a `stamp` depends on the course's zone.
        is_late = attempts.c.handed_in > sql.case(due, value=attempts.c.assignment)
        sent = sql.select(*attempts.c["assignment", "student"])
        graded = sql.select(name, work.student_id).select_from(work).join(api.Assignment)
        query = sent.where(attempts.c.assignment.in_(due), is_late | (attempts.c.stamp != ""))
        query_of_marks = graded.where(work.timestamp > sql.case(due, value=name))
        for assignment, student in self._gradebook.db.execute(query.union(query_of_marks)):
            for member in self._groups.members(assignment, student):
                found[member].add(assignment)
        return found
