"""A mistake in a declaration gets one line with the file, the line and the cause."""

from contextlib import closing

import pytest

from mlcourse.actions.grading import judge_setup
from mlcourse.authoring.release import release
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.judging.judges.local import LocalJudges
from support.course import TINY
from support.notebooks import cell, notebook, save

SOLUTIONS = '''
import numpy as np
def double(x):
    """Twice x."""
    return 2 * x
def bare(x):
    return x
def either():
    """One or the other."""
    if np.pi > 3:
        return 1
    return 2
def made_of(nowhere):
    """From a name that nothing defines."""
    return nowhere
class Box:
    """A box."""
    def get(self):
        return 1.0
box = Box()
'''
HEAD = "from mlcourse.exercises import *\nfrom solutions import faulty as s\n"
DOUBLE = "e = Exercise(s.double); e.example('one', 'double(1)')\n"
BOX = "e = Model(s.Box); e.example('one', 'Box().get()')\n"
CASE = "@e.case(points=1)\ndef one(rng):\n    'One.'\n    "
SCORED = CASE.replace("case(points=1)", "scored(points=1, nothing_at=0, full_at=2)")
# The code, the number of the line in it that is blamed, and words of the cause.
FAULTS = {
    "syntax": ("e = Exercise(s.double", 1, "SyntaxError: '(' was never closed"),
    "typo": ("e = Exercise(s.duble)", 1, "'solutions.faulty' has no attribute 'duble'"),
    "no-contract": ("e = Exercise(s.bare)", 1, "bare needs a docstring"),
    "class": ("e = Exercise(s.Box)", 1, "declare it with Model"),
    "instance": ("e = Model(s.box)", 1, "not an object of type Box"),
    "option": ("e = Exercise(s.double, tol=1)", 1, "unexpected keyword argument 'tol'"),
    "one-ban": ("e = Exercise(s.double, banned='numpy.sum')", 1, "takes a list"),
    "seconds": ("e = Exercise(s.double, seconds='9')", 1, "a number above 0, not '9'"),
    "memory": ("e = Exercise(s.double, memory_mb=8)", 1, "at least 64"),
    "twice": (f"{DOUBLE}f = Exercise(s.double)", 2, "declared at grader_tests/faulty/one.py:3"),
    "no-case": (DOUBLE, 1, "nothing that is worth points"),
    "no-check": (f"e = Exercise(s.double)\n{CASE}return 1", 1, "needs a public check"),
    "ban": (DOUBLE.replace("e)", "e, banned=['np.sum'])") + f"{CASE}return 1", 1, "a full name"),
    "example": (f"{DOUBLE}e.example('two', 'double()')\n{CASE}return 1", 2, "'two' raises"),
    "no-points": (DOUBLE + CASE.replace("(points=1)", "") + "return 1", 2, "its points"),
    "zero": (DOUBLE + CASE.replace("=1", "=0") + "return 1", 2, "worth some points, not 0"),
    "no-label": (DOUBLE + CASE.replace("'One.'", "") + "return 1", 2, "one needs a docstring"),
    "no-rng": (DOUBLE + CASE.replace("rng", "") + "return 1", 2, "takes 0 positional"),
    "raises": (f"{DOUBLE}{CASE}return rng.nromal()", 5, "no attribute 'nromal'"),
    "arguments": (f"{DOUBLE}{CASE}return 1, 2", 2, "the reference raised TypeError"),
    "script": (f"{DOUBLE}{CASE}yield construct(1)", 2, "with Model"),
    "leak": (f"{DOUBLE}{CASE}return lambda: s.double(1)", 2, "whole module"),
    "no-yield": (f"{BOX}{CASE}return construct()", 2, "must yield its steps"),
    "not-a-step": (f"{BOX}{CASE}yield 1, 2", 5, "can yield only steps"),
    "forgot-yield": (f"{BOX}{CASE}box = yield construct()\n    return box.get()", 2, "not yielded"),
    "one-end": (BOX + SCORED.replace(", full_at=2", "") + "yield construct()", 2, "go together"),
    "no-figure": (f"{BOX}{SCORED}yield construct()", 2, "must return one number"),
    "target": (f"{BOX}{SCORED}return (yield construct().get())", 2, "Yours is 1. Points begin"),
    "returns": ("e = Variable(s.either, points=1)", 1, "one `return`"),
    "unknown": ("e = Variable(s.made_of, points=1)", 1, "nowhere, which the set-up cells do not"),
}


@pytest.fixture(scope="module")
def try_release(released_course, tmp_path_factory):
    """One judge sees every version of the declaration."""
    root = released_course.copy_to(tmp_path_factory.mktemp("faulty") / "course").root
    save(root / "source/faulty/a.ipynb", notebook(cell("import numpy as np", "locked", "setup")))
    save(root / "solutions/faulty.py", SOLUTIONS.encode())
    course = Course.open(root)

    def attempt(code):
        save(root / "grader_tests/faulty/one.py", (HEAD + code).encode())
        return release(course, None, "faulty", judges)

    with closing(LocalJudges(judge_setup(course, True), 1)) as judges:
        yield attempt


@pytest.mark.parametrize("name", FAULTS)
def test_the_place_and_the_cause_are_named(try_release, name):
    code, line, words = FAULTS[name]
    with pytest.raises(CourseError) as refusal:
        try_release(code)
    assert str(refusal.value).startswith(f"grader_tests/faulty/one.py:{line + 2}: ")
    assert words in str(refusal.value)


def test_one_process_sees_each_edit(try_release):
    for points in (1, 7):
        assert try_release(DOUBLE + CASE.replace("1", str(points)) + "return 1").points == points


def test_the_command_prints_that_line_alone(course):
    course.edit("grader_tests/tiny.py", "points=6", "points=-6")
    (line,) = course.mlcourse("release", TINY, status=1).splitlines()
    assert line.startswith("Error: grader_tests/tiny.py:58: running_total: the case mixed_numbers")
