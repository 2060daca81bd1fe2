import math
from typing import Any

import numpy as np
import scipy.special
from scipy.special import expit, logsumexp

from grader_tests._agreement import agrees
from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import signs
from mlcourse.exercises import Array, Calls, Exercise, Rng, Script, construct
from solutions import logistic_regression as solutions

multiclass = Exercise(solutions.softmax_gradient)
multiclass.example(
    "two rows, three classes",
    """
    X, W = np.array([[1.0, 2.0], [-1.0, 1.0]]), np.array([[0.1, 0.0], [0.0, 0.3], [-0.2, 0.1]])
    softmax_gradient(X, np.array([1, 0]), W)
    """,
)


@multiclass.case(points=4.2)
def class_counts(rng: Rng) -> Calls:
    """Two classes and more, with one row, one column or many."""
    for n, d, k in [(3, 2, 3), (3, 3, 3), (4, 1, 2), (60, 5, 7)]:
        yield rng.normal(size=(n, d)), rng.permutation(np.arange(n) % k), rng.normal(size=(k, d))
    yield (
        whole_numbers(rng, 4, 2, high=3),
        rng.permutation([0, 1, 2, 2]),
        whole_numbers(rng, 3, 2, high=3),
    )


@multiclass.corner(points=0.9)
def absent_classes(rng: Rng) -> Calls:
    """Classes that no example belongs to."""
    for labels in ([0, 1, 0], [3, 1, 3], [2]):
        yield rng.normal(size=(len(labels), 2)), np.array(labels), rng.normal(size=(4, 2))


@multiclass.corner(points=0.9)
def huge_logits(rng: Rng) -> Calls:
    """Logits in the thousands."""
    X = np.column_stack([signs(rng, 4), rng.normal(size=4)])
    for levels in ([9000, 9000, 9000], [5000, -5000, 0]):
        yield X, rng.permutation([0, 1, 2, 0]), np.column_stack([levels, rng.normal(size=3)])
    yield np.array([[1e5]]), np.array([0]), rng.uniform(0.01, 0.1, (2, 1)) * [[1], [-1]]


@multiclass.mistake
def summed_over_rows(X: Array, labels: Array, W: Array) -> Array:
    """Your gradient grows with the number of rows. Is the loss a sum or a mean?"""
    return (scipy.special.softmax(X @ W.T, axis=1) - np.eye(len(W))[labels]).T @ X


@multiclass.mistake
def classes_from_labels(X: Array, labels: Array, W: Array) -> Array:
    """You count the classes from the labels, but a class may be absent. Which other argument gives
    $K$?
    """
    return (scipy.special.softmax(X @ W.T, axis=1) - np.eye(max(labels) + 1)[labels]).T @ X / len(X)


@multiclass.mistake
def unshifted_logits(X: Array, labels: Array, W: Array) -> Array:
    """The exponentials overflow here for the same reason as in the softmax itself."""
    E = np.exp(X @ W.T)
    return (E / E.sum(axis=1, keepdims=True) - np.eye(len(W))[labels]).T @ X / len(X)


@multiclass.mistake(eps=[1e-7, 1e-9, 1e-12])
def clipped_softmax(X: Array, labels: Array, W: Array, eps: float = 1e-12) -> Array:
    """Clipping adds a small error, and a large input multiplies that error. There is no logarithm
    here, so no clipping is needed.
    """
    P = np.clip(scipy.special.softmax(X @ W.T, axis=1), eps, 1 - eps)
    return (P - np.eye(len(W))[labels]).T @ X / len(X)


@multiclass.mistake
def one_sigmoid_per_class(X: Array, labels: Array, W: Array) -> Any:
    """You apply a separate sigmoid to each logit. The softmax makes the probabilities of the
    classes sum to one.
    """
    return (expit(X @ W.T) - np.eye(len(W))[labels]).T @ X / len(X)


@multiclass.mistake
def normalised_over_examples(X: Array, labels: Array, W: Array) -> Any:
    """Your softmax normalises over the examples. It should normalise over the classes of each
    example.
    """
    return (scipy.special.softmax(X @ W.T, axis=0) - np.eye(len(W))[labels]).T @ X / len(X)


@multiclass.mistake
def true_class_only(X: Array, labels: Array, W: Array) -> Any:
    """Each example contributes only to the row of its true class. The other logits also change the
    loss, through the denominator of the softmax.
    """
    truth = np.eye(len(W))[labels]
    return (truth * (scipy.special.softmax(X @ W.T, axis=1) - 1)).T @ X / len(X)


@multiclass.mistake
def class_number_subtracted(X: Array, labels: Array, W: Array) -> Any:
    """You subtract the class number from every probability. A label only says in which column to
    subtract 1.
    """
    return (scipy.special.softmax(X @ W.T, axis=1) - labels[:, None]).T @ X / len(X)


@multiclass.mistake
def slope_of_softmax_kept(X: Array, labels: Array, W: Array) -> Any:
    """You also multiply by $p(1-p)$. For the cross-entropy, the slope of the softmax cancels."""
    P = scipy.special.softmax(X @ W.T, axis=1)
    return ((P - np.eye(len(W))[labels]) * P * (1 - P)).T @ X / len(X)


@multiclass.mistake
def logits_as_probabilities(X: Array, labels: Array, W: Array) -> Any:
    """You subtract the labels from the logits. Turn the logits into probabilities first."""
    return (X @ W.T - np.eye(len(W))[labels]).T @ X / len(X)


@multiclass.probe
def rows_cancel(rng: Rng) -> Script:
    """The rows of your gradient do not sum to zero. For each example, the probabilities sum to 1
    over the classes, and 1 is subtracted only for the true class.
    """
    result = yield construct(rng.normal(size=(5, 2)), np.arange(5) % 3, rng.normal(size=(3, 2)))
    return np.allclose(result.sum(axis=0), 0, atol=1e-6)


@multiclass.probe
def mean_over_examples(rng: Rng) -> Script:
    """Your gradient for two groups of examples of equal size is not the mean of your gradients for
    each group. Every example has the weight $1/N$, whatever its class.
    """
    X, labels, W = (
        rng.normal(size=(8, 2)),
        np.array([0, 1, 2, 0, 0, 1, 2, 1]),
        rng.normal(size=(3, 2)),
    )
    first, second = (yield construct(X[:4], labels[:4], W)), (yield construct(X[4:], labels[4:], W))
    return np.allclose((yield construct(X, labels, W)), (first + second) / 2)


@multiclass.probe
def is_the_slope_of_the_loss(rng: Rng) -> Script:
    """Your result is not the gradient of the mean cross-entropy. The slope with respect to a logit
    compares the softmax probability of that class with its one-hot label. The chain rule then
    connects each logit to its row of `W`.
    """
    X, W = rng.normal(size=(5, 2)), rng.normal(size=(3, 2))
    return (yield from agrees(solutions.softmax_gradient, X, np.arange(5) % 3, W))


@multiclass.also_right
def with_one_hot(X: Array, labels: Array, W: Array) -> Array:
    errors = scipy.special.softmax(W @ X.T, axis=0) - np.eye(len(W))[:, labels]
    return errors @ X / len(X)


@multiclass.also_right
def multiclass_by_loop(X: Array, labels: Array, W: Array) -> Array:
    total = np.zeros(W.shape)
    for row, label in zip(X, labels, strict=True):
        for k, score in enumerate(W @ row):
            total[k] += (math.exp(score - logsumexp(W @ row)) - (k == label)) * row
    return total / len(X)
