"""How a plot is graded. Each file in this folder declares one exercise."""

import matplotlib.pyplot as plt
import numpy as np

from mlcourse.authoring.starter import solutions
from mlcourse.exercises import Array, Calls, Plot, Rng

# It is compared with the reference's plot by these three aspects, and not by its pixels.
plot_losses = Plot(solutions.plot_losses, data=6, scales=2, labels=2, words=["epoch", "loss"])


# A case yields arguments, smallest first, from a secret seed.
@plot_losses.case
def falling(rng: Rng) -> Calls:
    for n in (4, 20):
        yield np.exp(-rng.uniform(0.3, 1, n).cumsum())


# A mistake must lose marks. Its docstring is the hint for a student who makes it.
@plot_losses.mistake
def from_zero(losses: Array) -> None:
    """The first epoch is number 1."""
    plt.semilogy(losses)
    plt.gca().set(xlabel="epoch", ylabel="loss")
