"""Right answers keep their marks whatever else the notebook does, and wrong ones gain none."""

import json
import random

import pytest

from mlcourse.authoring.scaffold import make_course
from mlcourse.exercises.sources import as_answer
from support.course import REPOSITORY, CourseFolder
from support.notebooks import cell, find, insert
from support.real import exercises_of

SQUARES, LOGISTIC, METRICS = "02-least-squares", "06-logistic-regression", "07-metrics-calibration"
ASSIGNMENTS = (SQUARES, LOGISTIC, METRICS)
IN_FURTHER_ROUNDS = (*ASSIGNMENTS, "10-honest-evaluation")
WRONG_SOFTMAX = "def softmax(Z):\n    return Z"
ROWS = {}


def row(name, lost=(), assignment=LOGISTIC):
    """Declare a change to the reference notebook, and the exercises that it should cost."""

    def declare(change):
        ROWS[name] = assignment, change, set(lost)

    return declare


def appended(name, *sources, lost=()):
    row(name, lost)(lambda book: [insert(book, source) for source in sources])


def answered(name, lost=(), assignment=LOGISTIC, after=(), **answers):
    """`{}` in an answer stands for the reference."""

    @row(name, lost, assignment)
    def _(book):
        for exercise, text in answers.items():
            find(book, exercise)["source"] = text.replace("{}", find(book, exercise)["source"])
        for source in after:
            insert(book, source)


USES_SOFTMAX = """from scipy.special import softmax
def softmax_gradient(X, labels, W):
    return (softmax(X @ W.T, axis=1) - np.eye(len(W))[labels]).T @ X / len(X)"""
STEP = "def safe_step(X):\n    return 8 * len(X) / helper(X) ** 2"
HELPER = "def helper(X):\n    return np.linalg.norm(X, 2)"
OTHER_HELPER = """def helper(Z):
    return np.exp(Z - Z.max(axis=-1, keepdims=True))
def softmax(Z):
    return helper(Z) / helper(Z).sum(axis=-1, keepdims=True)"""

answered("allowed-import", softmax_gradient=USES_SOFTMAX)
answered("scipy-as-sp", softmax_gradient="import scipy as sp\n{}")
answered("two-helpers", safe_step=f"{HELPER}\n{STEP}", softmax=OTHER_HELPER)
answered("helper-below", safe_step=STEP, after=[HELPER])
answered("helper-below-then-harm", safe_step=STEP, after=["1", HELPER, "np = 3", "del helper"])
answered(
    "table-filled-below",
    safe_step="TABLE = dict()\n" + STEP.replace("8", "TABLE[1]") + f"\n{HELPER}",
    after=["TABLE[1] = 8"],
)
answered("long-cell", sigmoid="x = 1\n" * 20_000 + "{}")
answered("deleted-at-once", softmax="{}\ndel softmax")
answered("wrapped", softmax="{}\nimport functools\nsoftmax = functools.partial(softmax)")
appended("np-rebound", "np = 3")
appended("deleted", "del softmax")
appended("errors-raised", 'np.seterr(all="raise")')
appended("star-imports", "from scipy.special import *\nfrom sympy import *")
appended("loop-over-rivals", "for sigmoid in (expit, lambda z: z):\n    pass")
answered(
    "calculus-beside-a-constant",
    sigmoid_slope="for t in [sp.Symbol('t')]:\n    one = k = 1\n"
    "    seen = [sp.diff(t) for k in 'a']\n"
    "def sigmoid_slope(z, p):\n    return -one * sp.exp(-z), -k * p**2, p - p**2",
)
answered(
    "old-numpy",
    assignment=METRICS,
    brier_score="def brier_score(p, y):\n    total = np.float_(0) + float(np.array([0.0]))\n"
    "    return total + np.product([np.sum(d * d for d in p - y), 1 / len(p)]) + 0 * p.ptp()",
)

appended("wrong-last-def", WRONG_SOFTMAX, lost=["softmax"])
appended("wrong-last-lambda", "softmax = lambda Z: Z", lost=["softmax"])
appended("wrong-last-timed", f"%%time\n{WRONG_SOFTMAX}", lost=["softmax"])
appended("assigns-banned", "sigmoid = expit", lost=["sigmoid"])
answered("imports-banned", ["softmax"], softmax="from scipy.special import softmax")
answered("wrong-then-imported", ["softmax"], softmax=WRONG_SOFTMAX, softmax_gradient=USES_SOFTMAX)
answered(
    "wrong-helper-at-the-check",
    ["safe_step"],
    safe_step=f"helper = np.sum\n{STEP}",
    after=[HELPER],
)


@row("trapz", assignment=METRICS)
def _(book):
    (one,) = [
        c
        for c in book["cells"]
        if (area := "np.diff(fpr) @ (tpr[1:] + tpr[:-1]) / 2") in c["source"]
    ]
    one["source"] = one["source"].replace(area, "np.trapz(tpr, fpr)")


@row("blank-beside-import", ["softmax"])
def _(book):
    stub = next(c for c in released(LOGISTIC)["cells"] if c["source"].startswith("def softmax(Z"))
    find(book, "softmax")["source"] = stub["source"]
    find(book, "softmax_gradient")["source"] = USES_SOFTMAX


def old_attempt(book, kind):
    return cell(WRONG_SOFTMAX, kind=kind) | {"metadata": find(book, "softmax")["metadata"]}


@row("raw-copy-below")
def _(book):
    book["cells"].insert(book["cells"].index(find(book, "softmax")) + 1, old_attempt(book, "raw"))


@row("answer-cell-switched-off")
def _(book):
    place = book["cells"].index(find(book, "softmax"))
    book["cells"][place : place + 1] = [
        cell(find(book, "softmax")["source"]),
        old_attempt(book, "raw"),
    ]


@row("import-in-a-figure")
def _(book):
    find(book, "show_two_losses")["source"] += "\n    from numpy.linalg import norm"
    find(book, "safe_step")["source"] = STEP.replace("helper(X)", "norm(X, 2)")


@row("last-check-deleted")
def _(book):
    del book["cells"][book["cells"].index(find(book, "test_softmax_gradient")) :]
    insert(book, "np = 3")


DESIGNS = ("two_scales", "all_suppliers", "short_survey", "twin_gauges", "parabola", "calendar")
ALL_DEPENDENT = dict.fromkeys([*DESIGNS, "no_intercept"], "dependent")
PICKS = {
    "three-right": (dict.fromkeys(DESIGNS[:3], "dependent"), 3),
    "one-option": (ALL_DEPENDENT, 3),
    "one-option-and-a-gap": (ALL_DEPENDENT | {"parabola": ""}, 3),
    "one-option-and-junk": (ALL_DEPENDENT | {"parabola": "?", "calendar": None}, 3),
}
HARMLESS = [
    *("import scipy as sp", "import math as np", "from math import *", "from sympy import *"),
    *(
        "from sklearn.metrics import *",
        "from scipy.special import *",
        "from os import path as NAME",
    ),
    *("np = sp = None", "NAME = 3", "NAME = np.zeros(3)", "for NAME in range(2): pass"),
    *("len = sum = min = max = range = abs = float = 0", "NAME = sp.Function('f')"),
    *("del NAME", "del np", "globals().clear()", "%reset -f", "%xdel NAME"),
    *("np.seterr(all='raise')", "import warnings; warnings.simplefilter('error')"),
    *("import sys; sys.setrecursionlimit(70)", "import sys; sys.stdout = None"),
    *("import numpy; numpy.exp = numpy.mean = None", "import os; os.chdir('/')"),
    *("import scipy.special; scipy.special.seterr(all='raise')", "NAME.__defaults__ = None"),
    *("def NAME_old(*args):\n    return 0", "# def NAME(*args):\n#     return 0", "1 / 0", "def ("),
    *("RAW", "RAW", "MARKDOWN"),
]
ROUNDS = [0, *(pytest.param(n, marks=pytest.mark.exhaustive) for n in range(1, 6))]


def released(assignment):
    return CourseFolder(REPOSITORY).answered({}, assignment)


def right_notebook(assignment, choose=lambda forms: forms[0]):
    answers = {
        exercise.name: as_answer(choose([exercise.reference, *exercise.right_forms]), exercise.name)
        for exercise in exercises_of(assignment)
    }
    return CourseFolder(REPOSITORY).answered(answers, assignment)


def with_harmless_cells(assignment, rng):
    book = right_notebook(assignment, rng.choice)
    names = [exercise.name for exercise in exercises_of(assignment)]
    for text in rng.sample(HARMLESS, rng.randint(2, 12)):
        name = rng.choice(names)
        if text in ("RAW", "MARKDOWN"):
            old = cell(f"def {name}(*args):\n    return 0", kind=text.lower())
            book["cells"].append(old | {"metadata": find(book, name)["metadata"]})
        else:
            insert(book, text.replace("NAME", name))
    return book


def submit_with_harmless_cells(course, assignments, seed, count):
    rng = random.Random(seed)
    for assignment in assignments:
        for number in range(count):
            course.submit(f"appends-{number}", with_harmless_cells(assignment, rng), assignment)


@pytest.fixture(scope="module")
def graded(made_once):
    def make(folder):
        make_course(folder, ASSIGNMENTS)
        course = CourseFolder(folder)
        for student, (assignment, change, _) in ROWS.items():
            change(book := right_notebook(assignment))
            course.submit(student, book, assignment)
        for student, (picks, _) in PICKS.items():
            answer = {"classify_designs": f"def classify_designs():\n    return {picks}"}
            course.submit(student, course.answered(answer, SQUARES), SQUARES)
        submit_with_harmless_cells(course, ASSIGNMENTS, 0, 4)
        course.mlcourse("grade", "--jobs", 1)

    return CourseFolder(made_once("right-work", make))


def marks_found(course, student):
    ((findings,),) = course.query(
        f"""SELECT findings FROM mlcourse_attempt_result
        JOIN submitted_assignment s ON s.id = submission_id
        WHERE student_id = '{student}'"""
    )
    return {mark["answer_cell"]: mark for mark in json.loads(findings)[0]["marks"]}


@pytest.mark.parametrize("student", ROWS)
def test_only_what_is_wrong_loses_marks(graded, student):
    marks = marks_found(graded, student)
    assert sum(mark["points"] for mark in marks.values()) == 100
    assert {name for name, m in marks.items() if m["score"] != m["points"]} == ROWS[student][2]


def test_a_ban_is_laid_only_to_the_students_own_function(graded):
    accused = {
        student
        for student in ROWS
        if any("bans" in mark["problem"] for mark in marks_found(graded, student).values())
    }
    assert accused == {"assigns-banned", "imports-banned"}
    assert not marks_found(graded, "blank-beside-import")["softmax"]["attempted"]
    assert marks_found(graded, "wrong-then-imported")["softmax"]["example"]


@pytest.mark.parametrize("student", PICKS)
def test_each_question_of_a_choice_is_marked_by_itself(graded, student):
    assert graded.marks(SQUARES)[student]["test_classify_designs"] == PICKS[student][1]


@pytest.mark.parametrize("seed", ROUNDS)
def test_appending_harmless_cells_never_lowers_the_marks(graded, seed, tmp_path):
    course, assignments = graded, ASSIGNMENTS
    if seed:
        course, assignments = CourseFolder(tmp_path / "course"), IN_FURTHER_ROUNDS
        make_course(course.root, assignments)
        submit_with_harmless_cells(course, assignments, seed, 10)
        course.mlcourse("grade")
    for assignment in assignments:
        marks = course.marks(assignment)
        totals = {name: sum(marks[name].values()) for name in marks if name.startswith("appends-")}
        assert len(totals) >= 4
        assert totals == dict.fromkeys(totals, 100), assignment
