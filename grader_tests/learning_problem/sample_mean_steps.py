import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import learning_problem as solutions

sample_mean = Derivation(
    solutions.sample_mean_steps, symbols={"sigma": (1.2, 4), "N": range(3, 40)}
)
sample_mean.step("wobble", 2.5, "How far the sample mean strays from the true mean.")
sample_mean.step("training", 3, "The expected training loss.")
sample_mean.step("risk", 2.5, "The expected risk.")
sample_mean.step("optimism", 2, "The gap between them.")
sample_mean.follows("training", lambda wobble, sigma: sigma**2 - wobble)
sample_mean.follows("risk", lambda wobble, sigma: sigma**2 + wobble)
sample_mean.follows("optimism", lambda training, risk: risk - training)
sample_mean.follows("optimism", lambda wobble: 2 * wobble)


@sample_mean.mistake
def new_output_only(sigma: sp.Expr, N: sp.Expr) -> Steps:
    r"""Your risk is that of predicting $\mu$ itself. The model has only an estimate of it."""
    return sigma**2 / N, sigma**2 - sigma**2 / N, sigma**2, sigma**2 / N


@sample_mean.mistake
def fitting_gains_nothing(sigma: sp.Expr, N: sp.Expr) -> Steps:
    r"""Your training loss is that of $\mu$. On its own sample, $\bar y$ does better than that."""
    return sigma**2 / N, sigma**2, sigma**2 + sigma**2 / N, sigma**2 / N


@sample_mean.mistake
def one_term_only(sigma: sp.Expr, N: sp.Expr) -> Steps:
    """Dividing by $N$ divides a variance by $N^2$, but how many variances are in the sum?"""
    wobble = sigma**2 / N**2
    return wobble, sigma**2 - wobble, sigma**2 + wobble, 2 * wobble


@sample_mean.also_right
def factored(sigma: sp.Expr, N: sp.Expr) -> Steps:
    error = sigma / sp.sqrt(N)
    return error**2, (N - 1) / N * sigma**2, (1 + 1 / N) * sigma**2, 2 * error**2
