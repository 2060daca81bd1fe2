"""The simulated recycling plant. Students get flakes from it in a file, and never this code."""

from typing import TypeAlias

import numpy as np

from mlcourse.exercises import Array, Rng

# The training rows and their labels, then new rows and their labels.
Line: TypeAlias = tuple[Array, Array, Array, Array]
# The number of materials in each bale. Both ends are common, so a search that omits one shows.
MATERIALS = [2, 2, 2, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 8, 8, 8, 8, 8]
DIRTY_FLAKES = 5


def pilot_line(rng: Rng) -> Line:
    """Two stripes that are parallel to an axis, with 3% of the labels wrong."""
    X = rng.uniform(-1, 1, (2200, 2))
    y = (np.digitize(X[:, 0], [-0.5, 0, 0.5]) % 2 == 1) & (X[:, 1] > -0.7)
    y ^= rng.random(2200) < 0.03
    return X[:200], y[:200].astype(int), X[200:], y[200:].astype(int)


def spectra(rng: Rng) -> Line:
    """Each of 36 bands says a little about the label, and one says more than the others."""
    y = np.r_[rng.permutation(60) % 2, rng.integers(0, 2, 1000)]
    shift = rng.permutation(np.r_[2.0, np.full(35, 0.8)]) * rng.choice([-1, 1], 36)
    X = rng.normal(size=(1060, 36)) + np.outer(y - 0.5, shift)
    return X[:60], y[:60], X[60:], y[60:]


def sorting_line(rng: Rng, kind: int, common: int) -> Line:
    """A line of kind 0, 1, 2 or 3, with its own rule, columns and units.

    The label `common` has 60% of the flakes, so that recall or precision prefers a poor model.
    """
    n, width = 1800, rng.integers(16, 25)

    def rotated(Z: Array) -> Array:
        return Z @ np.linalg.qr(rng.normal(size=(Z.shape[1], Z.shape[1])))[0]

    if kind == 0:  # A weighted sum, in which a strong disturbance has to cancel.
        Z = rng.normal(size=(n, width))
        score = Z[:, 0]
        Z = rotated(Z * np.r_[np.ones(width - 8), np.full(8, 6.0)])
    elif kind == 1:  # Limits on two columns, among many that say nothing.
        Z = rng.uniform(-1, 1, (n, width))
        score = -np.max(abs(Z[:, :2] - rng.uniform(-0.1, 0.1, 2)), axis=1)
    elif kind == 2:  # A smooth saddle.
        Z = rng.normal(size=(n, 6))
        score = Z[:, 0] * Z[:, 1] + Z[:, 2] * Z[:, 3] + Z[:, 4] * Z[:, 5]
        Z = rotated(Z)
    else:  # Many small groups, each with a label of its own.
        group = rng.permutation(n) % 50
        Z = rng.normal(size=(50, 4))[group] + 0.22 * rng.normal(size=(n, 4))
        score = group.astype(float)
    y = (score > np.quantile(score, 0.4)) ^ (rng.random(n) < 0.02) ^ (common == 0)
    # The units always cover their whole range, so that no line forgives a lack of scaling.
    units = rng.permutation(np.geomspace(0.03, 3000, Z.shape[1])) * rng.uniform(1, 3)
    X = rng.permutation(Z, axis=1) * units
    return X[:300], y[:300].astype(int), X[300:], y[300:].astype(int)


def mixed_bale(rng: Rng, k: int) -> tuple[Array, Array]:
    """200 flakes of k materials in four columns, and the material of each."""
    layouts = rng.normal(size=(200, k, 4))
    layouts = (layouts - layouts.mean(axis=1, keepdims=True)) / layouts.std(axis=1, keepdims=True)
    gaps = np.linalg.norm(layouts[:, :, None] - layouts[:, None], axis=3) + 9 * np.eye(k)
    nearest = gaps.min(axis=(1, 2))
    material, noise = rng.permutation(200) % k, rng.normal(size=(200, 4))
    dirty = rng.choice(200, DIRTY_FLAKES, replace=False)
    noise[dirty] *= 5.2 / np.linalg.norm(noise[dirty], axis=1, keepdims=True)
    X = layouts[nearest.argmax()][material] + nearest.max() / 9 * noise
    return _in_raw_units(rng, X), material


def pure_bale(rng: Rng) -> tuple[Array, Array]:
    return _in_raw_units(rng, rng.normal(size=(200, 4))), np.zeros(200, int)


def _in_raw_units(rng: Rng, X: Array) -> Array:
    return (X + rng.uniform(3, 9, 4)) * rng.permutation([0.01, 0.3, 5, 200])
