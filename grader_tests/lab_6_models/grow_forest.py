from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from mlcourse.exercises import Array, Model, Rng, Script, Share, construct
from solutions import lab_6_models as solutions
from solutions.lab_6_models import best_question, grow_tree

from ._simulator import spectra

forest = Model(solutions.grow_forest, banned=["sklearn.ensemble"], seconds=60)
NOISE = "rows, labels = np.random.default_rng(0).normal(size=(600, 36)), np.arange(600) % 2\n"
forest.example(
    "bootstrap: on random labels, one tree gets 75% to 89% of the training rows right",
    NOISE
    + "0.75 < np.mean((np.array(grow_forest(rows, labels, rows, 1, 0)) > 0.5) == labels) < 0.89",
)
forest.example(
    "bootstrap: 15 trees often disagree, but their mean gets over 93% of the training rows right",
    NOISE
    + """shares = np.array(grow_forest(rows[:200], labels[:200], rows[:200], 15, 0))
not np.isin(shares, [0, 1]).all() and np.mean((shares > 0.5) == labels[:200]) > 0.93""",
)
forest.example(
    "the samples vary as samples with replacement do: this measure is above 0.94",
    NOISE
    + """twins = np.repeat(rows[:10], 2, axis=0) + 1e-4 * labels[:20, None]
trees = np.array([grow_forest(twins, labels[:20], twins, 1, seed) for seed in range(400)])
# A tree separates two almost equal rows only if both are in its sample. Count those pairs.
np.sum(trees[:, ::2] != trees[:, 1::2], axis=1).std() > 0.94""",
)
forest.example(
    "columns: one deep tree uses more than 14 of the 36 columns",
    NOISE
    + """moved = [np.where(np.arange(36) == j, -rows[:100], rows[:100]) for j in range(37)]
answers = np.reshape(grow_forest(rows, labels, np.vstack(moved), 1, 0), (37, 100))
np.any(answers != answers[-1], axis=1).sum() > 14""",
)
forest.example(
    "columns: if one column equals the label, fewer than 45 of 100 trees are perfect",
    NOISE
    + """rows[:, 20] = labels
trees = [grow_forest(rows[:40], labels[:40], rows[40:70], 1, seed) for seed in range(100)]
np.all((np.array(trees) > 0.5) == labels[40:70], axis=1).sum() < 45""",
)
forest.example(
    "the accuracy of 41 trees on the practice spectra is at least 0.915",
    """
    right = [(np.array(grow_forest(*s[:3], 41, 0)) > 0.5) == s[3] for s in load_flakes("spectra")]
    np.mean(right) >= 0.915
    """,
)


@forest.scored(points=4, nothing_at=0.83, full_at=0.915, simulated=True)
def on_hidden_spectra(rng: Rng) -> Script:
    """The accuracy of 41 trees on ten hidden data sets."""
    accuracies, unanimous = [], True
    for seed in range(10):
        X, y, X_new, y_new = spectra(rng)
        shares = yield construct(X, y, X_new, 41, seed)
        assert shares.min() >= 0 and shares.max() <= 1 + 1e-9, "Each share must be from 0 to 1."
        accuracies.append(np.mean((shares > 0.5) == y_new))
        unanimous &= bool(np.isin(shares, [0, 1]).all())
    accuracy = np.mean(accuracies)
    if unanimous:
        return accuracy, "Every share is 0 or 1. Are all your trees the same?"
    if accuracy < 0.7:
        return accuracy, "Does each row keep its own label in the bootstrap sample?"
    return accuracy, "Are your trees too similar? Give each question only a few columns."


@forest.scored(points=4, simulated=True)
def bootstrap_samples(rng: Rng) -> Script:
    """The mean of fully grown trees, each with its own bootstrap sample."""
    X, y = rng.normal(size=(600, 36)), rng.integers(0, 2, 600)
    # A tree knows the 63% of rows that are in its sample, and guesses half of the others.
    alone = np.mean(((yield construct(X, y, X, 1, 0)) > 0.5) == y)
    told = f"On random labels, one tree gets {alone:.0%} of the training rows right, not about 82%."
    if alone >= 0.89:
        return Share(0, f"{told} Do you grow `n_trees` trees, on rows drawn with replacement?")
    if alone <= 0.75:
        return Share(0, f"{told} Does it get $N$ rows with their labels, and no depth limit?")
    shares = yield construct(X[:200], y[:200], X[:200], 15, 0)
    if np.isin(shares, [0, 1]).all():
        return Share(0, "With 15 trees, every share is 0 or 1. Return the mean of different trees.")
    if np.mean((shares > 0.5) == y[:200]) <= 0.93:
        return Share(0, "Your trees are wrong on the same rows. Draw a new sample for each tree.")
    if (yield from variation_of_samples(rng)) <= 0.94:
        told = "The number of different rows varies too little between your trees' samples."
        return Share(0, f"{told} Draw $N$ rows with replacement, and use `seed`.")
    return Share(1)


@forest.scored(points=4, simulated=True)
def random_columns(rng: Rng) -> Script:
    """A few random columns for each question."""
    if (used := (yield from columns_used(rng))) <= 14:
        told = f"One tree on random labels uses only {used} of 36 columns."
        return Share(0, f"{told} Grow it fully, and draw new columns for each question.")
    if (perfect := (yield from perfect_trees(rng))) >= 45:
        told = f"When one of 36 columns equals the label, {perfect} of 100 trees are perfect."
        return Share(0, f"{told} So each question sees too many columns. Give it about 6.")
    return Share(1)


def variation_of_samples(rng: Rng) -> Script:
    """The standard deviation of the number of close pairs that a tree separates.

    It separates a pair only if it has both rows. Bootstrap samples give about 1.15, and a fixed
    number of different rows gives about 0.77.
    """
    y, counts = np.arange(20) % 2, []
    X = np.repeat(rng.normal(size=(10, 36)), 2, axis=0) + 1e-4 * y[:, None]
    for seed in range(400):
        shares = yield construct(X, y, X, 1, seed)
        counts.append(np.sum(shares[::2] != shares[1::2]))
    return np.std(counts)


def columns_used(rng: Rng) -> Script:
    """How many columns can change the predictions of one tree that has learnt random labels."""
    X, y = rng.normal(size=(600, 36)), rng.integers(0, 2, 600)
    moved = [np.where(np.arange(36) == j, -X[:100], X[:100]) for j in range(36)]
    answers = yield construct(X, y, np.vstack([X[:100], *moved]), 1, 0)
    return np.any(answers[100:].reshape(36, 100) != answers[:100], axis=1).sum()


def perfect_trees(rng: Rng) -> Script:
    """A tree is rarely perfect unless its root is offered the column that equals the label."""
    perfect, y = 0, np.arange(70) % 2
    for seed in range(100):
        X = rng.normal(size=(70, 36))
        X[:, rng.integers(36)] = y
        shares = yield construct(X[:40], y[:40], X[40:], 1, seed)
        perfect += int(np.all((shares > 0.5) == y[40:]))
    return perfect


def among(rng: Rng, count: int) -> Any:
    return lambda X, y: best_question(X, y, rng.permutation(X.shape[1])[:count])


def averaged(X: Array, y: Array, X_query: Array, samples: Any, ask: Any) -> Array:
    return np.mean([grow_tree(X[rows], y[rows], X_query, len(y), ask) for rows in samples], axis=0)


@forest.mistake
def one_tree_over_and_over(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """All your trees are the same. Create the random generator once, before the loop."""
    rng = np.random.default_rng(seed)
    return averaged(X, y, X_query, rng.integers(len(y), size=(1, len(y))), among(rng, 6))


@forest.mistake
def only_bagging(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """If every question sees every column, the trees are too similar. Give each question a few
    random columns.
    """
    samples = np.random.default_rng(seed).integers(len(y), size=(n_trees, len(y)))
    return averaged(X, y, X_query, samples, best_question)


@forest.mistake
def no_bootstrap(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """Each tree gets every row. Draw each tree's rows with replacement."""
    samples = [np.arange(len(y))] * n_trees
    return averaged(X, y, X_query, samples, among(np.random.default_rng(seed), 6))


@forest.mistake
def without_replacement(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """Each tree gets a fixed share of the rows. Draw $N$ rows with replacement instead."""
    rng = np.random.default_rng(seed)
    samples = [rng.choice(len(y), round(0.63 * len(y)), replace=False) for _ in range(n_trees)]
    return averaged(X, y, X_query, samples, among(rng, 6))


@forest.mistake
def columns_once(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """You draw the columns once for each tree. Draw them inside `ask`, for each question."""
    rng, answers = np.random.default_rng(seed), []
    for rows in rng.integers(len(y), size=(n_trees, len(y))):
        few = rng.permutation(X.shape[1])[:6]
        answers.append(grow_tree(X[rows][:, few], y[rows], X_query[:, few], len(y)))
    return np.mean(answers, axis=0)


@forest.mistake
def shallow_trees(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """Your trees have a depth limit. Grow each tree until each leaf has only one label."""
    rng = np.random.default_rng(seed)
    samples = rng.integers(len(y), size=(n_trees, len(y)))
    return np.mean([grow_tree(X[r], y[r], X_query, 4, among(rng, 6)) for r in samples], axis=0)


@forest.also_right
def fewer_columns(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    rng = np.random.default_rng(seed)
    return averaged(X, y, X_query, rng.choice(len(y), (n_trees, len(y))), among(rng, 4))


@forest.also_right
def library_trees(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    rng, votes = np.random.default_rng(seed), np.zeros(len(X_query))
    for number in range(n_trees):
        rows = rng.choice(len(y), len(y))
        tree = DecisionTreeClassifier(max_features="sqrt", random_state=number)
        votes += tree.fit(X[rows], y[rows]).predict(X_query)
    return votes / n_trees
