"""A figure that students may change costs no grading time, and no marks."""

import pytest

from support.course import MEAN_SQUARE, RIGHT, TINY, CourseFolder
from support.illustrated import experiment
from support.notebooks import cell, find

# Were this run, `running_total` would be judged without `np.tri`.
HARMFUL = "setattr(np, 'tri', None)"
ANSWERS = RIGHT | {"running_total": "def running_total(x):\n    return np.tri(len(x)) @ x"}


@pytest.fixture(scope="module")
def graded(made_once, released_course):
    def make(folder):
        course = released_course.copy_to(folder)
        locked = cell(f"{HARMFUL}  # as it was", "locked", "show_it") | {"id": "it"}

        def put(figure):
            def change(book):
                book["cells"] = [one for one in book["cells"] if one["id"] != "it"]
                book["cells"].insert(book["cells"].index(find(book, "test_running_total")), figure)

            course.edit_source(TINY, change)
            course.mlcourse("release", TINY)

        put(locked)
        course.submit("fetched-it-locked", course.answered(ANSWERS))
        put(experiment("it", HARMFUL))
        moved = f"@sliders(n=[1, 2])\ndef draw(n):\n    {HARMFUL}"
        for student, answers in {
            "untouched": {},
            "moved-the-sliders": {"show_it": moved},
            "changed-it": {"show_it": f"{HARMFUL}  # mine"},
            "answered-in-it": {"show_it": MEAN_SQUARE, "mean_square": "pass"},
        }.items():
            course.submit(student, course.answered(ANSWERS | answers))
        book = course.answered(ANSWERS)
        book["cells"].remove(find(book, "show_it"))
        course.submit("deleted-it", book)
        course.mlcourse("grade")
        course.mlcourse("feedback")

    return CourseFolder(made_once("experiments", make))


def test_an_experiment_runs_only_once_it_is_the_students_own_code(graded):
    scores = graded.scores()
    assert scores.pop("changed-it") == 4
    assert list(scores.values()) == [10] * 5


def test_students_may_edit_it_and_are_not_told_off(graded):
    assert find(graded.answered(), "show_it")["metadata"].get("editable", True)
    for student in graded.scores():
        page = graded.feedback(student)
        assert not any(words in page for words in ("Read-only", "Cells with", "Missing cells"))


def test_a_figure_that_fails_leaves_the_value_of_an_earlier_one(course):
    def add_figures(book):
        place = book["cells"].index(find(book, "running_total"))
        failing = "with needs('mean_square'):\n    one = mean_square(np.ones(1))"
        book["cells"][place:place] = experiment("first", "one = 1"), experiment("last", failing)

    course.edit_source(TINY, add_figures)
    course.mlcourse("release")
    wrong = {"mean_square": "def mean_square(x):\n    return x.no_such_method()"}
    reads = {"running_total": "def running_total(x):\n    return one * np.tri(len(x)) @ x"}
    course.submit("reads-it", course.answered(RIGHT | wrong | reads))
    course.submit("does-not", course.answered(RIGHT | wrong))
    course.mlcourse("grade", "--jobs", 1)
    assert course.scores() == {"reads-it": 6, "does-not": 6}
