"""What the judge sends must work without the course, and must take no answer along."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from mlcourse.course.errors import CourseError
from mlcourse.exercises.course_code import course_code
from mlcourse.exercises.packing import pack

SOLUTIONS = '''
def answer(x):
    """Add something."""
    return lambda: x + 987654321

class Model:
    def fit(self): ...

def given(x):
    return x + 1
'''
ARGUMENTS = """
import dataclasses, functools, pathlib, threading
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from beside_the_packages import triple
from mlcourse.exercises import Exercise
from solutions import lesson
from solutions.lesson import Model, answer, given

HIDDEN, STEP, HERE = "hidden labels", 2, pathlib.Path(__file__).parent
exercise = Exercise(answer)

@dataclasses.dataclass
class Scale:
    by: float
    def __call__(self, x):
        return self.by * x

class Shift(BaseEstimator):
    def fit(self, X, y=None, sample_weight=None):
        return self
    def predict(self, X):
        return X + STEP

@functools.cache
def factorial(n):
    return n * factorial(n - 1) if n else 1

def adder(n):
    return lambda x: x + n

def imports(x):
    from solutions.lesson import answer

SENT = [
    lambda x: np.abs(x) * STEP, adder(5), functools.partial(np.power, 2), np.negative, given,
    Scale(1.5), Shift().predict, factorial, triple,
    make_pipeline(FunctionTransformer(lambda x: x - STEP)).fit_transform,
]
REFUSED = [
    (answer, "the answer `answer`"),
    ({"f": [functools.partial(lambda x: answer(x))]}, "the answer `answer`"),
    (answer(1), "the answer `answer`"),
    (Model(), "the answer `Model`"),
    (Model.fit, "the answer `Model`"),
    (lambda x: lesson.given(x), "the whole module `solutions.lesson`"),
    (imports, "the whole module `solutions.lesson`"),
    (lambda x: exercise.reference(x), "the exercise `answer`"),
    (lambda: HERE, "a path in the course"),
    (lambda: __file__, "a path in the course"),
    (threading.Lock(), "cannot be sent.*lock"),
    ((n for n in [1]), "cannot be sent.*generator"),
]
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("packed")
    for name, text in {"solutions/lesson": SOLUTIONS, "grader_tests/lesson": ARGUMENTS}.items():
        (root / name).parent.mkdir()
        (root / f"{name}.py").write_text(text)
    (root / "beside_the_packages.py").write_text("def triple(x):\n    return 3 * x")
    module = course_code(root, {}).module("grader_tests.lesson")
    return root, module, [module.answer, module.Model]


def test_callables_work_in_a_process_that_lacks_the_course(course):
    root, module, secrets = course
    packed = pack({"deep": [module.SENT]}, secrets)
    assert root.name.encode() not in packed
    assert b"hidden labels" not in packed
    program = "import pickle, sys\nfor f in pickle.load(sys.stdin.buffer)['deep'][0]: print(f(3))"
    printed = subprocess.check_output([sys.executable, "-I", "-c", program], input=packed)
    assert list(map(float, printed.split())) == [6, 8, 8, -3, 4, 4.5, 5, 6, 9, 1]


def test_what_must_not_go_or_cannot_is_refused_in_one_line(course):
    _, module, secrets = course
    for value, cause in module.REFUSED:
        with pytest.raises(CourseError, match=cause) as refusal:
            pack(value, secrets)
        assert "\n" not in str(refusal.value)
        assert "_course_" not in str(refusal.value)


def test_plain_arguments_are_an_ordinary_pickle():
    arguments = ([np.arange(6.0).reshape(2, 3).T, np.float64(2), "a"], {"k": 3})
    assert pack(arguments, [len]) == pickle.dumps(arguments, protocol=4)
