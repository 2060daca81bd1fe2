"""Which of the course's figures run, decided from what the student's code reads."""

import pytest

from mlcourse.judging.dependencies import Dependencies
from mlcourse.judging.repair.align import Slot
from support.illustrated import experiment
from support.notebooks import cell

ANSWER = "def f():\n    return "


def figures_run(*sources):
    """A figure begins with `#`, and `check` is the check of `f`. The rest are the student's."""
    slots = [Slot("code", "import numpy as np\ntable = 1", cell("", "locked", "setup"), True)]
    for source in sources:
        if source == "check":
            slots.append(Slot("code", "", cell("", "test", "test_f", 1), True))
        else:
            is_figure = source.startswith("#")
            released = experiment("it", source) if is_figure else None
            slots.append(Slot("code", source.removeprefix("#"), released, is_figure))
    check = sources.index("check") + 1 if "check" in sources else -1
    return sorted(slot - 1 for slot in Dependencies(slots).figures_read({"f": check}))


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (["#x = np.ones(3)", "def f(x):\n    y = 1\n    return np.sum(x + y)"], []),
        (["#x = 1", "#x = 2", "#y = 3", f"{ANSWER}x", "check", "#x = 4"], [1]),
        (["#x = 1", "#y = x", "#x = 2", f"{ANSWER}y"], [0, 1]),
        (["#x = 1", "#x = 2\ny = x", f"{ANSWER}y"], [1]),
        (["#x = 1", "#x += 1", "#if table:\n    x = 3", f"{ANSWER}x"], [0, 1, 2]),
        (["#x = []", "#x.append(1)", "#print(x)", f"{ANSWER}x"], [0, 1]),
        (["#table = 2", "#max = 3", f"{ANSWER}table, max"], [0, 1]),
        (["#x = 1", "x = 2", f"{ANSWER}x"], []),
        (["#x = 1", "print(x)"], [0]),
        (["#x = 1", "%time y = x"], [0]),
        (["#x = 1", 'print(f"{x["a"]}")'], [0]),
        (["#x = 1", "table.query('a > @x')"], [0]),
        (["#x = 1", "#y = 1", f"{ANSWER}globals()['x']"], [0, 1]),
        (["#x = 1", "y = eval('x')", f"{ANSWER}y"], [0]),
        (["#x = 1", f"{ANSWER}1", "check", "print(globals())"], []),
        (["#from numpy.polynomial.legendre import legfit", f"{ANSWER}legfit"], [0]),
        (["#import scipy.stats", "#import scipy.linalg", f"{ANSWER}scipy.stats"], [0, 1]),
        (["#from math import *", "#x = 1", f"{ANSWER}tau"], [0]),
        (["#x = 1\ndef g():\n    return x", "#x = 2", "#x = 3", f"{ANSWER}g()"], [0, 2]),
        (["#x = 1", "def g():\n    return x", "#x = 2", f"{ANSWER}g()"], [0, 2]),
        (["#x = 1", "class f:\n    def fit(self):\n        return [x for _ in 'a']"], [0]),
        ([f"{ANSWER}x", "check", "#y = 1", "#x = 1", "#x = 2"], [3]),
        (["#x = 1", "#with needs('g'):\n    x = g()", f"{ANSWER}x"], [0, 1]),
        (["def g(): pass", "#x = 1", "#with needs('g'):\n    x = 2; g()", f"{ANSWER}x"], [2]),
        (["def g(): pass", "#x = 1", "#with needs('g'):\n    x = g()", "print(x)"], [2]),
        (["def g(): pass", "#x = 1", "#x = 2", "#g()\nx = 3", f"{ANSWER}x", "#x = 4"], [2, 3]),
        (["def g(): pass", "#x = g()", f"{ANSWER}x", "check", "#x = 4"], [1]),
        (["y = 1\nwith needs('f'):\n    x = 1", f"{ANSWER}y"], []),
        (["y = 1\nwith needs('f'):\n    x = 1", f"{ANSWER}x"], [0]),
    ],
)
def test_a_figure_runs_if_its_names_reach_the_students_code(sources, expected):
    assert figures_run(*sources) == expected


def test_a_notebook_too_tangled_to_follow_runs_every_figure():
    names = [f"v{n}" for n in range(300)]
    helpers = [f"def {name}():\n    return {', '.join(names)}" for name in names]
    assert figures_run("#x = 1", *helpers) == [0]
