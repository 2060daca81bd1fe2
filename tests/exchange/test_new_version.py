"""Releasing an assignment again, once students have it."""

import pytest
from exchange.students import answer, student_of
from grading.test_regrading import NEW_EXERCISE, NEW_TEST

from support.course import MEAN_SQUARE, PLAIN, PLAIN_RIGHT, RIGHT, TINY
from support.notebooks import cell, find, insert, load, save

LARGEST = "def largest(x):\n    return max(x)"


def offered(course):
    return course.root / "exchange" / "ml-foundations" / "outbound" / TINY / "tiny.ipynb"


def add_exercise(course):
    for package, text in {"solutions": NEW_EXERCISE, "grader_tests": NEW_TEST}.items():
        with (course.root / package / "tiny.py").open("a") as file:
            file.write(text)


def drop_cells(course, assignment, *names):
    path = next((course.root / "source" / assignment).glob("*.ipynb"))
    book = load(path)
    for name in names:
        book["cells"].remove(find(book, name))
    save(path, book)


def rename_exercise(course, old, new):
    for package in ("solutions", "grader_tests"):
        course.edit(f"{package}/tiny.py", old, new)
    drop_cells(course, TINY, old, f"test_{old}")


@pytest.mark.exhaustive
def test_a_student_gets_the_new_version_and_keeps_their_work(course):
    course.nbgrader("release_assignment", TINY)
    ada = student_of(course, "ada")
    ada.nbgrader("fetch_assignment", TINY)
    mine = load(answer(ada, RIGHT))
    ada.nbgrader("submit", TINY)

    add_exercise(course)
    output = course.mlcourse("release")
    assert "this release adds `largest`" in output
    assert "Handed in, not yet graded (1): ada" in output
    assert output.count("the exchange now has this version") == 1
    assert [path.name for path in offered(course).parents[1].iterdir()] == [TINY]

    # The two ways that docs/exchange.md gives.
    course.submit("ben", insert(load(ada.root / TINY / "tiny.ipynb"), LARGEST))
    (ada.root / TINY).rename(ada.root / f"{TINY}-old")
    ada.nbgrader("fetch_assignment", TINY)
    assert (ada.root / TINY / "tiny.ipynb").read_bytes() == course.released().read_bytes()
    assert load(ada.root / f"{TINY}-old" / "tiny.ipynb") == mine
    answer(ada, {**RIGHT, "largest": LARGEST})
    ada.nbgrader("submit", TINY)
    course.nbgrader("collect", TINY, "--update")
    course.mlcourse("grade")
    assert {s: sum(marks.values()) for s, marks in course.marks().items()} == {"ada": 15, "ben": 15}


def test_a_renaming_says_whom_it_affects(course):
    course.submit("ann")
    course.mlcourse("grade")
    course.submit("bob")
    rename_exercise(course, "mean_square", "mean_power")
    output = course.mlcourse("release", TINY)
    assert "drops `mean_square` and adds `mean_power`" in output
    assert "Already graded (1): ann\n  Handed in, not yet graded (1): bob\n" in output


@pytest.mark.exhaustive
def test_a_renaming_can_be_undone(course):
    course.submit("ann")
    rename_exercise(course, "mean_square", "mean_power")
    course.mlcourse("release", TINY)
    course.mlcourse("grade")
    assert sum(course.marks()["ann"].values()) == 6
    course.submit("cy", course.answered({"mean_power": MEAN_SQUARE.replace("square", "power")}))
    rename_exercise(course, "mean_power", "mean_square")
    output = course.nbgrader("generate_assignment", TINY, "--force")
    assert "Handed in, not yet graded (1): cy\n" in output
    assert "Already graded" not in output
    course.mlcourse("grade")
    assert sum(course.marks()["ann"].values()) == 10


def test_generate_refreshes_as_release_does_and_loses_nothing_when_it_refuses(course):
    source = course.root / "source" / TINY / "tiny.ipynb"
    book = load(source)
    book["cells"].insert(1, {"id": "table", **cell("", "locked", "points", kind="markdown")})
    save(source, book)
    course.submit("ann")
    course.mlcourse("grade")
    course.comment("ann", "mean_square", "Good.")
    course.configure('c.Grader.withheld = ["answers.*"]')
    save(source.with_name("answers.csv"), b"1,2")
    course.edit("grader_tests/tiny.py", "case(points=6)", "case(points=7)")
    course.edit("solutions/tiny.py", "The mean of the squares", "The average square")
    output = course.nbgrader("generate_assignment", TINY, "--force")
    assert f"An older version is still in upload/{TINY}.zip" in output
    assert "this release" not in output
    assert list(course.released().parent.iterdir()) == [course.released()]
    released = load(course.released())
    assert "**11**" in find(released, "points")["source"]
    assert "The average square" in find(released, "mean_square")["source"]
    course.mlcourse("release", TINY, "--check")

    rename_exercise(course, "mean_square", "mean_power")
    refusal = course.nbgrader("generate_assignment", TINY, "--force", status=1)
    assert "mean_square is gone from source/, but holds manual marks or comments (ann)" in refusal
    assert load(course.released()) == released


@pytest.mark.exhaustive
def test_generate_names_a_fault_in_the_tests_and_keeps_the_instructors_own_hook(course):
    course.configure("c.GenerateAssignment.post_convert_hook = lambda **_: print('own hook')")
    assert "own hook" in course.nbgrader("generate_assignment", PLAIN, "--force")
    before = course.released().read_bytes()
    course.edit("grader_tests/tiny.py", "import itertools", "import itertool")
    refusal = course.nbgrader("generate_assignment", TINY, "--force", status=1)
    assert "No module named 'itertool'" in refusal
    assert course.released().read_bytes() == before


@pytest.mark.exhaustive
def test_changes_to_an_ordinary_assignment(course):
    source = f"source/{PLAIN}/plain.ipynb"
    add_exercise(course)
    assert "warning" not in course.mlcourse("release", TINY)
    course.submit("ann", course.answered(PLAIN_RIGHT, PLAIN), PLAIN)
    course.edit(source, "test_double", "check_double")
    assert "warning" not in course.mlcourse("release", PLAIN)
    course.edit(source, "halve(", "half(")
    assert "drops `halve` and adds `half`" in course.mlcourse("release", PLAIN)
    drop_cells(course, PLAIN, "essay")
    output = course.mlcourse("release", PLAIN)
    assert "drops `essay`, so the marks earned for it no longer count" in output
    assert "not yet graded (1): ann" in output


def test_a_notebook_too_large_for_the_exchange_is_warned_of(course):
    course.configure("c.CourseDirectory.max_file_size = 50")
    assert "kB, so nbgrader's exchange would leave it out" in course.mlcourse("release", TINY)


@pytest.mark.exhaustive
def test_the_exchange_is_left_alone_by_a_check_and_by_an_unchanged_release(course):
    course.configure("c.CourseDirectory.max_file_size = 500")
    save(course.root / "source" / TINY / "too-large.bin", bytes(600_000))
    assert "leave it out" not in course.mlcourse("release", TINY)
    course.nbgrader("release_assignment", TINY)
    before = offered(course).read_bytes()
    assert "exchange" not in course.mlcourse("release", TINY)
    course.edit("solutions/tiny.py", "The mean of the squares", "The average square")
    course.mlcourse("release", TINY, "--check", status=1)
    assert offered(course).read_bytes() == before
