from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_2_classifier as solutions

from ._parts import after_scaling, quadratic_risk, require_decisions, require_probabilities
from ._simulator import Clinic

screen = Model(solutions.screen_town, seconds=80)
screen.example(
    "a probability and a decision for each person",
    """
    X, ill, X_town, _, _ = practice_clinic(records, 2, "town")
    risk, invited = screen_town(X, ill, X_town, 0.03, 50.0)
    is_valid = set(invited) <= {0, 1} and 0 <= np.min(risk) <= np.max(risk) <= 1
    np.shape(risk) == np.shape(invited) == (3000,) and is_valid
    """,
)
SCREENED = """
values = []
for number, prevalence, cost in [(1, 0.02, 25.0), (2, 0.03, 90.0), (3, 0.05, 5.0)]:
    X, ill, X_town, _, true_risk = practice_clinic(records, number, "town")
    risk, invited = screen_town(X, ill, X_town, prevalence, cost)
    values.append({})
"""
screen.example(
    "a mean relative error of at most 0.40 in the risks, in the three practice towns",
    SCREENED.format("np.mean(np.abs(risk - true_risk)) / prevalence") + "np.mean(values) <= 0.4",
)
screen.example(
    "a mean decision score of at least 0.85 in those towns, with three different costs",
    SCREENED.format("decision_score(invited, true_risk, 1, cost)") + "np.mean(values) >= 0.85",
)
# The share of the study that is ill, and the cost of inviting nobody over that of inviting all.
TOWNS = [(0.75, 0.25), (0.2, 0.5), (0.7, 1.1), (0.22, 1.6), (0.5, 2.4), (0.25, 3.0)]


def screened(rng: Rng) -> Script:
    found = []
    for share, ratio in rng.permutation(TOWNS):
        prevalence, clinic = rng.uniform(0.02, 0.05), Clinic(rng)
        cost = ratio * rng.uniform(0.9, 1.1) * (1 - prevalence) / prevalence
        (X, ill), (X_town, _, true) = clinic.study(share), clinic.people(4000, prevalence)
        risk, invited = yield construct(X, ill, X_town, prevalence, cost)
        found.append((risk, invited, true, prevalence, cost))
    return found


@screen.scored(points=6, nothing_at=0.6, full_at=0.4, simulated=True)
def risks(rng: Rng) -> Script:
    """The mean absolute error of your risks, divided by the prevalence, in six hidden towns."""
    rows = []
    for risk, _, true, prevalence, _ in (yield from screened(rng)):
        require_probabilities(risk)
        rows.append((np.mean(np.abs(risk - true)) / prevalence, risk.mean() / true.mean()))
    errors, ratios = np.transpose(rows)
    factor = np.exp(np.abs(np.log(ratios.clip(1e-3))).mean())
    if factor > 1.35:
        return errors.mean(), (
            f"Your mean risk is typically wrong by a factor of {factor:.2f}. "
            "Check that you replace each study's odds of illness by the town's, "
            "and that your model does not overfit."
        )
    return errors.mean(), (
        "Your mean risk is about right, but the risks of single people are not. Check your model "
        "of the study, and that you correct its odds and not its probabilities."
    )


@screen.scored(points=10, nothing_at=0.7, full_at=0.85, simulated=True)
def invitations(rng: Rng) -> Script:
    """The decision score, in six hidden towns with different costs."""
    rows = []
    for _, invited, true, _, cost in (yield from screened(rng)):
        require_decisions(invited)
        best = np.mean(true > 1 / (1 + cost))
        rows.append((solutions.decision_score(invited, true, 1, cost), cost, invited.mean(), best))
    _, cost, yours, best = min(rows)
    return np.mean(rows, axis=0)[0], (
        f"In your worst town, `cost` is {cost:.0f}. You invite {yours:.1%} of its people, and the "
        f"best rule invites {best:.1%}. Does your threshold depend on `cost`, and do you apply it "
        "to accurate risks for the town?"
    )


def moved(p: Array, share: float, prevalence: float) -> Array:
    return expit(logit(p) - logit(share) + logit(prevalence))


@screen.mistake
def risk_of_the_study(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """Those risks are for the study, where illness is much more common than in the town."""
    risk = quadratic_risk(X, ill, X_town)
    return risk, risk > 1 / (1 + cost)


@screen.mistake
def most_accurate(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """A threshold of 0.5 gives the best accuracy, but misses many ill people. Use `cost`."""
    risk = moved(quadratic_risk(X, ill, X_town), ill.mean(), prevalence)
    return risk, risk > 0.5


@screen.mistake
def home_threshold(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """A threshold of 1/26 is right only if a miss costs 25. Each town has its own `cost`."""
    risk = moved(quadratic_risk(X, ill, X_town), ill.mean(), prevalence)
    return risk, risk > 1 / 26


@screen.mistake
def as_for_spam(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """Here `cost` is the cost of a miss. If it rises, the threshold must fall."""
    risk = moved(quadratic_risk(X, ill, X_town), ill.mean(), prevalence)
    return risk, risk > cost / (1 + cost)


@screen.mistake
def takes_half_as_ill(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """You assume that half of the study is ill. Compute the study's odds from `ill`."""
    risk = moved(quadratic_risk(X, ill, X_town), 0.5, prevalence)
    return risk, risk > 1 / (1 + cost)


@screen.mistake
def straight(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """The correction is right, but a straight boundary cannot find the ill people."""
    risk = moved(after_scaling(X, ill, X_town, LogisticRegression())[:, 1], ill.mean(), prevalence)
    return risk, risk > 1 / (1 + cost)


@screen.mistake
def scales_the_probability(
    X: Array, ill: Array, X_town: Array, prevalence: float, cost: float
) -> Any:
    """You multiply the probability by a factor. Bayes' rule multiplies the odds."""
    risk = quadratic_risk(X, ill, X_town) * prevalence / ill.mean()
    return risk, risk > 1 / (1 + cost)


@screen.mistake
def default_boosting(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """The correction is right, but default boosting overfits the study, so its odds are noisy."""
    model = HistGradientBoostingClassifier(random_state=0).fit(X, ill)
    risk = moved(model.predict_proba(X_town)[:, 1], ill.mean(), prevalence)
    return risk, risk > 1 / (1 + cost)


@screen.also_right
def gaussians_with_priors(
    X: Array, ill: Array, X_town: Array, prevalence: float, cost: float
) -> Any:
    model = QuadraticDiscriminantAnalysis(priors=[1 - prevalence, prevalence])
    risk = after_scaling(X, ill, X_town, model)[:, 1]
    return risk, (cost * risk > 1 - risk).astype(int)


@screen.also_right
def by_class_weights(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    weights = {0: (1 - prevalence) / (1 - ill.mean()), 1: prevalence / ill.mean()}
    risk = quadratic_risk(X, ill, X_town, class_weight=weights, C=30)
    return risk, risk > 1 / (1 + cost)
