"""Commands that build and check the course itself."""

import os
import shlex
import sys
from contextlib import closing, nullcontext

import click

from mlcourse.actions.filing import settle
from mlcourse.actions.grading import judge_setup
from mlcourse.authoring import release as releasing
from mlcourse.authoring.audit import Finding
from mlcourse.authoring.audit_course import audit_assignments, exercises_of
from mlcourse.authoring.audit_record import AuditRecord
from mlcourse.authoring.declared import declared_exercises
from mlcourse.authoring.handing_out import hand_out
from mlcourse.authoring.new_assignment import add_assignment, add_exercise
from mlcourse.authoring.starters import STARTERS
from mlcourse.authoring.toolkit_cell import has_older_checks
from mlcourse.authoring.values import compare_values
from mlcourse.cli import common
from mlcourse.course.errors import CourseError
from mlcourse.course.libraries.installing import is_installed
from mlcourse.course.libraries.sets import library_sets
from mlcourse.course.times import format_moment, parse_moment
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.judges.local import LocalJudges, usable_cores
from mlcourse.records.changed_exercises import asked_for
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.schedule import frozen_assignments, read_schedules

QUICK_SEEDS = 2
# The share of the mutants that must lose marks, and the same with --strict.
MUTANT_TARGET, STRICT_MUTANT_TARGET = 0.9, 0.98


@click.command()
@click.argument("assignment")
@click.option("--kind", type=click.Choice(list(STARTERS)), help="By default, a function.")
@click.option("--exercise", metavar="NAME", help="The exercise's name.")
def new(assignment: str, kind: str | None, exercise: str | None) -> None:
    """Start an assignment, or add an exercise to one.

    The exercise is small and works as it stands. To add to an assignment, give either option.
    """
    with common.locked_course() as course:
        is_added = bool(kind or exercise) and assignment in course.assignments()
        write = add_exercise if is_added else add_assignment
        paths = write(course, assignment, kind or "function", exercise)
    if is_added:
        click.echo("Added the exercise to the lesson, its solutions and its tests:")
    else:
        click.echo("Wrote the lesson, its solutions and its tests:")
    for path in paths:
        click.echo(f"  {os.path.relpath(path)}")
    name = shlex.quote(assignment)
    click.echo(f"It works as it stands. After each edit, run:\n  mlcourse release {name}")
    click.echo(f"  mlcourse audit {name} --quick")


@click.command()
@common.assignments_argument
@click.option("--due", metavar="TIME", help='Such as "2026-01-10 23:59 America/New_York".')
@click.option("--check", is_flag=True, help="Change nothing; fail if a notebook is stale.")
@click.option(
    "--new-checks", is_flag=True, help="Write the public checks anew, as this version does."
)
@common.sandbox_option
def release(
    assignments: tuple[str, ...], due: str | None, check: bool, new_checks: bool, no_sandbox: bool
) -> None:
    """Refresh, prove and generate the students' notebooks."""
    deadline = parse_moment(due) if due is not None else None
    stale = []
    with common.locked_course() as course:
        names = course.assignments(assignments)
        if deadline and not assignments and len(names) > 1:
            raise CourseError("name the assignment that --due is for")
        course.make_exchange()
        judges = LocalJudges(judge_setup(course, not no_sandbox), 1)
        if not check and not all(map(is_installed, library_sets(course.settings.libraries))):
            click.echo("Students' libraries are installed on first need, in about a minute.")
        with closing(judges), nullcontext() if check else open_gradebook(course) as gradebook:
            for name in names:
                if gradebook and not assignments and name in frozen_assignments(gradebook):
                    click.echo(f"{name} is frozen, so it is left as it is.")
                    continue
                asked = asked_for(gradebook, name)
                outcome = releasing.release(course, gradebook, name, judges, deadline, new_checks)
                stale += [str(path.relative_to(course.root)) for path in outcome.changed]
                line = (
                    f"{name}: the reference scores {outcome.points:g} "
                    f"and the blank {outcome.blank_points:g}."
                )
                if gradebook:
                    schedule = read_schedules(course, gradebook)[name]
                    if schedule.due:
                        line += f" Due {format_moment(schedule.due)}."
                    elif schedule.is_draft_for_all:
                        line += " A draft, until it has a date."
                    line += f" Upload upload/{name}.zip."
                click.echo(line)
                remarks = [f"warning: {name}: {warning}" for warning in outcome.warnings]
                if has_older_checks(outcome.assignment):
                    remarks.append(
                        f"{name} keeps the public checks of an earlier version. With --new-checks "
                        "students can try every corner, and graded work is graded again."
                    )
                if gradebook:
                    remarks += hand_out(course, gradebook, outcome, asked)
                for remark in remarks:
                    click.echo(remark)
            if gradebook and deadline:
                settle(course, gradebook)
    if check and stale:
        raise CourseError(f"run `mlcourse release`; these are stale: {', '.join(stale)}")


@click.command()
@common.assignments_argument
def values(assignments: tuple[str, ...]) -> None:
    """Compare each stated value with what the solutions compute."""
    rows, left_out = compare_values(common.current_course(), assignments)
    table = [(r.id, r.stated, r.computed, "ok" if r.agrees else "MISMATCH", r.origin) for r in rows]
    common.print_table(("id", "stated", "computed", "verdict", "from"), table, text_columns=5)
    agreeing = sum(row.agrees for row in rows)
    click.echo(f"{agreeing} of {len(rows)} stated values are reproduced.")
    if left_out:
        click.echo(
            f"Left out: {common.count(left_out, 'value')} of exercises in c.Grader.leave_out."
        )
    sys.exit(0 if agreeing == len(rows) else 1)


@click.command()
@common.assignments_argument
@click.option("--seeds", default=10, show_default=True, type=click.IntRange(min=1))
@click.option("--quick", is_flag=True, help=f"Use {QUICK_SEEDS} seeds.")
@click.option("--changed", is_flag=True, help="Only what has changed since it passed with this.")
@click.option("--strict", is_flag=True, help="Also fail on weak hints and checks, and few forms.")
@common.jobs_option
@common.sandbox_option
def audit(
    assignments: tuple[str, ...],
    seeds: int,
    quick: bool,
    changed: bool,
    strict: bool,
    jobs: int | None,
    no_sandbox: bool,
) -> None:
    """Test the tests, with right forms, mistakes and mutants."""
    course = common.current_course()
    names = [name for name in course.assignments(assignments) if declared_exercises(course, name)]
    if not names:
        raise CourseError("there is no declared exercise to audit in grader_tests/")
    seeds, everything = QUICK_SEEDS if quick else seeds, []
    record = AuditRecord(course, seeds, not no_sandbox, strict) if changed else None

    def draft(name: str, judges: LocalJudges | None) -> tuple[Assignment, list[JudgedExercise]]:
        assignment = releasing.release(course, None, name, judges).assignment
        exercises = exercises_of(assignment)
        return assignment, record.changed(assignment, exercises) if record else exercises

    with closing(LocalJudges(judge_setup(course, not no_sandbox), 1)) as judges:
        with course.lock(lambda: None):
            drafts = [draft(name, judges) for name in names if not record or draft(name, None)[1]]
        for findings in audit_assignments(drafts, range(seeds), judges, jobs or usable_cores()):
            for finding in findings:
                if strict:
                    finding.problems += finding.missing_forms + finding.weaknesses
                else:
                    finding.advice += finding.weaknesses
            _print_findings(findings)
            everything += findings
    if record and not everything:
        click.echo("Every exercise has passed as it is now.")
        return
    if not strict and (few := [f.exercise for f in everything if f.missing_forms]):
        click.echo(
            "advice: more mistakes would give more hints, and more right forms would show that "
            f"the tests are fair, in {', '.join(few)}"
        )
    mutants = sum(f.mutants for f in everything)
    caught = mutants - sum(len(f.survivors) for f in everything)
    failed = sum(bool(f.problems) for f in everything)
    click.echo(
        f"{len(everything)} exercises, {sum(f.right_forms for f in everything)} right forms and "
        f"{sum(f.mistakes for f in everything)} mistakes over {common.count(seeds, 'seed')}: "
        f"{failed} failed. {caught} of {mutants} mutants lose marks, "
        f"not counting {sum(f.equivalent for f in everything)} listed as equivalent."
    )
    if caught < (target := STRICT_MUTANT_TARGET if strict else MUTANT_TARGET) * mutants:
        raise CourseError(
            f"fewer than {target:.0%} of the mutants lose marks. For each survivor, add an input "
            "that shows it, or say why it is right with `.equivalent(survivor, because)`"
        )
    for finding in everything:
        if record and not finding.problems:
            record.add(finding.assignment, finding.exercise)
    sys.exit(1 if failed else 0)


def _print_findings(findings: list[Finding]) -> None:
    headings = (findings[0].assignment, "points", "cases", "right", "mistakes", "lazy")
    rows = [
        (f.exercise, f"{f.points:g}", f.cases, f.right_forms, f.mistakes, f"{f.lazy_share:.0%}")
        + (f"{f.mutants - len(f.survivors)}/{f.mutants}", f.equivalent)
        + ("FAIL" if f.problems else "ok",)
        for f in findings
    ]
    common.print_table((*headings, "mutants caught", "equivalent", "verdict"), rows)
    for f in findings:
        for kind, lines in [("FAIL", f.problems), ("survivor", f.survivors), ("advice", f.advice)]:
            for line in lines:
                click.echo(f"{kind}: {f.exercise}: {line}")
    click.echo()
