import numpy as np
import torch
from torch import nn

from mlcourse.exercises import Exercise, Model, Variable, apply, construct
from solutions import networks as solutions


def normal(rng, *shape):
    return torch.tensor(rng.normal(size=shape), dtype=torch.float32)


gradient = Exercise(
    solutions.loss_and_gradient, rtol=1e-4, atol=1e-6, banned=["torch.nn.functional.mse_loss"]
)
gradient.example(
    "one weight",
    "loss_and_gradient(torch.ones(1, requires_grad=True), torch.ones(2, 1), torch.zeros(2))",
)


@gradient.case(points=4)
def small_tables(rng):
    """Small tables."""
    for n in (3, 5, 8):
        table = normal(rng, n, 3)
        yield normal(rng, 2).requires_grad_(), table[:, :2], table[:, 2]


@gradient.mistake
def summed(w, X, y):
    """Take the mean, not the sum."""
    return ((X @ w - y) ** 2).sum(), {"w": 2 * X.T @ (X @ w - y)}


@gradient.mistake
def halved(w, X, y):
    """The derivative of a square has a factor 2."""
    return ((X @ w - y) ** 2).mean(), {"w": X.T @ (X @ w - y) / len(y)}


@gradient.mistake
def absolute(w, X, y):
    """Square the errors."""
    loss = (X @ w - y).abs().mean()
    return loss, {"w": torch.autograd.grad(loss, w)[0]}


@gradient.also_right
def by_backward(w, X, y):
    (loss := (y - X @ w).square().sum() / len(y)).backward()
    return loss.item(), {"w": w.grad}


@gradient.also_right
def by_hand(w, X, y):
    errors = (X.double() @ w.double() - y).detach().numpy()
    return np.mean(errors**2), {"w": 2 * errors @ X.numpy() / len(y)}


network = Model(solutions.Network, rtol=1e-4, atol=1e-6)
network.example("one number for each row", "Network(3, 4)(torch.ones(5, 3)).shape")


def slopes(model, X):
    return torch.autograd.grad(model(X).sum(), list(model.parameters()))


@network.case(points=5)
def with_given_weights(rng):
    """Predictions, parameters and gradients, for given weights."""
    shapes = {"hidden.weight": (3, 2), "hidden.bias": (3,), "out.weight": (1, 3), "out.bias": (1,)}
    weights, X = {name: normal(rng, *shape) for name, shape in shapes.items()}, normal(rng, 6, 2)
    model = yield construct(2, 3)
    yield model.load_state_dict(weights)
    return (yield model(X)), (yield model.parameters()), (yield apply(slopes, model, X))


@network.mistake
class Linear(solutions.Network):
    """Without the ReLU, the network is linear."""

    def forward(self, X):
        return self.out(self.hidden(X))[:, 0]


@network.mistake
class Column(solutions.Network):
    """Return a 1-D tensor."""

    def forward(self, X):
        return self.out(torch.relu(self.hidden(X)))


@network.also_right
class Clamped(solutions.Network):
    def forward(self, X):
        return self.hidden(X).clamp(min=0) @ self.out.weight[0] + self.out.bias


training = Model(solutions.trained, seconds=30)
training.example("its shape", "trained(torch.ones(4, 2), torch.ones(4))(torch.ones(3, 2)).shape")


@training.scored(points=6, nothing_at=0.25, full_at=0.1)
def on_new_rows(rng):
    """The squared error on new rows."""
    X, X_new = normal(rng, 200, 2), normal(rng, 300, 2)
    model = yield construct(X, X[:, 0].abs())
    return np.mean(((yield model(X_new)) - X_new[:, 0].abs().numpy()) ** 2)


@training.mistake
def untrained(X, y):
    """Train it."""
    model = nn.Sequential(nn.Linear(2, 1), nn.Flatten(0))
    nn.init.ones_(model[0].weight), nn.init.zeros_(model[0].bias)
    return model


@training.mistake
def mean_alone(X, y):
    """Use the inputs."""
    return lambda X_new: y.mean().expand(len(X_new))


@training.also_right
def nearest(X, y):
    return lambda X_new: y[torch.cdist(X_new, X).argmin(dim=1)]


penalty = Variable(solutions.penalty, points=1, rtol=1e-4)


@penalty.mistake
def length(weights):
    """Do not take the root."""
    return weights.norm()
