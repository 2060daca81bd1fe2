import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import gradient_descent as solutions

correlated = Derivation(solutions.derive_correlated_condition, symbols={"r": (0.05, 0.95)})
correlated.step(
    "together",
    1.5,
    "The eigenvalue along $(1, 1)$.",
    working="""
    Multiply $M$ by the vector $(1, 1)$. Both entries of the result are $1 + r$, so the result is
    $(1 + r)$ times the vector. The eigenvalue is $1 + r$.
    """,
)
correlated.step(
    "opposed",
    1.5,
    "The eigenvalue along $(1, -1)$.",
    working=r"""
    Multiply $M$ by the vector $(1, -1)$. The result is $(1 - r,\ r - 1)$, which is $(1 - r)$ times
    the vector. The eigenvalue is $1 - r$.
    """,
)
correlated.step(
    "kappa",
    3,
    "The condition number.",
    working=r"""
    The Hessian is $2M$, so its eigenvalues are twice those of $M$. The factor 2 cancels in the
    ratio. Because $r > 0$, the larger eigenvalue is $1 + r$:

    $$\kappa = \frac{1 + r}{1 - r}.$$

    This grows without limit as $r$ approaches 1.
    """,
)
correlated.follows("kappa", lambda together, opposed: together / opposed)


@correlated.mistake
def ratio_inverted(r: sp.Expr) -> Steps:
    """A condition number is never below 1. Which eigenvalue is larger when $r > 0$?"""
    return 1 + r, 1 - r, (1 - r) / (1 + r)


@correlated.mistake
def squared_again(r: sp.Expr) -> Steps:
    """$M$ already contains $X$ twice, so do not square its eigenvalues."""
    return 1 + r, 1 - r, ((1 + r) / (1 - r)) ** 2


@correlated.mistake
def factor_kept(r: sp.Expr) -> Steps:
    """The Hessian's factor of 2 multiplies both eigenvalues, so it cancels in their ratio."""
    return 1 + r, 1 - r, 2 * (1 + r) / (1 - r)


@correlated.mistake
def condition_of_the_design(r: sp.Expr) -> Steps:
    """The square root gives the condition number of $X$. The step asks for the condition number of
    the Hessian."""
    return 1 + r, 1 - r, sp.sqrt((1 + r) / (1 - r))


@correlated.mistake
def hessian_eigenvalues(r: sp.Expr) -> Steps:
    """Your eigenvalues are twice as large as those of $M$. Find the number by which $M$ itself
    multiplies each vector."""
    return 2 * (1 + r), 2 * (1 - r), (1 + r) / (1 - r)


@correlated.also_right
def by_rayleigh_quotient(r: sp.Expr) -> Steps:
    M, u, v = sp.Matrix([[1, r], [r, 1]]), sp.Matrix([1, 1]), sp.Matrix([1, -1])
    return u.dot(M * u) / 2, v.dot(M * v) / 2, 1 + 2 * r / (1 - r)
