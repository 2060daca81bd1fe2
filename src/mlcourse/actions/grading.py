"""Grade whatever in submitted/ is out of date."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from nbgrader import api

from mlcourse.actions.proof import require_stock_scores
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, is_safe_id
from mlcourse.course.limits import MB
from mlcourse.course.times import check_course_zone
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.local import (
    SUBMISSIONS_PER_JUDGE,
    Judges,
    LocalJudges,
    Setup,
    usable_cores,
)
from mlcourse.judging.judges.second_judgement import Job
from mlcourse.judging.judges.unread import MOST_SENT, Unread
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.folder import list_folder, printable
from mlcourse.judging.repair.locate import RECEIPTS, Submission
from mlcourse.records.current import Current, provenance, records
from mlcourse.records.deadlines import apply_deadlines
from mlcourse.records.findings import stored_findings
from mlcourse.records.freezing import frozen_assignments
from mlcourse.records.gradebook import gradebook_file, open_gradebook
from mlcourse.records.hand_in import RECEIPT_BYTES, handed_in
from mlcourse.records.late import late_rules
from mlcourse.records.penalties import apply_late_policy
from mlcourse.records.released import load_released
from mlcourse.records.writer import Entry, Writer, digest_notebooks

# Results are written this often, or once so many wait. Markers cannot save during a write.
COMMIT_SECONDS, MOST_WAITING = 2, 50
_SAME_GRADER = ("seed", "versions", "settings")


@dataclass(frozen=True)
class Options:
    students: Sequence[str] = ()
    force: bool = False
    jobs: int = 0
    sandbox: bool = True
    scheduler: str = ""


@dataclass
class Summary:
    """Counts go by assignment. `problems` are what kept work from being graded at all."""

    graded: dict[str, list[str]] = field(default_factory=dict)
    unchanged: dict[str, int] = field(default_factory=dict)
    repaired: list[tuple[str, str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    frozen: list[str] = field(default_factory=list)


@dataclass
class Plan:
    assignment: Assignment
    provenance: dict[str, str]
    students: list[str] = field(default_factory=list)
    # By student, the record whose marks hold for each exercise that has not changed.
    earlier: dict[str, Any] = field(default_factory=dict)


def judge_setup(course: Course, sandbox: bool) -> Setup:
    private = (course.root, *course.step_folders, gradebook_file(course))
    settings, logs = course.settings, course.state / "logs"
    return Setup(sandbox and settings.sandbox, private, tuple(settings.preload), logs)


def grade(
    course: Course,
    names: Sequence[str],
    options: Options,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """The caller holds the course's lock."""
    summary, setup = Summary(), judge_setup(course, options.sandbox)
    late_rules(course)
    check_course_zone(course.timezone)
    wanted = students_to_grade(course, names, options, summary)
    with open_gradebook(course) as gradebook:
        plans, frozen = [], frozen_assignments(gradebook)
        summary.frozen = [name for name in names if name in frozen]
        for name in (name for name in names if wanted[name] and name not in frozen):
            try:
                plans.append(
                    _plan(course, gradebook, name, wanted[name], options.force, setup.sandbox)
                )
            except CourseError as error:
                summary.problems.append(str(error))
                continue
            summary.graded[name], summary.unchanged[name] = (
                [],
                len(wanted[name]) - len(plans[-1].students),
            )
        if total := sum(len(plan.students) for plan in plans):
            with closing(judges_for(course, options, setup, total)) as judges:
                on_progress(0, total)
                finished = (
                    e for plan in plans for e in _run(course, gradebook, plan, judges, summary)
                )
                for done, _ in enumerate(finished, 1):
                    on_progress(done, total)
        apply_deadlines(gradebook)
        apply_late_policy(course, gradebook)
    return summary


def students_to_grade(
    course: Course, names: Sequence[str], options: Options, summary: Summary
) -> dict[str, list[str]]:
    wanted = {name: _students(course, name, options, summary) for name in names}
    for student in sorted(set(options.students) - course.excluded):
        if not any(student in students for students in wanted.values()):
            where = f" for {names[0]}" if len(names) == 1 else ""
            raise CourseError(f"the student {student!r} has no submission{where} in submitted/")
    return wanted


def _students(course: Course, name: str, options: Options, summary: Summary) -> list[str]:
    students = []
    for student in course.submitters(name):
        if student in course.excluded or (options.students and student not in options.students):
            continue
        if is_safe_id(student):
            students.append(student)
        else:
            summary.problems.append(
                f"{name}: not graded, because {printable(student)!r} cannot be a student id; "
                "rename that folder in submitted/"
            )
    return students


def judges_for(course: Course, options: Options, setup: Setup, total: int) -> Judges:
    if options.scheduler:
        from mlcourse.judging.judges.cluster import ClusterJudges

        return ClusterJudges(options.scheduler, setup)
    automatic = min(usable_cores(), -(-total // SUBMISSIONS_PER_JUDGE))
    return LocalJudges(setup, min(total, options.jobs or course.settings.jobs or automatic))


def _plan(
    course: Course,
    gradebook: api.Gradebook,
    name: str,
    students: list[str],
    force: bool,
    sandbox: bool,
) -> Plan:
    assignment = load_released(course, gradebook, name)
    current = Current(course, gradebook, name)
    if not course.config.get("Autograde", {}).get("create_student", True):
        for student in sorted(set(students) - {known.id for known in gradebook.students}):
            raise CourseError(
                f"{name}: {student!r} is not on the roster, and create_student is off; "
                "add them with `mlcourse roster`"
            )
    plan = Plan(assignment, provenance(course, gradebook, assignment, sandbox))
    stored = records(gradebook, name)
    plan.students = [
        student
        for student in students
        if force or student not in stored or _is_due(course, plan, current, stored[student])
    ]
    plan.earlier = {} if force else reusable_records(stored, plan.provenance)
    return plan


def reusable_records(stored: dict[str, Any], now: dict[str, str]) -> dict[str, Any]:
    return {
        student: record
        for student, record in stored.items()
        if not record.retry and all(getattr(record, key) == now[key] for key in _SAME_GRADER)
    }


def _is_due(course: Course, plan: Plan, current: Current, record: Any) -> bool:
    """Beyond what is out of date, redo what an upgrade, a fault or a kill has left behind."""
    if record.retry or any(getattr(record, key) != now for key, now in plan.provenance.items()):
        return True
    if current.is_outdated(record):
        return True
    autograded = course.path("autograded", plan.assignment.name, record.student_id)
    paths = (autograded / f"{name}.ipynb" for name in plan.assignment.templates)
    return digest_notebooks(paths) != record.notebooks


def _run(
    course: Course, gradebook: api.Gradebook, plan: Plan, judges: Judges, summary: Summary
) -> Iterator[Entry]:
    if not plan.students:
        return
    name = plan.assignment.name
    writer = Writer(course, gradebook, name)
    waiting: list[Entry] = []
    committed_at = -math.inf  # The first result is written at once, so a full disk shows early.

    def commit() -> None:
        writer.write(waiting)
        for entry in waiting:
            summary.graded[name].append(entry.student)
            notes = [note for result in entry.graded.results for note in result.notes]
            if entry.graded.retry:
                cause = entry.graded.results[0].review
                summary.problems.append(f"{name}, {entry.student}: {cause}; grade again")
            summary.repaired += [(name, entry.student, " ".join(notes))] * bool(notes)
        waiting.clear()

    jobs = (job_for(course, gradebook, plan, student) for student in plan.students)
    try:
        require_stock_scores(course, plan.assignment, judges)
        for entry, graded in judges.grade(plan.assignment, jobs):
            entry.graded = graded
            waiting.append(entry)
            if time.monotonic() - committed_at > COMMIT_SECONDS or len(waiting) >= MOST_WAITING:
                commit()
                committed_at = time.monotonic()
            yield entry
    except CourseError as error:
        # A fault in one assignment's tests must not hold up the others.
        summary.problems.append(str(error))
    commit()


def job_for(course: Course, gradebook: api.Gradebook, plan: Plan, student: str) -> Job:
    assignment = plan.assignment
    folder = list_folder(course.path("submitted", assignment.name, student))
    is_loaded = folder.load(MOST_SENT)
    digest = folder.digest(assignment.limits.notebook_mb * MB)
    work = {"signature": folder.signature(), "submission": digest}
    entry = Entry(student, plan.provenance | work)
    try:
        entry.timestamp = handed_in(folder, course.timezone)
        small = [name for name in RECEIPTS if name in folder.files]
        entry.receipts = {
            n: folder.read(n) for n in small if folder.files[n].st_size <= RECEIPT_BYTES
        }
    except Unreadable as error:
        return entry, Submission.not_read(assignment.templates, str(error))
    unread = Unread(folder)
    if (record := plan.earlier.get(student)) and record.submission == digest:
        unread.earlier = stored_findings(gradebook, record.submission_id)
    return entry, unread if is_loaded else unread.read(assignment)
