import math
from typing import Any

import numpy as np

from grader_tests.generalisation._answer_parts import Curves, mse
from grader_tests.generalisation._inputs import sine_problem
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct, slow_value
from solutions import generalisation as solutions

learning = Exercise(solutions.sine_learning_curves, rtol=1e-6)
learning.equivalent("np.array(train_mse) -> train_mse", "A list counts as an array.")
learning.equivalent("np.array(test_mse) -> test_mse", "A list counts as an array.")
learning.example("a line, with no noise", "sine_learning_curves(1, np.array([5, 12]), 0.0)")
learning.example("a cubic, with the usual noise", "sine_learning_curves(3, np.array([10, 50]))")


@learning.case(points=3.5)
def every_degree(rng: Rng) -> Calls:
    """Each degree from 0 to 9 with the default noise, at sizes in any order."""
    for degree in range(10):
        yield degree, rng.integers(degree + 2, 40, 1 + degree % 3)
    yield 2, np.array([30, 6, 30, 11])


@learning.case(points=3)
def other_noise(rng: Rng) -> Calls:
    """Noise variances from zero to much larger than the sine."""
    for noise in (0.0, 1e-4, rng.uniform(0.2, 0.8), 4, 1e4):
        yield call(int(rng.integers(1, 7)), rng.integers(8, 40, 2), noise_variance=noise)


@learning.corner(points=2.5)
def extreme_sizes(rng: Rng) -> Calls:
    """As few points as parameters, and up to 1,000."""
    for degree in (0, 1, 4, 9):
        yield degree, np.array([max(degree + 1, 2), degree + 3]), rng.uniform(0.05, 0.5)
    yield 5, np.array([1000, rng.integers(200, 400)]), rng.uniform(0.05, 0.5)


def limit(noiseless: Curves) -> float:
    """The noise plus the error of the best polynomial on the test inputs."""
    return 0.09 + noiseless[1][0]


def distance_at_1000(*found: Curves) -> float:
    return max(abs(curve[1] - limit(found[i + 2])) for i in (0, 1) for curve in found[i])


@learning.stated(
    points=1,
    values={
        "08.train_degree_3": lambda cubic, *_: cubic[0][0],
        "08.test_degree_3": lambda cubic, *_: cubic[1][0],
        "08.train_degree_9": lambda _, ninth, *rest: ninth[0][0],
        "08.test_degree_9": lambda _, ninth, *rest: ninth[1][0],
        "08.gap_degree_9": lambda _, ninth, *rest: ninth[1][0] - ninth[0][0],
        "08.limit_degree_3": lambda *found: limit(found[2]),
        "08.limit_degree_9": lambda *found: limit(found[3]),
        "08.distance_at_1000": distance_at_1000,
    },
)
def stated_curves() -> Calls:
    """The errors of degrees 3 and 9 at 20 and 1,000 points, and their limits, as in the course
    reading.
    """
    for degree in (3, 9):
        yield degree, np.array([20, 1000])
    for degree in (3, 9):
        yield degree, np.array([201]), 0.0


@slow_value("08.crossover_n")
def crossover() -> Any:
    sizes = np.arange(20, 1001)
    cubic, ninth = (solutions.sine_learning_curves(degree, sizes)[1] for degree in (3, 9))
    return sizes[cubic <= ninth].max() + 1


def ingredients(degree: int, sizes: Array) -> Array:
    """For each size: bias squared on training and test inputs, and variance per unit of noise."""
    X_new, f_new = sine_problem(201, degree)
    rows = []
    for n in sizes:
        X, f = sine_problem(n, degree)
        inverse = np.linalg.inv(X.T @ X)
        w = inverse @ (X.T @ f)
        rows.append([mse(X @ w, f), mse(X_new @ w, f_new), np.sum(X_new @ inverse * X_new) / 201])
    return np.transpose(rows)


@learning.mistake
def constant_uncounted(degree: int, sizes: Array, noise_variance: float = 0.09) -> Curves:
    """Your training error is a little too high. How many parameters does a polynomial of degree 3
    have?
    """
    seen, unseen, spread = ingredients(degree, sizes)
    return seen + noise_variance * (1 - degree / sizes), unseen + noise_variance * (1 + spread)


@learning.mistake
def training_bias_left_out(degree: int, sizes: Array, noise_variance: float = 0.09) -> Curves:
    """Your training error is zero without noise, but a polynomial cannot match a sine exactly.
    Include the bias.
    """
    _, unseen, spread = ingredients(degree, sizes)
    return noise_variance * (1 - (degree + 1) / sizes), unseen + noise_variance * (1 + spread)


@learning.mistake
def test_bias_reused(degree: int, sizes: Array, noise_variance: float = 0.09) -> Curves:
    """Your training error uses the bias at the test inputs. Each set of inputs has its own bias."""
    _, unseen, spread = ingredients(degree, sizes)
    train = unseen + noise_variance * (1 - (degree + 1) / sizes)
    return train, unseen + noise_variance * (1 + spread)


@learning.mistake
def variance_by_rule(degree: int, sizes: Array, noise_variance: float = 0.09) -> Curves:
    r"""Your test variance uses $\sigma^2 p/N$, which is exact only at the training inputs. New
    inputs need the smoother matrix.
    """
    seen, unseen, _ = ingredients(degree, sizes)
    share = (degree + 1) / sizes
    return seen + noise_variance * (1 - share), unseen + noise_variance * (1 + share)


@learning.mistake
def same_inputs(degree: int, sizes: Array, noise_variance: float = 0.09) -> Curves:
    """Your test error is for new noise at the training inputs. The test inputs are different."""
    seen, share = ingredients(degree, sizes)[0], (degree + 1) / sizes
    return seen + noise_variance * (1 - share), seen + noise_variance * (1 + share)


@learning.mistake
def test_noise_left_out(degree: int, sizes: Array, noise_variance: float = 0.09) -> Curves:
    """Your test error is against the noise-free sine. The test targets are noisy too."""
    seen, unseen, spread = ingredients(degree, sizes)
    return seen + noise_variance * (1 - (degree + 1) / sizes), unseen + noise_variance * spread


@learning.mistake
def stored_like_sizes(degree: int, sizes: Array, noise_variance: float = 0.09) -> Curves:
    """Your errors are rounded down to whole numbers. An array with the dtype of `sizes` can store
    only ints.
    """
    seen, unseen, spread = ingredients(degree, sizes)
    train = seen + noise_variance * (1 - (degree + 1) / sizes)
    return train.astype(int), (unseen + noise_variance * (1 + spread)).astype(int)


@learning.mistake
def training_like_fresh_targets(degree: int, sizes: Array, noise_variance: float = 0.09) -> Any:
    """Your training error adds the variance, as for new targets. The fit follows the noise of its
    own training targets, so that part must be subtracted.
    """
    seen, unseen, spread = ingredients(degree, sizes)
    train = seen + noise_variance * (1 + (degree + 1) / sizes)
    return train, unseen + noise_variance * (1 + spread)


@learning.mistake
def all_noise_in_residuals(degree: int, sizes: Array, noise_variance: float = 0.09) -> Any:
    """Your training error contains the whole noise variance. The model fits a part of the training
    noise, so less of it stays in the residuals.
    """
    seen, unseen, spread = ingredients(degree, sizes)
    return seen + noise_variance, unseen + noise_variance * (1 + spread)


@learning.mistake
def training_without_noise(degree: int, sizes: Array, noise_variance: float = 0.09) -> Any:
    """Your training error is only the squared bias. The training targets are noisy, and most of
    that noise stays in the residuals.
    """
    seen, unseen, spread = ingredients(degree, sizes)
    return seen, unseen + noise_variance * (1 + spread)


@learning.mistake
def test_variance_omitted(degree: int, sizes: Array, noise_variance: float = 0.09) -> Any:
    """Your test error has only the squared bias and the noise. The training noise also makes the
    fit vary, which adds the variance.
    """
    seen, unseen, _ = ingredients(degree, sizes)
    return seen + noise_variance * (1 - (degree + 1) / sizes), unseen + noise_variance


@learning.mistake
def noise_added_to_both(degree: int, sizes: Array, noise_variance: float = 0.09) -> Any:
    """You add the noise variance to the errors of a noise-free fit. Fitting noisy targets also
    lowers the training error and adds variance to the test error.
    """
    return ingredients(degree, sizes)[:2] + noise_variance


@learning.mistake
def training_bias_reused(degree: int, sizes: Array, noise_variance: float = 0.09) -> Any:
    """Your test error uses the bias at the training inputs. Compute the bias again at the test
    inputs.
    """
    seen, _, spread = ingredients(degree, sizes)
    train = seen + noise_variance * (1 - (degree + 1) / sizes)
    return train, seen + noise_variance * (1 + spread)


@learning.probe
def nothing_is_simulated(rng: Rng) -> Script:
    r"""Your errors are not linear in `noise_variance`, which is $\sigma^2$. Each exact expected
    error is a squared bias, which does not depend on the noise, plus a multiple of $\sigma^2$.
    """
    sizes, curves = rng.integers(8, 20, 2), []
    for noise in (0.0, 0.2, 0.4):
        curves.append((yield construct(3, sizes, noise)))
    return np.allclose(np.diff(curves, 2, axis=0), 0)


@learning.probe
def biases_without_noise(rng: Rng) -> Script:
    """With no noise, your errors are not those of the least-squares fit to the sine. They are the
    two squared biases: one at the training inputs, and one at the 201 test inputs.
    """
    sizes = rng.integers(8, 20, 2)
    return np.allclose((yield construct(3, sizes, 0.0)), ingredients(3, sizes)[:2])


@learning.probe
def noise_left_in_training(rng: Rng) -> Script:
    """Your training error is right with no noise, but wrong with noise. The model fits $p$ of the
    $N$ dimensions of the noise, where $p$ includes the constant term. Only the rest stays in the
    residuals.
    """
    sizes = rng.integers(8, 20, 2)
    return np.allclose(
        (yield construct(3, sizes, 0.5))[0], solutions.sine_learning_curves(3, sizes, 0.5)[0]
    )


@learning.probe
def noise_twice_in_test(rng: Rng) -> Script:
    """Your test error is right with no noise, but wrong with noise. Noise adds two parts: the
    variance of the fit at the test inputs, from the smoother matrix, and the noise of the new
    target.
    """
    sizes = rng.integers(8, 20, 2)
    return np.allclose(
        (yield construct(3, sizes, 0.5))[1], solutions.sine_learning_curves(3, sizes, 0.5)[1]
    )


@learning.also_right
def by_weight_covariance(degree: int, sizes: Array, noise_variance: float = 0.09) -> Curves:
    seen, unseen, spread = ingredients(degree, sizes)
    train = seen + noise_variance * (sizes - degree - 1) / sizes
    return train, unseen + noise_variance * (1 + spread)


@learning.also_right
def powers_by_loop(degree: int, sizes: Array, noise_variance: float = 0.09) -> Any:
    train, test = [], []
    for n in sizes:
        x = np.linspace(0, 1, n)
        X, f = np.vander(x, degree + 1), np.sin(2 * np.pi * x)
        inverse = np.linalg.pinv(X)
        residual = np.eye(n) - X @ inverse
        train.append(np.mean((residual @ f) ** 2) + noise_variance * np.sum(residual**2) / n)
        total = 0.0
        for point in np.linspace(0, 1, 201):
            row = point ** np.arange(degree, -1, -1) @ inverse
            total += (row @ f - math.sin(2 * math.pi * point)) ** 2 + noise_variance * row @ row
        test.append(total / 201 + noise_variance)
    return train, test
