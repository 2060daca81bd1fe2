from typing import Any

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_2_classifier as solutions

from ._parts import after_scaling, require_probabilities

curved = Model(solutions.curved_risk, seconds=50)
TRIED = "X, ill, X_new, _, true_risk = clinic(1, people=2000)\nrisk = curved_risk(X, ill, X_new)\n"
curved.example(
    "one probability for each new person",
    TRIED + "np.shape(risk) == (2000,) and 0 <= np.min(risk) <= np.max(risk) <= 1",
)
curved.example("a skill above 0.8 at another clinic", TRIED + "skill(risk, true_risk) > 0.8")


@curved.scored(points=10, nothing_at=0.5, full_at=0.85, simulated=True)
def at_other_clinics(rng: Rng) -> Script:
    """Skill on new people, at six clinics that you have not seen."""
    skills, spreads = [], []
    for _ in range(6):
        X, ill, X_new, _, true_risk = solutions.clinic(rng, people=2000)
        risk = yield construct(X, ill, X_new)
        require_probabilities(risk)
        skills.append(solutions.skill(risk, true_risk))
        spreads.append(np.std(risk) / np.std(true_risk))
    if np.isin(risk, [0, 1]).all():
        return np.mean(skills), "You return classes, and the score is for probabilities."
    if np.mean(skills) < -1:
        return np.mean(skills), "That is far worse than a constant. Is it the chance of being well?"
    if np.mean(spreads) < 0.9:
        return np.mean(skills), (
            "Your risks vary less than the true ones. Scale first, give the model a way to "
            "compare the two markers, and see that the penalty is not too strong."
        )
    return np.mean(skills), "Your risks follow the study's noise. Try a simpler or smoother model."


@curved.mistake
def straight(X: Array, ill: Array, X_new: Array) -> Any:
    """The ill lie on both sides of the well, so no straight line can part them."""
    return after_scaling(X, ill, X_new, LogisticRegression())[:, 1]


@curved.mistake
def no_product(X: Array, ill: Array, X_new: Array) -> Any:
    """Squares alone give an ellipse that lies along the axes. Which feature would tilt it?"""
    Z, Z_new = ((rows - X.mean(axis=0)) / X.std(axis=0) for rows in (X, X_new))
    return after_scaling(np.c_[Z, Z**2], ill, np.c_[Z_new, Z_new**2], LogisticRegression())[:, 1]


@curved.mistake
def scales_too_late(X: Array, ill: Array, X_new: Array) -> Any:
    """Far from zero, $x^2$ is nearly a copy of $x$, and the penalty wins. Scale, then square."""
    model = make_pipeline(PolynomialFeatures(2), StandardScaler(), LogisticRegression())
    return model.fit(X, ill).predict_proba(X_new)[:, 1]


@curved.mistake
def by_heart(X: Array, ill: Array, X_new: Array) -> Any:
    """One neighbour is perfect on the study, and only there. Choose on held-out people."""
    return after_scaling(X, ill, X_new, KNeighborsClassifier(1))[:, 1]


@curved.also_right
def two_gaussians(X: Array, ill: Array, X_new: Array) -> Any:
    return after_scaling(X, ill, X_new, QuadraticDiscriminantAnalysis())[:, 1]


@curved.also_right
def cubic_by_irls(X: Array, ill: Array, X_new: Array) -> Any:
    features = make_pipeline(StandardScaler(), PolynomialFeatures(3, include_bias=False)).fit(X)
    model = solutions.LogisticClassifier(1e-3).fit(features.transform(X), ill)
    return model.predict_proba(features.transform(X_new))[:, 1]
