from typing import Any

import numpy as np

from mlcourse.exercises import Array, Calls, Exercise, Rng
from solutions import lab_6_models as solutions
from solutions.lab_6_models import best_question

tree = Exercise(solutions.grow_tree, banned=["sklearn", "statsmodels", "seaborn"])
tree.example(
    "a tree of depth 3 on the pilot line",
    """
    flakes, labels, new_flakes, _ = load_flakes("pilot")[0]
    grow_tree(flakes, labels, new_flakes[:6], 3)
    """,
)


def halve_the_last(X: Array, y: Array) -> Any:
    """Its threshold is a training value, so it shows which way such a row goes."""
    values = np.unique(X[:, -1])
    return (X.shape[1] - 1, values[(len(values) - 1) // 2]) if len(values) > 1 else None


def labels(rng: Rng, n: int) -> Array:
    return rng.permutation(n) % 2


@tree.case(points=7)
def several_depths(rng: Rng) -> Calls:
    """Shallow and deep trees, with the default `ask`."""
    for n, width, depth, queries in (10, 1, 2, 6), (10, 2, 1, 4), (40, 2, 3, 12), (90, 4, 30, 50):
        yield rng.normal(size=(n, width)), labels(rng, n), rng.normal(size=(queries, width)), depth


@tree.case(points=3)
def other_questions(rng: Rng) -> Calls:
    """Another `ask`, and queries that lie exactly on its thresholds."""
    for n, depth in (9, 2), (30, 3):
        X = rng.normal(size=(n, 2))
        yield X, labels(rng, n), X.copy(), depth, halve_the_last


@tree.corner(points=2)
def nothing_to_ask(rng: Rng) -> Calls:
    """Depth 0, and equal rows of integers whose labels differ."""
    yield rng.normal(size=(5, 2)), labels(rng, 5), rng.normal(size=(2, 2)), 0
    for n in (12, 40):
        yield rng.integers(0, 2, (n, 2)), labels(rng, n), rng.integers(0, 2, (5, 2)), 9


def grown(X: Array, y: Array, depth: int, ask: Any, below: Any = None) -> Any:
    """A leaf's share, or (column, threshold, left, right). `below` asks under the root."""
    if depth == 0 or len(set(y)) == 1 or not (question := ask(X, y)):
        return y.mean()
    left = X[:, question[0]] <= question[1]
    return *question, *(grown(X[side], y[side], depth - 1, below or ask) for side in (left, ~left))


def walked(root: Any, X_query: Array, goes_left: Any = np.less_equal) -> Array:
    def answer(node: Any, row: Array) -> float:
        while isinstance(node, tuple):
            node = node[2] if goes_left(row[node[0]], node[1]) else node[3]
        return node

    return np.array([answer(root, row) for row in X_query])


@tree.mistake
def one_too_deep(X: Array, y: Array, X_query: Array, depth: int, ask: Any = best_question) -> Any:
    """Your tree is one level too deep. A tree of depth 0 is a single leaf."""
    return walked(grown(X, y, depth + 1, ask), X_query)


@tree.mistake
def votes(X: Array, y: Array, X_query: Array, depth: int, ask: Any = best_question) -> Any:
    """Return the share of 1s in the leaf, and not its most common label."""
    return walked(grown(X, y, depth, ask), X_query).round()


@tree.mistake
def forgets_ask(X: Array, y: Array, X_query: Array, depth: int, ask: Any = best_question) -> Any:
    """Only your root uses `ask`. Pass `ask` to both recursive calls."""
    return walked(grown(X, y, depth, ask, best_question), X_query)


@tree.mistake
def strictly_less(X: Array, y: Array, X_query: Array, depth: int, ask: Any = best_question) -> Any:
    """A query that equals the threshold goes left."""
    return walked(grown(X, y, depth, ask), X_query, np.less)


@tree.also_right
def by_nodes(X: Array, y: Array, X_query: Array, depth: int, ask: Any = best_question) -> Any:
    return walked(grown(X, y, depth, ask), X_query)


@tree.also_right
def query_by_query(X: Array, y: Array, X_query: Array, depth: int, ask: Any = best_question) -> Any:
    """A node is grown when the first query reaches it."""

    def node(X: Array, y: Array, level: int) -> Any:
        question = ask(X, y) if level < depth and y.std() > 0 else None
        return X, y, question, {}

    root, shares = node(X, y, 0), []
    for row in X_query:
        (rows, labels, question, sides), level = root, 0
        while question:
            (column, threshold), level = question, level + 1
            if (is_left := row[column] <= threshold) not in sides:
                same = (rows[:, column] <= threshold) == is_left
                sides[is_left] = node(rows[same], labels[same], level)
            rows, labels, question, sides = sides[is_left]
        shares.append(labels.mean())
    return shares
