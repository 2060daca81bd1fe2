import torch
from torch import nn


def loss_and_gradient(w, X, y):
    """The mean squared error of X @ w, and a dict with its gradient under "w". Tolerance: 1e-4.

    Banned: torch.nn.functional.mse_loss.
    """
    loss = ((X @ w - y) ** 2).mean()
    return loss, {"w": torch.autograd.grad(loss, w)[0]}


class Network(nn.Module):
    """A linear layer `hidden`, a ReLU and a linear layer `out`. Tolerance: 1e-4."""

    def __init__(self, inputs, width):
        """Make the layers. There is one output."""
        super().__init__()
        self.hidden = nn.Linear(inputs, width)
        self.out = nn.Linear(width, 1)

    def forward(self, X):
        """One number for each row."""
        return self.out(torch.relu(self.hidden(X)))[:, 0]


def trained(X, y):
    """A module that was trained to predict y from X. Full marks at a squared error of 0.1."""
    model = Network(X.shape[1], 16)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.05)
    for _ in range(150):
        optimiser.zero_grad()
        ((model(X) - y) ** 2).mean().backward()
        optimiser.step()
    return model


def penalty(weights):
    """The sum of the squares of the weights."""
    return (weights**2).sum()
