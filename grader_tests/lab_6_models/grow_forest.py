from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from mlcourse.exercises import Array, Model, Rng, Script, Share, construct
from solutions import lab_6_models as solutions
from solutions.lab_6_models import best_question, grow_tree, spectra

forest = Model(solutions.grow_forest, banned=["sklearn.ensemble"], seconds=30)
NOISE = "bands, coins = np.random.default_rng(0).normal(size=(600, 36)), np.arange(600) % 2\n"
forest.example(
    "one tree knows the rows of its bootstrap sample by heart, and not the others",
    NOISE + "0.7 < np.mean(grow_forest(bands, coins, bands, 1, 0) == coins) < 0.95",
)
forest.example(
    "one tree draws new columns for each question",
    NOISE
    + """moved = [np.where(np.arange(36) == j, -bands[:100], bands[:100]) for j in range(37)]
answers = np.reshape(grow_forest(bands, coins, np.vstack(moved), 1, 0), (37, 100))
np.any(answers != answers[-1], axis=1).sum() > 14""",
)
forest.example(
    "41 trees are right on more than 90% of the flakes, over four spectrometers",
    """
    right = [(np.array(grow_forest(*s[:3], 41, 0)) > 0.5) == s[3] for s in map(spectra, range(4))]
    np.mean(right) > 0.9
    """,
)


@forest.scored(points=12, simulated=True)
def on_hidden_spectra(rng: Rng) -> Script:
    """The accuracy of 41 trees at ten hidden spectrometers, and how one tree is grown."""
    accuracies, unanimous = [], True
    for seed in range(10):
        X, y, X_new, y_new = spectra(rng)
        shares = yield construct(X, y, X_new, 41, seed)
        assert shares.min() >= 0 and shares.max() <= 1 + 1e-9, "Each share must be from 0 to 1."
        accuracies.append(np.mean((shares > 0.5) == y_new))
        unanimous &= bool(np.isin(shares, [0, 1]).all())
    accuracy = np.mean(accuracies)
    share = float(np.interp(accuracy, [0.83, 0.915], [0, 1]))
    told = f"Your accuracy is {accuracy:.3f}. Points begin at 0.83, and are full at 0.915."
    if share < 1 and unanimous:
        told += " Every share is 0 or 1. Do your trees differ at all?"
    elif share < 1 and accuracy < 0.7:
        told += " Do the rows and their labels stay together in each sample?"
    elif share < 1:
        told += " Are your trees too much alike? Offer each question only a few columns."
    recalled, columns = yield from one_tree(rng)
    if recalled > 0.95:
        share, told = share / 2, f"{told} One tree knows every row, so it had no bootstrap sample."
    if columns <= 14:
        share, told = share / 2, f"{told} One tree used only {columns} of 36 columns."
    return Share(share, told)


def one_tree(rng: Rng) -> Script:
    """On random labels: the share of its rows that it recalls, and how many columns sway it."""
    X, y = rng.normal(size=(600, 36)), rng.integers(0, 2, 600)
    moved = [np.where(np.arange(36) == j, -X[:100], X[:100]) for j in range(36)]
    answers = yield construct(X, y, np.vstack([X, *moved]), 1, 0)
    swayed = np.any(answers[600:].reshape(36, 100) != answers[:100], axis=1)
    return np.mean((answers[:600] > 0.5) == y), swayed.sum()


def among(rng: Rng, count: int) -> Any:
    return lambda X, y: best_question(X, y, rng.permutation(X.shape[1])[:count])


def averaged(X: Array, y: Array, X_query: Array, samples: Any, ask: Any) -> Array:
    return np.mean([grow_tree(X[rows], y[rows], X_query, len(y), ask) for rows in samples], axis=0)


@forest.mistake
def one_tree_over_and_over(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """All your trees are the same. Make the generator once, outside the loop."""
    rng = np.random.default_rng(seed)
    return averaged(X, y, X_query, rng.integers(len(y), size=(1, len(y))), among(rng, 6))


@forest.mistake
def only_bagging(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """Offered every column, the trees all ask much the same. Offer each question a random few."""
    samples = np.random.default_rng(seed).integers(len(y), size=(n_trees, len(y)))
    return averaged(X, y, X_query, samples, best_question)


@forest.mistake
def no_bootstrap(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """Each tree sees every row. Draw its rows with replacement."""
    samples = [np.arange(len(y))] * n_trees
    return averaged(X, y, X_query, samples, among(np.random.default_rng(seed), 6))


@forest.mistake
def columns_once(X: Array, y: Array, X_query: Array, n_trees: int, seed: int) -> Array:
    """You draw the columns once for each tree. Draw them inside `ask`, for each question."""
    rng, answers = np.random.default_rng(seed), []
    for rows in rng.integers(len(y), size=(n_trees, len(y))):
        few = rng.permutation(X.shape[1])[:6]
        answers.append(grow_tree(X[rows][:, few], y[rows], X_query[:, few], len(y)))
    return np.mean(answers, axis=0)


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
