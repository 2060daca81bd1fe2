"""Libraries behave for student code as they do in the student's own kernel."""

from contextlib import closing

import pytest

from mlcourse.course.limits import Limits
from mlcourse.exercises import Exercise
from mlcourse.exercises.base import Case
from mlcourse.exercises.trials import Trial
from mlcourse.judging.student_session import Step, StudentSession
from mlcourse.sandbox.zygote_client import ZygoteClient

pytestmark = pytest.mark.cold

BANS = ["scipy.special.expit", "scipy.spatial.cKDTree", "scipy.linalg.lapack.dgels"]
SET_UP = """import copy, functools, inspect, pickle, random, secrets
import numpy as np, scipy.integrate, scipy.linalg
from scipy.special import expit
from scipy.spatial import KDTree, cKDTree
from scipy.linalg.lapack import dgels
points = np.eye(2)"""


def f():
    """Takes nothing."""


EXERCISE = Exercise(f)
NO_ARGUMENTS = [[Trial(()).set(Case("f", "f", 1), f, ())]]


@pytest.fixture(scope="module")
def zygote():
    with closing(ZygoteClient(sandbox=True, private=(), preload=["scipy"])) as started:
        yield started


def call(zygote, body, armed=BANS, banned=(), before=""):
    zygote.prepare([SET_UP], armed, {})
    step = Step(0, f"{before}\ndef f():\n    return {body}", 10)
    with closing(StudentSession(zygote, [step], {}, Limits(), [EXERCISE])) as session:
        session.start()
        return session.ask(EXERCISE, NO_ARGUMENTS, banned)


def value(*arguments, **options):
    ((outcome,),) = call(*arguments, **options).cases
    assert (outcome.error, outcome.message) == ("", "")
    return outcome.value


def test_a_watched_routine_looks_as_it_does_unwatched(zygote):
    looks = """[
        copy.copy(expit) is expit, copy.deepcopy([expit])[0] is expit,
        pickle.loads(pickle.dumps(expit)) is expit, isinstance(expit, np.ufunc),
        type(expit).__name__, expit.__name__, expit.__doc__, repr(expit), dir(expit), expit.nin,
        functools.wraps(expit)(lambda: 0).__doc__, expit.at.__name__, {expit: 1}[expit],
        inspect.isroutine(expit), hasattr(expit, "nothing"), float(np.vectorize(expit)(0)),
        inspect.isclass(cKDTree), repr(cKDTree), cKDTree.__doc__, issubclass(KDTree, cKDTree),
        isinstance(KDTree(points), cKDTree), type(cKDTree(points)) is cKDTree,
        pickle.loads(pickle.dumps(cKDTree(points))).n, copy.deepcopy(KDTree(points)).n,
        type("Mine", (cKDTree,), {})(points).n,
        isinstance(KDTree(points), type("B", (cKDTree,), {})),
        dgels.__doc__, scipy.linalg.get_lapack_funcs("gels", [points]).typecode,
    ]"""
    unwatched = value(zygote, looks, armed=[])
    assert value(zygote, looks) == unwatched
    assert value(zygote, "type(expit) is np.ufunc", armed=[])


@pytest.mark.parametrize(
    ("made", "use", "ban"),
    [
        ("copy.deepcopy(expit)", "kept(0)", 0),
        ("pickle.loads(pickle.dumps(expit))", "kept(0)", 0),
        ("functools.partial(expit.__call__)", "kept(0)", 0),
        ("expit.at", "kept(np.zeros(1), 0)", 0),
        ("type('Mine', (cKDTree,), {})", "kept(points).n", 1),
        ("scipy.linalg.get_lapack_funcs('gels', [points])", "kept(points, points)[2]", 2),
    ],
)
def test_a_copy_is_still_watched(zygote, made, use, ban):
    assert call(zygote, use, banned=BANS, before=f"kept = {made}").banned == BANS[ban]


def test_unseeded_random_numbers_repeat_from_run_to_run(zygote):
    draws = """[
        random.random(), random.Random().random(), (random.seed(), random.random())[1],
        np.random.rand(), np.random.default_rng().random(), np.random.default_rng().random(),
        np.random.RandomState().rand(), (np.random.seed(), np.random.rand())[1],
        secrets.randbelow(10**9), __import__("uuid").uuid4().hex, __import__("os").urandom(8).hex(),
    ]"""
    first = value(zygote, draws)
    assert len(set(first)) == len(first)
    assert value(zygote, draws) == first
    with closing(ZygoteClient(sandbox=True, private=(), preload=["scipy"])) as another:
        assert value(another, draws) == first


@pytest.mark.parametrize(
    ("old", "expected"),
    [
        ("np.asfarray([1]).dtype.name", "float64"),
        ("np.math.factorial(3) + np.product([2, 2])", 10),
        ("np.RankWarning is np.exceptions.RankWarning", True),
        ("np.isnan(np.NaN) and np.Inf == -np.NINF", True),
        ("np.array([[1, 5], [2, 3]]).ptp(axis=1).tolist()", [4, 1]),
        ("scipy.integrate.trapz([1, 3]) + scipy.integrate.cumtrapz([1, 3])[0]", 4),
    ],
)
def test_what_anaconda_still_allows(zygote, old, expected):
    assert value(zygote, old) == expected
