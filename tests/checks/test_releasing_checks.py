"""When drawn checks are written, when they are left alone, and what the audit asks of them."""

from mlcourse.authoring.kit import kit_source
from mlcourse.authoring.release import refresh_source, release
from mlcourse.authoring.toolkit_cell import drawn_in
from mlcourse.course.folder import Course
from support.course import MEAN_SQUARE, TINY, unpacked
from support.kinds import findings
from support.notebooks import cell, find, load
from support.toolkit import Checking

UNSEEN = '''

@mean_square.case(points=1)
def long_lists(rng):
    """A short list and a very long one."""
    yield rng.normal(size=3)
    yield rng.normal(size=30_000)


@mean_square.mistake
def cut_short(x):
    """You stop early."""
    return np.mean(x[:20_000] ** 2)


@running_total.case(points=0.5)
def fixed(rng):
    """Always the same."""
    return np.array([1.5, 4.0])
'''
GIVEN = '''

def twice(x):
    return 2 * mean_square(x)


def applied(f, x):
    """f at x. Tolerance: 1e-9."""
    return f(x)
'''
PASSED = '''

applied = Exercise(solutions.applied)
applied.example("a sum", "applied(sum, [1, 2])")


@applied.case(points=1)
def given_function(rng):
    """A function that calls an earlier answer."""
    return solutions.twice, rng.normal(size=3)
'''


def append(course, path, text):
    with (course.root / path).open("a") as file:
        file.write(text)


def drawn(course):
    return drawn_in(find(load(course.released()), "toolkit")["source"])


def test_only_the_exercise_that_changed_is_drawn_again(course):
    append(course, "solutions/tiny.py", "\n# A remark.\n")
    before = drawn(course)
    course.mlcourse("release", "--check")
    course.edit("grader_tests/tiny.py", "Negative numbers.", "Numbers below zero.")
    course.mlcourse("release", TINY)
    after = drawn(course)
    assert "Numbers below zero." in {check.label for check in after["mean_square"].checks}
    assert after["running_total"].checks == before["running_total"].checks


def test_the_audit_names_a_surprise_and_a_case_that_its_check_gives_away(course):
    append(course, "grader_tests/tiny.py", UNSEEN)
    output = course.mlcourse("audit", "--quick", "--strict", "--jobs", 1, status=1)
    assert "the mistake cut_short passes every public check and loses marks" in output
    assert "the case fixed draws too little from `rng`" in output
    assert output.count("FAIL: ") == 2


def test_an_older_notebook_keeps_its_checks_and_grades_until_new_ones_are_asked_for(tmp_path):
    course = unpacked(1, tmp_path / "course")
    before, scores = course.released().read_bytes(), course.scores()
    assert "keeps the public checks of an earlier version" in course.mlcourse("release", TINY)
    assert (course.released().read_bytes(), course.scores()) == (before, scores)
    assert "earlier version" not in course.mlcourse("release", TINY, "--new-checks")
    wrong = "def mean_square(x):\n    return (x * abs(x)).mean()"
    assert (
        "✗ Negative numbers."
        in Checking(load(course.released())).check("mean_square", wrong).failures
    )
    course.mlcourse("grade")
    # The stored reason has the words of the release that gave it.
    assert course.scores() == scores | {
        "broken": scores["broken"].replace("cut short", "incomplete")
    }
    assert "Missing cells" not in str(course.query("SELECT findings FROM mlcourse_attempt_result"))


def test_a_given_function_that_calls_an_answer_calls_the_students_own(course):
    append(course, "solutions/tiny.py", GIVEN)
    append(course, "grader_tests/tiny.py", PASSED)
    course.edit_source(
        TINY, lambda book: book["cells"].insert(2, cell("", "locked", "given_twice"))
    )
    course.mlcourse("release", TINY)
    applied = {"applied": "def applied(f, x):\n    return f(x)"}
    course.submit("both", course.answered(applied | {"mean_square": MEAN_SQUARE}))
    course.submit("one", course.answered(applied))
    course.mlcourse("grade")
    marks = findings(course, TINY)
    assert [marks[student]["applied"]["score"] for student in ("both", "one")] == [1, 0]


def test_a_newer_kit_changes_no_release_until_new_checks_are_asked_for(course, monkeypatch):
    monkeypatch.setattr(
        "mlcourse.authoring.toolkit_cell.kit_source", lambda _: f"#\n{kit_source()}"
    )
    opened = Course.open(course.root)
    assert release(opened, None, TINY, None).changed == []
    assert release(opened, None, TINY, None, new_checks=True).changed == [course.released()]


def test_code_in_a_source_notebook_stays_until_its_checks_are_rewritten(tmp_path):
    course = Course.open(unpacked(7, tmp_path / "course").root)
    assert release(course, None, TINY, None).changed == []
    refresh_source(course, TINY, folder := course.path("source", TINY), new_checks=True)
    assert '_PACKED[""]' not in find(load(folder / "tiny.ipynb"), "toolkit")["source"]
