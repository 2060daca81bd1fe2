from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mlcourse.exercises import Array, Model, Rng, Script, Share, construct
from solutions import lab_6_models as solutions

from ._simulator import sorting_line

sorter = Model(solutions.sort_flakes, seconds=150)
sorter.example(
    "one label, 0 or 1, for each new flake",
    """
    flakes, labels, new_flakes, _ = load_flakes("lines")[0]
    np.isin(sort_flakes(flakes, labels, new_flakes[:5]), [0, 1])
    """,
)
sorter.example(
    "the mean accuracy at the 8 practice lines is at least 0.875",
    "np.mean([sort_flakes(*line[:3]) == line[3] for line in load_flakes('lines')]) >= 0.875",
)
sorter.example(
    "the accuracy is at least 0.7 when each batch of new flakes has only one label",
    """
    flakes, labels, new_flakes, truth = load_flakes("lines")[0]
    right = [np.equal(sort_flakes(flakes, labels, new_flakes[truth == k]), k) for k in (0, 1)]
    (right[0].mean() + right[1].mean()) / 2 >= 0.7
    """,
)
# For each kind of line: about what a well-chosen model reaches, and what to try.
ADVICE = [
    (0.90, "There, a weighted sum decides the label. Do you try a linear model on scaled columns?"),
    (0.95, "There, only a few columns matter. Do you try a model that is made of trees?"),
    (0.89, "There, the boundary is a smooth curve. Do you try a kernel on scaled columns?"),
    (0.92, "There, the flakes form small groups. Do you try a very local model on scaled columns?"),
]


@sorter.scored(points=20, nothing_at=0.83, full_at=0.875, simulated=True)
def at_hidden_lines(rng: Rng) -> Script:
    """Accuracy on new flakes at eight hidden lines."""
    by_kind = np.zeros(4)
    for number in rng.permutation(8):
        kind, common = divmod(number, 2)
        X, y, X_new, y_new = sorting_line(rng, kind, common)
        predicted = yield construct(X, y, X_new)
        assert np.isin(predicted, [0, 1]).all(), "Each prediction must be 0 or 1."
        by_kind[kind] += np.mean(predicted == y_new) / 2
    worst = np.argmax([within_reach for within_reach, _ in ADVICE] - by_kind)
    figures = ", ".join(f"{accuracy:.2f}" for accuracy in by_kind)
    return by_kind.mean(), (
        f"On kinds 0 to 3, your accuracies are {figures}. You lose most on kind {worst}. "
        f"{ADVICE[worst][1]} At each line, compare the candidates' accuracies on held-out rows."
    )


@sorter.scored(points=4, nothing_at=0.6, full_at=0.7, simulated=True)
def in_batches_of_one_label(rng: Rng) -> Script:
    """Accuracy at a line of kind 0, when each batch of new flakes has only one label."""
    X, y, X_new, y_new = sorting_line(rng, kind=0, common=int(rng.integers(2)))
    if len(np.unique((yield construct(X, y, X_new)))) == 1:
        return Share(0, "You give every flake the same label, even in a batch that has both.")
    accuracies = []
    for label in rng.permutation(2):
        predicted = yield construct(X, y, X_new[y_new == label])
        accuracies.append(np.mean(predicted == label))
    return np.mean(accuracies), (
        "Do you scale the new flakes with the means and standard deviations of the training "
        "flakes? Does one of your candidates fit a weighted sum?"
    )


def standardised(X: Array, y: Array, X_new: Array) -> tuple[Array, Array, Array]:
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), y, scaler.transform(X_new)


def usual_four() -> list[Any]:
    forest = RandomForestClassifier(12, max_features=0.4, random_state=0)
    return [LogisticRegression(), KNeighborsClassifier(), SVC(), forest]


def best_of(
    models: list[Any], X: Array, y: Array, X_new: Array, scoring: str = "accuracy"
) -> Array:
    best = max(models, key=lambda model: cross_val_score(model, X, y, cv=3, scoring=scoring).mean())
    return best.fit(X, y).predict(X_new)


@sorter.mistake
def always_a_forest(X: Array, y: Array, X_new: Array) -> Array:
    """At most of these lines, another model is better than a forest. Compare several families at
    each line.
    """
    return RandomForestClassifier(40, random_state=0).fit(X, y).predict(X_new)


@sorter.mistake
def always_an_svm(X: Array, y: Array, X_new: Array) -> Array:
    """No single model is good at every line. Compare several families at each line."""
    Z, y, Z_new = standardised(X, y, X_new)
    return SVC().fit(Z, y).predict(Z_new)


@sorter.mistake
def always_boosting(X: Array, y: Array, X_new: Array) -> Array:
    """Boosting is a good first model, but it also splits along the axes. At each line, compare it
    with models that make other assumptions.
    """
    return HistGradientBoostingClassifier(random_state=0).fit(X, y).predict(X_new)


@sorter.mistake
def always_linear(X: Array, y: Array, X_new: Array) -> Array:
    """A linear boundary is right for only one kind of line. Compare several families at each."""
    Z, y, Z_new = standardised(X, y, X_new)
    return LogisticRegression().fit(Z, y).predict(Z_new)


@sorter.mistake
def always_a_network(X: Array, y: Array, X_new: Array) -> Array:
    """With only 300 flakes, one flexible model cannot learn every kind of rule. Compare several
    families at each line.
    """
    Z, y, Z_new = standardised(X, y, X_new)
    return MLPClassifier(random_state=0).fit(Z, y).predict(Z_new)


@sorter.mistake
def equal_vote(X: Array, y: Array, X_new: Array) -> Array:
    """At each line, most of your models are bad, and they win an equal vote. Use held-out rows to
    find which model is good there.
    """
    Z, y, Z_new = standardised(X, y, X_new)
    votes = [model.fit(Z, y).predict(Z_new) for model in usual_four()]
    return (np.mean(votes, axis=0) > 0.5).astype(int)


@sorter.mistake
def by_training_accuracy(X: Array, y: Array, X_new: Array) -> Array:
    """A fully grown tree always wins on its own training rows. Compare on held-out rows."""
    return DecisionTreeClassifier(random_state=0).fit(X, y).predict(X_new)


@sorter.mistake
def unscaled(X: Array, y: Array, X_new: Array) -> Array:
    """In raw units, nearest neighbours and kernels use only the column with the largest values.
    Standardise the columns for them.
    """
    tree = DecisionTreeClassifier(max_depth=6, random_state=0)
    return best_of([LinearDiscriminantAnalysis(), KNeighborsClassifier(), SVC(), tree], X, y, X_new)


@sorter.mistake
def scaled_separately(X: Array, y: Array, X_new: Array) -> Array:
    """You standardise the new flakes with their own means and standard deviations. A batch may not
    be typical, so use those of the training flakes.
    """
    Z, Z_new = (StandardScaler().fit_transform(rows) for rows in (X, X_new))
    return best_of(usual_four(), Z, y, Z_new)


@sorter.mistake
def by_recall(X: Array, y: Array, X_new: Array) -> Array:
    """A model that always predicts 1 has perfect recall. The score is accuracy, so compare your
    candidates by accuracy.
    """
    return best_of([*usual_four(), SVC(gamma=3)], *standardised(X, y, X_new), scoring="recall")


@sorter.also_right
def the_usual_four(X: Array, y: Array, X_new: Array) -> Array:
    return best_of(usual_four(), *standardised(X, y, X_new))


@sorter.also_right
def with_boosting(X: Array, y: Array, X_new: Array) -> Array:
    boosting = HistGradientBoostingClassifier(max_iter=20, learning_rate=0.3, random_state=0)
    models = [boosting, LogisticRegression(), SVC(C=10), KNeighborsClassifier(3)]
    return best_of(models, *standardised(X, y, X_new))


@sorter.also_right
def weighted_vote(X: Array, y: Array, X_new: Array) -> Array:
    """Other families, and no single winner."""
    Z, y, Z_new = standardised(X, y, X_new)
    models = [
        LinearDiscriminantAnalysis(),
        QuadraticDiscriminantAnalysis(),
        KNeighborsClassifier(7, weights="distance"),
        DecisionTreeClassifier(min_samples_leaf=5, random_state=0),
    ]
    weights = [np.exp(40 * cross_val_score(model, Z, y, cv=3).mean()) for model in models]
    votes = [model.fit(Z, y).predict_proba(Z_new)[:, 1] for model in models]
    return (np.average(votes, axis=0, weights=weights) > 0.5).astype(int)
