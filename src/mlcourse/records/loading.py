"""Read from the gradebook and the folders all that `standing` needs. Nothing is written."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.folder import Course, is_safe_id
from mlcourse.course.times import utc_now
from mlcourse.judging.repair.folder import list_folder
from mlcourse.records import inbox, reasons, schema
from mlcourse.records.allowances import gives_slip_days, read_allowances
from mlcourse.records.attempts import FIELDS, Attempt, Route, folders_of, read_folder
from mlcourse.records.choices import read_choices
from mlcourse.records.current import CurrentTests, current_tests
from mlcourse.records.gradebook import rows_of
from mlcourse.records.groups import read_groups
from mlcourse.records.late import late_rules
from mlcourse.records.leftovers import attempt_among_leftovers
from mlcourse.records.marks import read_marks
from mlcourse.records.people import Person, is_excluded, people_in
from mlcourse.records.registered import Registered
from mlcourse.records.results import COLUMNS, Result
from mlcourse.records.schedule import read_schedules
from mlcourse.records.standing import FrozenGrade, Reckoning, Standing, Student, Term, Work
from mlcourse.records.stock import GradedCopy
from mlcourse.records.ties import Place, Ties
from mlcourse.records.unmatched import unmatched_work


class AttemptLog:
    """Attempts by student, assignment and id, and their practice results."""

    def __init__(self) -> None:
        self.by_student: dict[str, dict[str, list[Attempt]]] = {}
        self.by_id: dict[str, Attempt] = {}
        self.practice: dict[str, Result] = {}
        self._last_attempt = self._last_result = 0
        self._zone = ""

    def of(self, name: str, student: str) -> list[Attempt]:
        return self.by_student.get(student, {}).get(name, [])

    def add(self, attempt: Attempt) -> None:
        # New containers, since another thread may be reading the old ones.
        own, name = self.by_student.get(attempt.student, {}), attempt.assignment
        others = [one for one in own.get(name, ()) if one.id != attempt.id]
        before, self.by_id[attempt.id] = self.by_id.get(attempt.id), attempt
        self.by_student[attempt.student] = own | {name: [*others, attempt]}
        if before and before.student != attempt.student:
            # Its student was renamed.
            left = [one for one in self.of(name, before.student) if one.id != attempt.id]
            self.by_student[before.student] = self.by_student[before.student] | {name: left}

    def read_rows(self, gradebook: api.Gradebook, zone: str, *where: Any) -> list[Attempt]:
        """Those that were written since the last call. Return the attempts that they are about."""
        attempts, results, touched = schema.attempts, schema.results, []
        if zone != self._zone:  # A time that names no zone is now another moment.
            self._zone, self._last_attempt = zone, 0
        query = sql.select(attempts.c.serial, *attempts.c[tuple(FIELDS)]).where(*where)
        for serial, *values in gradebook.db.execute(
            query.where(attempts.c.serial > self._last_attempt).order_by(attempts.c.serial)
        ):
            self._last_attempt = max(serial, self._last_attempt)
            self.add(attempt := Attempt(*values).in_zone(zone))
            touched.append(attempt.id)
        query = sql.select(results.c.serial, *COLUMNS).where(results.c.is_practice, *where)
        query = query.join(attempts, attempts.c.id == results.c.attempt)
        for serial, *values in gradebook.db.execute(
            query.where(results.c.serial > self._last_result)
        ):
            self._last_result = max(serial, self._last_result)
            self.practice[values[0]] = Result(*values)
            touched.append(values[0])
        return [self.by_id[one] for one in touched if one in self.by_id]

    def read_folders(
        self, course: Course, names: Collection[str], students: Collection[str] = ()
    ) -> list[Attempt]:
        """Those that have no row yet."""
        known = {attempt.folder for attempt in self.by_id.values()}
        places = [place for place in folders_of(course, names, students) if place not in known]
        found = filter(None, (read_folder(course, course.root / place) for place in places))
        unknown = {
            one.id: one.in_zone(course.timezone) for one in found if one.id not in self.by_id
        }
        for attempt in unknown.values():
            self.add(attempt)
        return list(unknown.values())


@dataclass
class Loaded:
    """The `students` in the export's order. Each has work for at least the assignments `names`.

    `unsaved` attempts have a folder and no row. `mirrors` go by assignment and student.
    `partners` were not asked for, and have only the work on which the `students` depend.
    """

    names: list[str]
    term: Term
    students: dict[str, Student]
    unsaved: list[Attempt]
    mirrors: dict[tuple[str, str], Any]
    partners: dict[str, Student]

    def standings(self) -> list[Standing]:
        reckoning = Reckoning(self.term, utc_now())
        found = [reckoning.of(student) for student in self.students.values()]
        return [own[name] for name in self.names for own in found]

    def at_work_on(self, name: str) -> dict[str, Student]:
        """The `students`, and the others in their groups for this assignment."""
        members = (self.term.groups.members(name, who) for who in self.students if self.partners)
        others = {who for group in members for who in group if who in self.partners}
        return self.students | {who: self.partners[who] for who in others}


def load(
    course: Course,
    gradebook: api.Gradebook,
    assignments: Collection[str] = (),
    students: Collection[str] = (),
    with_groups: bool = False,
) -> Loaded:
    """What the gradebook and attempts/ hold. With no `assignments` or `students`, it reads all.

    `with_groups` asks also for all whom a change to the `students` can affect.
    """
    schedules, late = read_schedules(course, gradebook), late_rules(course)
    names = [name for name in schedules if not assignments or name in assignments]
    allowances = read_allowances(gradebook)
    # Only slip days tie one assignment to another, and imported scores use none.
    can_be_late = not all(schedules[name].is_outside for name in names)
    if not (has_slip_days := can_be_late and gives_slip_days(late, allowances)):
        schedules = {name: schedules[name] for name in names}
    groups, people = read_groups(gradebook, *schedules), people_in(gradebook)
    ties = Ties(gradebook, groups, schedules, people.values(), has_slip_days)
    asked = ties.affected_by(students, names) if with_groups else set(students)
    shared = ties.needed_by(asked)
    if not (asked and people.keys() >= asked):
        submitters = {student for name in schedules for student in course.submitters(name)}
        others = filter(is_safe_id, submitters - course.excluded - set(people))
        people |= {student: Person(student) for student in sorted(others)}

    @cache
    def record_of(who: str) -> Student:
        person = people.get(who) or Person(who)
        return Student(person, allowances[who], defaultdict(Work), is_excluded(course, person))

    wanted = {who: record_of(who) for who in people if not asked or who in asked}
    partners = {who: record_of(who) for _, who in shared}
    found, is_read = wanted | partners, partial(_is_among, asked, shared)
    log, table = AttemptLog(), schema.attempts
    chosen = is_read(table.c.assignment, table.c.student)
    log.read_rows(gradebook, course.timezone, table.c.assignment.in_(schedules), chosen)
    unsaved = log.read_folders(course, schedules, asked)
    for name in {name for name, _ in shared}:
        unsaved += log.read_folders(course, [name], [who for n, who in shared if n == name])
    choices = read_choices(gradebook)
    for who, student in found.items():
        for name, attempts in log.by_student.get(who, {}).items():
            student.work[name].attempts = attempts
        for name, choice in choices.get(who, {}).items():
            student.work[name].choice = choice
    for (name, who), marks in read_marks(gradebook, schedules, is_read, groups).items():
        if who in found:
            found[who].work[name].marks = marks
    for name, who, *grade in rows_of(gradebook, schema.frozen_grades):
        if who in found:
            found[who].work[name].frozen = FrozenGrade(*grade)
    table = schema.mirrors
    query = table.select().where(is_read(table.c.assignment, table.c.student_id))
    mirrors = {(row.assignment, row.student_id): row for row in gradebook.db.execute(query)}
    term = Term(schedules, late, log.practice, groups=groups, record_of=record_of)
    return Loaded(names, term, wanted, unsaved, mirrors, partners)


def _is_among(students: set[str], shared: set[Place], assignment: Any, student: Any) -> Any:
    """The condition on these two columns, for all work of the `students` and what is `shared`."""
    by_name = defaultdict(list)
    for name, who in shared:
        by_name[name].append(who)
    others = [(assignment == name) & student.in_(ids) for name, ids in by_name.items()]
    return sql.or_(student.in_(students), *others) if students else sql.true()


def read_inbox(course: Course, loaded: Loaded) -> None:
    """Add what lies in submitted/."""
    for name in loaded.names:
        students = loaded.at_work_on(name)
        is_outside = loaded.term.schedules[name].is_outside
        submitters = set(() if is_outside else course.submitters(name, students))
        has_work = bool(submitters) or (not is_outside and course.has_submitters(name))
        for who, student in students.items():
            work, mirror = student.work[name], loaded.mirrors.get((name, who))
            work.shown, work.placed = mirror.shown if mirror else "", None
            work.has_left = has_work and who not in submitters
            if who in submitters:
                work.listing = list_folder(course.path("submitted", name, who))
                found = inbox.identify(course, name, who, work.listing, work.attempts, mirror)
                if found in work.attempts:
                    work.shown = found.id
                elif held := attempt_among_leftovers(course, work.listing, work.attempts, mirror):
                    work.shown, work.has_leftovers = held.id, True
                else:
                    work.placed = found
            elif mirror and mirror.coming:
                # The folder went while it was being replaced, so nobody has taken it back.
                work.shown = ""
            elif mirror and (work.has_left or not work.marks):
                _withdraw(work)


def _withdraw(work: Work) -> None:
    """To remove a folder takes back what was put there or collected, but never a receipt."""
    own = [one for one in work.attempts if one.route != Route.SERVER and not one.is_passed_over]
    if any(one.id == work.shown for one in own):
        work.withdrawn, work.shown = [replace(one, is_passed_over=True) for one in own], ""
        work.attempts = [*(one for one in work.attempts if one not in own), *work.withdrawn]


def standings(
    course: Course,
    gradebook: api.Gradebook,
    assignments: Collection[str] = (),
    students: Collection[str] = (),
    read_tests: Callable[[Course, api.Gradebook, str], CurrentTests] = current_tests,
) -> list[Standing]:
    """A row for each student and released assignment, in the order of nbgrader's export."""
    loaded, tests = load(course, gradebook, assignments, students), {}
    read_inbox(course, loaded)
    registered = cache(partial(Registered, gradebook))
    for name in (name for name in loaded.names if not loaded.term.schedules[name].is_outside):
        tests[name] = read_tests(course, gradebook, name)
        for who, student in loaded.at_work_on(name).items():
            if (marks := student.work[name].marks) and not marks.result:
                marks.since_stock = GradedCopy(course, registered(name), who).change()
    loaded.term = replace(loaded.term, tests=tests)
    return loaded.standings()


def warnings(course: Course, rows: Sequence[Standing]) -> list[str]:
    """What an instructor must be told beside these rows, a line each."""
    students: dict[tuple[str, str], list[str]] = {}
    for row in rows:
        if row.warning and not row.student.is_dropped:
            students.setdefault((row.assignment, row.warning), []).append(row.student.id)
    lines = [f"{name}, {reasons.some(ids)}: {text}" for (name, text), ids in students.items()]
    return unmatched_work(course, {r.student.id for r in rows if r.is_excluded}) + lines
