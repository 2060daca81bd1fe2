import numpy as np
from sklearn.linear_model import LinearRegression

from mlcourse.exercises import Variable, construct
from solutions import methods as solutions

curve = Variable(solutions.curve)
curve.example(
    "it predicts",
    "curve.fit(np.eye(3), np.ones(3) * level * spread(flows)).predict(np.eye(3)).shape",
)


@curve.scored(points=8, nothing_at=2.1, full_at=0.1)
def new_points(rng):
    """Squared error at new points."""
    x, x_new = rng.uniform(-2, 2, (50, 1)), np.linspace(-2, 2, 40)[:, None]
    model = yield construct()
    yield model.fit(x, x[:, 0] ** 2 + 3 * x[:, 0])
    return np.mean(((yield model.predict(x_new)) - x_new[:, 0] ** 2 - 3 * x_new[:, 0]) ** 2)


@curve.mistake
def line():
    """A line cannot bend."""
    return LinearRegression()
