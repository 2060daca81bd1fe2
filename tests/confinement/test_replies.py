"""Whatever the student's process sends, the judge gets plain data or refuses it."""

import pickle
import struct
from collections import Counter

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from mlcourse.exercises import Derivation, Exercise
from mlcourse.exercises.judged import AnswerKey
from mlcourse.notebook_kit.calling.calls import Outcome
from mlcourse.notebook_kit.calling.snippets import Shown
from mlcourse.notebook_kit.values import Foreign, Formula, as_data
from mlcourse.sandbox.runner.wire import Malformed, as_outcome, decode, encode

HEADS = st.sampled_from(["Add", "Mul", "Pow", "log", "Piecewise", "ExprCondPair", "gamma", "And"])
TOKENS = st.one_of(
    st.tuples(st.just("#"), st.floats()),
    st.tuples(st.just("$"), st.sampled_from(["x", "__import__"])),
    st.tuples(HEADS | st.just("system"), st.integers(0, 3)),
)
ARRAYS = arrays.arrays(
    st.sampled_from([np.float64, np.int64, np.bool_]), arrays.array_shapes(min_side=0, max_side=3)
)
LEAVES = st.one_of(
    *(st.none(), st.booleans(), st.integers(-(2**63), 2**64 - 1), st.floats(), st.text(max_size=5)),
    *(ARRAYS, st.just(Foreign("thing")), st.lists(TOKENS, max_size=6).map(tuple).map(Formula)),
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=8,
)


def totals(x):
    """A sum and a table."""
    return x.sum(), np.outer(x, x)


def powers(x):
    """Two powers."""
    square = x**2
    cube = x**3
    return square, cube


@pytest.fixture(scope="module")
def answer_keys():
    function = Exercise(totals)

    @function.case(points=1)
    def three_numbers(rng):
        """Three numbers."""
        return rng.normal(size=3)

    derivation = Derivation(powers, symbols={"x": (1, 2)})
    derivation.step("cube", 1, "The cube.")
    return AnswerKey(function, 0), AnswerKey(derivation, 0)


@given(ARRAYS)
def test_an_array_arrives_as_it_was_sent(array):
    _, _, arrived = decode(encode([1, "case", as_data(array)]))
    np.testing.assert_array_equal(arrived, array, strict=True)


def received(payload):
    return as_outcome(decode(bytes(payload))[2])


def test_a_damaged_reply_is_refused_or_read_as_an_outcome():
    fates = Counter()

    @settings(max_examples=400)
    @given(VALUES, st.lists(st.tuples(st.integers(0, 200), st.binary(max_size=4)), max_size=3))
    def check(value, damage):
        payload = bytearray(sent := encode([1, "case", Outcome(value)]))
        for place, replacement in damage:
            payload[place % len(payload) : place % len(payload) + 1] = replacement
        try:
            outcome = received(payload)
        except Malformed:
            assert payload != sent
            fates["refused"] += 1
            return
        fates["whole" if payload == sent else "damaged"] += 1
        assert isinstance(outcome.error, str)
        # What was let in is something that an honest runner could have sent.
        again = encode([1, "case", outcome])
        assert encode([1, "case", received(again)]) == again
        assert again == sent or payload != sent

    check()
    assert set(fates) == {"refused", "whole", "damaged"}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=400)
@given(VALUES | st.lists(VALUES, min_size=2, max_size=2))
def test_a_forged_value_earns_nothing_and_cannot_harm_the_judge(answer_keys, value):
    outcome = received(encode([1, "case", Outcome(value)]))
    for answer_key in answer_keys:
        (question,) = answer_key.questions
        verdict = answer_key.exercise.verdict(question, outcome)
        assert answer_key.earned([[verdict]]) == [0]
        assert isinstance(answer_key.exercise.diagnose(answer_key, [[verdict]]), str)
        assert isinstance(answer_key.exercise.clues(answer_key, [[verdict]]), str)
        forged = outcome, Shown("code", "text", "no such argument", "text")
        example = answer_key.exercise.failing_example(question, verdict, lambda _, r=forged: r)
        assert example.expected


@pytest.mark.parametrize(
    "payload",
    [
        pickle.dumps([1, "done", None]),
        b"\x93\x01\xa1x" + b"\x91" * 5000 + b"\xc0",
        b"\x93\x01\xa1x\xdd\xff\xff\xff\xff",
        msgpack.packb([1, "x", [[]] * 400_000]),
        msgpack.packb([1, "x", msgpack.ExtType(1, struct.pack("<cB2I", b"f", 2, 2**31, 0))]),
        msgpack.packb([1, "x", msgpack.ExtType(1, struct.pack("<cBI", b"O", 1, 1) + bytes(8))]),
        msgpack.packb([1, "x", msgpack.Timestamp(1)]),
    ],
    ids=["pickle", "deep", "long", "many", "vast-shape", "object-array", "timestamp"],
)
def test_a_hostile_reply_is_refused(payload):
    with pytest.raises(Malformed):
        decode(payload)
