"""A course near the end of its term, in which a large class has handed in every assignment.

A few synthetic students really hand in and are graded. The others get copies of their rows and
files, which takes minutes where grading would take hours.
"""

import os
import random
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from benchmarks.measure import timed
from benchmarks.workload import LESSONS, copy_submission, notebook_file
from mlcourse.authoring.publishing.site import place_in_the_course
from mlcourse.authoring.scaffold import make_course
from mlcourse.authoring.synthetic import synthetic_answers, written_answers
from mlcourse.authoring.synthetic_receipts import SyntheticReceipts
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import read_notebook
from mlcourse.course.times import format_moment, utc_now
from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.repair.folder import list_folder
from mlcourse.records.gradebook import open_gradebook

# The skill of each student who really hands in, and by how many hours they are late.
MODELS = {"synthetic-0000": (0.9, -30), "synthetic-0001": (0.7, -2), "synthetic-0002": (0.4, 5)}
SETTINGS = """
c.Exchange.timezone = "America/New_York"
c.LatePolicy.percent_per_day = 10
c.LatePolicy.zero_after_days = 3
c.LatePolicy.slip_days = 2
"""
# One hand-in in this many is missing.
MISSING = 25


def in_order(course: Course) -> list[str]:
    def place(name: str) -> object:
        return place_in_the_course(name, read_notebook(notebook_file("release", name)))

    return sorted(course.assignments(), key=place)


def enrol(folder: Path, size: int) -> list[str]:
    ids = [f"synthetic-{number:04}" for number in range(size)]
    rows = [f"{one},Synthetic,Student {n},Section {'AB'[n % 2]}" for n, one in enumerate(ids)]
    (folder / "roster.csv").write_text("\n".join(["id,first_name,last_name,section", *rows]))
    timed(folder, ["mlcourse", "roster", "roster.csv"])
    return ids


def make_models(folder: Path) -> None:
    """The last assignment is open, the one before it is being marked, and the rest are over."""
    make_course(folder)
    with (folder / "nbgrader_config.py").open("a") as config:
        config.write(SETTINGS)
    enrol(folder, len(MODELS))
    course, rng = Course.open(folder), random.Random(0)
    names, receipts = in_order(course), SyntheticReceipts(course)
    for weeks, name in enumerate(names, 1 - len(names)):
        due = utc_now() + timedelta(weeks=weeks, days=1)
        timed(folder, ["mlcourse", "schedule", name, "--due", format_moment(due)])
        # A lab's later exercises take long to judge.
        exercises = load_exercises(folder, name)[: None if name in LESSONS else 1]
        for student, (skill, hours) in MODELS.items():
            answers = synthetic_answers(exercises, skill if name in LESSONS else 1, rng)
            if name in names[-2:]:
                answers |= written_answers(read_notebook(notebook_file("source", name)), skill, rng)
            receipts.add(name, student, answers, min(due + timedelta(hours=hours), utc_now()))
    with course.lock(), open_gradebook(course) as gradebook:
        receipts.judge(gradebook, lambda *_: None)
    timed(folder, ["mlcourse", "grade"])
    for name in names[:-2]:
        timed(folder, ["mlcourse", "publish", name])


def enlarge(folder: Path, size: int) -> None:
    """Add students to a copy of the course that `make_models` made."""
    ids, course, rng = enrol(folder, size)[len(MODELS) :], Course.open(folder), random.Random(0)
    with closing(sqlite3.connect(folder / "gradebook.db")) as database, database:
        for name in course.assignments():
            models = {one: rng.choice([*MODELS]) for one in ids if rng.randrange(MISSING)}
            for model in MODELS:
                copy_submission(database, name, model, [s for s, m in models.items() if m == model])
            for student, model in models.items():
                for step in ("attempts", "submitted", "autograded"):
                    _link_files(folder / step / model / name, folder / step / student / name)
            database.execute(
                "UPDATE mlcourse_attempt SET folder = printf('attempts/%s/%s/server-001-%s',"
                " student, assignment, substr(id, 1, 16)) WHERE assignment = ?",
                (name,),
            )
            # Each new link changes the signature of every folder that has the same file.
            database.executemany(
                "UPDATE mlcourse_mirror SET signature = ? WHERE student_id = ? AND assignment = ?",
                [
                    (list_folder(course.path("submitted", name, one)).signature(), one, name)
                    for one in (*MODELS, *models)
                ],
            )


def _link_files(source: Path, target: Path) -> None:
    for place, _, names in os.walk(source):
        (inside := target / Path(place).relative_to(source)).mkdir(parents=True, exist_ok=True)
        for name in names:
            os.link(Path(place, name), inside / name)
