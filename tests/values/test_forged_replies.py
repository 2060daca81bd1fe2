"""No reply of the richer types, however it is forged, raises an error in the judge."""

from collections import Counter

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from values.pairs import EYE, RIGHT, SALES, WRONG

from mlcourse.notebook_kit import values
from mlcourse.notebook_kit.faults import Unusable
from mlcourse.notebook_kit.values.containers import Members
from mlcourse.notebook_kit.values.sparse import Entries
from mlcourse.notebook_kit.values.tables import Table
from mlcourse.notebook_kit.values.times import Moment, Span
from mlcourse.sandbox.runner.wire import Malformed, decode, encode

EXPECTED = [values.as_data(pair[1]) for pair in (*RIGHT.values(), *WRONG.values())]
NUMBERS = st.integers(-2, 3) | st.sampled_from([2**64 - 1, -(2**63), True]) | st.floats()
TIMES = st.sampled_from(
    [
        *(
            Moment("Timestamp", t)
            for t in ("2024-02-31", "0001-01-01 00:00:00+23:00", "2024-01-01")
        ),
        *(Moment("Timedelta", t) for t in ("9" * 30, "-1", "x")),
        *(Moment("Period", t) for t in ("2024-01 M", "9999999 999999Q", "0 ns")),
        *(Moment("time", "25:00:00"), Moment("eval", "1")),
    ]
)
SPANS = st.builds(Span, NUMBERS | TIMES, NUMBERS | TIMES, st.sampled_from(["left", "right", "x"]))
CELLS = st.recursive(
    st.none() | NUMBERS | st.sampled_from(["a", "day", "\0"]) | TIMES | SPANS,
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(Members),
        st.dictionaries(st.just("a"), inner),
    ),
    max_leaves=4,
)
ARRAYS = arrays.arrays(
    st.sampled_from([np.float64, np.int64, np.bool_]),
    arrays.array_shapes(max_dims=2, min_side=0, max_side=3),
)


def forged(sent, draw):
    """What msgpack would carry, with one part of it replaced."""
    if isinstance(sent, list) and sent and draw(st.integers(0, 7)):
        place = draw(st.integers(0, len(sent) - 1))
        return [*sent[:place], forged(sent[place], draw), *sent[place + 1 :]]
    many = st.integers(1, 3).flatmap(lambda n: st.lists(CELLS, min_size=n, max_size=n))
    return msgpack.unpackb(encode(draw(CELLS | many | ARRAYS | st.sampled_from(EXPECTED))))


def judge(got, expected, any_shape):
    values.brief(got), values.describe(got), values.numeric(got), values.holds_floats(got)
    values.same_data(1e-9, got, expected), values.same_data(1e-9, expected, got)
    values.same_labels(got, expected)
    try:
        conformed = values.conform(got, expected, any_shape)
    except Unusable:
        return "unusable"
    values.rebuilt(conformed, expected), values.count_not_finite(conformed)
    if any_shape:
        return "rebuilt"
    cause = values.difference(conformed, expected, 1e-9, 1e-9)
    passes = values.close(conformed, expected, 1e-9, 1e-9)
    assert not (passes and cause)
    return "right" if passes else "wrong"


def test_a_forged_part_is_refused_or_judged():
    fates = Counter()

    @settings(max_examples=300)
    @given(st.sampled_from(EXPECTED), st.booleans(), st.data())
    def check(expected, any_shape, data):
        payload = msgpack.packb([1, "case", forged(msgpack.unpackb(encode(expected)), data.draw)])
        try:
            got = decode(payload)[2]
        except Malformed:
            fates["refused"] += 1
            return
        fates[judge(got, expected, any_shape)] += 1
        # A script may take a step that the reference did not.
        assert judge(got, got, False) != "wrong"

    check()
    assert set(fates) == {"refused", "unusable", "rebuilt", "right", "wrong"}


def test_any_result_can_be_held_against_any_other():
    arrived = [decode(encode([1, "case", data]))[2] for data in EXPECTED[::3]]
    fates = {judge(got, expected, True) for got in arrived for expected in EXPECTED[::2]}
    assert fates == {"unusable", "rebuilt"}


@pytest.mark.parametrize(
    "data",
    [
        Entries([2, 2], np.array([[0, 2]]), np.ones(1)),
        Entries([2, 2], np.array([[0, -1]]), np.ones(1)),
        Entries([2, 2], np.array([[0, 1], [0, 1]]), np.ones(2)),
        Entries([2, 2], np.array([[0.0, 1.0]]), np.ones(1)),
        Table([1, 2], None, [[1]], ""),
        Table([1], ["a", "b"], [[1]], ""),
        Table([1], None, [[values.as_data(SALES)]], ""),
        Members([values.as_data(EYE)]),
        Moment("Timestamp", "now"),
    ],
)
def test_parts_that_do_not_fit_together_are_refused(data):
    with pytest.raises(Malformed):
        decode(encode([1, "case", data]))


def test_one_long_text_among_many_is_not_padded_out():
    texts = ["a" * 10**7, *[""] * 10**5]
    assert values.numeric(texts) is None
    assert values.numeric(Table(texts, None, [texts], "")) is None
