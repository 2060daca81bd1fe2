from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import log_softmax, softmax
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.preprocessing import StandardScaler

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_2_classifier as solutions

from ._parts import after_scaling, require_probabilities
from ._simulator import CLEAN, NOISY, Quality, scanner

reader = Model(solutions.read_digits, seconds=100)
READ = """X, labels, X_new, labels_new = practice_scanner(scans, "{}")
P = np.asarray(read_digits(X, labels, X_new))
"""
LOSS = "-np.log(P[np.arange(700), labels_new].clip(1e-12)).mean()"
reader.example(
    "ten probabilities for each image, which sum to 1",
    READ.format("ordinary")
    + "P.shape == (700, 10) and P.min() >= 0 and abs(P.sum(1) - 1).max() < 1e-4",
)
reader.example(
    "a cross-entropy of at most 0.02 at the clean practice scanner, in much smaller units",
    READ.format("clean").replace("(X, labels, X_new)", "(X / 1000, labels, X_new / 1000)")
    + f"{LOSS} <= 0.02",
)
reader.example(
    "a cross-entropy of at most 1.87 at the noisy practice scanner",
    READ.format("noisy") + f"{LOSS} <= 1.87",
)
reader.example(
    "a cross-entropy of at most 0.1 at the clean practice scanner, if all new images have code 3",
    """
    X, labels, X_new, labels_new = practice_scanner(scans, "clean")
    P = np.asarray(read_digits(X, labels, X_new[labels_new == 3]))
    -np.log(P[:, 3].clip(1e-12)).mean() <= 0.1
    """,
)


def at_two_scanners(rng: Rng, quality: Quality) -> Script:
    rows = []
    for unit in rng.permutation([0.005, 40]):
        X, labels, X_new, truth = scanner(rng, quality, unit * rng.uniform(0.5, 2))
        P = yield construct(X, labels, X_new)
        require_probabilities(P)
        assert np.allclose(P.sum(axis=1), 1, atol=1e-4), "Each row must sum to 1."
        loss = -np.log(P[np.arange(len(P)), truth].clip(1e-12)).mean()
        rows.append((loss, np.mean(P.argmax(axis=1) == truth), P.max(axis=1).mean()))
    loss, accuracy, confidence = np.mean(rows, axis=0)
    told = f"Your accuracy is {accuracy:.0%}, and your mean confidence is {confidence:.0%}. "
    if np.ptp(rows, axis=0)[2] > 0.25:
        return loss, told + "Your confidence depends on the scanner's units. Standardise first."
    if accuracy < 0.25:
        return loss, told + "Learn from the rows that you are given, and put code k in column k."
    if confidence > accuracy:
        return loss, told + (
            "The model is overconfident. Choose a penalty or a temperature for each scanner, by "
            "the cross-entropy on held-out rows."
        )
    return loss, told + (
        "The model is not confident enough. Choose a penalty or a temperature for each scanner, "
        "by the cross-entropy on held-out rows, and try a wide range of values."
    )


@reader.scored(points=5, nothing_at=0.03, full_at=0.02)
def at_clean_scanners(rng: Rng) -> Script:
    """Cross-entropy on new images, at two hidden clean scanners."""
    return (yield from at_two_scanners(rng, CLEAN))


@reader.scored(points=5, nothing_at=2.0, full_at=1.87)
def at_noisy_scanners(rng: Rng) -> Script:
    """Cross-entropy on new images, at two hidden noisy scanners."""
    return (yield from at_two_scanners(rng, NOISY))


@reader.scored(points=2, nothing_at=0.5, full_at=0.1)
def on_one_digit(rng: Rng) -> Script:
    """Cross-entropy at a hidden clean scanner, when all the new images show the same digit."""
    X, labels, X_new, truth = scanner(rng, CLEAN, rng.uniform(5, 20))
    code = rng.integers(10)
    P = yield construct(X, labels, X_new[truth == code])
    require_probabilities(P)
    assert np.allclose(P.sum(axis=1), 1, atol=1e-4), "Each row must sum to 1."
    return np.log(1 / P[:, code].clip(1e-12)).mean(), (
        "If you meet the target for the other clean scanners, check that you take no statistics "
        "from `X_new`. The result for an image must not depend on the other new images."
    )


def softmax_at(X: Array, labels: Array, X_new: Array, penalty: float) -> Array:
    centre, sd = X.mean(axis=0), X.std(axis=0)
    W, b = solutions.train_softmax((X - centre) / sd, labels, penalty)
    return softmax((X_new - centre) / sd @ W.T + b, axis=1)


def looked_up(X: Array) -> Array:
    """The digit of the nearest of the 1,797 public images, once the units are taken out."""
    images, digits = load_digits(return_X_y=True)
    return digits[cdist(X - X.mean(axis=0), images - images.mean(axis=0), "cosine").argmin(axis=1)]


@reader.mistake
def tuned_on_training_rows(X: Array, labels: Array, X_new: Array) -> Any:
    """The training loss is always lowest for the weakest penalty. Choose on held-out rows."""
    return softmax_at(X, labels, X_new, 1e-8)


@reader.mistake
def default_softmax(X: Array, labels: Array, X_new: Array) -> Any:
    """The default penalty is too weak for a noisy scanner. Choose it on held-out rows."""
    return after_scaling(X, labels, X_new, LogisticRegression())


@reader.mistake(penalty=[0.003, 0.01, 0.1])
def fixed_penalty(X: Array, labels: Array, X_new: Array, penalty: float = 0.01) -> Any:
    """No single penalty is right for both kinds of scanner. Choose it inside your function."""
    return softmax_at(X, labels, X_new, penalty)


@reader.mistake
def scales_new_images_alone(X: Array, labels: Array, X_new: Array) -> Any:
    """The new images may not be typical. Standardise them with the statistics of `X`."""
    return solutions.read_digits(
        StandardScaler().fit_transform(X), labels, StandardScaler().fit_transform(X_new)
    )


@reader.mistake
def forest(X: Array, labels: Array, X_new: Array) -> Any:
    """The votes of a forest are not calibrated probabilities. Check them on held-out rows."""
    return RandomForestClassifier(10, random_state=0).fit(X, labels).predict_proba(X_new)


@reader.mistake
def unscaled(X: Array, labels: Array, X_new: Array) -> Any:
    """The effect of a penalty depends on the units of the scanner. Standardise first."""
    return LogisticRegression(max_iter=60).fit(X, labels).predict_proba(X_new)


@reader.mistake
def certain(X: Array, labels: Array, X_new: Array) -> Any:
    """You put all the probability on one class, so each error adds a lot to the cross-entropy."""
    return np.eye(10)[softmax_at(X, labels, X_new, 0.01).argmax(axis=1)]


@reader.mistake
def looks_up(X: Array, labels: Array, X_new: Array) -> Any:
    """The public images cannot help: each scanner has its own pixels and codes."""
    return 0.01 + 0.9 * np.eye(10)[looked_up(X_new)]


@reader.mistake
def looks_up_and_recodes(X: Array, labels: Array, X_new: Array) -> Any:
    """Matching the codes is not enough, because the pixels are mixed too. Learn from `X`."""
    counts = np.full((10, 10), 0.5)
    np.add.at(counts, (looked_up(X), labels), 1)
    return (counts / counts.sum(axis=1, keepdims=True))[looked_up(X_new)]


@reader.also_right
def library_search(X: Array, labels: Array, X_new: Array) -> Any:
    grid = {"C": [0.01, 0.1, 1, 10]}
    search = GridSearchCV(LogisticRegression(), grid, scoring="neg_log_loss", cv=3)
    return after_scaling(X, labels, X_new, search)


@reader.also_right
def discriminant_with_temperature(X: Array, labels: Array, X_new: Array) -> Any:
    model = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.2)
    Z = cross_val_predict(model, X, labels, cv=3, method="decision_function")
    T = minimize_scalar(
        lambda T: -log_softmax(Z / T, axis=1)[np.arange(len(Z)), labels].mean(), bounds=(1, 5)
    ).x
    return softmax(model.fit(X, labels).decision_function(X_new) / T, axis=1)
