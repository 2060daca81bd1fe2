"""The instructor's view of the class: how it went, what to reteach, and who needs attention."""

import os
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from nbgrader import api

from mlcourse.course.folder import Course
from mlcourse.judging.results import MISSING, NEEDS_REVIEW
from mlcourse.records.findings import read_findings
from mlcourse.records.loading import standings
from mlcourse.records.people import marked_late
from mlcourse.records.standing import Standing, once_each
from mlcourse.reports.feedback import Item, feedback_path, graded_items, write_feedback
from mlcourse.reports.rendering import render

BINS = 10
# Gives the address of a student's work, from the assignment, the student, a notebook and an anchor.
Link = Callable[[str, str, str, str], str]


@dataclass
class ExerciseStatistics:
    """`discrimination` is the correlation with the rest of the score, where both vary."""

    name: str
    earned_share: float
    attempted_share: float
    discrimination: float | None


@dataclass
class CommonMistake:
    """`example` is the address of one feedback page that shows it."""

    exercise: str
    hint: str
    example: str
    count: int = 0


@dataclass
class Section:
    name: str
    rows: list[Standing]
    marked_late: Collection[str] = ()
    exercises: list[ExerciseStatistics] = field(default_factory=list)
    mistakes: list[CommonMistake] = field(default_factory=list)

    def having(self, status: str) -> list[Standing]:
        return [row for row in self.rows if row.status == status]

    @cached_property
    def works(self) -> list[Standing]:
        """With one row for each group."""
        return once_each(self.rows)

    @property
    def to_mark(self) -> list[Standing]:
        return [row for row in self.works if row.awaits_marker]

    @property
    def to_review(self) -> list[Standing]:
        return once_each(row for row in self.having(NEEDS_REVIEW) if not row.awaits_marker)

    @property
    def missing(self) -> list[Standing]:
        return [row for row in self.having(MISSING) if not row.excused]

    @property
    def scored(self) -> list[Standing]:
        return [row for row in self.works if row.is_scored]

    @property
    def late(self) -> list[Standing]:
        """Canvas knows nothing of an extension given here, so its word counts only without one."""
        late = [r for r in self.rows if r.seconds_late or self._marked(r, extended=False)]
        return sorted(late, key=lambda row: -row.seconds_late)

    @property
    def perhaps_late(self) -> list[Standing]:
        """Past Canvas's due date, with no time to hold against the extension."""
        return [row for row in self.rows if not row.timestamp and self._marked(row, extended=True)]

    def _marked(self, row: Standing, extended: bool) -> bool:
        return row.student.id in self.marked_late and bool(row.window.extension) == extended

    @property
    def max_score(self) -> float:
        return self.rows[0].max_score

    @cached_property
    def scores(self) -> list[float]:
        return [row.score for row in self.scored]

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def histogram(self) -> list[int]:
        top = self.max_score or 1
        counts = Counter(min(int(BINS * score / top + 1e-9), BINS - 1) for score in self.scores)
        return [counts[index] for index in range(BINS)]


def discrimination(item: Sequence[float], totals: Sequence[float]) -> float | None:
    rest = [round(total - score, 6) for total, score in zip(totals, item, strict=True)]
    varied = len(item) > 2 and len(set(item)) > 1 and len(set(rest)) > 1
    return statistics.correlation(item, rest) if varied else None


def report_page(
    course: Course,
    gradebook: api.Gradebook,
    assignments: Sequence[str],
    path: Path,
) -> str:
    """Also brings the feedback pages up to date, since it links to them from `path`."""
    folder = path.resolve().parent
    links: dict[tuple[str, str], str] = {}
    for row, _, page in write_feedback(course, gradebook, assignments):
        links.setdefault((row.assignment, row.student.id), _address(page, folder))

    def link(name: str, student: str, notebook: str, anchor: str) -> str:
        if not notebook:
            return links.get((name, student), "")
        return f"{_address(feedback_path(course, name, student, notebook), folder)}#{anchor}"

    return report_of(course, gradebook, assignments, link, with_steps=True)


def report_of(
    course: Course,
    gradebook: api.Gradebook,
    assignments: Sequence[str],
    link: Link,
    with_steps: bool = False,
) -> str:
    """`with_steps`, each reason for a review names the command that clears it."""
    by_assignment = defaultdict(list)
    for row in standings(course, gradebook, assignments):
        if not row.is_excluded:
            by_assignment[row.assignment].append(row)
    marked = marked_late(gradebook)
    sections = [
        Section(name, rows, {student for one, student in marked if one == name})
        for name, rows in sorted(by_assignment.items())
    ]
    started = [s for s in sections if assignments or len(s.having(MISSING)) < len(s.rows)]
    for section in started:
        _analyse(gradebook, section, link)
    students = zip(*(section.rows for section in started), strict=True)
    return render(
        "report.html",
        course=course.directory.course_id,
        sections=started,
        waiting=[section.name for section in sections if section not in started],
        students=sorted(students, key=_total),
        link=link,
        reason_field="reason" if with_steps else "problem",
        missing=MISSING,
        review=NEEDS_REVIEW,
        total=_total,
    )


def _total(rows: Sequence[Standing]) -> float:
    return sum(row.score for row in rows if row.is_scored)


def _address(page: Path, folder: Path) -> str:
    return quote(Path(os.path.relpath(page.resolve(), folder)).as_posix())


def _analyse(gradebook: api.Gradebook, section: Section, link: Link) -> None:
    """Before extra credit and late penalties."""
    graded = {row.student.id for row in section.scored}
    observed: dict[tuple[str, str], dict[str, Item]] = defaultdict(dict)
    for student, notebooks in read_findings(gradebook, section.name):
        for findings in notebooks if student in graded else ():
            for item in graded_items(findings):
                observed[findings.result.name, item.mark.cell][student] = item
    several = len({notebook for notebook, _ in observed}) > 1
    settled = [own for own in observed.values() if not any(map(_is_pending, own.values()))]
    totals = {
        student: sum(own[student].earned for own in settled if student in own) for student in graded
    }
    mistakes: dict[tuple[str, str], CommonMistake] = {}
    for (notebook, _), by_student in observed.items():
        items = list(by_student.values())
        # Work that was marked wholly by hand knows only the test cell's name.
        named = max(items, key=lambda item: bool(item.mark.cases))
        name = f"{notebook}: {named.name}" if several else named.name
        if found := _statistics(name, by_student, totals):
            section.exercises.append(found)
        for student, item in by_student.items():
            # A pointer to one student's line is nothing to reteach.
            if (hint := item.mark.hint) and not item.mark.hint_lines:
                if (name, hint) not in mistakes:
                    example = link(section.name, student, notebook, item.anchor)
                    mistakes[name, hint] = CommonMistake(name, hint, example)
                mistakes[name, hint].count += 1
    section.mistakes = sorted(mistakes.values(), key=lambda mistake: -mistake.count)


def _is_pending(item: Item) -> bool:
    return item.state == "pending"


def _statistics(
    name: str, by_student: Mapping[str, Item], totals: Mapping[str, float]
) -> ExerciseStatistics | None:
    """`totals` leave out all that is still being marked.

    Blanks get their marks first, so the answers that wait are taken to be like the marked answers.
    """
    items = list(by_student.values())
    marked = {student: item for student, item in by_student.items() if not _is_pending(item)}
    earned, waiting = [round(item.earned, 6) for item in marked.values()], len(items) - len(marked)
    alike = [item.earned for item in marked.values() if item.mark.attempted]
    if not (points := items[0].grade.points) or (waiting and not alike):
        return None
    wholes = [totals[student] + (item.earned if waiting else 0) for student, item in marked.items()]
    return ExerciseStatistics(
        name,
        (sum(earned) + waiting * statistics.fmean(alike or [0])) / len(items) / points,
        statistics.fmean(item.mark.attempted for item in items),
        discrimination(earned, wholes),
    )
