from typing import Any

import numpy as np

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.generalisation._inputs import design, whole_design
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import generalisation as solutions

smoother = Exercise(solutions.smoother_matrix)
smoother.example(
    "a line through three points",
    """
    X = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 3.0]])
    smoother_matrix(X, np.array([[1.0, 2.0], [1.0, 5.0]]))
    """,
)
smoother.example(
    "more columns than rows", "smoother_matrix(np.array([[1, 2]]), np.array([[3, 1], [1, 2]]))"
)


@smoother.judge
def close_for_the_scale(got: Array, expected: Array, *args: Array) -> bool:
    return bool(np.abs(got - expected).max() <= 1e-6 * np.abs(expected).max())


@smoother.case(points=4.2)
def tall_designs(rng: Rng) -> Calls:
    """Designs with at least as many rows as columns, of floats and of integers."""
    for n, p, m in [(3, 2, 2), (3, 3, 3), (4, 1, 2), (5, 2, 1), (1, 1, 1), (30, 6, 12)]:
        yield design(rng, n, p), rng.normal(size=(m, p))
    yield whole_design(rng, 4, 2), whole_numbers(rng, 3, 2, high=3)


@smoother.corner(points=1.2)
def wide_designs(rng: Rng) -> Calls:
    """More columns than rows."""
    for n, p, m in [(2, 3, 2), (1, 3, 2), (3, 4, 1), (8, 30, 5)]:
        yield design(rng, n, p), rng.normal(size=(m, p))
    yield whole_design(rng, 2, 4), whole_numbers(rng, 3, 4, high=3)


@smoother.corner(points=0.6)
def smoother_scales(rng: Rng) -> Calls:
    """Tiny and huge entries, and condition numbers up to 10,000."""
    for scale in (1e-6, 1e-3, 1e6):
        yield scale * design(rng, 3, 2), scale * rng.normal(size=(2, 2))
    for n, p in [(7, 4), (4, 4), (4, 7)]:
        yield design(rng, n, p, spread=9000), rng.normal(size=(3, p))
    yield 2e-6 * design(rng, 3, 2, spread=9000), 2e-6 * rng.normal(size=(2, 2))


@smoother.mistake
def hat_matrix(X_train: Array, X_new: Array) -> Array:
    """This matrix predicts at the training inputs. It must also use the new inputs."""
    return X_train @ np.linalg.pinv(X_train)


@smoother.mistake
def weights_only(X_train: Array, X_new: Array) -> Array:
    """This matrix turns targets into weights. One more product turns those into predictions."""
    return np.linalg.pinv(X_train)


@smoother.mistake
def gram_inverted(X_train: Array, X_new: Array) -> Array:
    r"""With more columns than rows, $X^\top X$ has no inverse. Which generalisation of the inverse
    can you use?
    """
    return X_new @ np.linalg.inv(X_train.T @ X_train) @ X_train.T


@smoother.mistake(ridge=[1e-6, 1e-8, 1e-10, 1e-12])
def ridge_added(X_train: Array, X_new: Array, ridge: float = 1e-8) -> Array:
    """You add a small number to the diagonal. That changes the result when the entries of the
    design are tiny.
    """
    gram = X_train.T @ X_train + ridge * np.eye(X_train.shape[1])
    return X_new @ np.linalg.solve(gram, X_train.T)


@smoother.mistake(floor=[1e-6, 1e-8, 1e-9], share=[1e-3])
def directions_dropped(X_train: Array, X_new: Array, floor: float = 0, share: float = 0) -> Array:
    """You treat a small singular value as zero. These designs have full rank, so every singular
    value is needed.
    """
    U, s, Vt = np.linalg.svd(X_train, full_matrices=False)
    return X_new @ Vt.T * ((s > floor + share * s[0]) / s) @ U.T


@smoother.mistake
def inverse_omitted(X_train: Array, X_new: Array) -> Any:
    """You only multiply the two designs. The least-squares weights need the pseudo-inverse of the
    training design, and not its transpose.
    """
    return X_new @ X_train.T


@smoother.mistake
def new_design_inverted(X_train: Array, X_new: Array) -> Any:
    """You use the new inputs to compute the fit. The weights depend only on the training design."""
    return X_new @ np.linalg.pinv(X_new.T @ X_new) @ X_train.T


@smoother.mistake
def designs_exchanged(X_train: Array, X_new: Array) -> Any:
    """You invert the new design. The fit uses the training design, so that is the one to invert."""
    return X_train @ np.linalg.pinv(X_new)


@smoother.mistake
def wide_formula_always(X_train: Array, X_new: Array) -> Any:
    r"""You invert $XX^\top$, which has no inverse when there are more rows than columns. The
    pseudo-inverse works for every shape.
    """
    return X_new @ X_train.T @ np.linalg.inv(X_train @ X_train.T)


@smoother.probe
def new_rows_are_independent(rng: Rng) -> Script:
    """Your row for one new input changes when the other new inputs change. The fit depends only on
    the training design.
    """
    X, X_new = design(rng, 6, 2), rng.normal(size=(5, 2))
    return np.allclose((yield construct(X, X_new))[:3], (yield construct(X, X_new[:3])))


@smoother.probe
def exact_targets_reproduced(rng: Rng) -> Script:
    """For targets that are exactly linear in the features, `S @ y` does not give the exact values
    at the new inputs. `S` must compute the least-squares weights, with no penalty, and then predict
    with them.
    """
    X, X_new = design(rng, 6, 2), rng.normal(size=(5, 2))
    return np.allclose((yield construct(X, X_new)) @ X, X_new)


@smoother.probe
def residuals_have_no_effect(rng: Rng) -> Script:
    """Your `S` is right for exactly linear targets, but not for targets with noise. It must give
    the predictions of ordinary least squares, in which every training row has the same weight.
    """
    return (
        yield from agrees(solutions.smoother_matrix, design(rng, 6, 2), rng.normal(size=(5, 2)))
    )


@smoother.also_right
def column_by_column(X_train: Array, X_new: Array) -> Array:
    fits = [np.linalg.lstsq(X_train, unit)[0] for unit in np.eye(len(X_train))]
    return np.column_stack([X_new @ w for w in fits])


@smoother.also_right
def by_smaller_gram(X_train: Array, X_new: Array) -> Array:
    if X_train.shape[0] >= X_train.shape[1]:
        return X_new @ np.linalg.inv(X_train.T @ X_train) @ X_train.T
    return X_new @ X_train.T @ np.linalg.inv(X_train @ X_train.T)
