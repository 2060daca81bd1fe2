import matplotlib.pyplot as plt
import numpy as np


def plot_losses(train, valid):
    """Draw both losses as lines against the epoch, which counts from 1.

    Use a logarithmic y axis. Label the axes "epoch" and "loss", and add a legend with "training"
    and "validation".
    """
    epochs = np.arange(1, len(train) + 1)
    plt.figure(figsize=(5, 3))
    plt.semilogy(epochs, train, label="training", linewidth=2)
    plt.semilogy(epochs, valid, label="validation", alpha=0.8)
    plt.xlabel("epoch")
    plt.ylabel("loss")
    plt.legend()
