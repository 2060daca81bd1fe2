from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.generalisation._answer_parts import mse
from grader_tests.generalisation._inputs import sine_problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct, slow_value
from solutions import generalisation as solutions

exact = Exercise(solutions.exact_bias_variance)
exact.example(
    "the mean of four readings",
    "exact_bias_variance(np.full((1, 4), 0.25), np.full(4, 3.0), np.array([3.0]), 2.0)",
)
exact.example(
    "three readings, two new inputs",
    """
    S = np.array([[0.5, 0.5, 0.0], [-0.5, 0.5, 1.0]])
    exact_bias_variance(S, np.array([1.0, 2.0, 4.0]), np.array([1.0, 6.0]), 0.09)
    """,
)


@exact.case(points=5.3)
def any_smoother(rng: Rng) -> Calls:
    """`S` with more rows than columns, as many, or fewer, including a single row or column."""
    for m, n in [(2, 3), (3, 2), (3, 3), (1, 4), (4, 1), (1, 1), (40, 15)]:
        yield rng.normal(size=(m, n)), rng.normal(size=n), rng.normal(size=m), rng.uniform(0.1, 0.8)


@exact.corner(points=1.7)
def noise_levels(rng: Rng) -> Calls:
    """Noise from zero to huge, and a smoother that ignores the data."""
    for noise in (0.0, 1e-6, rng.uniform(2, 5), 1e6):
        yield rng.normal(size=(2, 3)), rng.normal(size=3), rng.normal(size=2), noise
    yield np.zeros((2, 3)), rng.normal(size=3), rng.normal(size=2), rng.uniform(2, 5)


@exact.corner(points=1)
def exact_types(rng: Rng) -> Calls:
    """Integer arguments."""
    for noise in (2, 0.3):
        yield (
            whole_numbers(rng, 7, 2, high=3),
            whole_numbers(rng, 2, high=3),
            whole_numbers(rng, 7, high=3),
            noise,
        )


def sine_smoother(degree: int) -> tuple[Array, Array, Array, float]:
    (X, f), (X_new, f_new) = sine_problem(20, degree), sine_problem(201, degree)
    return solutions.smoother_matrix(X, X_new), f, f_new, 0.09


@exact.stated(
    points=1,
    values={
        "08.test_degree_15": lambda *splits: splits[0][2],
        "08.test_degree_19": lambda *splits: splits[1][2],
        "08.test_degree_25": lambda *splits: splits[2][2],
        "08.test_degree_100": lambda *splits: splits[3][2],
    },
)
def stated_degrees() -> Calls:
    """The test errors on the noisy sine at degrees 15, 19, 25 and 100, as in the course reading."""
    for degree in (15, 19, 25, 100):
        yield sine_smoother(degree)


def with_variance(S: Array, f_train: Array, f_new: Array, noise: float, variance: Any) -> Any:
    bias_squared = mse(S @ f_train, f_new)
    return bias_squared, variance, bias_squared + variance + noise


@exact.mistake
def noise_left_out(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    """Your total is the error against the noise-free truth. A new target is noisy too."""
    bias_squared, variance = mse(S @ f_train, f_new), noise_variance * np.sum(S**2) / len(S)
    return bias_squared, variance, bias_squared + variance


@exact.mistake
def entries_averaged(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    """You average over the training points. Each of them adds its own noise to a prediction, so
    their variances must be summed.
    """
    bias_squared, variance = mse(S @ f_train, f_new), noise_variance * np.mean(S**2)
    return bias_squared, variance, bias_squared + variance + noise_variance


@exact.mistake
def sum_squared(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    """You square the sum of a row, as if all targets had the same noise value. Their noise values
    are independent.
    """
    bias_squared, variance = mse(S @ f_train, f_new), noise_variance * np.mean(S.sum(axis=1) ** 2)
    return bias_squared, variance, bias_squared + variance + noise_variance


@exact.mistake
def biases_cancel(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    """You average the bias over inputs before squaring, so errors of opposite sign cancel."""
    bias_squared = np.mean(S @ f_train - f_new) ** 2
    variance = noise_variance * np.sum(S**2) / len(S)
    return bias_squared, variance, bias_squared + variance + noise_variance


@exact.mistake
def noise_squared_again(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    r"""You square `noise_variance`, but it is already $\sigma^2$."""
    bias_squared, variance = mse(S @ f_train, f_new), noise_variance**2 * np.sum(S**2) / len(S)
    return bias_squared, variance, bias_squared + variance + noise_variance**2


@exact.mistake
def variance_of_the_curve(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    """Your variance measures how the predictions differ between inputs. It should measure how the
    prediction at one input changes when the training noise changes.
    """
    return with_variance(S, f_train, f_new, noise_variance, np.var(S @ f_train))


@exact.mistake
def weights_not_squared(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    r"""You sum the entries of `S` without squaring them. A term $a\varepsilon$ has the variance
    $a^2\sigma^2$.
    """
    return with_variance(S, f_train, f_new, noise_variance, noise_variance * S.sum() / len(S))


@exact.mistake
def averaged_over_training_inputs(
    S: Array, f_train: Array, f_new: Array, noise_variance: float
) -> Any:
    """You sum down the columns of `S`. Each prediction is one row, so sum along each row and
    average over the $M$ new inputs.
    """
    variance = noise_variance * np.sum(S**2) / S.shape[1]
    return with_variance(S, f_train, f_new, noise_variance, variance)


@exact.mistake
def trace_rule(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    """You use the trace of `S`. That rule is valid only for least squares at the training inputs.
    Here, add the variances of the terms of each prediction.
    """
    return with_variance(S, f_train, f_new, noise_variance, noise_variance * np.trace(S) / len(S))


@exact.mistake
def noise_as_variance(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    """Your variance is the noise variance itself. The variance of a prediction also depends on the
    weights in its row of `S`.
    """
    return with_variance(S, f_train, f_new, noise_variance, noise_variance)


@exact.mistake
def noise_inside_the_variance(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    """Your variance includes the noise of the new target. That noise is a separate, third part of
    the test error.
    """
    bias_squared, variance, total = solutions.exact_bias_variance(S, f_train, f_new, noise_variance)
    return bias_squared, variance + noise_variance, total


@exact.probe
def nothing_is_simulated(rng: Rng) -> Script:
    """Your squared bias changes with the noise variance. The bias compares the exact average
    prediction with the truth. The noise has mean 0, so that average depends only on the noise-free
    targets.
    """
    problem = rng.normal(size=(3, 4)), rng.normal(size=4), rng.normal(size=3)
    return np.isclose((yield construct(*problem, 0.3))[0], (yield construct(*problem, 2.0))[0])


@exact.probe
def variance_ignores_the_truth(rng: Rng) -> Script:
    """Your variance changes with the noise-free targets. Only the noise makes a prediction vary, so
    the variance depends only on `S` and `noise_variance`.
    """
    S = rng.normal(size=(3, 4))
    first = yield construct(S, rng.normal(size=4), rng.normal(size=3), 0.3)
    second = yield construct(S, rng.normal(size=4), rng.normal(size=3), 0.3)
    return np.isclose(first[1], second[1])


@exact.probe
def variance_of_a_mean(rng: Rng) -> Script:
    r"""When each prediction is the mean of 4 readings, your variance is not $\sigma^2/4$. Add the
    variances of the terms in each row of `S`, and then average over the rows.
    """
    noise = rng.uniform(2, 3)
    _, variance, _ = yield construct(np.full((3, 4), 0.25), np.ones(4), np.ones(3), noise)
    return np.isclose(variance, noise / 4)


@exact.probe
def three_parts_add_up(rng: Rng) -> Script:
    """Your test error is not the sum of your squared bias, your variance and the noise variance. A
    new target has its own noise, which is added once.
    """
    parts = yield construct(rng.normal(size=(3, 4)), rng.normal(size=4), rng.normal(size=3), 0.3)
    return np.isclose(parts[2], parts[0] + parts[1] + 0.3)


@exact.probe
def bias_at_each_input(rng: Rng) -> Script:
    """Your squared bias is wrong. At each new input, the bias is the average prediction minus the
    true value. Square it at each input, and then average over the inputs.
    """
    problem = rng.normal(size=(3, 4)), rng.normal(size=4), rng.normal(size=3)
    return (yield from agrees(solutions.exact_bias_variance, *problem, 0.3, part=0))


@exact.probe
def variance_of_a_weighted_sum(rng: Rng) -> Script:
    """Your variance is right when all entries of `S` are equal, but not otherwise. Each prediction
    is a weighted sum of independent readings. Find its variance from its own row of `S`, and then
    average over the rows.
    """
    problem = rng.normal(size=(3, 4)), rng.normal(size=4), rng.normal(size=3)
    return (yield from agrees(solutions.exact_bias_variance, *problem, 0.3, part=1))


@exact.also_right
def exact_by_loop(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    bias_squared = variance = 0.0
    for row, target in zip(S, f_new, strict=True):
        bias_squared += (sum(row * f_train) - target) ** 2 / len(S)
        variance += sum(noise_variance * weight**2 for weight in row) / len(S)
    return [bias_squared, variance, bias_squared + variance + noise_variance]


@exact.also_right
def by_covariance(S: Array, f_train: Array, f_new: Array, noise_variance: float) -> Any:
    bias_squared = np.linalg.norm(f_new - S @ f_train) ** 2 / len(S)
    variance = np.diag(S @ (noise_variance * np.eye(S.shape[1])) @ S.T).mean()
    return np.array([bias_squared, variance, bias_squared + variance + noise_variance])


def errors_to_degree_100() -> list[float]:
    return [solutions.exact_bias_variance(*sine_smoother(degree))[2] for degree in range(101)]


@slow_value("08.best_degree")
def best_degree() -> Any:
    return np.argmin(errors_to_degree_100())


@slow_value("08.peak_degree")
def peak_degree() -> Any:
    return np.argmax(errors_to_degree_100())
