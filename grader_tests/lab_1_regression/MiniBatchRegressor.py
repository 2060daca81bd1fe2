from typing import Any

import numpy as np

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_1_regression as solutions

sgd = Model(solutions.MiniBatchRegressor, banned=["sklearn", "statsmodels", "seaborn"])
sgd.example(
    "two epochs, with every row in one batch",
    """
    rows = np.array([[0.0, 1.0], [1.0, 1.0], [2.0, 1.0]])
    fitted = MiniBatchRegressor(step=0.1, epochs=2).fit(rows, np.array([1.0, 3.0, 4.0]))
    (fitted.coef_, fitted.losses_, fitted.predict(rows))
    """,
)
sgd.equivalent("np.array(losses) -> losses", "A list of numbers passes for an array.")


def trained(rng: Rng, X: Array, y: Array, batch_size: int) -> Script:
    step, seed = round(rng.uniform(0.02, 0.08), 3), int(rng.integers(1, 1000))
    model = yield construct(step=step, epochs=3, batch_size=batch_size, seed=seed)
    model = yield model.fit(X, y)
    X_new = rng.normal(size=(2, X.shape[1]))
    return (yield model.coef_), (yield model.losses_), (yield model.predict(X_new))


@sgd.case(points=8.4)
def whole_batches(rng: Rng) -> Script:
    """The weights, the losses, and predictions for new rows."""
    return (yield from trained(rng, rng.normal(size=(6, 2)), rng.normal(size=6), 2))


@sgd.corner(points=1.3)
def short_batch(rng: Rng) -> Script:
    """A last batch that is short, on integers."""
    return (yield from trained(rng, rng.integers(1, 4, (5, 2)), rng.integers(1, 30, 5), 3))


@sgd.corner(points=1)
def defaults(rng: Rng) -> Script:
    """The default settings, on more rows than one batch holds."""
    model = yield construct(step=0.05)
    model = yield model.fit(rng.normal(size=(40, 1)), rng.normal(size=40))
    return (yield model.losses_)


@sgd.corner(points=1.3)
def fitted_twice(rng: Rng) -> Script:
    """A second fit of the same object starts from zero weights again."""
    model = yield construct(step=0.05, epochs=2, batch_size=2)
    yield model.fit(rng.normal(size=(4, 2)), rng.normal(size=4))
    yield model.fit(rng.normal(size=(4, 2)), rng.normal(size=4))
    return (yield model.coef_), (yield model.losses_)


class InParts(solutions.MiniBatchRegressor):
    """Right as it stands. Each mistake replaces one part."""

    def start(self, p: int) -> Array:
        return np.zeros(p)

    def orders(self, n: int) -> list[Array]:
        rng = np.random.default_rng(self.seed)
        return [rng.permutation(n) for _ in range(self.epochs)]

    def move(self, gradients: Array, epoch: int) -> Array:
        return self.step / epoch * gradients.mean(axis=0)

    def fit(self, X: Array, y: Array) -> Any:
        w, losses = self.start(X.shape[1]), []
        for epoch, order in enumerate(self.orders(len(X)), 1):
            for batch in np.split(order, range(self.batch_size, len(X), self.batch_size)):
                w = w - self.move(2 * (X[batch] @ w - y[batch])[:, None] * X[batch], epoch)
            losses.append(np.mean((X @ w - y) ** 2))
        self.coef_, self.losses_ = w, np.array(losses)
        return self


@sgd.mistake
class HalfTheGradient(InParts):
    """The loss has no $\\tfrac12$ in it, so its gradient has a factor of 2."""

    def move(self, gradients: Array, epoch: int) -> Array:
        return super().move(gradients, epoch) / 2


@sgd.mistake
class NoDecay(InParts):
    """Your step stays the same. In epoch $k$ it is `step / k`."""

    def move(self, gradients: Array, epoch: int) -> Array:
        return super().move(gradients, 1)


@sgd.mistake
class FullBatchAssumed(InParts):
    """The last batch may be short. Divide by the number of rows that it really has."""

    def move(self, gradients: Array, epoch: int) -> Array:
        return self.step / epoch * gradients.sum(axis=0) / self.batch_size


@sgd.mistake
class OneShuffle(InParts):
    """Every epoch has the same order. Make the generator once, and shuffle in each epoch."""

    def orders(self, n: int) -> list[Array]:
        return super().orders(n)[:1] * self.epochs


@sgd.mistake
class CarriesOn(InParts):
    """A second `fit` continues from the earlier weights. Start from zero inside `fit`."""

    def start(self, p: int) -> Array:
        return getattr(self, "coef_", np.zeros(p))


@sgd.also_right
class ByExampleGradients(InParts):
    pass


@sgd.also_right
class ByShuffledCopies(solutions.MiniBatchRegressor):
    def fit(self, X: Array, y: Array) -> Any:
        rng, path = np.random.default_rng(self.seed), [np.zeros(X.shape[1])]
        for k in range(self.epochs):
            w, table = path[-1], np.column_stack([X, y])[rng.permutation(len(X))]
            while len(table):
                batch, table = table[: self.batch_size], table[self.batch_size :]
                w = w - 2 * self.step / (k + 1) * batch[:, :-1].T @ (batch @ [*w, -1]) / len(batch)
            path.append(w)
        self.coef_, self.losses_ = path[-1], np.mean((path[1:] @ X.T - y) ** 2, axis=1)
        return self
