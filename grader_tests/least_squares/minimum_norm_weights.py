from typing import Any

import numpy as np
import scipy.linalg

from grader_tests._agreement import agrees
from grader_tests._inputs import SCALES, integer_design, whole_numbers
from grader_tests.least_squares._inputs import problem, with_spectrum
from grader_tests.least_squares._rules import ALL_FITTERS, weights_agree
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import least_squares as solutions
from solutions.given import regression_data

shortest = Exercise(solutions.minimum_norm_weights, banned=ALL_FITTERS)
shortest.example(
    "two copies of a column share its weight",
    "minimum_norm_weights(np.array([[1, 1], [2, 2], [3, 3]]), np.array([2, 4, 7]))",
)
shortest.example(
    "more weights than rows", "minimum_norm_weights(np.array([[1.0, 2.0, 2.0]]), np.array([9.0]))"
)
shortest.example(
    "the cut-off is relative",
    "minimum_norm_weights(np.diag([100.0, 20.0, 5.0]), np.ones(3), rcond=0.1)",
)


@shortest.judge
def near_the_shortest(got: Array, expected: Array, X: Array, y: Array, rcond: float = 0) -> bool:
    return weights_agree(got, expected, X, y, 1e-4)


@shortest.case(points=2.3)
def full_rank(rng: Rng) -> Calls:
    """Tall and square design matrices of full rank."""
    for n, p in [(3, 2), (3, 3), (4, 1), (1, 1), (60, 7)]:
        yield problem(rng, n, p)
    yield integer_design(rng, 4, 3), whole_numbers(rng, 4)


@shortest.case(points=3.4)
def dependent_columns(rng: Rng) -> Calls:
    """Repeated, dependent and zero columns, and a matrix that is all zero."""
    x = whole_numbers(rng, 3)
    yield np.c_[x, 2 * x], whole_numbers(rng, 3)
    yield np.c_[0 * x, x], rng.normal(size=3)
    yield np.zeros((3, 2)), rng.normal(size=3)
    celsius = np.linspace(5, 35, 8) + rng.normal(size=8)
    yield np.c_[celsius, 1.8 * celsius + 32, np.ones(8)], rng.normal(size=8)
    yield np.c_[np.eye(3)[rng.permutation(7) % 3], np.ones(7)], rng.normal(2, 1, 7)
    yield with_spectrum(rng, 6, 6, [1, 0.5, 0.1])


@shortest.case(points=2.2)
def wide_designs(rng: Rng) -> Calls:
    """More columns than rows."""
    for n, p, rank in [(2, 3, 2), (1, 4, 1), (3, 5, 2), (10, 40, 10)]:
        yield with_spectrum(rng, n, p, np.geomspace(1, 0.1, rank))
    yield integer_design(rng, 2, 4), whole_numbers(rng, 2)


@shortest.corner(points=2)
def cut_offs(rng: Rng) -> Calls:
    """Singular values just above and just below the cut-off, for the default and for a given
    `rcond`."""
    yield with_spectrum(rng, 2, 2, [1, 0.8e-8])
    yield with_spectrum(rng, 5, 3, [1, 1.2e-8, 0.8e-8])
    for rcond in (0.5, 0.1, 1e-3, 1e-6, 1e-9):
        yield call(*with_spectrum(rng, 4, 3, [1, 1.2 * rcond, 0.8 * rcond]), rcond=rcond)
    yield call(*with_spectrum(rng, 3, 4, [1, 0.12, 0.08]), rcond=0.1)


@shortest.corner(points=1.6)
def shortest_scales(rng: Rng) -> Calls:
    """Very small and very large design matrices, and targets of any scale."""
    for scale in SCALES[::2]:
        yield with_spectrum(rng, 3, 3, [1, 1e-7, 1e-9], scale)
    yield call(*with_spectrum(rng, 2, 2, [1, 1.2e-9], 1e-6), rcond=1e-9)
    for size in (1e-20, 1e20, 0):
        X, y = with_spectrum(rng, 3, 3, [1, 0.3])
        yield X, size * y


@shortest.stated(points=0.5, values={"02.weights_svd": lambda w: w})
def stated_svd_weights() -> tuple[Array, Array]:
    """The course reading's weights for the regression data."""
    return regression_data()


@shortest.mistake
def nothing_dropped(X: Array, y: Array, rcond: float = 1e-8) -> Array:
    """You divide by every singular value, even those that should count as zero."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / s)


@shortest.mistake
def absolute_cut_off(X: Array, y: Array, rcond: float = 1e-8) -> Array:
    """You compare the singular values with `rcond` itself, so your cut-off depends on the units of
    $X$. The cut-off is relative to the largest singular value."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt[s > rcond].T @ (U[:, s > rcond].T @ y / s[s > rcond])


@shortest.mistake
def zero_kept(X: Array, y: Array, rcond: float = 1e-8) -> Array:
    """When $X$ is all zero, the cut-off is also zero. Keep only the singular values that are
    strictly above the cut-off."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s >= rcond * s[0]
    return Vt[keep].T @ (U[:, keep].T @ y / s[keep])


@shortest.mistake
def transposed_factor(X: Array, y: Array, rcond: float = 1e-8) -> Array:
    """The third result of `np.linalg.svd` is $V^\\top$, not $V$."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt @ (np.where(s > rcond * s[0], 1 / s, 0) * (U.T @ y))


@shortest.mistake
def wide_without_cut_off(X: Array, y: Array, rcond: float = 1e-8) -> Array:
    """When $X$ has more columns than rows, you ignore `rcond`. The cut-off applies to every
    shape."""
    if np.linalg.matrix_rank(X) == len(X) < X.shape[1]:
        return X.T @ np.linalg.solve(X @ X.T, y)
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    keep = s > rcond * s[0]
    return Vt[keep].T @ (U[:, keep].T @ y / s[keep])


@shortest.mistake
def small_values_raised(X: Array, y: Array, rcond: float = 1e-08) -> Any:
    """You raise small singular values to the cut-off and then divide by them. That gives very large
    weights. A direction that counts as zero must get no weight."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (U.T @ y / np.maximum(s, rcond * s[0]))


@shortest.mistake
def multiplied_by_singular_values(X: Array, y: Array, rcond: float = 1e-08) -> Any:
    """You multiply by the singular values, as $X$ does. To get from targets to weights, you must
    undo that multiplication."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ (np.where(s > rcond * s[0], s, 0) * (U.T @ y))


@shortest.mistake
def cut_off_on_squares(X: Array, y: Array, rcond: float = 1e-08) -> Any:
    r"""You apply the cut-off to the eigenvalues of $X^\top X$, which are the squares of the
    singular values. Apply it to the singular values of $X$."""
    values, V = np.linalg.eigh(X.T @ X)
    keep = values > rcond * values[-1]
    return V[:, keep] @ (V[:, keep].T @ (X.T @ y) / values[keep])


@shortest.mistake
def coordinates_returned(X: Array, y: Array, rcond: float = 1e-08) -> Any:
    r"""You return the distances along the vectors $\mathbf{v}_k$. The weights are the sum of those
    vectors, each multiplied by its distance."""
    U, s, _ = np.linalg.svd(X, full_matrices=False)
    return np.where(s > rcond * s[0], U.T @ y / s, 0)


@shortest.mistake(strength=["rcond", "relative"])
def ridge_instead(X: Array, y: Array, rcond: float = 1e-08, strength: str = "rcond") -> Any:
    """You add a small number to the squared singular values, as ridge regression does. That shrinks
    every direction. A cut-off removes some directions and leaves the others exact."""
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    ridge = rcond if strength == "rcond" else (rcond * s[0]) ** 2
    return Vt.T @ (s / (s**2 + ridge) * (U.T @ y))


@shortest.mistake
def plain_normal_equations(X: Array, y: Array, rcond: float = 1e-08) -> Any:
    """You solve the normal equations, which have no unique solution when the columns are dependent.
    Use the SVD, and omit the directions that count as zero."""
    return np.linalg.solve(X.T @ X, X.T @ y)


@shortest.probe
def has_least_error(rng: Rng) -> Script:
    """For a matrix with independent columns, your residual is not perpendicular to the columns. So
    your weights do not minimise the squared error. When no singular value is below the cut-off, the
    result must be the ordinary least-squares solution.
    """
    X, y = problem(rng, 5, 3)
    w = yield construct(X, y)
    return bool(np.abs(X.T @ (y - X @ w)).max() < 1e-3)


@shortest.probe
def small_direction_gets_nothing(rng: Rng) -> Script:
    """Your weights have a component along a direction whose singular value is below `rcond` times
    the largest one. That value counts as zero, so the direction must get no weight."""
    for scale in (1, 100):
        w = yield construct(scale * np.diag([1, 0.02]), scale * rng.uniform(1, 2, 2), 0.1)
        if abs(w[1]) > 1e-4:
            return False
    return True


@shortest.probe
def is_shortest(rng: Rng) -> Script:
    """With two equal columns, your weights fit the data but are not equal. So a shorter solution
    exists. The shortest has no component in a direction that changes no prediction."""
    x, y = rng.uniform(1, 2, (2, 4))
    w = yield construct(np.c_[x, x], y)
    fits = np.isclose(w.sum(), x @ y / (x @ x), rtol=1e-3)
    return bool(not fits or np.isclose(w[0], w[1], rtol=1e-3))


@shortest.probe
def large_direction_is_kept(rng: Rng) -> Script:
    """Your weights omit a direction whose singular value is above `rcond` times the largest one.
    Every such direction must get its full least-squares weight. The cut-off is relative, and it
    applies to the singular values of $X$ itself.
    """
    for scale, ratio, rcond in [(1, 0.2, 0.1), (0.01, 0.5, 0.1), (1, 1e-6, 1e-8)]:
        w = yield construct(scale * np.diag([1, ratio]), scale * rng.uniform(1, 2, 2), rcond)
        if abs(w[1]) < 1e-4:
            return False
    return True


@shortest.probe
def small_values_are_exact(rng: Rng) -> Script:
    r"""Your weights are correct for well separated columns, but inaccurate when a singular value is
    small and still above the cut-off. Computing $X^\top X$, or adding a constant, changes such
    values. Use the SVD of $X$ as it is."""
    right = solutions.minimum_norm_weights
    easy = yield from agrees(right, *problem(rng, 4, 2))
    X, y = with_spectrum(rng, 4, 3, [1, 0.5, 3e-8])
    return not easy or weights_agree((yield construct(X, y)), right(X, y), X, y, 1e-4)


@shortest.also_right
def shortest_by_loop(X: Array, y: Array, rcond: float = 1e-8) -> Array:
    U, s, Vt = scipy.linalg.svd(X, lapack_driver="gesvd")
    w = np.zeros(X.shape[1])
    for i, value in enumerate(s):
        if value > rcond * max(s):
            w += (U[:, i] @ y) / value * Vt[i]
    return w


@shortest.also_right
def by_building_the_inverse(X: Array, y: Array, rcond: float = 1e-8) -> Array:
    V, s, Ut = np.linalg.svd(X.T, full_matrices=False)
    return V @ np.diag(np.where(s > rcond * s.max(), 1 / s, 0)) @ Ut @ y
