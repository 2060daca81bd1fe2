import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import regularisation as solutions

lasso_weight = Derivation(solutions.lasso_one_weight, symbols={"w_hat": (-3, 3), "lam": (0.1, 4)})
lasso_weight.step("if_positive", 2, "The candidate among positive weights.")
lasso_weight.step("if_negative", 2, "The candidate among negative weights.")
lasso_weight.step("cutoff", 2, "The largest least-squares weight that becomes zero.")
lasso_weight.follows("if_negative", lambda if_positive, w_hat: 2 * w_hat - if_positive)
lasso_weight.follows(
    "cutoff", lambda if_positive, cutoff, w_hat: sp.Eq(if_positive.subs(w_hat, cutoff), 0)
)


@lasso_weight.mistake
def square_halved(w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    r"""That solves the problem with $\tfrac12$ in front of the square. Ours has none."""
    return w_hat - lam, w_hat + lam, lam


@lasso_weight.mistake
def sides_swapped(w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    """Your candidates move away from zero. Watch the sign as the penalty changes sides."""
    return w_hat + lam / 2, w_hat - lam / 2, lam / 2


@lasso_weight.also_right
def over_two(w_hat: sp.Expr, lam: sp.Expr) -> Steps:
    return (2 * w_hat - lam) / 2, (lam + 2 * w_hat) / 2, 0.5 * abs(lam)
