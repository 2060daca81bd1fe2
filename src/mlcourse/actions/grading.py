"""Judge each attempt that counts and has no current marks, and first any that must be compared."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain

from nbgrader import api

from mlcourse.actions.filing import mirror_scores, settle
from mlcourse.actions.proof import require_stock_scores
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, is_safe_id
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
from mlcourse.judging.repair.folder import printable
from mlcourse.judging.repair.locate import RECEIPTS, Submission
from mlcourse.judging.results import GradedSubmission, NotebookResult
from mlcourse.records.accepted import accept_tests
from mlcourse.records.attempts import Attempt, folders_of
from mlcourse.records.current import CurrentTests, provenance
from mlcourse.records.gradebook import gradebook_file, open_gradebook
from mlcourse.records.groups import read_groups
from mlcourse.records.inbox import RECEIPT_BYTES
from mlcourse.records.late import late_rules
from mlcourse.records.loading import load
from mlcourse.records.people import excluded_students, people_in
from mlcourse.records.registered import Registered
from mlcourse.records.released import load_released
from mlcourse.records.renaming.former_ids import former_ids
from mlcourse.records.results import Result, for_practice, practice_result, stored_findings
from mlcourse.records.schedule import frozen_assignments
from mlcourse.records.standing import Standing, once_each
from mlcourse.records.writer import Judged, Writer, digest_notebooks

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
class GradingSummary:
    """Counts go by assignment. `problems` are what kept work from being graded at all."""

    graded: dict[str, list[str]] = field(default_factory=dict)
    unchanged: dict[str, int] = field(default_factory=dict)
    repaired: list[tuple[str, str, str]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    frozen: list[str] = field(default_factory=list)


@dataclass
class Plan:
    """`provenance` gives the fields of each result that say what judged it."""

    assignment: Assignment
    provenance: dict[str, str]
    rows: list[Standing] = field(default_factory=list)


def judge_setup(course: Course, sandbox: bool) -> Setup:
    private = (course.root, *course.step_folders, gradebook_file(course))
    settings, logs = course.settings, course.state / "logs"
    return Setup(sandbox and settings.sandbox, private, tuple(settings.preload), logs)


def grade(
    course: Course,
    names: Sequence[str],
    options: Options,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> GradingSummary:
    """The caller holds the course's lock."""
    summary, setup = GradingSummary(), judge_setup(course, options.sandbox)
    late_rules(course)
    check_course_zone(course.timezone)
    begun = with_work(course, names, options, summary)
    with open_gradebook(course) as gradebook:
        frozen, plans = frozen_assignments(gradebook), {}
        summary.frozen = [name for name in names if name in frozen]
        for name in (name for name in begun if name not in frozen):
            with _noting_problems(summary):
                plans[name] = plan_for(course, gradebook, name, begun[name], setup.sandbox)
        if plans:
            rows = _decided(course, gradebook, plans, options, summary)
            for name, plan in plans.items():
                own = [row for row in rows if row.assignment == name]
                plan.rows = [row for row in own if options.force or _is_due(course, plan, row)]
                summary.graded[name], summary.unchanged[name] = [], len(own) - len(plan.rows)
        if total := sum(len(plan.rows) for plan in plans.values()):
            with closing(judges_for(course, options, setup, total)) as judges:
                on_progress(0, total)
                runs = (
                    _run(course, gradebook, p, judges, options, summary) for p in plans.values()
                )
                for done, _ in enumerate(chain.from_iterable(runs), 1):
                    on_progress(done, total)
        for name in () if options.students else plans:
            accept_tests(course, gradebook, name)
        senders = [row.sender for plan in plans.values() for row in plan.rows]
        mirror_scores(course, gradebook, options.students and [*options.students, *senders])
    return summary


@contextmanager
def _noting_problems(summary: GradingSummary) -> Iterator[None]:
    """A fault in one assignment's tests must not hold up the others."""
    try:
        yield
    except CourseError as error:
        summary.problems.append(str(error))


def with_work(
    course: Course, names: Sequence[str], options: Options, summary: GradingSummary
) -> dict[str, list[str]]:
    """The students to grade, for each assignment that has any. A group's work is each member's."""
    with open_gradebook(course) as gradebook:
        excluded, groups = excluded_students(course, gradebook), read_groups(gradebook, *names)
    found: dict[str, set[str]] = {name: set(course.submitters(name)) for name in names}
    for place in folders_of(course, names, groups.with_partners(options.students)):
        _, student, name, _ = place.split("/")
        found[name].add(student)
    for name, students in found.items():
        students |= {member for who in students for member in groups.members(name, who)}
        students -= excluded
        students &= set(options.students) or students
        for student in sorted(one for one in students if not is_safe_id(one)):
            students.remove(student)
            summary.problems.append(
                f"{name}: not graded, because {printable(student)!r} cannot be a student id; "
                "rename that folder in submitted/"
            )
    for student in sorted(set(options.students) - excluded.union(*found.values())):
        where = f" for {names[0]}" if len(names) == 1 else ""
        raise CourseError(f"the student {student!r} has no submission{where} in submitted/")
    return {name: sorted(students) for name, students in found.items() if students}


def judges_for(course: Course, options: Options, setup: Setup, total: int) -> Judges:
    if options.scheduler:
        from mlcourse.judging.judges.cluster import ClusterJudges

        return ClusterJudges(options.scheduler, setup)
    automatic = min(usable_cores(), -(-total // SUBMISSIONS_PER_JUDGE))
    return LocalJudges(setup, min(total, options.jobs or course.settings.jobs or automatic))


def spare_judges(course: Course, scheduler: str, cores: int) -> Judges:
    """For work beside a server. They take half, so that a student who comes finds a free core."""
    setup = judge_setup(course, True)
    if scheduler:
        from mlcourse.judging.judges.cluster import ClusterJudges

        return ClusterJudges(scheduler, setup, in_idle_time=True)
    return LocalJudges(setup, max(1, cores // 2))


def plan_for(
    course: Course, gradebook: api.Gradebook, name: str, students: list[str], sandbox: bool
) -> Plan:
    assignment = load_released(course, gradebook, name)
    if not course.config.get("Autograde", {}).get("create_student", True):
        strangers = set(students).intersection(course.submitters(name)) - set(people_in(gradebook))
        strangers -= former_ids(gradebook).keys()
        for student in sorted(strangers):
            raise CourseError(
                f"{name}: {student!r} is not on the roster, and create_student is off; "
                "add them with `mlcourse roster`"
            )
    cells = Registered(gradebook, name).digest
    return Plan(assignment, provenance(assignment, sandbox) | {"cells": cells})


def _decided(
    course: Course,
    gradebook: api.Gradebook,
    plans: dict[str, Plan],
    options: Options,
    summary: GradingSummary,
) -> list[Standing]:
    """Each standing with an attempt to grade, once those that must be compared are judged."""

    practice: dict[str, Result] = {}

    def settled(results: Sequence[Result] = ()) -> list[Standing]:
        problems = settle(course, gradebook, plans, options.students, results)
        summary.problems += [f"{name}, {who}: {why}" for (name, who), why in problems.items()]
        loaded = load(course, gradebook, plans, options.students)
        practice.update(loaded.term.practice)
        tests = {name: CurrentTests(name, plan.assignment.digest) for name, plan in plans.items()}
        loaded.term = replace(loaded.term, tests=tests)
        return once_each(row for row in loaded.standings() if is_gradable(row))

    rows = settled()
    if not (waiting := [attempt for row in rows for attempt in row.to_judge]):
        return rows
    setup, results = judge_setup(course, options.sandbox), []
    with closing(judges_for(course, options, setup, len(waiting))) as judges:
        for name, plan in plans.items():
            tests = for_practice(plan.assignment)
            own = [attempt for attempt in waiting if attempt.assignment == name]
            jobs = (job_for(course, tests, attempt) for attempt in own)
            with _noting_problems(summary):
                for judged, graded in judges.grade(tests, jobs) if own else ():
                    last = practice.get(judged.attempt.id)
                    results.append(practice_result(judged.attempt, graded, tests, last))
                    _note_fault(summary, judged.attempt, graded)
    return [row for row in settled(results) if not row.to_judge]


def is_gradable(row: Standing) -> bool:
    """Whether it has work of its own to grade. The server goes by this too."""
    has_work = row.work.placed or (row.attempt and row.attempt.folder)
    return bool(has_work) and not row.is_excluded


def _is_due(course: Course, plan: Plan, row: Standing) -> bool:
    """Beyond what is out of date, redo what an upgrade, a fault or a kill has left behind."""
    result = row.work.marks and row.work.marks.result
    if not (result and row.attempt) or result.attempt != row.attempt.id or result.retry:
        return True
    if any(getattr(result, key) != now for key, now in plan.provenance.items()):
        return True
    autograded = course.path("autograded", row.assignment, row.sender)
    paths = (autograded / f"{name}.ipynb" for name in plan.assignment.templates)
    return digest_notebooks(paths) != result.notebooks


def _run(
    course: Course,
    gradebook: api.Gradebook,
    plan: Plan,
    judges: Judges,
    options: Options,
    summary: GradingSummary,
) -> Iterator[Judged]:
    if not plan.rows:
        return
    name = plan.assignment.name
    writer = Writer(course, gradebook, name, plan.provenance)
    waiting: list[Judged] = []
    committed_at = -math.inf  # The first result is written at once, so a full disk shows early.

    def commit() -> None:
        writer.write(waiting)
        for judged in waiting:
            summary.graded[name].append(judged.attempt.student)
            _note_fault(summary, judged.attempt, judged.graded)
            if notes := [note for result in judged.graded.results for note in result.notes]:
                summary.repaired.append((name, judged.attempt.student, " ".join(notes)))
        waiting.clear()

    with _noting_problems(summary):
        require_stock_scores(course, plan.assignment, judges)
        for judged, graded in judges.grade(
            plan.assignment, jobs_of(course, gradebook, plan, options)
        ):
            judged.graded = graded
            waiting.append(judged)
            if time.monotonic() - committed_at > COMMIT_SECONDS or len(waiting) >= MOST_WAITING:
                commit()
                committed_at = time.monotonic()
            yield judged
    commit()


def _note_fault(summary: GradingSummary, attempt: Attempt, graded: GradedSubmission) -> None:
    if graded.retry:
        cause = graded.results[0].review
        summary.problems.append(f"{attempt.assignment}, {attempt.student}: {cause}; grade again")


def jobs_of(
    course: Course, gradebook: api.Gradebook, plan: Plan, options: Options
) -> Iterator[Job]:
    """What this very grader found in the same work is passed on, for the unchanged exercises."""
    for row in plan.rows:
        if not (attempt := row.work.placed or row.attempt):
            continue
        last, earlier = row.work.marks and row.work.marks.result, []
        is_same = last and all(getattr(last, key) == plan.provenance[key] for key in _SAME_GRADER)
        if last and is_same and last.work == attempt.digest and not (last.retry or options.force):
            earlier = stored_findings(gradebook, last.submission_id)
        yield job_for(course, plan.assignment, attempt, earlier)


def job_for(
    course: Course, assignment: Assignment, attempt: Attempt, earlier: Sequence[NotebookResult] = ()
) -> Job:
    folder = attempt.listing(course)
    is_loaded, unread = folder.load(MOST_SENT), Unread(folder, list(earlier))
    small = [n for n in RECEIPTS if n in folder.files and folder.files[n].st_size <= RECEIPT_BYTES]
    try:
        judged = Judged(attempt, {name: folder.read(name) for name in small})
    except Unreadable as error:
        return Judged(attempt), Submission.not_read(assignment.templates, str(error))
    return judged, unread if is_loaded else unread.read(assignment)
