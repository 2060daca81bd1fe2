"""What the mistakes and right forms of several exercises are built from."""

from typing import Any


def back_substitute(R: Any, c: Any) -> list[float]:
    w = [0.0] * len(c)
    for i in reversed(range(len(c))):
        w[i] = (c[i] - sum(R[i][j] * w[j] for j in range(i + 1, len(c)))) / R[i][i]
    return w
