import numpy as np

from grader_tests._inputs import whole_numbers
from grader_tests.regularisation._answer_parts import Pair
from grader_tests.regularisation._inputs import DESIGNS, ladder, problem, with_spectrum
from mlcourse.exercises import Array, Calls, Exercise, Rng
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
    """Dependent and zero columns, and independent ones with little or no penalty."""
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


@shrinkage.mistake
def values_not_squared(X: Array, lam: float) -> Pair:
    r"""The factors need the eigenvalues of $X^\top X$. Are those the singular values of $X$?"""
    s = np.linalg.svdvals(X)
    return s / (s + len(X) * lam), np.sum(s / (s + len(X) * lam))


@shrinkage.mistake
def penalty_unscaled(X: Array, lam: float) -> Pair:
    """You shrink too little. The loss is a mean, so the number of rows must come in."""
    squares = np.linalg.svdvals(X) ** 2
    return squares / (squares + lam), np.sum(squares / (squares + lam))


@shrinkage.mistake
def smallest_first(X: Array, lam: float) -> Pair:
    """Your factors are right but come smallest first."""
    squares = np.linalg.svdvals(X)[::-1] ** 2
    return squares / (squares + len(X) * lam), np.sum(squares / (squares + len(X) * lam))


@shrinkage.mistake
def design_centred(X: Array, lam: float) -> Pair:
    """These are the factors of the centred design. Use `X` as given."""
    squares = np.linalg.svdvals(X - X.mean(axis=0)) ** 2
    return squares / (squares + len(X) * lam), np.sum(squares / (squares + len(X) * lam))


@shrinkage.mistake(floor=[1e-12, 1e-16])
def small_values_dropped(X: Array, lam: float, floor: float = 1e-12) -> Pair:
    """You treat singular values below a fixed size as 0. In a tiny design they still count."""
    squares = np.linalg.svdvals(X) ** 2
    factors = np.where(squares > floor, squares / (squares + len(X) * lam), 0)
    return factors, factors.sum()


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
