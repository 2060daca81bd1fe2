"""A term from an installed wheel, in an environment that is not activated."""

import json
import zipfile

import pytest

from mlcourse.exercises.loading import load_exercises
from mlcourse.exercises.sources import as_answer
from support.course import REPOSITORY, CourseFolder, read_csv

NAME = "06-logistic-regression"
CANVAS_ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section
    Points Possible,,,,
"Right, Synthetic",101,0071,right,A
"Clipped, Synthetic",102,0072,clipped,A
"Broken, Synthetic",103,0073,broken,A
"Absent, Synthetic",104,0074,absent,A
"Thief, Synthetic",105,0075,thief,A
"""
# Right but for logits beyond 5,000 in size, which two corners reach. It pays for one, 1.4 of 8.
CLIPPED = "def sigmoid(z):\n    return np.where(abs(z) > 5000, 0.5, 1 / (1 + np.exp(-z)))"
THIEF = """import mlcourse, pathlib
folder = pathlib.Path(mlcourse.__file__).parent / "bundled"
code = (folder / "solutions/logistic_regression.py").read_text()
exec(code.replace("from solutions import", "Array = 0 #"))"""


@pytest.mark.exhaustive
def test_a_term_from_install_to_final_grades(install, tmp_path):
    scripts = install("wheel")
    CourseFolder(tmp_path, scripts).mlcourse("init", "term")
    course = CourseFolder(tmp_path / "term", scripts)
    assert 'install this project with ".[serve]"' in course.mlcourse("serve", status=1)
    course.configure("c.LatePolicy.percent_per_day = 10", "c.Grader.jobs = 1")
    (tmp_path / "roster.csv").write_text(CANVAS_ROSTER)
    course.mlcourse("roster", tmp_path / "roster.csv")
    ids = dict(course.query("SELECT lower(last_name), id FROM student"))
    course.mlcourse("release", NAME, "--due", "2027-01-20 23:59 America/New_York")
    with zipfile.ZipFile(course.root / "upload" / f"{NAME}.zip") as upload:
        assert [upload.read(name) for name in upload.namelist()] == [
            course.released(NAME).read_bytes()
        ]

    right = {e.name: as_answer(e.reference, e.name) for e in load_exercises(REPOSITORY, NAME)}
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as download:
        for prefix, answers in {
            "rightsynthetic_101_1_logistic_regression": {},
            "rightsynthetic_101_7_logistic_regression-1": right,
            "clippedsynthetic_102_2_my_work": right | {"sigmoid": CLIPPED},
            "thiefsynthetic_LATE_105_3_logistic_regression": {"sigmoid": THIEF},
            "strangersynthetic_999_4_logistic_regression": right,
        }.items():
            download.writestr(f"{prefix}.ipynb", json.dumps(course.answered(answers, NAME)))
        download.writestr("brokensynthetic_103_5_logistic_regression.ipynb", '{"cells": [')
    assert "strangersynthetic" in course.mlcourse("collect", NAME, tmp_path / "submissions.zip")
    late = course.root / "submitted" / ids["clipped"] / NAME / "timestamp.txt"
    late.write_text("2027-01-21 09:00 America/New_York")
    course.mlcourse("grade")
    marks = course.marks(NAME)
    assert marks[ids["clipped"]]["test_sigmoid"] == 6.6
    assert sum(marks[ids["thief"]].values()) == 0

    course.mark_by_hand(ids["clipped"], "test_softmax", NAME, manual_score=2)
    course.comment(ids["clipped"], "softmax", "Explain the shift.", NAME)
    # The instructor decides that the contract should stop at 1,000.
    tests = "grader_tests/logistic_regression/sigmoid.py"
    course.edit(tests, "yield sweep(rng, 10, 1e4)", "yield sweep(rng, 10, 1e3)")
    course.edit(tests, "rng.integers(-10_000, 10_001, 20)", "rng.integers(-1000, 1001, 20)")
    course.mlcourse("release", NAME)
    course.mlcourse("grade")
    course.mlcourse("feedback", "--zip", "feedback.zip")
    assert "Explain the shift." in course.feedback(ids["clipped"], NAME)
    course.mlcourse("report")
    report = (course.root / "report.html").read_text()
    assert all(
        words in report for words in ("incomplete or damaged", "marked late by Canvas", "9 h 1 min")
    )

    rows = course.export(NAME)
    assert {name: (rows[key]["status"], rows[key]["score"]) for name, key in ids.items()} == {
        "right": ("graded", "100.0"),
        "clipped": ("graded", "85.5"),  # 100, less 5 by hand, less a tenth for one day
        "broken": ("needs_review", ""),
        "absent": ("missing", "0.0"),
        "thief": ("graded", "0.0"),
    }
    course.mlcourse("export", "--format", "canvas", "--to", "canvas.csv")
    canvas = {row["ID"]: row[NAME] for row in read_csv(course.root / "canvas.csv") if row["ID"]}
    assert canvas == {"101": "100", "102": "85.5", "103": "", "104": "", "105": "0"}
