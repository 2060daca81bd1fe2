"""A script that an answer leads off the reference's path still ends, and says how."""

import pytest

from mlcourse.course.errors import CourseError
from mlcourse.exercises import Model, Share, construct
from mlcourse.exercises.judged import AnswerKey


def halver():
    """Make a function that halves."""
    return lambda x: x / 2


def verdict_on(script, function):
    exercise = Model(halver)
    exercise.scored(points=1)(script)
    ((verdict,),) = AnswerKey(exercise, 0).try_trusted(lambda: function)
    return verdict


def until_small(rng):
    """Halve until it is small."""
    x, f = 8.0, (yield construct())
    while x > 1:
        x = yield f(x)
        assert x >= 0, "It went below zero."
    return Share(1) if 1 / x else None


@pytest.mark.parametrize(
    ("function", "share", "note"),
    [
        (lambda x: x - 0.5, 1, ""),
        (lambda x: x, 0, "The test had not ended after 10,000 steps."),
        (lambda x: -x, 0, "It went below zero."),
        (lambda x: 0.0, 0, "The test could not use the values that your code returned."),
        (lambda x: x - 1 if x > 3 else [x], 0, "What `halver` returns should give a number."),
    ],
)
def test_the_ending_is_named(function, share, note):
    verdict = verdict_on(until_small, function)
    # pytest adds a line of its own to the message of an assert.
    assert (verdict.share, verdict.note.split("\n")[0]) == (share, note)


@pytest.mark.parametrize(
    ("result", "share", "ending"),
    [(1.0, 1, "are full at 1 or less."), (1.5, 0.5, "are full at 1 or less. It gives 1.5.")],
)
def test_a_sentence_beside_the_figure_is_shown_on_a_shortfall(result, share, ending):
    exercise = Model(halver)

    @exercise.scored(points=1, nothing_at=2, full_at=1)
    def half_of_two(rng):
        """Half of two."""
        half = yield construct()(2.0)
        return half, f"It gives {half}."

    ((verdict,),) = AnswerKey(exercise, 0).try_trusted(lambda: lambda x: result)
    assert verdict.share == share and verdict.note.endswith(ending)


def test_a_flaw_on_a_path_that_the_reference_misses_is_no_mark_and_no_halt():
    def forgetful(rng):
        """Returns nothing for a wrong answer."""
        if (yield construct()(2.0)) == 1:
            return Share(1)

    with pytest.raises(RuntimeError, match="must return a Share") as raised:
        verdict_on(forgetful, abs)
    assert not isinstance(raised.value, CourseError)


class Store:
    """Keeps a number."""

    def fit(self, x):
        self.x = x
        return self

    def get(self):
        return self.x


class Forgetful(Store):
    """Keep it."""

    def fit(self, x):
        return self


class Unreturned(Store):
    def fit(self, x):
        self.x = x


class Misspelt(Store):
    def get(self):
        return self.y


@pytest.mark.parametrize(
    ("answer", "hint", "note"),
    [
        (type("Forgetful", (Forgetful,), {}), "Keep it.", "The error happened in `get`."),
        (Misspelt, "", "The error happened in `get`."),
        (Unreturned, "", "`fit` gave None. Is a `return` missing?"),
    ],
)
def test_an_error_gets_its_step_and_only_the_hint_of_that_very_error(answer, hint, note):
    exercise = Model(Store)
    exercise.mistake(Forgetful)

    @exercise.case(points=1)
    def keeps(rng):
        """One number."""
        fitted = yield (yield construct()).fit(rng.normal())
        return (yield fitted.get())

    key = AnswerKey(exercise, 0)
    verdicts = key.try_trusted(answer)
    assert (exercise.diagnose(key, verdicts), verdicts[0][0].note) == (hint, note)
