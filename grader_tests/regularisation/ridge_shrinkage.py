from typing import Any

import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._answer_parts import Pair
from grader_tests.regularisation._inputs import DESIGNS, ladder, problem, with_spectrum
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import regularisation as solutions

shrinkage = Exercise(solutions.ridge_shrinkage, rtol=1e-8, atol=1e-8)
shrinkage.example(
    "singular values 3 and 1", "ridge_shrinkage(np.array([[1, 0], [0, 3], [0, 0]]), 1.0)"
)
shrinkage.example("a wide design", "ridge_shrinkage(np.array([[1.0, 2.0, 0.5], [3, 1, 1]]), 0.2)")


@shrinkage.case(points=4.9)
def shrinkage_designs(rng: Rng) -> Calls:
    """Tall, square and wide designs, of floats and of integers."""
    for n, d in DESIGNS:
        yield problem(rng, n, d)[0], rng.uniform(0.2, 2)
    yield whole_numbers(rng, 4, 3), 2


@shrinkage.corner(points=1.1)
def deficient_ranks(rng: Rng) -> Calls:
    """Dependent columns and zero columns, and independent columns with little or no penalty."""
    X = problem(rng, 4, 2)[0]
    yield X[:, [0, 1, 0]], rng.uniform(0.1, 1)
    yield X * [0, 1], rng.uniform(0.1, 1)
    yield np.zeros((2, 2)), rng.uniform(0.1, 1)
    X = with_spectrum(rng, 5, np.array([9, 1, 0.01]))
    yield X, rng.uniform(2e-5, 1e-4)
    yield X, 0.0
    yield X.T, 0


@shrinkage.corner(points=1)
def shrinkage_scales(rng: Rng) -> Calls:
    """Designs and penalties from tiny to huge."""
    for scale in ladder(rng, 1e-6, 1e6, 8):
        for lam in ladder(rng, 1e-4, 1e4, 1):
            yield scale * with_spectrum(rng, 3, rng.uniform(0.5, 3, 2)), float(lam * scale**2)
    yield 1e-6 * with_spectrum(rng, 3, np.array([3, rng.uniform(0.004, 0.008)])), 0.0


def factors_from(squares: Array, added: float) -> Pair:
    factors = squares / (squares + added)
    return factors, factors.sum()


@shrinkage.mistake
def values_not_squared(X: Array, lam: float) -> Pair:
    """You use the singular values of $X$ without squaring them. The factors need their squares."""
    s = np.linalg.svdvals(X)
    return s / (s + len(X) * lam), np.sum(s / (s + len(X) * lam))


@shrinkage.mistake
def penalty_unscaled(X: Array, lam: float) -> Pair:
    """You shrink too little.
    The loss is a mean, so the factors also depend on the number of rows.
    """
    squares = np.linalg.svdvals(X) ** 2
    return squares / (squares + lam), np.sum(squares / (squares + lam))


@shrinkage.mistake
def smallest_first(X: Array, lam: float) -> Pair:
    """Your factors are right, but the smallest comes first. Return the largest first."""
    squares = np.linalg.svdvals(X)[::-1] ** 2
    return squares / (squares + len(X) * lam), np.sum(squares / (squares + len(X) * lam))


@shrinkage.mistake
def design_centred(X: Array, lam: float) -> Pair:
    """These are the factors of the centred design. Use `X` as given."""
    squares = np.linalg.svdvals(X - X.mean(axis=0)) ** 2
    return squares / (squares + len(X) * lam), np.sum(squares / (squares + len(X) * lam))


@shrinkage.mistake(floor=[1e-12, 1e-16])
def small_values_dropped(X: Array, lam: float, floor: float = 1e-12) -> Pair:
    """You treat singular values below a fixed size as 0.
    They still matter when all of `X` is tiny.
    """
    squares = np.linalg.svdvals(X) ** 2
    factors = np.where(squares > floor, squares / (squares + len(X) * lam), 0)
    return factors, factors.sum()


@shrinkage.mistake
def eigenvalues_squared(X: Array, lam: float) -> Any:
    r"""You square the eigenvalues of $X^\top X$. They are already the squares of the singular
    values.
    """
    return factors_from(np.linalg.svdvals(X) ** 4, len(X) * lam)


@shrinkage.mistake
def columns_as_directions(X: Array, lam: float) -> Any:
    """You compute a factor for each column. Ridge shrinks the directions of the SVD, not the
    features.
    """
    squares = np.sort(np.sum(X**2, axis=0))[::-1][: min(X.shape)]
    return factors_from(squares, len(X) * lam)


@shrinkage.mistake(count=["columns", "singular values"])
def columns_counted(X: Array, lam: float, count: str = "columns") -> Any:
    """You multiply `lam` by the number of columns or of singular values.
    $N$ is the number of rows.
    """
    n = X.shape[1] if count == "columns" else min(X.shape)
    return factors_from(np.linalg.svdvals(X) ** 2, n * lam)


@shrinkage.mistake
def coefficient_factor(X: Array, lam: float) -> Any:
    r"""You return $s/(s^2 + N\lambda)$, which gives the coefficient. The shrinkage factor compares
    ridge with least squares.
    """
    s = np.linalg.svdvals(X)
    return s / (s**2 + len(X) * lam), np.sum(s / (s**2 + len(X) * lam))


@shrinkage.mistake
def part_removed(X: Array, lam: float) -> Any:
    """You return the fraction that ridge removes. The shrinkage factor is the fraction that it
    keeps.
    """
    factors = len(X) * lam / (np.linalg.svdvals(X) ** 2 + len(X) * lam)
    return factors, factors.sum()


@shrinkage.probe
def df_is_the_sum(rng: Rng) -> Script:
    """Your `df` is not the sum of your factors. Each direction adds its factor to the effective
    degrees of freedom.
    """
    factors, df = yield construct(problem(rng, 6, 3)[0], 0.7)
    return np.allclose(np.sum(factors), df)


@shrinkage.probe
def no_penalty(rng: Rng) -> Script:
    """With `lam = 0` your factors are not all 1. A factor is the fraction of the least-squares fit
    that ridge keeps.
    """
    factors, _ = yield construct(problem(rng, 6, 3)[0], 0.0)
    return np.allclose(factors, 1)


@shrinkage.probe
def repeated_rows(rng: Rng) -> Script:
    r"""Your factors change when every row is given twice. Our loss is a mean, so the fit does not
    change then. Each factor depends only on the ratio of $s^2$ to $N\lambda$, and both are doubled.
    """
    X = problem(rng, 6, 3)[0]
    once, _ = yield construct(X, 0.7)
    twice, _ = yield construct(np.r_[X, X], 0.7)
    return np.allclose(once, twice)


@shrinkage.probe
def fraction_that_ridge_keeps(rng: Rng) -> Script:
    r"""Your factors are not the fractions of the least-squares fit that ridge keeps. There is one
    for each singular value $s$ of `X` as given. It is 1/2 when $s^2 = N\lambda$, and nearer to 1
    for a larger $s$.
    """
    X = problem(rng, 6, 3)[0]
    factors, _ = yield construct(X, 0.7)
    return np.allclose(np.sort(factors), np.sort(solutions.ridge_shrinkage(X, 0.7)[0]))


@shrinkage.also_right
def eigenvalues_by_loop(X: Array, lam: float) -> Pair:
    values = sorted(np.linalg.eigvalsh(X.T @ X / len(X)), reverse=True)
    factors = [value / (value + lam) for value in values[: min(X.shape)]]
    return factors, sum(factors)


@shrinkage.also_right
def from_hat_matrix(X: Array, lam: float) -> Pair:
    gram = X.T @ X if X.shape[0] >= X.shape[1] else X @ X.T
    hat = np.linalg.solve(gram + len(X) * lam * np.eye(len(gram)), gram)
    return np.linalg.svdvals(hat), np.trace(hat)
