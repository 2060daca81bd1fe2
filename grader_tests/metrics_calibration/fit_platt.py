from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from grader_tests.metrics_calibration._inputs import mixed_labels, ranked, scored
from grader_tests.metrics_calibration._rules import excess_loss
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import metrics_calibration as solutions

platt = Exercise(solutions.fit_platt, banned=["sklearn", "statsmodels", "seaborn"])
platt.example(
    "seven scores",
    """
    scores, y = np.array([-3.0, -1.0, 0.0, 1.0, 2.0, 4.0, 5.0]), np.array([0, 0, 1, 0, 0, 1, 1])
    fit_platt(scores, y)
    """,
    tolerance=1e-2,
)
platt.example("scores that are lower for positives", "fit_platt(-scores, y == 1)", tolerance=1e-2)
platt.equivalent(
    "np.mean(np.logaddexp(0, z) - y * z) -> np.sum(np.logaddexp(0, z) - y * z)",
    "A sum and a mean are least at the same place.",
)
platt.equivalent("np.zeros(2) -> np.ones(2)", "The loss is convex, so any start will do.")


def platt_loss(line: Any, scores: Array, y: Array) -> Any:
    z = line[0] * scores + line[1]
    return np.mean(np.logaddexp(0, z) - y * z)


@platt.judge
def nearly_best_line(got: Any, expected: Any, scores: Array, y: Array) -> bool:
    yours, best = (np.outer(np.polyval(line, scores), [0, 1]) for line in (got, expected))
    return excess_loss(yours, best) <= 1e-6


def overlapping(rng: Rng, n: int, share: float = 0.35) -> tuple[Array, Array]:
    """Informative scores. One case of each class is planted among the other."""
    scores, y = scored(rng, n, share, lift=1.5)
    scores[np.argmax(y)], scores[np.argmin(y)] = rng.uniform(-0.5, 0), rng.uniform(1.5, 2)
    return scores, y


@platt.case(points=4.9)
def platt_fits(rng: Rng) -> Calls:
    """Few cases and many, with positives that are common or rare."""
    yield ranked(rng, "1", "0", "1", "0", "0")
    yield overlapping(rng, 150, share=0.1)


@platt.corner(points=0.9)
def platt_scales(rng: Rng) -> Calls:
    """Scores that are underconfident, overconfident, not centred at zero, or lower for
    positives.
    """
    scores, y = ranked(rng, "1", "0", "1", "1", "0", "0")
    yield 2 - scores, y
    scores, y = overlapping(rng, 50)
    yield 0.1 * scores, y
    yield scores * 49.9 / np.abs(scores).max(), y


@platt.corner(points=0.7)
def platt_types(rng: Rng) -> Calls:
    """Integer scores with ties, and bool labels."""
    yield np.array([0, 0, 0, 2, 2, 2, 2]) + rng.integers(-3, 0), np.array([0, 1, 0, 1, 1, 0, 1]) > 0
    scores, y = overlapping(rng, 40)
    yield np.round(2 * scores).astype(int), y


@platt.corner(points=0.5)
def platt_outlier(rng: Rng) -> Calls:
    """One case so confidently wrong that the fitted probability of its label is below 1e-15."""
    for scale in (1.2, 0.8):
        y = mixed_labels(rng, 300)
        yield scale * np.r_[rng.normal(2 * y - 1, 0.2), -rng.uniform(35, 40)], np.r_[y, 1]
    # Floats are coarse near 1, so a negative that is missed is harder than a positive.
    yield np.r_[rng.normal(2 * y - 1, 0.2), rng.uniform(35, 40)], np.r_[y, 0]


def newton_line(scores: Array, targets: Array, penalty: float = 0) -> Array:
    X, line, ridge = np.column_stack([scores, np.ones(len(scores))]), np.zeros(2), [penalty, 0]
    for _ in range(15):
        p = expit(X @ line)
        curvature = (X.T * p * (1 - p)) @ X + np.diag(ridge)
        line -= np.linalg.solve(curvature, X.T @ (p - targets) + ridge * line)
    return line


@platt.mistake
def pair_reversed(scores: Array, y: Array) -> Any:
    """Your two numbers are right, but the slope comes first."""
    return newton_line(scores, y)[::-1]


@platt.mistake
def signs_reversed(scores: Array, y: Array) -> Any:
    """Your line gives the probability of the negative class. Check the sign in the sigmoid."""
    return -newton_line(scores, y)


@platt.mistake
def slope_penalised(scores: Array, y: Array) -> Any:
    """Your slope is too close to zero, as if it were penalised. This fit has no penalty."""
    return newton_line(scores, y, penalty=1)


@platt.mistake
def smoothed_targets(scores: Array, y: Array) -> Any:
    """You move the labels away from 0 and 1, as Platt's paper does. The docstring uses them as they
    are.
    """
    n = np.sum(y)
    return newton_line(scores, np.where(y, (n + 1) / (n + 2), 1 / (len(y) - n + 2)))


@platt.mistake
def line_through_labels(scores: Array, y: Array) -> Any:
    """You fit a straight line to the labels. The line should give the logit."""
    return np.polyfit(scores, y.astype(float), 1)


@platt.mistake(eps=[1e-12, 1e-15], start=[0.0])
def platt_clipped(scores: Array, y: Array, eps: float = 1e-12, start: float = 1.0) -> Any:
    """Clipping the probability limits the loss of a confident, wrong prediction. Can you work from
    the logits?
    """

    def loss(line: Array) -> Any:
        p = np.clip(expit(line[0] * scores + line[1]), eps, 1 - eps)
        return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))

    return minimize(loss, [start, 0.0]).x


@platt.mistake
def complement_rounded(scores: Array, y: Array) -> Any:
    """For a confident, wrong prediction, $1 - p$ rounds to 0 before you take its logarithm. Use the
    logits.
    """

    def loss(line: Array) -> Any:
        p = expit(line[0] * scores + line[1])
        return -np.mean(np.log(np.where(y, p, 1 - p)))

    return minimize(loss, [0.0, 0.0]).x


@platt.mistake
def squared_error_minimised(scores: Array, y: Array) -> Any:
    """You minimise the squared error of the probabilities. Platt scaling minimises the
    cross-entropy.
    """
    return minimize(lambda line: np.mean((expit(line[0] * scores + line[1]) - y) ** 2), [1, 0]).x


@platt.mistake
def fitted_to_probabilities(scores: Array, y: Array) -> Any:
    """You apply the sigmoid to the scores before you fit the line. The feature is the
    score itself.
    """
    return newton_line(expit(scores), y)


@platt.mistake
def standardised_scores(scores: Array, y: Array) -> Any:
    """Your line is for the standardised scores. Convert its slope and intercept back, so that they
    apply to the original scores.
    """
    return newton_line((scores - scores.mean()) / scores.std(), y)


@platt.mistake
def no_intercept(scores: Array, y: Array) -> Any:
    """You fit only the slope, as temperature scaling does. Platt scaling also fits the
    intercept.
    """
    return minimize(lambda a: platt_loss([a[0], 0], scores, y), [1.0]).x[0], 0.0


@platt.mistake
def shift_inside(scores: Array, y: Array) -> Any:
    """Your intercept is for $a(s + b)$. Here the logit is $as + b$."""
    a, b = newton_line(scores, y)
    return a, b / a


@platt.probe
def mean_probability(rng: Rng) -> Script:
    r"""Your fitted probabilities $\sigma(as + b)$ do not have the same mean as the labels, so your
    $(a, b)$ does not minimise the cross-entropy. Platt scaling is logistic regression on the score.
    It fits $a$ and $b$ together, to the labels as they are, with equal weights and no penalty.
    """
    scores, y = overlapping(rng, 30)
    a, b = yield construct(scores, y)
    return abs(np.mean(expit(a * scores + b) - y)) < 5e-3


@platt.probe
def slope_follows_the_units(rng: Rng) -> Script:
    """When the scores are divided by 4, your slope is not multiplied by 4. The exact minimum of the
    cross-entropy, with no penalty, gives the same probabilities in any units.
    """
    scores, y = overlapping(rng, 30)
    first, second = (yield construct(scores, y)), (yield construct(scores / 4, y))
    return np.isclose(4 * first[0], second[0], rtol=0.02)


@platt.probe
def cross_entropy_minimised(rng: Rng) -> Script:
    """Your $(a, b)$ does not minimise the mean cross-entropy: another pair has a lower one. No
    formula gives this minimum directly, so an optimiser must search for it until it converges.
    """
    scores, y = ranked(rng, *"1101101000100")
    # Skewed scores, on which a formula that assumes Gaussian classes is far from the minimum.
    scores = np.exp(scores)
    line = yield construct(scores, y)
    best = solutions.fit_platt(scores, y)
    return platt_loss(line, scores, y) < platt_loss(best, scores, y) + 1e-5


@platt.also_right
def platt_by_newton(scores: Array, y: Array) -> Any:
    return newton_line(scores, y)


@platt.also_right
def platt_by_simplex(scores: Array, y: Array) -> Any:
    # SciPy's own first simplex is nearly flat along a coordinate that starts at 0, and can stall.
    options = {"initial_simplex": [[1, 0], [0, 0], [1, -1]], "xatol": 1e-8, "fatol": 1e-8}
    return minimize(platt_loss, [1, 0], (scores, y), method="Nelder-Mead", options=options).x


@platt.also_right
def platt_by_margins(scores: Array, y: Array) -> Any:
    def loss(line: Array) -> Any:
        return -np.sum(log_expit((2 * y - 1) * (line[0] * scores + line[1])))

    return minimize(loss, [1.0, 0.0], method="L-BFGS-B").x


@platt.also_right
def platt_by_descent(scores: Array, y: Array) -> Any:
    x, a, b = (scores - scores.mean()) / scores.std(), 0.0, 0.0
    for _ in range(500):
        errors = expit(a * x + b) - y
        a, b = a - 4 * np.mean(errors * x), b - 4 * np.mean(errors)
    return a / scores.std(), b - a * scores.mean() / scores.std()
