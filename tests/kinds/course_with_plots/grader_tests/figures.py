import matplotlib.pyplot as plt
import numpy as np

from mlcourse.exercises import Plot
from solutions import figures as solutions

losses = Plot(
    solutions.plot_losses,
    data=3,
    scales=1,
    labels=2,
    words=[["epoch", "step"], "loss", "train", "valid"],
)


@losses.case
def falling(rng):
    for n in (4, 9):
        train = np.exp(-rng.uniform(0.3, 1, n).cumsum())
        yield train, train + rng.uniform(0.05, 0.2, n)


@losses.mistake
def from_zero(train, valid):
    """The first epoch is number 1."""
    plt.semilogy(train, label="training")
    plt.semilogy(valid, label="validation")
    plt.gca().set(xlabel="epoch", ylabel="loss")
    plt.legend()


@losses.mistake
def linear(train, valid):
    """Small losses cannot be told apart on a linear axis."""
    plt.plot(np.arange(len(train)) + 1, np.c_[train, valid], label=["training", "validation"])
    plt.gca().set(xlabel="epoch", ylabel="loss")
    plt.legend()


@losses.also_right
def on_axes(train, valid):
    figure, axes = plt.subplots()
    axes.plot(range(1, len(train) + 1), np.c_[valid, train], "o--")
    axes.set(yscale="log", xlabel="Step", ylabel="Mean loss")
    axes.legend(["Valid.", "Train"])
    return figure
