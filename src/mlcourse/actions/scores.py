"""Import the scores of a paper or oral exam, which then count like those of any assignment."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from nbgrader import api

from mlcourse.actions.changes import Change, Requester, changing
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, require_assignment_name
from mlcourse.course.listing import count, suggestion
from mlcourse.judging.results import GRADED, MISSING
from mlcourse.lms.canvas_columns import follow_canvas_excusals
from mlcourse.lms.score_files import HOW_TO_ALLOW_BONUS, NoScore, read_scores
from mlcourse.lms.tables import Students
from mlcourse.records.allowances import read_allowances, set_excusal
from mlcourse.records.loading import standings
from mlcourse.records.marking.history import Author
from mlcourse.records.outside import OutsideScores, add_outside, outside_names, rows_of_scores
from mlcourse.records.reasons import some
from mlcourse.records.schedule import read_schedules, require_unfrozen, scheduled_rows

MOST_POINTS = 1_000_000
EXCUSED_BY_FILE = "Excused in the file of scores"


@dataclass(frozen=True)
class ScoreImport:
    """With no `path` it only names the exam. With no `points` those stay as they are."""

    name: str
    path: Path | None = None
    points: float | None = None
    with_bonus: bool = False


def import_scores(
    course: Course, gradebook: api.Gradebook, by: Requester, asked: ScoreImport
) -> Change:
    """All of the file, or none of it. A second file adds scores and corrects them."""
    name, path = asked.name, asked.path
    is_known = name in outside_names(gradebook)
    if not is_known:
        _require_free_name(course, gradebook, name)
    require_unfrozen(gradebook, name)
    if (points := asked.points) is None:
        if not is_known:
            raise CourseError(f"{name} is new, so say how many points it is out of")
        points = OutsideScores(gradebook, name).points
    if not 0.01 <= points <= MOST_POINTS:
        raise CourseError(f"scores cannot be out of {points:g}; give a number above 0, such as 50")
    given = _read(gradebook, path, name, points, asked.with_bonus) if path else {}
    source = f", from {path.name}" if path else ""
    change = Change(f"Scores of {name}, out of {points:g}{source}", name, also=rows_of_scores(name))
    author = Author(by.who, by.author.why or (f"imported{source[1:]}"))
    with changing(course, gradebook, by, change):
        if not is_known:
            add_outside(gradebook, name, points)
        stored = OutsideScores(gradebook, name)
        if points < stored.points and not asked.with_bonus:
            kept = {who: score for who, score in stored.scores.items() if who not in given}
            if above := [who for who, score in kept.items() if (score or 0) > points]:
                raise CourseError(
                    f"a score of {some(sorted(above))} from an earlier file is above "
                    f"{points:g}; {HOW_TO_ALLOW_BONUS}"
                )
        scores = {
            who: None if isinstance(score, NoScore) else score
            for who, score in given.items()
            if score != NoScore.EXCUSED
        }
        stored.save(scores, points, author)
        _follow_excusals(gradebook, name, given)
    follow_canvas_excusals(course, gradebook)
    return change


def remove_scores(course: Course, gradebook: api.Gradebook, by: Requester, name: str) -> Change:
    """With its excusals, so that the name is free again."""
    if name not in (known := outside_names(gradebook)):
        raise CourseError(
            f"no imported scores are called {name!r}; {suggestion(name, sorted(known))}"
        )
    require_unfrozen(gradebook, name)
    change = Change(f"Remove the scores of {name}", name, also=rows_of_scores(name))
    with changing(course, gradebook, by, change):
        OutsideScores(gradebook, name).remove(Author(by.who, by.author.why or "all were removed"))
    return change


def describe_scores(course: Course, gradebook: api.Gradebook, name: str) -> list[str]:
    """What an instructor should check after an import, a sentence each."""
    schedule = read_schedules(course, gradebook)[name]
    rows = [row for row in standings(course, gradebook, [name]) if not row.is_excluded]
    scores = [row.score for row in rows if row.status == GRADED]
    if not scores:
        return [
            f"{name} is out of {schedule.points:g}. It has no scores, so it does not count yet."
        ]
    lines = [
        f"{name} has {count(len(scores), 'score')}, "
        f"from {min(scores):g} to {max(scores):g} out of {schedule.points:g}."
    ]
    if ids := [row.student.id for row in rows if row.status == MISSING and not row.excused]:
        lines.append(f"No score, which is 0 in the final grade: {some(ids)}.")
    if ids := [row.student.id for row in rows if row.excused]:
        lines.append(f"Excused, so it does not count: {some(ids)}.")
    if schedule.rules.published:
        return [*lines, "It is published, so each student sees their score."]
    return [*lines, "Students see nothing of it until it is published."]


def _require_free_name(course: Course, gradebook: api.Gradebook, name: str) -> None:
    require_assignment_name(name)
    outside = outside_names(gradebook)
    for other in (*course.assignments(), *scheduled_rows(gradebook)):
        if other.casefold() != name.casefold():
            continue
        if other in outside:
            raise CourseError(f"there are scores called {other}; write that, or another name")
        raise CourseError(f"{other} is an assignment with notebooks; give the scores another name")


def _read(
    gradebook: api.Gradebook, path: Path, name: str, points: float, with_bonus: bool
) -> dict[str, float | NoScore]:
    try:
        return read_scores(path, Students(gradebook), name, points, with_bonus)
    except CourseError as error:
        raise CourseError(f"{path.name} was not imported: {error}") from error


def _follow_excusals(
    gradebook: api.Gradebook, name: str, given: Mapping[str, float | NoScore]
) -> None:
    """A file ends only an excusal that a file gave, as when the exam is taken later."""
    allowances = read_allowances(gradebook)
    for student, score in given.items():
        why = allowances[student].excused.get(name)
        if score == NoScore.EXCUSED and why is None:
            set_excusal(gradebook, name, student, EXCUSED_BY_FILE)
        elif score != NoScore.EXCUSED and why == EXCUSED_BY_FILE:
            set_excusal(gradebook, name, student, None)
