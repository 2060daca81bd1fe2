"""Each type, from the student's process to the verdict, and the same in a public check."""

import copy
import functools
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from values.pairs import CHANGES, EYE, GROUPED, PARIS, REPEATED, RIGHT, SALES, WRONG

from mlcourse.exercises import Exercise
from mlcourse.exercises.checks import PublicCheck, checks_for
from mlcourse.exercises.code_writer import CodeWriter
from mlcourse.exercises.judged import AnswerKey
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import value_of
from mlcourse.notebook_kit.faults import Unusable
from mlcourse.notebook_kit.values import (
    as_data,
    close,
    conform,
    difference,
    rebuilt,
    same_data,
    size,
    snapshot,
    unknown_type,
)
from mlcourse.sandbox.runner.wire import decode, encode
from support.toolkit import bare_toolkit, run_cell


def arrived(value):
    return decode(encode([1, "case", as_data(value)]))[2]


def cause(got, expected):
    """Empty for a pass."""
    try:
        conformed = conform(arrived(got), expected := as_data(expected))
    except Unusable as problem:
        return problem.detail
    passes = close(conformed, expected, 1e-9, 1e-9)
    return "" if passes else difference(conformed, expected, 1e-9, 1e-9) or "differs"


@functools.cache
def toolkit():
    return bare_toolkit()


def publicly(got, expected):
    line = PublicCheck("it", "f()", None).written({"f": lambda: expected})
    return run_cell(checks_for("f", [line]), toolkit() | {"f": lambda: got}).failures


def rewritten(value):
    writer = CodeWriter([])
    return value_of(writer.code(writer(value)), {})


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_form_passes_everywhere(name):
    got, expected = RIGHT[name]
    assert not unknown_type(data := as_data(expected))
    assert cause(got, expected) == ""
    assert publicly(got, expected) == ""
    assert same_data(1e-9, conform(arrived(got), data), conform(data, data))
    real = rebuilt(conform(arrived(got), data), data)
    assert cause(real, expected) == ""
    assert type(real) is type(expected) or isinstance(expected, tuple)
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(real, expected, check_index_type=False)
    if isinstance(expected, pd.Series):
        assert (real.dtype, real.name) == (expected.dtype, expected.name)
    assert cause(again := rewritten(expected), expected) == ""
    assert type(again) is type(expected)


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_one_fails_everywhere_with_its_cause(name):
    got, expected, words = WRONG[name]
    assert words in cause(got, expected)
    assert "yours:" in publicly(got, expected)
    assert same_data(1e-9, arrived(got), arrived(got))
    assert (
        not same_data(1e-9, arrived(got), as_data(expected)) or "not a" in words or name == "count"
    )


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_argument_is_noticed_everywhere(name):
    argument, change = CHANGES[name]
    before = snapshot([mine := copy.deepcopy(argument)])
    assert snapshot([mine]) == before
    change(mine)
    assert snapshot([mine]) != before
    cell = checks_for("f", ["f(argument)"])
    assert not run_cell(cell, toolkit() | {"f": repr, "argument": argument}).failures
    changing = {"f": change, "argument": copy.deepcopy(argument)}
    assert "changed an argument" in run_cell(cell, toolkit() | changing).failures


def test_a_broken_sparse_argument_is_a_changed_one():
    before = snapshot(matrix := EYE.copy())
    matrix.data = matrix.data[:1]
    assert snapshot(matrix) != before


def test_what_a_callable_or_scipy_does_inside_is_no_change():
    class Counting(list):
        def __call__(self):
            self.append(1)

    class Estimator:
        def fit(self):
            self.mean_ = np.zeros(2)

    arguments = [Counting(), Estimator(), REPEATED.copy()]
    before = snapshot(arguments)
    arguments[0](), arguments[1].fit(), arguments[2].sum_duplicates()
    assert snapshot(arguments) == before


def test_what_used_to_stand_for_an_array_still_does():
    class Rows:
        def __iter__(self):
            return iter([[1, 0], [0, 1]])

    eye = np.eye(2)
    forms = [Rows(), np.ma.array(eye, mask=eye), (row for row in eye), eye.tolist()]
    for form in [*forms, eye.view(np.matrix), sparse.csr_array(eye), pd.Series(list(eye))]:
        assert cause(form, eye) == ""
    assert cause(pd.DataFrame(eye), (eye[0], eye[1])) == ""


def test_a_type_that_would_be_compared_only_in_part_is_named():
    class Tensor:
        def __iter__(self):
            return iter([1.0])

    lossy = [np.ma.array([1]), 1j, object(), Tensor(), len, b"a", pd.Series([1j]), {object()}]
    for value in [*lossy, sparse.eye_array(2) * 1j, {1: 0, "1": 0}, pd.Series(["a"] * 300_000)]:
        assert unknown_type(as_data({"part": (1, value)})), value
    whole = [np.eye(2), {"a": None}, "text", range(2), iter([1.5]), np.float32(1), np.array(["a"])]
    assert not unknown_type(as_data(whole))


def test_a_script_gets_other_rows_and_arrays_in_the_types_of_the_reference():
    def real(got, expected):
        return rebuilt(conform(arrived(got), data := as_data(expected), True), data)

    other = GROUPED.iloc[:0:-1, ::-1]
    pd.testing.assert_frame_equal(real(other.astype(float), GROUPED), other)
    pd.testing.assert_series_equal(real(PARIS[::-1], PARIS), PARIS[::-1])
    assert real(pd.Series([0.5]), pd.Series([1])).tolist() == [0.5]
    assert real(pd.Series(["c"]), pd.Series(["a"], dtype="category")).tolist() == ["c"]
    assert real(["x", "yz"], np.array(["a"])).dtype.kind == "U"
    assert real([1.0, 0.0], np.array([True])).dtype == bool
    assert str(real(PARIS[0], PARIS[2]).tz) == "Europe/Paris"


@pytest.mark.parametrize(
    "value",
    [
        *(np.False_, np.float64(0.1), np.int8(3), np.array(2.5), np.zeros((0, 3), int), 1e6, 1 / 3),
        *(np.arange(6.0).reshape(2, 3).T, np.full(50, 7, np.uint8), np.array([np.nan, -np.inf])),
        *(np.array(["a", "b"]), [1, (2.5,)], {(1, "a"): {10, 9}}, range(3), SALES, GROUPED, EYE),
    ],
)
def test_code_makes_a_value_again_with_its_very_types(value):
    again = rewritten(value)
    assert type(again) is type(value)
    assert repr(snapshot(again)) == repr(snapshot(value))
    assert not isinstance(value, np.ndarray) or again.strides == value.strides or not value.size


def test_sizes_count_entries():
    assert list(map(size, [SALES, EYE, {1, 2}, np.eye(2), [1, 2, 3], len])) == [9, 3, 2, 4, 3, 1]


def test_a_course_of_arrays_does_not_need_pandas():
    program = """
import sys
import mlcourse.sandbox.zygote, mlcourse.judging.judge
from mlcourse.notebook_kit.values import *
data = as_data([{1: {2}}, ["a"], 1.5])
rebuilt(conform(data, data), data), brief(data)
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_judge_function_gets_real_tables():
    def by_shop(sales):
        """Totals, in any order."""
        return sales.groupby("shop").day.sum()

    exercise = Exercise(by_shop)
    exercise.judge(lambda got, expected, sales: got.loc[expected.index].equals(expected))

    @exercise.case(points=1)
    def sales(rng):
        """Three sales."""
        return SALES

    (question,) = AnswerKey(exercise, 0).questions

    def fault(result):
        return exercise.verdict(question, Outcome(arrived(result))).fault

    assert not fault(by_shop(SALES)[::-1].astype(float))
    assert fault(by_shop(SALES) + 1) == fault(pd.Series([3, 1])) == "value"
