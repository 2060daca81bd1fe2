from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.generalisation._answer_parts import Curves
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import generalisation as solutions

simulated = Exercise(solutions.simulated_bias_variance)
simulated.example(
    "three fits at two inputs",
    "simulated_bias_variance(np.array([[1.0, 4.0], [2.0, 4.0], [6.0, 1.0]]), np.array([1.0, 3.5]))",
)
simulated.example("a single fit", "simulated_bias_variance(np.array([[1, 5]]), np.array([3, 4]))")


@simulated.case(points=4.2)
def many_refits(rng: Rng) -> Calls:
    """More fits than inputs, as many, and fewer, with errors small and large."""
    for r, m in [(3, 2), (3, 3), (2, 5), (200, 12)]:
        yield rng.normal(1, 1, (r, m)), rng.normal(size=m)
    for scale in (1e-3, 1e4):
        yield scale * rng.normal(1, 1, (4, 3)), scale * rng.normal(size=3)


@simulated.corner(points=1.8)
def few_refits(rng: Rng) -> Calls:
    """One fit, one input, fits that are all equal, and integers."""
    for r, m in [(1, 3), (4, 1), (1, 1)]:
        yield rng.normal(1, 1, (r, m)), rng.normal(size=m)
    yield np.tile(rng.normal(size=2), (3, 1)), rng.normal(size=2)
    yield whole_numbers(rng, 5, 3, high=3), whole_numbers(rng, 3, high=3)


@simulated.mistake
def squared_before_averaging(predictions: Array, truth: Array) -> Curves:
    """Your first part is the whole squared error. Bias is the error of the average prediction."""
    return np.mean((predictions - truth) ** 2, axis=0), predictions.var(axis=0)


@simulated.mistake
def sample_variance(predictions: Array, truth: Array) -> Curves:
    """With the divisor $R - 1$ the two parts do not add up to the mean squared error."""
    return (predictions.mean(axis=0) - truth) ** 2, predictions.var(axis=0, ddof=1)


@simulated.mistake
def spread_about_truth(predictions: Array, truth: Array) -> Curves:
    """You measure the squared distance from the truth. Variance is the mean squared distance from
    the average prediction.
    """
    return (predictions.mean(axis=0) - truth) ** 2, np.mean((predictions - truth) ** 2, axis=0)


@simulated.mistake
def bias_unsquared(predictions: Array, truth: Array) -> Curves:
    """Your first part is the bias itself, which can be negative. Check what is asked for."""
    return predictions.mean(axis=0) - truth, predictions.var(axis=0)


@simulated.mistake
def averaged_over_inputs(predictions: Array, truth: Array) -> Any:
    """You average over the inputs, so you get one number for each fit. Average over the fits, which
    are the rows.
    """
    return np.mean(predictions - truth, axis=1) ** 2, predictions.var(axis=1)


@simulated.mistake
def one_number_each(predictions: Array, truth: Array) -> Any:
    """You average your results over the inputs. The docstring asks for one value at each input."""
    return np.mean((predictions.mean(axis=0) - truth) ** 2), predictions.var(axis=0).mean()


@simulated.probe
def variance_ignores_the_truth(rng: Rng) -> Script:
    """Your variance changes when `truth` changes. It measures only how the fits differ from their
    own average.
    """
    predictions, truth = rng.normal(size=(5, 3)), rng.normal(size=3)
    first, second = (yield construct(predictions, truth)), (yield construct(predictions, 3 * truth))
    return np.allclose(first[1], second[1])


@simulated.probe
def right_on_average(rng: Rng) -> Script:
    """Your squared bias is not 0 when the average prediction equals the truth. At each input,
    average over the fits first, and then compare with the truth.
    """
    predictions = rng.normal(size=(5, 3))
    return np.allclose((yield construct(predictions, predictions.mean(axis=0)))[0], 0)


@simulated.also_right
def split_by_loop(predictions: Array, truth: Array) -> Any:
    bias_squared, variance = [], []
    for column, target in zip(predictions.T.tolist(), truth.tolist(), strict=True):
        centre = sum(column) / len(column)
        bias_squared.append((centre - target) ** 2)
        variance.append(sum((value - centre) ** 2 for value in column) / len(column))
    return bias_squared, variance


@simulated.also_right
def by_subtraction(predictions: Array, truth: Array) -> Curves:
    errors = predictions - truth
    return errors.mean(axis=0) ** 2, np.mean(errors**2, axis=0) - errors.mean(axis=0) ** 2
