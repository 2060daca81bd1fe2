import numpy as np

offsets = np.loadtxt("offsets.txt")


def corrected(x):
    """x times the gains in data/gains.txt, plus `offsets`. Tolerance: 1e-9."""
    return x * np.loadtxt("data/gains.txt") + offsets
