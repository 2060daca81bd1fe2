"""What leaves the computation of a piece of code the same, and what does not."""

import pytest

from mlcourse.reports.similarity.features import Kind
from mlcourse.reports.similarity.parts import Passage, Released

RELEASED = Released(
    [Passage("", "import numpy as np\ndef f(x, y):\n    raise NotImplementedError")]
)
ORIGINAL = "def f(x, y):\n a = np.exp(x) * y\n b = np.sum(x) / len(x)\n return a - b**2"


def computation(code):
    (part,) = [part for part in RELEASED.parts_of([Passage("", code)]) if part.title == "f"]
    return {feature for feature in part.features if feature.kind == Kind.SHAPE}


@pytest.mark.parametrize(
    "code",
    [
        "def f(p, q):\n '''Why.'''\n u=np.exp(p)*q # how\n v=(np.sum(p)\n/len(p))\n return u-v**2",
        "def f(x, y):\n b = np.sum(x) / len(x)\n a = y * np.exp(x)\n return -(b * b) + a",
        "def f(x, y):\n return np.exp(x) * y - (x.sum() / x.shape[0]) ** 2",
        ORIGINAL.replace(" a =", " *idle, last = x\n a =").replace("np.sum(x)", "(x * 1).sum()"),
        ORIGINAL.replace(" b =", " idle = np.tanh(y) + 3\n b ="),
        ORIGINAL.replace(" / len(x)", "\n b /= float(len(x))"),
        "from numpy import exp as e\nimport numpy as n\n"
        + ORIGINAL.replace("np.exp", "e").replace("np.", "n."),
        "def mean(v):\n return np.sum(v) / len(v)\n"
        + ORIGINAL.replace("np.sum(x) / len(x)", "mean(x)"),
        f"%matplotlib inline\n!ls\n{ORIGINAL}\nf?",
        ORIGINAL.replace("y):", "y)").replace(" b =", " print 'here'\n b ="),
    ],
)
def test_a_disguise_leaves_the_computation(code):
    assert computation(code) == computation(ORIGINAL) != set()


@pytest.mark.parametrize(
    ("old", "new"),
    [("a - b**2", "b**2 - a"), ("exp", "log"), ("exp(x) * y", "exp(y) * x"), ("**2", "**3")],
)
def test_a_real_change_alters_some_of_it(old, new):
    changed, original = computation(ORIGINAL.replace(old, new)), computation(ORIGINAL)
    assert changed & original and changed != original


def test_changing_a_number_in_released_code_makes_only_that_line_ones_own():
    given = "rate = 0.1\npath = descend(start, rate * 2)\nplot(path[:, 0] + 1, np.log(path))"
    (part,) = Released([Passage("", given)]).parts_of([Passage("", given.replace("0.1", "1 / 3"))])
    assert set().union(*part.features.values()) == {1}


def test_pasted_inputs_are_nobodys_own_but_a_line_of_code_with_numbers_is():
    pasted = "x = np.array([[0.31, -1.2, 4.75],\n              [2.5, 0.125, 9.0]])"
    code = "best = min([0.001, 0.003, 0.01], key=lambda rate: f(x, rate))"
    (part,) = RELEASED.parts_of([Passage("", f"{pasted}\n{code}")])
    assert set().union(*part.features.values()) == {3}
