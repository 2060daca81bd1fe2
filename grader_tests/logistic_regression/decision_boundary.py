import math
from typing import Any

import numpy as np
from scipy.special import expit, logit

from grader_tests._inputs import whole_numbers
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, call, construct
from solutions import logistic_regression as solutions

boundary = Exercise(solutions.decision_boundary, rtol=1e-8, atol=1e-8)
boundary.example("the default threshold", "decision_boundary(np.array([3.0, -4.0]), 2.0)")
boundary.example("a low threshold", "decision_boundary(np.array([3, -4]), 2.0, threshold=0.1)")


@boundary.case(points=2)
def default_threshold(rng: Rng) -> Calls:
    """The default threshold, in one dimension and in several."""
    for d in (2, 1, 6):
        yield rng.normal(size=d), rng.normal()
    yield -rng.uniform(1, 2, 1), 0.0
    yield np.r_[0, whole_numbers(rng, 2, high=3)], 3


@boundary.case(points=2.5)
def other_thresholds(rng: Rng) -> Calls:
    """Thresholds from almost 0 to almost 1."""
    for threshold in [*rng.uniform(0.05, 0.95, 4), 1e-12, 1e-9, 1e-4, 0.999, 1 - 1e-6, 0.500001]:
        yield call(rng.normal(size=2), rng.normal(), threshold=float(threshold))


@boundary.corner(points=1.5)
def weight_scales(rng: Rng) -> Calls:
    """Weights from tiny to huge."""
    for length in np.geomspace(1e-6, 1e6, 7):
        w = rng.normal(size=3)
        yield length * w / np.linalg.norm(w), rng.normal(), rng.uniform(0.6, 0.9)


@boundary.mistake
def probability_as_logit(w: Array, b: float, threshold: float = 0.5) -> tuple[Array, Any]:
    """You compare the logit with the threshold itself, which is a probability."""
    return w / np.linalg.norm(w), (threshold - b) / np.linalg.norm(w)


@boundary.mistake
def offset_unscaled(w: Array, b: float, threshold: float = 0.5) -> tuple[Array, Any]:
    r"""When you divide one side of the inequality by $\lVert w\rVert$, you must also divide the
    other side.
    """
    return w / np.linalg.norm(w), logit(threshold) - b


@boundary.mistake
def intercept_added(w: Array, b: float, threshold: float = 0.5) -> tuple[Array, Any]:
    """Check the sign of $b$ when you move it to the other side of the inequality."""
    return w / np.linalg.norm(w), (logit(threshold) + b) / np.linalg.norm(w)


@boundary.mistake
def nearly_a_half(w: Array, b: float, threshold: float = 0.5) -> tuple[Array, Any]:
    """You treat a threshold close to 0.5 as 0.5 itself. One formula works for all thresholds."""
    level = 0 if np.isclose(threshold, 0.5) else logit(threshold)
    return w / np.linalg.norm(w), (level - b) / np.linalg.norm(w)


@boundary.mistake
def logarithm_of_threshold(w: Array, b: float, threshold: float = 0.5) -> Any:
    """You use the logarithm of the threshold. The logit is the logarithm of the odds."""
    return w / np.linalg.norm(w), (np.log(threshold) - b) / np.linalg.norm(w)


@boundary.mistake
def odds_without_logarithm(w: Array, b: float, threshold: float = 0.5) -> Any:
    """You compare the logit with the odds of the threshold. The logit is the logarithm
    of the odds.
    """
    return w / np.linalg.norm(w), (threshold / (1 - threshold) - b) / np.linalg.norm(w)


@boundary.mistake
def sigmoid_of_threshold(w: Array, b: float, threshold: float = 0.5) -> Any:
    """You apply the sigmoid to the threshold, which is already a probability. You need the inverse
    of the sigmoid.
    """
    return w / np.linalg.norm(w), (expit(threshold) - b) / np.linalg.norm(w)


@boundary.mistake
def intercept_in_the_norm(w: Array, b: float, threshold: float = 0.5) -> Any:
    """You include the intercept in the norm. The normal vector contains only the weights, and it
    must have length one.
    """
    length = np.linalg.norm(np.r_[w, b])
    return w / length, (logit(threshold) - b) / length


@boundary.mistake
def not_normalised(w: Array, b: float, threshold: float = 0.5) -> Any:
    """Your boundary is right, but your normal vector does not have length one. Rescale both sides
    of the inequality.
    """
    return w, logit(threshold) - b


@boundary.mistake
def only_intercept_scaled(w: Array, b: float, threshold: float = 0.5) -> Any:
    """You divide the intercept by the norm, but not the logit of the threshold. Every term of the
    inequality needs the same factor.
    """
    return w / np.linalg.norm(w), logit(threshold) - b / np.linalg.norm(w)


@boundary.probe
def normal_has_length_one(rng: Rng) -> Script:
    """Your normal vector does not have length one. Divide the weights by their Euclidean norm,
    without the intercept.
    """
    normal, _ = yield construct(rng.normal(0, 3, 3), rng.normal(), 0.3)
    return np.isclose(np.linalg.norm(normal), 1)


@boundary.probe
def probability_on_the_boundary(rng: Rng) -> Script:
    """At a point on your boundary, the model's probability is not the threshold. The boundary is
    the set of points where the model's logit equals the logit of the threshold. Your normal vector
    and your offset together must describe that set.
    """
    w, b, threshold = rng.normal(0, 3, 3), rng.normal(), rng.uniform(0.1, 0.3)
    normal, offset = yield construct(w, b, threshold)
    return np.isclose(expit(w @ normal * offset + b), threshold)


@boundary.also_right
def boundary_by_loop(w: Array, b: float, threshold: float = 0.5) -> Any:
    length = math.sqrt(sum(weight**2 for weight in w))
    return [weight / length for weight in w], -(math.log(1 / threshold - 1) + b) / length


@boundary.also_right
def by_nearest_point(w: Array, b: float, threshold: float = 0.5) -> Any:
    normal = w / math.hypot(*w)
    return normal, normal @ (w * (logit(threshold) - b) / (w @ w))
