from typing import Any

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_2_classifier as solutions

from ._parts import after_scaling, quadratic_risk, require_probabilities
from ._simulator import Clinic, WeakClinic

curved = Model(solutions.curved_risk, seconds=150)
curved.example(
    "one probability for each new person",
    """
    X, ill, X_new, _, _ = practice_clinic(records, 2)
    risk = curved_risk(X, ill, X_new)
    np.shape(risk) == (1000,) and 0 <= np.min(risk) <= np.max(risk) <= 1
    """,
)
curved.example(
    "a mean skill of at least 0.90 at clinics 1 to 3, for people with a high first marker",
    """
    skills = []
    for number in (1, 2, 3):
        X, ill, X_new, _, true_risk = practice_clinic(records, number)
        is_high = X_new[:, 0] > X[:, 0].mean()
        skills.append(skill(curved_risk(X, ill, X_new[is_high]), true_risk[is_high]))
    np.mean(skills) >= 0.9
    """,
)
curved.example(
    "a mean skill of at least 0.987 at clinics 4 and 5",
    """
    skills = []
    for number in (4, 5):
        X, ill, X_new, _, true_risk = practice_clinic(records, number)
        skills.append(skill(curved_risk(X, ill, X_new), true_risk))
    np.mean(skills) >= 0.987
    """,
)


@curved.scored(points=5, nothing_at=0.8, full_at=0.9, simulated=True)
def with_a_strong_test(rng: Rng) -> Script:
    """Skill for people with a high first marker, at six hidden clinics with a strong test."""
    skills, sd_ratios = [], []
    for _ in range(6):
        clinic = Clinic(rng)
        (X, ill), (X_new, _, true_risk) = clinic.study(0.5), clinic.people(4000, 0.5)
        # Choosing people by a marker changes their statistics, but not their true risks.
        is_high = X_new[:, 0] > X[:, 0].mean()
        risk = yield construct(X, ill, X_new[is_high])
        require_probabilities(risk)
        skills.append(solutions.skill(risk, true_risk[is_high]))
        sd_ratios.append(np.std(risk) / np.std(true_risk[is_high]))
    if np.isin(risk, [0, 1]).all():
        return np.mean(skills), "You return classes, but the score is for probabilities."
    if np.mean(skills) < -2:
        return np.mean(skills), (
            "That is much worse than a constant. Do you return the probability of being healthy?"
        )
    if np.mean(sd_ratios) < 0.9:
        return np.mean(skills), (
            "Your risks vary less than the true risks. Check that you standardise first, with the "
            "study's statistics, that the model can combine the two markers, and that the penalty "
            "is not too strong."
        )
    return np.mean(skills), (
        "Check that you standardise `X_new` with the statistics of `X`. If you do, your model "
        "probably overfits."
    )


@curved.scored(points=5, nothing_at=0.982, full_at=0.987, simulated=True)
def with_a_weak_test(rng: Rng) -> Script:
    """Skill for new people, at ten hidden clinics with a weak test."""
    skills = []
    for _ in range(10):
        clinic = WeakClinic(rng)
        (X, ill), (X_new, _, true_risk) = clinic.study(0.5), clinic.people(2000, 0.5)
        risk = yield construct(X, ill, X_new)
        require_probabilities(risk)
        skills.append(solutions.skill(risk, true_risk))
    return np.mean(skills), (
        "This target needs a model that can have the shape of the true risk, and that has few "
        "other parameters. Plot the study of clinic 4, and choose features that suit it."
    )


@curved.mistake
def scales_new_people_alone(X: Array, ill: Array, X_new: Array) -> Any:
    """The new people may not be typical. Standardise them with the statistics of the study."""
    Z, Z_new = (StandardScaler().fit_transform(rows) for rows in (X, X_new))
    return quadratic_risk(Z, ill, Z_new)


@curved.mistake
def default_network(X: Array, ill: Array, X_new: Array) -> Any:
    """A general network only approximates the true risk. A few suitable features do better."""
    return after_scaling(X, ill, X_new, MLPClassifier(random_state=0))[:, 1]


@curved.mistake
def straight(X: Array, ill: Array, X_new: Array) -> Any:
    """Ill people are on both sides of the healthy people, so no straight line separates them."""
    return after_scaling(X, ill, X_new, LogisticRegression())[:, 1]


@curved.mistake
def no_product(X: Array, ill: Array, X_new: Array) -> Any:
    """Squares alone give an ellipse that is parallel to the axes. Which feature can rotate it?"""
    Z, Z_new = ((rows - X.mean(axis=0)) / X.std(axis=0) for rows in (X, X_new))
    return after_scaling(np.c_[Z, Z**2], ill, np.c_[Z_new, Z_new**2], LogisticRegression())[:, 1]


@curved.mistake
def scales_too_late(X: Array, ill: Array, X_new: Array) -> Any:
    """Far from zero, $x^2$ is almost a linear function of $x$. Standardise before you square."""
    model = make_pipeline(PolynomialFeatures(2), StandardScaler(), LogisticRegression())
    return model.fit(X, ill).predict_proba(X_new)[:, 1]


@curved.mistake(neighbours=[1, 5])
def few_neighbours(X: Array, ill: Array, X_new: Array, neighbours: int = 5) -> Any:
    """A few neighbours give a very noisy probability. Compare models on held-out people."""
    return after_scaling(X, ill, X_new, KNeighborsClassifier(neighbours))[:, 1]


@curved.mistake
def default_boosting(X: Array, ill: Array, X_new: Array) -> Any:
    """Boosting with its default settings overfits these studies. The true risk is smooth."""
    return HistGradientBoostingClassifier(random_state=0).fit(X, ill).predict_proba(X_new)[:, 1]


@curved.mistake
def deep_forest(X: Array, ill: Array, X_new: Array) -> Any:
    """Trees with one person in each leaf give noisy probabilities. The true risk is smooth."""
    return RandomForestClassifier(20, random_state=0).fit(X, ill).predict_proba(X_new)[:, 1]


@curved.also_right
def two_gaussians(X: Array, ill: Array, X_new: Array) -> Any:
    return after_scaling(X, ill, X_new, QuadraticDiscriminantAnalysis())[:, 1]


@curved.also_right
def cubic_by_irls(X: Array, ill: Array, X_new: Array) -> Any:
    features = make_pipeline(StandardScaler(), PolynomialFeatures(3, include_bias=False)).fit(X)
    model = solutions.LogisticClassifier(1e-3).fit(features.transform(X), ill)
    return model.predict_proba(features.transform(X_new))[:, 1]
