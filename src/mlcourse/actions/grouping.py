"""Say who works with whom on an assignment, before or after they hand in."""

from collections.abc import Mapping
from pathlib import Path

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.actions.filing import settle
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.listing import count
from mlcourse.lms.group_files import GroupNames, in_order, read_group_file
from mlcourse.lms.tables import Students
from mlcourse.records import schema
from mlcourse.records.group_marks import choose_marks
from mlcourse.records.groups import Groups, read_groups
from mlcourse.records.loading import load
from mlcourse.records.outside import require_not_outside
from mlcourse.records.people import is_excluded, people_in
from mlcourse.records.reasons import some
from mlcourse.records.schedule import require_unfrozen
from mlcourse.records.standing import once_each
from mlcourse.reports.feedback import remove_feedback


def import_groups(
    course: Course, gradebook: api.Gradebook, by: Requester, name: str, path: Path
) -> Change:
    """In place of all that the assignment had, so whoever is not in the file works alone."""
    try:
        wanted = read_group_file(path, Students(gradebook))
    except CourseError as error:
        raise CourseError(f"{path.name} was not imported: {error}") from error
    return _set_groups(
        course, gradebook, by, Change(f"Groups of {name}, from {path.name}", name), wanted
    )


def move_student(
    course: Course, gradebook: api.Gradebook, by: Requester, name: str, student: str, group: str
) -> Change:
    """Into a group, which may be new, or with no `group` out of theirs."""
    student, known = Students(gradebook).find(student), _names_by_student(gradebook, name)
    group = GroupNames(known.values()).find(group)
    words = f"Put {student} in the group {group}" if group else f"Let {student} work alone"
    change = Change(f"{words} in {name}", name)
    return _set_groups(course, gradebook, by, change, known | {student: group})


def end_groups(course: Course, gradebook: api.Gradebook, by: Requester, name: str) -> Change:
    return _set_groups(course, gradebook, by, Change(f"End the groups of {name}", name), {})


def describe_groups(course: Course, gradebook: api.Gradebook, name: str) -> list[str]:
    """What an instructor should check after a change, a sentence each."""
    people, own = people_in(gradebook), read_groups(gradebook, name).on(name)
    if not (groups := sorted(set(own.values()), key=lambda group: in_order(group.name))):
        return [f"{name} has no groups, so each student works alone."]
    sizes = sorted({len(group.members) for group in groups})
    size = count(sizes[-1], "student") if len(sizes) == 1 else f"{sizes[0]} to {sizes[-1]} students"
    lines = [f"{name} has {count(len(groups), 'group')} of {size}."]
    if alone := [
        who for who, one in people.items() if not (who in own or is_excluded(course, one))
    ]:
        lines.append(f"In no group, so working alone: {some(alone)}.")
    if single := [group.name for group in groups if len(group.members) == 1]:
        lines.append(f"Groups with only one member, so check their spelling: {some(single)}.")
    if mixed := [g.name for g in groups if len({people[who].section for who in g.members}) > 1]:
        lines.append(f"Groups with members from several sections: {some(mixed)}.")
    return lines


def _names_by_student(gradebook: api.Gradebook, name: str) -> dict[str, str]:
    return {who: group.name for who, group in read_groups(gradebook, name).on(name).items()}


def _set_groups(
    course: Course,
    gradebook: api.Gradebook,
    by: Requester,
    change: Change,
    wanted: Mapping[str, str],
) -> Change:
    name, table = change.assignment, schema.groups
    course.assignments([name])
    require_not_outside(gradebook, name)
    require_unfrozen(gradebook, name)
    # Work that is only in submitted/ so far must be among the moves.
    settle(course, gradebook, [name])
    with changing(course, gradebook, by, change):
        before = read_groups(gradebook, name)
        gradebook.db.execute(table.delete().filter_by(assignment=name))
        rows = [{"student_id": who, "name": group} for who, group in wanted.items() if group]
        if rows:
            gradebook.db.execute(table.insert().values(assignment=name), rows)
        start_new_groups(course, gradebook, name, before)
    remove_pages_of_leavers(course, gradebook, name, before)
    return change


def start_new_groups(course: Course, gradebook: api.Gradebook, name: str, before: Groups) -> None:
    """Give each its marks, within the change."""
    for row in once_each(load(course, gradebook, [name]).standings()):
        if row.group and row.members != before.members(name, row.student.id):
            choose_marks(gradebook, row)


def remove_pages_of_leavers(
    course: Course, gradebook: api.Gradebook, name: str, before: Groups
) -> None:
    """Once the change is made, since their feedback may be on another's work."""
    after = read_groups(gradebook, name)
    for student, group in before.on(name).items():
        if not set(group.members).issubset(after.members(name, student)):
            remove_feedback(course, name, student)
