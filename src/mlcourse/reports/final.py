"""Each student's grade for the whole course."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.page_settings import GROUPS
from mlcourse.judging.results import GRADED, MISSING, NEEDS_REVIEW
from mlcourse.records.people import Person
from mlcourse.records.reasons import some
from mlcourse.records.standing import Grade, Standing
from mlcourse.reports.grades_csv import csv_text
from mlcourse.reports.scheme import Group, Scheme, grading_scheme

COLUMN = "Final grade"


@dataclass
class Final:
    """`rows` go by assignment. `groups` and `percent` are empty unless the status is `graded`.

    While it is `held_back_by` some work, `percent_so_far` is what all the other work comes to.
    """

    student: Person
    rows: dict[str, Standing]
    not_yet_due: list[str]
    status: str = GRADED
    percent: float | None = None
    percent_so_far: float | None = None
    letter: str = ""
    groups: dict[str, float] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)
    held_back_by: list[Standing] = field(default_factory=list)

    def counted(self, group: Group) -> list[Standing]:
        rows = (self.rows.get(name) for name in group.assignments if name not in self.not_yet_due)
        return [row for row in rows if row and not row.excused]

    @property
    def as_grade(self) -> Grade:
        return Grade(COLUMN, None, 100, self.student, self.status, raw_score=self.percent or 0)


@dataclass(frozen=True)
class FinalGrades:
    """`assignments` are those that count. Nobody has handed in those that are `not_set`."""

    scheme: Scheme
    assignments: list[str]
    not_set: list[str]
    finals: list[Final]


class NoFinalGrades(CourseError):
    """It is not known how these assignments count: those that are `undated`, or `ungrouped`."""

    def __init__(self, words: str, undated: Sequence[str] = (), ungrouped: Sequence[str] = ()):
        super().__init__(words)
        self.undated, self.ungrouped = undated, ungrouped


def final_grades(course: Course, rows: Sequence[Standing]) -> FinalGrades:
    """`rows` are the standings of the whole class, on every assignment."""
    released = {row.assignment for row in rows}
    scheme = grading_scheme(course, sorted({*course.assignments(), *released}))
    begun = {row.assignment for row in rows if row.status != MISSING and not row.is_excluded}
    grouped = [name for group in scheme.groups for name in group.assignments]
    dated = {row.assignment for row in rows if row.window.schedule.is_set and not row.is_excluded}
    decided = {
        name
        for group in scheme.groups
        for name in (group.named if group.weight else group.assignments)
    }
    if undated := sorted(begun - dated - decided):
        raise NoFinalGrades(
            f"students have handed in {some(undated)}, which has no date, so it is not known "
            f"whether that counts. If it does, run `mlcourse schedule {shlex.quote(undated[0])} "
            "--due TIME` or give it a date on its page, or give its full name in a group on the "
            "Settings page or in c.FinalGrade.groups. If not, put it into a group with a "
            "weight of 0",
            undated=undated,
        )
    if strays := sorted(begun - set(grouped)):
        raise NoFinalGrades(
            f"{course.place_of(GROUPS)}: there is no place for {some(strays)}; add each to a "
            "group, as the Settings page can, and put what is not to count into one with a "
            "weight of 0",
            ungrouped=strays,
        )

    def is_open(row: Standing) -> bool:
        return row.status == MISSING and not row.excused and row.window.is_not_yet_due

    by_student: dict[str, dict[str, Standing]] = defaultdict(dict)
    for row in rows:
        if row.assignment in begun and not row.is_excluded:
            by_student[row.student.id][row.assignment] = row
    finals = [
        _reckoned(
            Final(
                next(iter(own.values())).student,
                own,
                [name for name, row in own.items() if is_open(row)],
            ),
            scheme,
        )
        for own in by_student.values()
    ]
    counted = [name for name in grouped if name in begun]
    not_set = sorted(released.intersection(grouped) - begun) + scheme.awaited
    return FinalGrades(scheme, counted, not_set, finals)


def _reckoned(final: Final, scheme: Scheme) -> Final:
    counted = {group.name: final.counted(group) for group in scheme.groups if group.weight}
    rows = [row for own in counted.values() for row in own]
    final.held_back_by = [row for row in rows if row.status == NEEDS_REVIEW]
    if final.held_back_by:
        settled = {name: row for name, row in final.rows.items() if row.status != NEEDS_REVIEW}
        final.status = NEEDS_REVIEW
        rest = Final(final.student, settled, final.not_yet_due)
        final.percent_so_far = _reckoned(rest, scheme).percent
        return final
    if not any(row.max_score for row in rows):
        final.status = MISSING
        return final
    weights = {}
    for group in scheme.groups:
        if any(row.max_score for row in counted.get(group.name, ())):
            kept = own = counted[group.name]
            if group.drop_lowest:
                kept = best_without(own, group.drop_lowest)
                names = {row.assignment for row in kept}
                final.dropped += [row.assignment for row in own if row.assignment not in names]
            final.groups[group.name], weights[group.name] = 100 * _share(kept), group.weight
    weighted = sum(final.groups[name] * weight for name, weight in weights.items())
    final.percent = two_places(weighted / sum(weights.values()))
    final.letter = scheme.letter_for(final.percent)
    return final


def _share(rows: Sequence[Standing]) -> float:
    return sum(row.score for row in rows) / sum(row.max_score for row in rows)


def best_without(rows: list[Standing], dropped: int) -> list[Standing]:
    """Where points differ, the lowest share may not be the one whose loss helps most.

    This is Dinkelbach's method: rank by the gain over the best share so far, until that settles.
    """
    bonus, rows = [row for row in rows if not row.max_score], [row for row in rows if row.max_score]
    count = max(1, len(rows) - dropped)
    best = rows[:count] + bonus
    while True:
        share = _share(best)
        kept = sorted(rows, key=lambda row: share * row.max_score - row.score)[:count] + bonus
        if _share(kept) <= share + 1e-12:
            return best
        best = kept


def two_places(number: float) -> float:
    """As by hand, where 89.995 is 90."""
    return float(Decimal(f"{number:.9f}").quantize(Decimal("0.01"), ROUND_HALF_UP))


def final_csv(grades: FinalGrades) -> str:
    groups = [group.name for group in grades.scheme.groups if group.name and group.weight]
    lines: list[Sequence[object]] = [
        (
            *("student_id", "last_name", "first_name", "email", *grades.assignments),
            *(f"{name}_percent" for name in groups),
            *("percent", "letter", "status", "dropped", "not_yet_due", "slip_days_used"),
        )
    ]
    for final in grades.finals:
        person, shares = final.student, {n: two_places(p) for n, p in final.groups.items()}
        lines.append(
            (
                *(person.id, person.last_name, person.first_name, person.email),
                *(_cell(final, name) for name in grades.assignments),
                *map(shares.get, groups),
                *(final.percent, final.letter, final.status),
                *(" ".join(final.dropped), " ".join(final.not_yet_due)),
                sum(row.slip_days for row in final.rows.values()),
            )
        )
    return csv_text(lines)


def _cell(final: Final, name: str) -> float | str | None:
    if (row := final.rows[name]).excused:
        return "excused"
    return None if row.status == NEEDS_REVIEW or name in final.not_yet_due else row.score
