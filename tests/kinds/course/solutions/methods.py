import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures


class Centre:
    """Subtract each column's mean. Tolerance: 1e-9."""

    def __init__(self) -> None:
        self.mean_, self.version = None, 3

    @property
    def is_fitted(self) -> bool:
        return self.mean_ is not None

    def fit(self, X: np.ndarray) -> "Centre":
        ### BEGIN SOLUTION
        self.mean_ = X.mean(axis=0)
        ### END SOLUTION
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        """Raise ValueError before `fit`."""
        ### BEGIN SOLUTION
        if not self.is_fitted:
            raise ValueError("not fitted")
        return X - self.mean_
        ### END SOLUTION


def interval(sample):
    """A narrow interval (low, high) that holds the mean of the population."""
    half = 5 * sample.std() / len(sample) ** 0.5
    return sample.mean() - half, sample.mean() + half


def spread(x):
    """The mean of |x_i - x_j| over all pairs. Tolerance: 1e-6."""
    n = len(x)
    return 2 * np.sum((2 * np.arange(n) - n + 1) * np.sort(x)) / n**2


def roomy(n):
    """The sum of n ones. Tolerance: 1e-9."""
    return float(n)


def level(flows):
    """The mean flow."""
    return flows.mean()


def excess(flows, level):
    """How far each flow lies above the level, in units of their spread."""
    unit = spread(flows)
    return (flows - level) / unit


def curve():
    """An unfitted pipeline for a parabola. Full marks at a squared error of 0.1."""
    return make_pipeline(PolynomialFeatures(2), LinearRegression())


def least_digit(n):
    """Any digit up to n."""
    return n
