"""Compare a class's work for one assignment, from the files to the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.listing import listing
from mlcourse.judging.repair.folder import printable
from mlcourse.reports.similarity.evidence import Evidence, Explainer
from mlcourse.reports.similarity.graded import add_wrong_results
from mlcourse.reports.similarity.outside import read_outside
from mlcourse.reports.similarity.ranking import Ranking
from mlcourse.reports.similarity.reading import Reader
from mlcourse.reports.similarity.scoring import Scorer


@dataclass
class Comparison:
    """The pairs found among all `students` that were read. `notes` say what limits the evidence."""

    assignment: str
    students: int
    outside: int
    ranking: Ranking
    pairs: list[Evidence]
    notes: list[str]


def compare(course: Course, assignment: str, against: Sequence[Path] = ()) -> Comparison:
    reader, seen = Reader(course, assignment), set[Path]()
    students = list(reader.students())
    outside = [author for place in against for author in read_outside(reader, place, seen)]
    if not students or len(students) + len(outside) < 2:
        noun = "submission" if len(students) == 1 else "submissions"
        why = f". {listing(reader.notes, 3)}" if reader.notes else ""
        raise CourseError(
            f"there is nothing to compare: {len(students)} readable {noun} of {assignment} under "
            f"{course.directory.submitted_directory}/{why}"
        )
    answered = [student for student in students if student.parts]
    graded = add_wrong_results(course, assignment, answered)
    scorer = Scorer([*answered, *outside], reader.expected(), reader.exercises)
    ranking, notes = Ranking(scorer), reader.notes
    if blank := len(students) - len(answered):
        notes.append(f"{blank} of {len(students)} submissions hold nothing of the student's own")
    if not reader.is_declared:
        notes.append(
            "wrong results are not compared, as ordinary nbgrader tests do not record them"
        )
    elif graded < len(answered):
        notes.append(
            f"wrong results are not compared for {len(answered) - graded} of {len(answered)} "
            "students, whose work has no current grade; grading adds that evidence"
        )
    if crowd := [printable(student.name) for student in ranking.crowd()]:
        notes.append(
            f"{len(crowd)} students have much the same answers as many others, which is not "
            f"counted. They may be the obvious answers, or have one source: {listing(crowd, 40)}"
        )
    explainer = Explainer(scorer, ranking)
    pairs = [explainer.explain(pair) for pair in ranking.pairs()]
    return Comparison(assignment, len(students), len(outside), ranking, pairs, notes)
