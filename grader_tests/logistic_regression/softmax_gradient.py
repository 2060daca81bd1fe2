import math

import numpy as np
import scipy.special
from scipy.special import logsumexp

from grader_tests._inputs import whole_numbers
from grader_tests.logistic_regression._inputs import signs
from mlcourse.exercises import Array, Calls, Exercise, Rng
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
    """You count the classes from the labels, but a class may be absent. Where else is $K$?"""
    return (scipy.special.softmax(X @ W.T, axis=1) - np.eye(max(labels) + 1)[labels]).T @ X / len(X)


@multiclass.mistake
def unshifted_logits(X: Array, labels: Array, W: Array) -> Array:
    """The exponentials overflow here just as they did in the softmax itself."""
    E = np.exp(X @ W.T)
    return (E / E.sum(axis=1, keepdims=True) - np.eye(len(W))[labels]).T @ X / len(X)


@multiclass.mistake(eps=[1e-7, 1e-9, 1e-12])
def clipped_softmax(X: Array, labels: Array, W: Array, eps: float = 1e-12) -> Array:
    """Clipping leaves a small error that a large input magnifies. No logarithm needs it here."""
    P = np.clip(scipy.special.softmax(X @ W.T, axis=1), eps, 1 - eps)
    return (P - np.eye(len(W))[labels]).T @ X / len(X)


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
