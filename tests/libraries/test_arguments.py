"""What the judge's libraries make arrives as the student's own libraries would have made it."""

from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlcourse.course.libraries.sets import shipped_set
from mlcourse.course.limits import Limits
from mlcourse.exercises import Exercise
from mlcourse.exercises.base import Case
from mlcourse.exercises.packing import pack
from mlcourse.exercises.trials import Trial
from mlcourse.judging.student_session import OtherLibraries, Step, StudentSession
from mlcourse.notebook_kit.calling.arguments import unpacked
from mlcourse.notebook_kit.checking.imports import IN_GRADING
from mlcourse.sandbox.zygotes import Zygotes

# Each is made in the judge and sent, and made again beside the answer.
TABLES = [
    "pd.DataFrame({'a': ['x', None], 'b': [1, 2], 'c': [0.5, np.nan]}, index=['p', 'q'])",
    "pd.DataFrame([[1, 'x', True]], columns=['a', 'a', 3]).iloc[[0, 0]]",
    "pd.DataFrame({'a': pd.Categorical(['x', 'y'], ['y', 'x'], True), 'b': [[1], {}]})",
    "pd.DataFrame({'a': pd.array([1, None]), 'b': pd.array(['x', None], 'string')})",
    "pd.DataFrame({'a': ['x'], 'b': ['y'], 'c': [1.0]}).set_index(['a', 'b'])",
    "pd.DataFrame({'a': pd.to_datetime(['2027-01-02', None]), 'b': pd.to_timedelta(['1h', '2h'])})",
    "pd.DataFrame({'a': [1, 2]}, index=pd.date_range('2027', periods=2, tz='Europe/Oslo'))",
    "pd.DataFrame({'a': pd.cut([1, 5], [0, 2, 9]), 'b': pd.period_range('2027', periods=2)})",
    "pd.Series(['x', 'y'], name='a', dtype=object).to_frame()",
    "pd.DataFrame({'a': ['x']}).iloc[:0]",
]


def f(*arguments):
    """Stands for any answer."""


@pytest.fixture(scope="module")
def on_colab():
    with closing(Zygotes(sandbox=True, private=(), preload=["scipy"])) as zygotes:
        zygote = zygotes.of(shipped_set("colab"))
        zygote.prepare(["import numpy as np, pandas as pd, scipy"], [], {})

        def call(body, *arguments):
            step, exercise = Step(0, f"def f(*given):\n    return {body}", 10), Exercise(f)
            question = Trial(arguments).set(Case("f", "f", 1), f, ())
            with closing(StudentSession(zygote, [step], {}, Limits(), [exercise])) as session:
                session.start()
                ((outcome,),) = session.ask(exercise, [[question]], ()).cases
            assert (outcome.error, outcome.message) == ("", "")
            return outcome.value

        yield call


@pytest.mark.parametrize("code", TABLES)
def test_a_table_arrives_as_it_was_on_the_same_libraries(code):
    table = eval(code)
    pd.testing.assert_frame_equal(unpacked(pack(table, ())), table)
    pd.testing.assert_series_equal(unpacked(pack(table.iloc[:, 0], ())), table.iloc[:, 0])


def test_a_table_arrives_as_colab_would_make_it(on_colab):
    for code in TABLES:
        on_colab(f"pd.testing.assert_frame_equal(given[0], {code})", eval(code))


def test_an_estimator_is_made_again_and_a_fitted_one_is_refused(on_colab):
    model = make_pipeline(StandardScaler(), LogisticRegression(C=3))
    fit = "(m := given[0]).fit([[0], [1]], [0, 1]).score([[2]], [1]), m[-1].multi_class, m[-1].C"
    assert on_colab(fit, model) == [1, "deprecated", 3]
    with pytest.raises(OtherLibraries):
        on_colab("0", model.fit(np.eye(2), [0, 1]))


def test_what_only_colabs_libraries_allow(on_colab):
    allowed = {
        "np.trapz([1, 3])": 2,
        "np.in1d([[1, 2]], [2]).tolist()": [False, True],
        "np.percentile([1, 2], 50, interpolation='lower')": 1,
        "float(np.ones((1, 1)))": 1,
        "np.NaN != np.trapz([1, 3])": True,
        "pd.Series([7], ['a'])[0]": 7,
        "pd.DataFrame([[-1]]).applymap(abs).iloc[0, 0]": 1,
        "(t := pd.DataFrame([[1.0]]), t.values.fill(5))[0].iloc[0, 0]": 5,
        "(t := pd.DataFrame({'g': ['a']}), t['g'].__setitem__(t.g == 'a', 'b'))[0].g[0]": "b",
    }
    assert on_colab(f"[{', '.join(allowed)}]") == list(allowed.values())


def test_every_module_that_the_checks_promise_is_there(on_colab):
    assert on_colab("len([__import__(name) for name in given])", *IN_GRADING) == len(IN_GRADING)
