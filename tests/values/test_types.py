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
from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.faults import Unusable
from mlcourse.runner.calls import Outcome
from mlcourse.runner.wire import decode, encode
from mlcourse.values import (
    as_data,
    close,
    conform,
    difference,
    literal,
    rebuilt,
    same_data,
    show,
    size,
    snapshot,
    unknown_type,
)
from mlcourse.values.addons import addons_for
from support.course import REPOSITORY

TOOLKIT = (REPOSITORY / "src/mlcourse/authoring/toolkit.py").read_text()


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


def toolkit_for(expected, arguments=()):
    exec("\n".join([TOOLKIT, *addons_for(as_data(expected), arguments)]), namespace := {})
    return namespace


def publicly(got, expected):
    toolkit = toolkit_for(expected)
    try:
        toolkit["check"]("it", got, eval(literal(as_data(expected)), toolkit))
    except toolkit["CheckFailed"] as failure:
        return str(failure)
    return ""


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
    assert show(got)
    assert show(arrived(got))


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
    toolkit = toolkit_for(None, [argument])
    toolkit["checks_for"](repr)(lambda f: f(argument))
    with pytest.raises(toolkit["CheckFailed"], match="changed an argument"):
        toolkit["checks_for"](change)(lambda f: f(copy.deepcopy(argument)))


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


def test_arguments_are_shown_as_a_student_could_use_them():
    class Scale:
        def __init__(self):
            self.by = 2

    rate = 0.5
    pair = (lambda x: x + 1, lambda x: lambda y: rate * y)
    assert show(pair[0]) == "lambda x: x + 1"
    assert show(pair[1](0)) == "lambda y: rate * y  # with rate=0.5"
    assert show(functools.partial(np.power, 2, dtype=float)) == "partial(power, 2, dtype=float)"
    assert show(Scale()) == "Scale(by=2)"
    assert show({(1, "a"): {10, 9}}) == show(arrived({(1, "a"): {10, 9}})) == "{(1, 'a'): {9, 10}}"
    assert show(SALES, 0, 3).split("\n") == [
        "DataFrame of shape (3, 3)",
        "   shop  day   sold",
        "0   'a'    1    1.5",
        "1   'b'    1    NaN",
        "2   'a'    2  0.333",
    ]
    assert list(map(size, [SALES, EYE, {1, 2}, np.eye(2), [1, 2, 3], len])) == [9, 3, 2, 4, 3, 1]


def test_a_course_of_arrays_needs_neither_an_addon_nor_pandas():
    assert addons_for(as_data((np.eye(2), {1: "a"})), [np.eye(2), len]) == ()
    program = """
import sys
import mlcourse.confinement.zygote, mlcourse.judging.judge
from mlcourse.values import *
data = as_data([{1: {2}}, ["a"], 1.5])
rebuilt(conform(data, data), data), show(data)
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
