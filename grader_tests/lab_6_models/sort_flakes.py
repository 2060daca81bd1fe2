from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_6_models as solutions
from solutions.lab_6_models import sorting_line

sorter = Model(solutions.sort_flakes, seconds=120)
for kind, least in enumerate([0.8, 0.85, 0.82, 0.8]):
    sorter.example(
        f"more than {least:.0%} right at a line of kind {kind}",
        f"""
        flakes, labels, fresh, answers = sorting_line(1, {kind})
        np.mean(sort_flakes(flakes, labels, fresh) == answers) > {least}
        """,
    )
# For each kind of line: about what a well-chosen model reaches, and what to try.
ADVICE = [
    (0.90, "Is a linear model among your candidates, with its columns scaled?"),
    (0.95, "Few of its columns matter. Is a tree or a forest among your candidates?"),
    (0.89, "Its boundary is a smooth curve. Is an SVM among your candidates, on scaled columns?"),
    (0.92, "Its rule is very local. Try few neighbours or a large gamma, on scaled columns."),
]


@sorter.scored(points=24, nothing_at=0.82, full_at=0.875, simulated=True)
def at_hidden_lines(rng: Rng) -> Script:
    """Accuracy on new flakes, at eight lines that you have not seen."""
    by_kind = np.zeros(4)
    for kind in rng.permutation(8) % 4:
        X, y, X_new, y_new = sorting_line(rng, kind)
        predicted = yield construct(X, y, X_new)
        assert np.isin(predicted, [0, 1]).all(), "Each prediction must be 0 or 1."
        by_kind[kind] += np.mean(predicted == y_new) / 2
    worst = np.argmax([within_reach for within_reach, _ in ADVICE] - by_kind)
    figures = ", ".join(f"{accuracy:.2f}" for accuracy in by_kind)
    return by_kind.mean(), (
        f"On kinds 0 to 3 you get {figures}. You lose most on kind {worst}. {ADVICE[worst][1]} "
        "Choose among them by held-out rows."
    )


def standardised(X: Array, y: Array, X_new: Array) -> tuple[Array, Array, Array]:
    scaler = StandardScaler().fit(X)
    return scaler.transform(X), y, scaler.transform(X_new)


def usual_four() -> list[Any]:
    forest = RandomForestClassifier(12, max_features=0.4, random_state=0)
    return [LogisticRegression(), KNeighborsClassifier(), SVC(), forest]


def best_of(models: list[Any], X: Array, y: Array, X_new: Array) -> Array:
    best = max(models, key=lambda model: cross_val_score(model, X, y, cv=3).mean())
    return best.fit(X, y).predict(X_new)


@sorter.mistake
def always_a_forest(X: Array, y: Array, X_new: Array) -> Array:
    """A forest is seldom bad, but at most of these lines another model is better. Compare."""
    return RandomForestClassifier(40, random_state=0).fit(X, y).predict(X_new)


@sorter.mistake
def always_an_svm(X: Array, y: Array, X_new: Array) -> Array:
    """No one model suits every line. Compare several families at each."""
    Z, y, Z_new = standardised(X, y, X_new)
    return SVC().fit(Z, y).predict(Z_new)


@sorter.mistake
def by_training_accuracy(X: Array, y: Array, X_new: Array) -> Array:
    """A full-grown tree always wins on the rows that it was fitted to. Hold some out."""
    return DecisionTreeClassifier(random_state=0).fit(X, y).predict(X_new)


@sorter.mistake
def unscaled(X: Array, y: Array, X_new: Array) -> Array:
    """In raw units, neighbours and kernels see only the largest column. Scale for them."""
    tree = DecisionTreeClassifier(max_depth=6, random_state=0)
    return best_of([LinearDiscriminantAnalysis(), KNeighborsClassifier(), SVC(), tree], X, y, X_new)


@sorter.also_right
def the_usual_four(X: Array, y: Array, X_new: Array) -> Array:
    return best_of(usual_four(), *standardised(X, y, X_new))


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
