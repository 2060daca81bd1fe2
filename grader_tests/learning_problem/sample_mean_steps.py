import sympy as sp

from mlcourse.exercises import Derivation, Steps
from solutions import learning_problem as solutions

sample_mean = Derivation(
    solutions.sample_mean_steps, symbols={"sigma": (1.2, 4), "N": range(3, 40)}
)
sample_mean.step(
    "wobble",
    2.5,
    "The expected squared distance of the sample mean from the true mean.",
    working=r"""
    The expectation of $\bar y$ is $\mu$, so this step is the variance of $\bar y$. The $N$ outputs
    are independent, so their sum has variance $N\sigma^2$. Dividing the sum by $N$ divides its
    variance by $N^2$:

    $$\mathbb{E}(\bar y - \mu)^2 = \frac{N\sigma^2}{N^2} = \frac{\sigma^2}{N}.$$
    """,
)
sample_mean.step(
    "training",
    3,
    "The expected training loss.",
    working=r"""
    Take the expectation of the second identity. On its left, each $(y_i - \mu)^2$ has expectation
    $\sigma^2$. So

    $$\sigma^2 = \mathbb{E}L(\bar y) + \frac{\sigma^2}{N}.$$

    Subtract the last term from both sides:

    $$\mathbb{E}L(\bar y) = \sigma^2 - \frac{\sigma^2}{N}.$$
    """,
)
sample_mean.step(
    "risk",
    2.5,
    "The expected risk.",
    working=r"""
    Put $c = \bar y$ into the first identity: $R(\bar y) = \sigma^2 + (\bar y - \mu)^2$. Take the
    expectation, and use the first step:

    $$\mathbb{E}R(\bar y) = \sigma^2 + \frac{\sigma^2}{N}.$$
    """,
)
sample_mean.step(
    "optimism",
    2,
    "The expected risk minus the expected training loss.",
    working=r"""
    Subtract the second step from the third. The two terms $\sigma^2$ cancel:

    $$\frac{\sigma^2}{N} - \left(-\frac{\sigma^2}{N}\right) = \frac{2\sigma^2}{N}.$$

    Half of this gap is the noise that the fit removes from the training loss. The other half is the
    error that the same noise adds on new data.
    """,
)
sample_mean.follows("training", lambda wobble, sigma: sigma**2 - wobble)
sample_mean.follows("risk", lambda wobble, sigma: sigma**2 + wobble)
sample_mean.follows("optimism", lambda training, risk: risk - training)
sample_mean.follows("optimism", lambda wobble: 2 * wobble)


@sample_mean.mistake
def new_output_only(sigma: sp.Expr, N: sp.Expr) -> Steps:
    r"""Your risk is the risk of predicting $\mu$ itself. The model has only an estimate of $\mu$,
    and the error of that estimate adds to the risk."""
    return sigma**2 / N, sigma**2 - sigma**2 / N, sigma**2, sigma**2 / N


@sample_mean.mistake
def fitting_gains_nothing(sigma: sp.Expr, N: sp.Expr) -> Steps:
    r"""Your training loss is the loss of predicting $\mu$. On its own sample, $\bar y$ has a lower
    loss than $\mu$."""
    return sigma**2 / N, sigma**2, sigma**2 + sigma**2 / N, sigma**2 / N


@sample_mean.mistake
def one_term_only(sigma: sp.Expr, N: sp.Expr) -> Steps:
    """Dividing by $N$ divides a variance by $N^2$, but how many variances are in the sum?"""
    wobble = sigma**2 / N**2
    return wobble, sigma**2 - wobble, sigma**2 + wobble, 2 * wobble


@sample_mean.mistake
def standard_error(sigma: sp.Expr, N: sp.Expr) -> Steps:
    r"""Your first step is the standard deviation of $\bar y$. The expectation of a squared distance
    is a variance."""
    wobble = sigma / sp.sqrt(N)
    return wobble, sigma**2 - wobble, sigma**2 + wobble, 2 * wobble


@sample_mean.mistake
def variance_of_one_output(sigma: sp.Expr, N: sp.Expr) -> Steps:
    """Your first step is the variance of one output. The mean of $N$ independent outputs varies
    less."""
    return sigma**2, sp.Integer(0), 2 * sigma**2, 2 * sigma**2


@sample_mean.mistake
def training_like_new_data(sigma: sp.Expr, N: sp.Expr) -> Steps:
    r"""Your training loss is the loss on a new output. But $\bar y$ was computed from the training
    outputs, so it is closer to them than $\mu$ is."""
    return sigma**2 / N, sigma**2 + sigma**2 / N, sigma**2 + sigma**2 / N, sp.Integer(0)


@sample_mean.mistake
def risk_without_noise(sigma: sp.Expr, N: sp.Expr) -> Steps:
    """Your risk contains only the error of the estimate. A new output also has its own noise."""
    return sigma**2 / N, sigma**2 - sigma**2 / N, sigma**2 / N, 2 * sigma**2 / N - sigma**2


@sample_mean.also_right
def factored(sigma: sp.Expr, N: sp.Expr) -> Steps:
    error = sigma / sp.sqrt(N)
    return error**2, (N - 1) / N * sigma**2, (1 + 1 / N) * sigma**2, 2 * error**2
