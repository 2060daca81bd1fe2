"""Grading and the audit redo only the exercises that have changed."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import mlcourse
from mlcourse.authoring.audit_record import AuditRecord
from mlcourse.authoring.release import release
from mlcourse.course.folder import Course
from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.exercise_digests import exercise_digests
from support.course import RIGHT, SUMMED, TINY
from support.kinds import findings
from support.notebooks import find, save

SQUARE, TOTAL = "grader_tests/tiny/mean_square.py", "grader_tests/tiny/running_total.py"


@pytest.fixture
def course(course):
    """With a file for each exercise, and a helper that only one of them calls."""
    text = (path := course.root / "grader_tests/tiny.py").read_text()
    path.unlink()
    first, second = text.index("mean_square ="), text.index("running_total =")
    head = text[:first] + "from grader_tests.tiny._inputs import *\n"
    (course.root / "grader_tests/tiny").mkdir()
    (course.root / "grader_tests/tiny/_inputs.py").write_text("def few():\n    return 4\n")
    (course.root / SQUARE).write_text(head + text[first:second])
    (course.root / TOTAL).write_text(head + text[second:].replace("size=4", "size=few()"))
    return course


def digests(course):
    assignment = release(Course.open(course.root), None, TINY, None).assignment
    return exercise_digests(assignment, load_exercises(course.root, TINY))


def test_a_digest_follows_what_its_exercise_uses(course):
    both, before = {"mean_square", "running_total"}, digests(course)

    def setup(book):
        find(book, "setup")["source"] += "\nimport math"

    for change, expected in [
        (lambda: course.edit(SQUARE, "A mean divides", "It divides"), {"mean_square"}),
        (lambda: course.edit("solutions/tiny.py", "x * x", "x**2"), {"mean_square"}),
        (lambda: course.edit("grader_tests/tiny/_inputs.py", "4", "5"), {"running_total"}),
        (lambda: course.edit(TOTAL, "import itertools", "import itertools  # Note."), set()),
        (lambda: course.edit("solutions/tiny.py", "as np\n", "as np\nnp.seterr()\n"), both),
        (lambda: course.edit_source(TINY, setup), both),
        (lambda: (course.root / "source" / TINY / "data.txt").write_text("1"), both),
        (lambda: save(course.root / "grader_tests/tiny/_data/labels.csv", b"1"), both),
        (lambda: save(course.root / "grader_tests/other/_data/labels.csv", b"1"), set()),
        (lambda: course.edit(SQUARE, "np.sum(", "getattr(np, 'sum')("), {"mean_square"}),
        (lambda: course.edit("grader_tests/tiny/_inputs.py", "5", "6"), both),
    ]:
        change()
        after = digests(course)
        assert {name for name in both if after[name] != before[name]} == expected
        before = after


def test_a_regrade_keeps_the_marks_of_unchanged_exercises_only(course):
    def grade_after_marking_the_records(*options):
        with closing(sqlite3.connect(course.root / "gradebook.db")) as database, database:
            database.execute(
                "UPDATE mlcourse_attempt_result SET findings = json_set(findings, "
                "'$[0].marks[0].title', 'kept', '$[0].marks[1].title', 'kept')"
            )
        course.mlcourse("grade", TINY, *options)
        return {
            student: [mark["title"] == "kept" for mark in marks.values()]
            for student, marks in findings(course, TINY).items()
        }

    wrong = course.answered(RIGHT | {"mean_square": SUMMED})
    for student in ("ann", "bob"):
        course.submit(student, wrong)
    course.mlcourse("grade", TINY)
    course.edit(TOTAL, "points=6", "points=9")
    course.mlcourse("release", TINY)
    course.submit("bob")
    assert grade_after_marking_the_records() == {"ann": [True, False], "bob": [False, False]}
    assert course.scores() == {"ann": 9, "bob": 13}
    kept = findings(course, TINY)["ann"]["mean_square"]
    assert grade_after_marking_the_records("--force")["ann"] == [False, False]
    assert findings(course, TINY)["ann"]["mean_square"] | {"title": "kept"} == kept


@pytest.mark.exhaustive
def test_the_audit_of_what_changed_records_only_a_pass(course):
    audit = ("audit", TINY, "--quick", "--changed", "--jobs", 1)
    course.edit(TOTAL, "x[: i + 1].mean()", "x[: i + 1].sum()")
    assert "2 exercises" in course.mlcourse(*audit, status=1)
    record = json.loads((course.root / "grader_tests/audited.json").read_text())
    assert list(record) == [f"{TINY}/mean_square"]
    course.edit(TOTAL, "np.array([x[: i + 1].sum()", "np.array([x[: i + 1].mean()")
    output = course.mlcourse(*audit)
    assert ("running_total" in output, "mean_square" in output) == (True, False)
    assert course.mlcourse(*audit) == "Every exercise has passed as it is now.\n"


def to_audit(course, sandbox=True):
    """The exercises that the record does not vouch for. They then count as passed."""
    opened = Course.open(course.root)
    record, assignment = (
        AuditRecord(opened, 2, sandbox, strict=False),
        release(opened, None, TINY, None).assignment,
    )
    names = {one.name for one in record.changed(assignment, load_exercises(course.root, TINY))}
    for name in names:
        record.add(TINY, name)
    return names


def test_a_recorded_audit_ends_with_any_change_that_could_alter_it(course, tmp_path, monkeypatch):
    both = {"mean_square", "running_total"}
    assert (to_audit(course), to_audit(course)) == (both, set())
    elsewhere = course.copy_to(tmp_path / "elsewhere")
    elsewhere.configure("c.LatePolicy.percent_per_day = 5")
    assert to_audit(elsewhere) == set()

    def install_a_package():
        save(tmp_path / "site/extra-1.dist-info/METADATA", b"Name: extra\nVersion: 1")
        monkeypatch.syspath_prepend(tmp_path / "site")

    def change_the_auditor():
        home, clutter = Path(mlcourse.__file__).parent, shutil.ignore_patterns("__pycache__")
        shutil.copytree(home, tmp_path / "mlcourse", ignore=clutter)
        monkeypatch.setattr(mlcourse, "__file__", str(tmp_path / "mlcourse/__init__.py"))
        assert to_audit(course) == set()
        save(tmp_path / "mlcourse/authoring/audit.py", b"")

    for change in [
        lambda: course.edit("solutions/tiny.py", "x * x", "x**2"),
        lambda: course.configure("c.Grader.memory_mb = 100"),
        lambda: save(course.root / "helpers.py", b""),
        lambda: save(course.root / "tools/__init__.py", b""),
        install_a_package,
        change_the_auditor,
    ]:
        change()
        assert to_audit(course) == both
    assert to_audit(course, sandbox=False) == both
