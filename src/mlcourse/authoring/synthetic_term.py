"""A synthetic class in the middle of its term, with one assignment at each stage."""

import random
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from nbgrader import api

from mlcourse.actions import dates, publishing
from mlcourse.actions.changes import Requester
from mlcourse.actions.enrolling import RosterFile, import_roster
from mlcourse.actions.grouping import import_groups
from mlcourse.actions.marks import give_mark
from mlcourse.actions.scores import ScoreImport, import_scores
from mlcourse.actions.settings import change_settings
from mlcourse.authoring.synthetic import synthetic_answers, written_answers
from mlcourse.authoring.synthetic_receipts import SyntheticReceipts
from mlcourse.course.files import write_atomically
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import read_notebook
from mlcourse.course.times import format_moment, utc_now, zone_named
from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.repair.locate import TIMESTAMP
from mlcourse.records.access import Account, Role, issue_tokens
from mlcourse.records.marking.answers import Entry, answers_to, questions_of
from mlcourse.records.marking.history import Author
from mlcourse.records.marking.regrades import ask_for_regrade
from mlcourse.records.marking.rubrics import stored_rubric
from mlcourse.reports.grades_csv import csv_text

# Published, being marked, open, yet to open, and a draft. The second is done in groups.
ASSIGNMENTS = (
    *("02-least-squares", "lab-1-regression", "03-gradient-descent"),
    *("04-stochastic-gradient", "05-likelihood"),
)
ZONE, SECTIONS, GROUP_SIZE = "America/New_York", ("Monday", "Thursday"), 4
SETTINGS = {
    "Exchange.timezone": ZONE,
    "LatePolicy.percent_per_day": 10,
    "LatePolicy.zero_after_days": 3,
    "FinalGrade.letters": {"A": 90, "B": 80, "C": 70, "D": 60, "F": 0},
}
SKILLS = (0.6, 0.95, 0.8, 1, 0.9, 0.7, 0.85, 0.45)
STAFF = Requester("instructor")


def _evening(days: int) -> datetime:
    """23:59 in the course's zone, so many days from today."""
    local = datetime.now(zone_named(ZONE)) + timedelta(days=days)
    return (
        local.replace(hour=23, minute=59, second=0, microsecond=0)
        .astimezone(UTC)
        .replace(tzinfo=None)
    )


class SyntheticTerm:
    """The `names` take the stages of `ASSIGNMENTS` in turn. The caller holds the course's lock.

    Call `hand_in`, then grade, and then call `mark_and_publish`.
    """

    def __init__(
        self, root: Path, gradebook: api.Gradebook, names: Sequence[str], size: int
    ) -> None:
        self.gradebook, self.rng = gradebook, random.Random(0)
        self.published, self.marking, self.open, self.ahead, *_ = *names, "", "", ""
        self.students = [f"synthetic-{number:0{len(str(size))}}" for number in range(1, size + 1)]
        self.skills = {one: SKILLS[n % len(SKILLS)] for n, one in enumerate(self.students)}
        change_settings(Course.open(root), gradebook, STAFF, SETTINGS)
        self.course = Course.open(root)
        self._enrol()
        self._schedule()

    def _file(self, name: str, *rows: Sequence[object]) -> Path:
        write_atomically(path := self.course.root / name, csv_text(rows))
        return path

    def _enrol(self) -> None:
        rows = [
            (one, "Synthetic", f"Student {one.partition('-')[2]}", SECTIONS[n // GROUP_SIZE % 2])
            for n, one in enumerate(self.students)
        ]
        roster = self._file("roster.csv", ("id", "first_name", "last_name", "section"), *rows)
        import_roster(self.course, self.gradebook, STAFF, RosterFile(roster))
        issue_tokens(self.gradebook, [Account(Role.STUDENT, one) for one in self.students])
        self.gradebook.db.commit()

    def _schedule(self) -> None:
        given = self.course, self.gradebook, STAFF
        for name, days in zip(self._stages, (-13, -5, 2, 12), strict=True):
            if name:
                dates.set_dates(*given, name, opens=_evening(days - 10), due=_evening(days))
        if self.open:
            dates.set_dates(*given, self.open, SECTIONS[1], due=_evening(5))
            dates.extend(*given, self.open, self.students[2], timedelta(days=3))
        if self.marking:
            rows = [(one, f"Group {n // GROUP_SIZE + 1}") for n, one in enumerate(self.students)]
            groups = self._file("groups.csv", ("student_id", "group"), *rows)
            import_groups(*given, self.marking, groups)

    @property
    def _stages(self) -> tuple[str, ...]:
        return self.published, self.marking, self.open, self.ahead

    def hand_in(self, on_progress: Callable[[int, int], None]) -> None:
        """Some work is late, some is missing, and one file was cut short."""
        receipts, students, rng = SyntheticReceipts(self.course), self.students, self.rng
        senders = students[::GROUP_SIZE]
        for name, own, last in [
            (self.published, [s for n, s in enumerate(students) if n % 12 != 7], _evening(-12)),
            (self.marking, senders[:-1], _evening(-5)),
            (self.open, [s for n, s in enumerate(students) if n % 3 != 1], utc_now()),
        ]:
            if not name:
                continue
            exercises = load_exercises(self.course.root, name)
            source = read_notebook(*self.course.path("source", name).glob("*.ipynb"))
            for student in own:
                skill, at = self.skills[student], last - timedelta(days=rng.uniform(0, 6))
                answers = synthetic_answers(exercises, skill, rng)
                answers = answers or synthetic_answers(exercises[:1], 1, rng)
                receipts.add(name, student, answers | written_answers(source, skill, rng), at)
        for path in (
            self.course.path("release", self.marking).glob("*.ipynb") if self.marking else ()
        ):
            folder = self.course.path("submitted", self.marking, senders[-1])
            write_atomically(folder / path.name, path.read_bytes()[:2000])
            write_atomically(folder / TIMESTAMP, format_moment(_evening(-6)))
        receipts.judge(self.gradebook, on_progress)

    def mark_and_publish(self) -> None:
        given, rng = (self.course, self.gradebook, STAFF), self.rng
        self._mark(self.published, None)
        if self.marking:
            self._mark(self.marking, 1)
        publishing.publish(*given, self.published)
        asked = questions_of(self.gradebook, self.published)
        answers = (answer for one in asked for answer in answers_to(self.gradebook, one))
        if lost := next(
            (one for one in answers if 0 < (one.score or 0) < one.question.points), None
        ):
            words = "A synthetic request: this passed the checks that I ran. Could you look again?"
            ask_for_regrade(self.gradebook, lost, words)
        self.gradebook.db.commit()
        rows = [
            (one, round(50 * skill * rng.uniform(0.8, 1))) for one, skill in self.skills.items()
        ]
        scores = self._file("midterm.csv", ("student_id", "score"), *rows)
        import_scores(*given, ScoreImport("midterm", scores, 50))

    def _mark(self, name: str, questions: int | None) -> None:
        """So many of its written questions, or all. The items are ticked by chance."""
        by = Author("synthetic-marker", "first mark")
        for question in [q for q in questions_of(self.gradebook, name) if q.is_by_hand][:questions]:
            rubric = stored_rubric(self.gradebook, question)
            for answer in (one for one in answers_to(self.gradebook, question) if one.is_waiting):
                skill = self.skills[answer.student]
                ticks = frozenset(item.number for item in rubric if self.rng.random() < skill)
                entry = Entry(ticks, None if ticks else 0)
                give_mark(self.course, self.gradebook, answer, entry, rubric, by)
        self.gradebook.db.commit()
