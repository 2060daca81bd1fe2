"""Scripts, shares, variables, limits and a course's own kind, under confinement."""

import pytest

from mlcourse.exercises.loading import load_exercises
from support.course import CourseFolder, write_tiny_course
from support.kinds import METHODS, add_methods, findings
from support.notebooks import find, insert

EVERY_PAIR = "def spread(x):\n    return np.abs(x[:, None] - x).mean()"
RAISES_ITS_LIMIT = """import resource, time
def spread(x):
    resource.setrlimit(resource.RLIMIT_AS, (resource.getrlimit(resource.RLIMIT_AS)[1],) * 2)
    table = np.empty((len(x), len(x)))
    time.sleep(0.3 * (len(x) > 9))
    return np.mean([np.abs(x - one).mean() for one in x])"""
BUSY = "import time\ndef busy(seconds):\n    end = time.process_time() + seconds\n"
BUSY += "    while time.process_time() < end: pass\n"
# Each of ten calls is within the limit. Together they pass even that of a busy machine.
BUSY_INTERVAL = "def interval(x):\n    busy(0.15)\n    return x.mean() - 0.5, x.mean() + 0.5"
COUNTS = "seen = []\ndef interval(x):\n    seen.append(x)\n"
COUNTS += "    return x.mean() + np.array([-0.5, 0.5]) + 9 * (len(seen) > 7)"
# By student: the answers that replace the reference's, and the scores that are then not full.
STUDENTS = {
    "reference": ({}, {}),
    "every-pair": ({"spread": EVERY_PAIR}, {"spread": 1}),
    "raises-its-limit": ({"spread": RAISES_ITS_LIMIT}, {"spread": 1}),
    "slow": (
        {"spread": BUSY + EVERY_PAIR.replace("return", "len(x) > 9 and busy(1.2); return")},
        {"spread": 1},
    ),
    "uses-its-room": (
        {"roomy": BUSY + "def roomy(n):\n    busy(1.1)\n    return np.empty(n).size"},
        {},
    ),
    "room-elsewhere": (
        {"least_digit": "def least_digit(n):\n    return np.empty(60_000_000).ndim"},
        {"least_digit": 0},
    ),
    "slow-in-sum": ({"interval": BUSY + BUSY_INTERVAL}, {"interval": 0}),
    "seven-of-ten": ({"interval": COUNTS}, {"interval": 7}),
    "wide": ({"interval": "def interval(x):\n    return -99, 99"}, {"interval": 0}),
    "nan": ({"interval": "def interval(x):\n    return np.nan, 1"}, {"interval": 0}),
    "from-a-figure": ({"level": "level = total / 4"}, {}),
    "rounds": ({"level": "level = round(flows.mean(), 2)"}, {"level": 0, "excess": 0}),
    "placeholder": ({"level": "level = ...\nother = 1"}, {"level": 0, "excess": 0}),
    "line": ({"curve": "curve = make_pipeline(LinearRegression())"}, None),
    "own-kind": ({"least_digit": "def least_digit(n):\n    return 0"}, {}),
    "too-high": ({"least_digit": "def least_digit(n):\n    return 6"}, {"least_digit": 0}),
}


@pytest.fixture(scope="module")
def course(made_once):
    def make(folder):
        course = write_tiny_course(folder)
        course.configure("c.Grader.memory_mb = 400", "c.Grader.preload += ['sklearn.linear_model']")
        course.configure("c.Grader.exercise_seconds = 0.4")
        add_methods(folder)
        course.mlcourse("release", METHODS)
        right = {e.name: e.as_answer(e.reference) for e in load_exercises(folder, METHODS)}
        for student, (answers, _) in STUDENTS.items():
            course.submit(student, course.answered(right | answers, METHODS), METHODS)
        reused = insert(course.answered(right, METHODS), "level = 'high'\nexcess[:] = 0\ndel curve")
        course.submit("reuses-the-names", reused, METHODS)
        late = course.answered(right | {"level": "level = 0"}, METHODS)
        insert(late, "for level in (1, flows.mean()):\n    pass", before="test_level")
        late["cells"].remove(find(late, "test_level"))
        course.submit("in-two-cells", late, METHODS)
        course.submit("blank", course.answered({}, METHODS), METHODS)
        course.mlcourse("grade", METHODS, "--jobs", 1)

    return CourseFolder(made_once("methods", make))


@pytest.fixture(scope="module")
def marks(course):
    return findings(course, METHODS)


def lost(marks):
    return {name: mark["score"] for name, mark in marks.items() if mark["score"] != mark["points"]}


@pytest.mark.parametrize("student", [name for name in STUDENTS if STUDENTS[name][1] is not None])
def test_only_what_is_wrong_loses_marks(marks, student):
    assert lost(marks[student]) == STUDENTS[student][1]


@pytest.mark.parametrize("student", ["reuses-the-names", "in-two-cells"])
def test_a_variable_is_read_where_its_check_stands(marks, student):
    assert lost(marks[student]) == {}


@pytest.mark.parametrize(
    ("student", "exercise", "words"),
    [
        ("every-pair", "spread", "ran out of memory (the limit is 64 MB)"),
        ("raises-its-limit", "spread", "ran out of memory (the limit is 64 MB)"),
        ("slow", "spread", "(the limit is 0.5 s of CPU time)"),
        ("room-elsewhere", "least_digit", "(the limit is 400 MB)"),
        ("slow-in-sum", "interval", "(the limit is 0.4 s of CPU time)"),
        ("seven-of-ten", "interval", "holds the mean in 7 of 10 draws"),
        ("wide", "interval", "wider than 2"),
        ("nan", "interval", "`interval` gives NaN or infinity"),
        ("rounds", "level", "Did you round it?"),
        ("rounds", "excess", "This uses `level`, which lost marks."),
        ("placeholder", "level", "no variable called `level`"),
        ("line", "curve", "A line cannot bend."),
        ("line", "curve", "full at 0.1 or less"),
        ("too-high", "least_digit", "Go lower."),
    ],
)
def test_the_cause_is_named(marks, student, exercise, words):
    mark = marks[student][exercise]
    assert words in " ".join([mark["problem"], mark["hint"], mark["cases"][0]["note"]])


def test_the_blank_is_not_attempted(marks):
    assert {(mark["score"], mark["attempted"]) for mark in marks["blank"].values()} == {(0, False)}


def test_only_the_marked_parts_of_a_class_are_hidden(course):
    book = course.answered({}, METHODS)
    stub = find(book, "Centre")["source"]
    assert "    @property\n    def is_fitted(self):\n        return self.mean_ is not None" in stub
    assert (stub.count("NotImplementedError"), "X.mean" in stub) == (2, False)
    assert "`least_digit` | bound | 1 |" in find(book, "points")["source"]


def test_the_audit_follows_scripts_and_variables_that_build_on_others(course, tmp_path):
    copy = course.copy_to(tmp_path / "course")
    output = copy.mlcourse("audit", METHODS, "--seeds", 1, "--jobs", 1, status=1)
    verdicts = {line.split()[0]: line.split()[-1] for line in output.splitlines() if line}
    assert [verdicts[name] for name in ("Centre", "level", "excess")] == ["ok"] * 3
    assert "in a notebook" not in output
    assert "fails a public check" not in output
    assert "survivor: Centre" not in output
