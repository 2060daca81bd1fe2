"""The settings that adapt a course, through the commands, before and after work is graded."""

import json
import zipfile

import pytest

from mlcourse.authoring.release import files_under
from mlcourse.course.folder import Course
from support.course import PLAIN, PLAIN_RIGHT, RIGHT, SUMMED, TINY
from support.notebooks import load

ADAPTED = (
    f"c.Grader.leave_out = {{'{TINY}': ['mean_square']}}",
    f"c.Grader.total = {{'{TINY}': 0.7, '{PLAIN}': 2}}",
    "c.Grader.written = False",
)
UNDONE = "c.Grader.leave_out, c.Grader.total, c.Grader.written = {}, {}, True"
ROUNDED_DOWN = PLAIN_RIGHT | {"halve": "def halve(n):\n    return n // 2"}


def hand_in_essay(course, student, essay, answers=PLAIN_RIGHT):
    course.submit(student, course.answered(answers | {"essay": essay}, PLAIN), PLAIN)


def test_adapting_after_grading_and_undoing_it(course):
    folders = [course.root / name for name in ("source", "release")]
    source, released = map(files_under, folders)
    course.submit("ann")
    course.submit("bob", course.answered(RIGHT | {"mean_square": SUMMED}))
    hand_in_essay(course, "ann", "It is even.")
    hand_in_essay(course, "bob", "No idea.", ROUNDED_DOWN)
    course.mlcourse("grade")
    course.mark_by_hand("ann", "essay", PLAIN, manual_score=4)
    course.mark_by_hand("bob", "essay", PLAIN, manual_score=1)
    course.comment("ann", "essay", "Well put.", PLAIN)
    first = course.scores(), course.scores(PLAIN)
    assert first[1] == {"ann": 9, "bob": 4}
    hand_in_later = course.answered(ROUNDED_DOWN | {"essay": "I know now."}, PLAIN)

    course.configure(*ADAPTED)
    step = f"run `mlcourse release {TINY}`"
    assert step in course.scores()["ann"] and step in course.mlcourse("grade")
    assert step in course.mlcourse("gradescope", TINY, status=1)
    assert "stale" in course.mlcourse("release", "--check", status=1)
    assert "the reference scores 0.7 and" in course.mlcourse("release")
    assert files_under(folders[0]) == source
    course.submit("bob", hand_in_later, PLAIN)
    assert "note:" not in course.mlcourse("grade")
    assert course.scores() == {"ann": 0.7, "bob": 0.7}
    assert course.scores(PLAIN) == {"ann": 2, "bob": 1.2}
    course.mlcourse("feedback")
    course.mlcourse("report")
    assert "mean_square" not in course.feedback("bob")
    course.mlcourse("gradescope", TINY, "--to", "auto.zip")
    with zipfile.ZipFile(course.root / "auto.zip") as archive:
        (template,) = json.loads(archive.read("assignment.json"))["assignment"][
            "templates"
        ].values()
    assert template["metadata"]["mlcourse"]["adaptation"]["points"] == {"test_running_total": 0.7}

    course.configure(UNDONE)
    course.mlcourse("release")
    assert [*map(files_under, folders)] == [source, released]
    course.mlcourse("grade")
    assert course.scores() == first[0] and course.scores(PLAIN)["ann"] == 9
    assert "given the mark of 1 before its answer changed" in course.scores(PLAIN)["bob"]
    course.mlcourse("feedback")
    assert "Well put." in course.feedback("ann", PLAIN)


def test_a_mark_by_hand_is_held_while_its_points_differ(course):
    hand_in_essay(course, "ann", "It is even.")
    course.mlcourse("grade")
    course.mark_by_hand("ann", "essay", PLAIN, manual_score=4)

    def score_under(*settings, regrade=True):
        course.configure(UNDONE, *settings)
        course.mlcourse("release", PLAIN)
        if regrade:
            course.mlcourse("grade")
        return course.scores(PLAIN)["ann"]

    assert "mlcourse grade" in score_under("c.Grader.written = False", regrade=False)
    assert score_under(regrade=False) == 9
    assert score_under("c.Grader.written = False") == 5
    assert "mark of 4 before its points changed" in score_under(
        f"c.Grader.total = {{'{PLAIN}': 5}}"
    )
    assert score_under() == 9


def test_nbgrader_generates_the_same_and_a_fresh_clone_grades_it(course):
    source = files_under(course.root / "source")
    course.configure(*ADAPTED)
    course.nbgrader("generate_assignment", "*", "--force")
    generated = [load(course.released(name)) for name in (TINY, PLAIN)]
    assert files_under(course.root / "source") == source
    course.mlcourse("release")
    assert [load(course.released(name)) for name in (TINY, PLAIN)] == generated
    (course.root / "gradebook.db").unlink()
    course.submit("ann", course.answered({"running_total": RIGHT["running_total"]}))
    course.submit("ann", course.answered(ROUNDED_DOWN, PLAIN), PLAIN)
    course.mlcourse("grade")
    assert (course.scores(), course.scores(PLAIN)) == ({"ann": 0.7}, {"ann": 1.2})
    audit = course.mlcourse("audit", TINY, "--seeds", 1, "-j", 1)
    assert "mean_square" not in audit
    assert audit.split("\n")[1].split()[:2] == ["running_total", "0.7"]


def test_a_running_formgrader_forgets_a_setting_that_is_deleted(course):
    course.configure(ADAPTED[0])
    running = Course.open(course.root)
    assert Course.in_nbgrader(running.config, running.directory).settings.adapting(TINY).leave_out
    course.edit("nbgrader_config.py", ADAPTED[0], "")
    assert not Course.in_nbgrader(running.config, running.directory).settings.adapting(TINY)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("leave_out = {'01-tinny': []}", "did you mean 01-tiny?"),
        ("leave_out = {'01-tiny': ['mean_sqare']}", "did you mean mean_square?"),
        ("leave_out = {'01-tiny': 'mean_square'}", '{"01-tiny": ["EXERCISE", ...]}'),
        ("leave_out = ['mean_square']", '{"ASSIGNMENT": ["EXERCISE", ...]}'),
        ("leave_out = {'01-tiny': ['mean_square', 'running_total']}", "nothing left"),
        ("points = {'01-tiny': {'test_mean_square': 1}}", "did you mean mean_square?"),
        ("points = {'01-tiny': {'mean_square': 0}}", "for 0, use c.Grader.leave_out"),
        ("points = {'mean_square': 4}", "cannot take 4"),
        ("total = {'01-tiny': float('nan')}", "cannot take nan"),
        ("total = {'01-tiny': -1}", "from 0.01"),
        ("total = 20", '{"ASSIGNMENT": 20}'),
        (
            "total = {'01-tiny': 3}; c.Grader.points = {'01-tiny': {'mean_square': 3}}",
            "gives out 3",
        ),
        ("written = 'no'", "False for all"),
    ],
)
def test_a_wrong_setting_gets_one_line(course, setting, words):
    course.configure(f"c.Grader.{setting}")
    (line,) = course.mlcourse("release", TINY, status=1).splitlines()
    assert "nbgrader_config.py: c.Grader." in line and words in line
