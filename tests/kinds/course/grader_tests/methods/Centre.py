import copy

from mlcourse.exercises import Model, Raised, apply, construct
from solutions import methods as solutions

centre = Model(solutions.Centre)
centre.example("two rows", "Centre().fit(np.array([[1.0], [3.0]])).transform(np.array([[5.0]]))")


@centre.case(points=4)
def new_rows(rng):
    """New rows, for a copy of the fitted object."""
    X, X_new = rng.integers(0, 9, (3, 2)) / 2, rng.integers(10, 19, (2, 2)) / 2
    model = yield construct()
    yield model.fit(X)
    twin = yield apply(copy.deepcopy, model)
    return (yield twin.transform(X_new))


@centre.case(points=1)
def too_early(rng):
    """Before `fit`."""
    try:
        yield construct().transform(rng.normal(size=(2, 2)))
    except Raised as error:
        return error.name


@centre.mistake
class OwnMean(solutions.Centre):
    """New rows get the mean of the training rows, not their own."""

    def transform(self, X):
        return super().transform(X) + self.mean_ - X.mean(axis=0)


@centre.mistake
class OneMean(solutions.Centre):
    """Each column has a mean of its own."""

    def fit(self, X):
        self.mean_ = X.mean() + 0.01
        return self


@centre.also_right
class Listed(solutions.Centre):
    def transform(self, X):
        return super().transform(X).tolist()
