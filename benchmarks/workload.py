"""A course folder that holds a synthetic class."""

import json
import random
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from benchmarks import ASSIGNMENT, NOTEBOOK, REPOSITORY, SCRIPTS, SEED
from mlcourse.authoring.scaffold import make_course
from mlcourse.authoring.synthetic import hand_in, synthetic_answers
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import read_notebook
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.repair.folder import list_folder

# The chance of getting an exercise right, and how many students in 20 have it.
SKILLS = {1.0: 4, 0.9: 6, 0.75: 5, 0.5: 3, 0.25: 1, 0.0: 1}

LESSONS = sorted(path.name for path in REPOSITORY.glob("source/[0-9]*"))

_QUIET = {"stdout": subprocess.DEVNULL}
_SUBMISSION = """SELECT id FROM submitted_assignment
    WHERE student_id = ? AND assignment_id = (SELECT id FROM assignment WHERE name = ?)"""

Answers = dict[str, str]
Class = dict[str, Answers]
# The share of its points that each test gave, by student and cell.
Scores = dict[tuple[str, str], float]


def notebook_file(step: str, assignment: str) -> Path:
    (path,) = (REPOSITORY / step / assignment).glob("*.ipynb")
    return path


def answer_keys(assignment: str) -> list[AnswerKey]:
    return [AnswerKey(exercise, SEED) for exercise in load_exercises(REPOSITORY, assignment)]


def synthetic_class(size: int, assignment: str = ASSIGNMENT) -> Class:
    """A smaller class is the start of a larger one."""
    rng, exercises = random.Random(0), load_exercises(REPOSITORY, assignment)
    students = {}
    for number in range(size):
        (skill,) = rng.choices(list(SKILLS), list(SKILLS.values()))
        answers = synthetic_answers(exercises, skill, rng)
        students[f"synthetic-{number:04}"] = {
            name: f"# Written by synthetic student {number}.\n{code}"
            for name, code in answers.items()
        }
    return students


def make_class(folder: Path, students: Class, assignment: str = ASSIGNMENT) -> None:
    """Released and handed in, with nothing graded."""
    make_course(folder, sorted({*LESSONS, assignment}))
    (folder / ".mlcourse").mkdir()
    (folder / ".mlcourse" / "seed").write_text(str(SEED))
    release = [SCRIPTS / "mlcourse", "release", assignment]
    subprocess.run(release, cwd=folder, check=True, **_QUIET)
    template = read_notebook(*(folder / "release" / assignment).glob("*.ipynb"))
    for student, answers in students.items():
        signed = {**template, "metadata": {**template["metadata"], "authors": [{"name": student}]}}
        hand_in(submitted(folder, student, assignment), signed, answers)


def scores(folder: Path) -> Scores:
    query = """SELECT student_id, c.name, auto_score / g.max_score FROM grade
        JOIN base_cell c ON c.id = cell_id JOIN grade_cells g ON g.id = cell_id
        JOIN submitted_notebook n ON n.id = grade.notebook_id
        JOIN submitted_assignment s ON s.id = n.assignment_id WHERE g.cell_type = 'code'"""
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        return {(student, cell): share for student, cell, share in database.execute(query)}


def findings(folder: Path) -> dict[str, str]:
    """All that the judge said of each student's work: marks, hints and examples."""
    query = """SELECT student_id, findings FROM mlcourse_attempt_result
        JOIN submitted_assignment s ON s.id = submission_id"""
    with closing(sqlite3.connect(folder / "gradebook.db")) as database:
        return dict(database.execute(query))


def tighten(folder: Path, exercise: str) -> None:
    """Change one test of ASSIGNMENT, by halving its tolerance."""
    path = folder / "grader_tests" / NOTEBOOK / f"{exercise}.py"
    (name,) = re.findall(r"^(\w+) = Exercise\(", text := path.read_text(), re.MULTILINE)
    path.write_text(f"{text}\n{name}.rtol /= 2\n")


def fill_the_term(folder: Path) -> None:
    """Give each student a graded submission to every other assignment, by copying one's rows."""
    course = Course.open(folder)
    first, *others = course.submitters(ASSIGNMENT)
    names = [name for name in course.assignments() if name != ASSIGNMENT]
    for name in names:
        shutil.copytree(course.path("release", name), course.path("submitted", name, first))
    subprocess.run([SCRIPTS / "mlcourse", "grade", *names], cwd=folder, check=True, **_QUIET)
    with closing(sqlite3.connect(folder / "gradebook.db")) as database, database:
        for name in names:
            copy_submission(database, name, first, others)
            signatures = []
            for student in others:
                (path := course.path("submitted", name, student)).mkdir()
                (path / "work.ipynb").touch()
                signatures.append((list_folder(path).signature(), student, name))
            database.executemany(
                "UPDATE mlcourse_mirror SET signature = ? WHERE student_id = ? AND assignment = ?",
                signatures,
            )


def copy_submission(
    database: sqlite3.Connection, assignment: str, first: str, others: list[str]
) -> None:
    """For each of the `others`. A copy's ids are the original's with the student's id added."""
    attempts = "SELECT id FROM mlcourse_attempt WHERE student = ? AND assignment = ?"
    notebooks = f"SELECT id FROM submitted_notebook WHERE assignment_id = ({_SUBMISSION})"
    for table, chosen, ids in [
        ("grade", f"t.notebook_id IN ({notebooks})", ("id", "notebook_id")),
        ("comment", f"t.notebook_id IN ({notebooks})", ("id", "notebook_id")),
        ("submitted_notebook", f"t.id IN ({notebooks})", ("id", "assignment_id")),
        ("mlcourse_attempt_result", f"t.attempt IN ({attempts})", ("submission_id", "attempt")),
        ("mlcourse_attempt", "t.student = ? AND t.assignment = ?", ("id", "folder")),
        ("mlcourse_mirror", "t.student_id = ? AND t.assignment = ?", ("shown",)),
        ("submitted_assignment", f"t.id = ({_SUBMISSION})", ("id",)),
    ]:
        changed = {
            "student_id": "s.id",
            "student": "s.id",
            "serial": "NULL",
            **{name: f"t.{name} || s.id" for name in ids},
        }
        names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
        columns = ", ".join(changed.get(name, f't."{name}"') for name in names)
        copies = f"SELECT {columns} FROM {table} t, student s WHERE {chosen}"
        copies += " AND s.id IN (SELECT value FROM json_each(?))"
        database.execute(f"INSERT INTO {table} {copies}", (first, assignment, json.dumps(others)))


def submitted(folder: Path, student: str, assignment: str = ASSIGNMENT) -> Path:
    return folder / "submitted" / student / assignment / notebook_file("release", assignment).name
