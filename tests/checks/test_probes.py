"""A wrong idea that no declared mistake matches is found by a property that the answer lacks."""

from functools import partial

import numpy as np
import pytest

from mlcourse.authoring.audit import audit_exercise
from mlcourse.course.errors import CourseError
from mlcourse.exercises import Exercise, construct
from mlcourse.exercises.trials import put_all, run_here
from support.course import RIGHT, TINY
from support.tables import results


def centred(train, new, weight):
    """Both less the mean of the first, and its weighted variance. Tolerance: 1e-9."""
    return train - train.mean(), new - train.mean(), weight * train.var()


def declared():
    exercise = Exercise(centred)
    exercise.example("two rows", "centred(np.array([1.0, 3.0]), np.array([2.0]), 0.5)")

    @exercise.case(points=1)
    def rows(rng):
        """Some rows."""
        return rng.normal(size=7), rng.normal(size=4), rng.uniform(0.2, 0.9)

    return exercise


def with_probe(returned=None):
    exercise = declared()

    @exercise.probe
    def sums_to_zero(rng):
        """Your centred rows do not sum to 0."""
        first, _, _ = yield construct(rng.normal(size=5), rng.normal(size=2), 0.5)
        return abs(first.sum()) < 1e-9 if returned is None else returned

    return exercise


def probed(exercise, answer):
    return exercise.diagnose_by_probing(partial(put_all, run=run_here(answer)))


def leaks(train, new, weight):
    mean = np.r_[train, new].mean()
    return train - mean, new - mean, weight * train.var()


def with_last(last):
    return lambda train, new, weight: (*centred(train, new, weight)[:2], last(train, weight))


@pytest.mark.parametrize(
    ("answer", "when", "yours", "right"),
    [
        (leaks, "`new` changes", "1 of your result changes", "stays the same"),
        (lambda x, w: x.var(), "`weight` changes", "3 of your result stays the same", "changes"),
        (lambda x, w: w * np.diff(x).var(), "the rows of `train` are put", "changes", "the same"),
        (lambda x, w: w * np.mean(x**2), "3 is added to `train`", "changes", "stays the same"),
        (lambda x, w: w * x.std(), "`train` is multiplied by 3", "multiplied by 3", "by 9"),
        (lambda x, w: w * x.var(ddof=1), "each row of `train` is given twice", "changes", "same"),
    ],
)
def test_a_response_unlike_the_references_is_told(answer, when, yours, right):
    hint = probed(declared(), answer if answer is leaks else with_last(answer))
    theirs, _, ours = hint.partition(", but the right one")
    assert theirs.startswith(f"When {when}") and theirs.endswith(yours)
    assert ours.endswith(f"{right}.")


@pytest.mark.parametrize(
    "answer",
    [
        centred,
        with_last(lambda x, w: 2 * w * x.var()),
        with_last(lambda x, w: np.random.default_rng().normal()),
        lambda train, new, weight: 1 / 0,
        lambda train, new, weight: train,
    ],
)
def test_nothing_is_claimed_without_evidence(answer):
    assert probed(with_probe(), answer) == ""


def test_a_declared_probe_comes_first():
    assert probed(with_probe(), leaks) == "Your centred rows do not sum to 0."


@pytest.mark.parametrize(
    ("returned", "error"), [(False, "reference itself fails"), (0.5, "True or False")]
)
def test_a_probe_that_cannot_be_right_is_refused(returned, error):
    with pytest.raises(CourseError, match=error):
        probed(with_probe(returned), leaks)


def test_the_audit_tries_the_right_forms_on_each_probe():
    exercise = with_probe()

    @exercise.also_right
    def only_for_seven(train, new, weight):
        return (centred if len(train) != 5 else leaks)(train, new, weight)

    problems = audit_exercise("a", exercise, [0], {"np": np}).problems
    assert "the right form only_for_seven fails the probe sums_to_zero" in problems


def test_feedback_gives_the_hint_from_a_confined_process(course):
    answer = "def mean_square(x):\n    return np.average(x**2, weights=np.arange(len(x)) + 1)"
    course.submit("ann", course.answered(RIGHT | {"mean_square": answer}), TINY)
    course.mlcourse("grade", TINY)
    (mark,) = (m for m in results(course)["ann"]["marks"] if m["answer_cell"] == "mean_square")
    assert mark["hint"].startswith("When the rows of `x` are put in another order, your result")
