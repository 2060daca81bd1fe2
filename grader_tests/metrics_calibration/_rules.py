"""What the fits of this assignment accept as close enough."""

import numpy as np
from scipy.special import log_softmax

from mlcourse.exercises import Array


def excess_loss(logits: Array, best_logits: Array) -> float:
    """How far a fit's mean cross-entropy lies above the best fit's.

    Since the loss is flat at the best fit, that equals the divergence between the two fits. This
    needs no labels, so the notebook can carry it without giving away the loss to minimise.
    """
    best, other = log_softmax(best_logits, axis=1), log_softmax(logits, axis=1)
    return float(np.sum(np.exp(best) * (best - other)) / len(best))
