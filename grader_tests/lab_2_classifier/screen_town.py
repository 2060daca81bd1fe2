from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_2_classifier as solutions

from ._parts import after_scaling, quadratic_risk, require_decisions, require_probabilities
from ._simulator import Clinic, WeakClinic

screen = Model(solutions.screen_town, seconds=240)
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
for number, prevalence, cost in {}:
    X, ill, X_town, _, true_risk = practice_clinic(records, number, "town")
    risk, invited = screen_town(X, ill, X_town, prevalence, cost)
    values.append({})
"""
STRONG = [(1, 0.02, 25.0), (2, 0.03, 90.0), (3, 0.05, 5.0)]
ERROR = "np.mean(np.abs(risk - true_risk)) / prevalence"
screen.example(
    "a mean relative error of at most 0.40 in the risks, in towns 1 to 3",
    SCREENED.format(STRONG, ERROR) + "np.mean(values) <= 0.4",
)
screen.example(
    "a mean relative error of at most 0.13 in the risks, in towns 4 and 5",
    SCREENED.format([(4, 0.02, 25.0), (5, 0.04, 25.0)], ERROR) + "np.mean(values) <= 0.13",
)
screen.example(
    "a mean decision score of at least 0.82 in towns 1 to 3, with four different costs",
    SCREENED.format([*STRONG, (1, 0.02, 1.0)], "decision_score(invited, true_risk, 1, cost)")
    + "np.mean(values) >= 0.82",
)
# The share of the study that is ill, and the cost of inviting nobody over that of inviting all.
TOWNS = [(0.75, 0.25), (0.2, 0.5), (0.7, 1.1), (0.22, 1.6), (0.5, 2.4), (0.25, 3.0)]
# Here a miss costs 1. A threshold that is only right for a large cost, such as 1 / cost, fails.
EQUAL_COSTS = [(0.3, 0.0), (0.65, 0.0)]
WEAK_TOWNS = [(share, 1.0) for share in np.linspace(0.25, 0.7, 12)]


def screened(rng: Rng, kind: type[Clinic], towns: list[tuple[float, float]]) -> Script:
    found = []
    for share, ratio in rng.permutation(towns):
        prevalence, clinic = rng.uniform(0.02, 0.05), kind(rng)
        cost = max(1.0, ratio * rng.uniform(0.9, 1.1) * (1 - prevalence) / prevalence)
        (X, ill), (X_town, _, true) = clinic.study(share), clinic.people(4000, prevalence)
        risk, invited = yield construct(X, ill, X_town, prevalence, cost)
        found.append((risk, invited, true, prevalence, cost))
    return found


def error_of_risks(found: list[Any]) -> tuple[float, str]:
    rows = []
    for risk, _, true, prevalence, _ in found:
        require_probabilities(risk)
        rows.append((np.mean(np.abs(risk - true)) / prevalence, risk.mean() / true.mean()))
    errors, ratios = np.transpose(rows)
    factor = np.exp(np.abs(np.log(ratios.clip(1e-3))).mean())
    if factor > 1.25:
        return errors.mean(), (
            f"Your mean risk is typically wrong by a factor of {factor:.2f}. "
            "Check that you replace each study's odds of illness by the town's, "
            "and that your model does not overfit."
        )
    return errors.mean(), (
        "Your mean risk is about right, but the risks of single people are not. Check that your "
        "model meets both targets of `curved_risk`, and that you correct its odds and not its "
        "probabilities."
    )


@screen.scored(points=3, nothing_at=0.6, full_at=0.4, simulated=True)
def risks_with_a_strong_test(rng: Rng) -> Script:
    """The mean relative error of your risks, in six hidden towns with a strong test."""
    return error_of_risks((yield from screened(rng, Clinic, TOWNS)))


@screen.scored(points=5, nothing_at=0.16, full_at=0.13, simulated=True)
def risks_with_a_weak_test(rng: Rng) -> Script:
    """The mean relative error of your risks, in twelve hidden towns with a weak test."""
    return error_of_risks((yield from screened(rng, WeakClinic, WEAK_TOWNS)))


@screen.scored(points=8, nothing_at=0.7, full_at=0.82, simulated=True)
def invitations(rng: Rng) -> Script:
    """The decision score, in eight hidden towns with a strong test and different costs."""
    rows = []
    for _, invited, true, _, cost in (yield from screened(rng, Clinic, TOWNS + EQUAL_COSTS)):
        require_decisions(invited)
        best = np.mean(true > 1 / (1 + cost))
        rows.append((solutions.decision_score(invited, true, 1, cost), cost, invited.mean(), best))
    _, cost, yours, best = min(rows)
    return np.mean(rows, axis=0)[0], (
        f"In your worst town, `cost` is {cost:.0f}. You invite {yours:.1%} of its people, and the "
        f"best rule invites {best:.1%}. Check how your threshold depends on `cost`, and that "
        "you apply it to accurate risks for the town."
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
def one_over_cost(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """A threshold of `1 / cost` is too high. If both errors cost 1, the threshold must be 0.5."""
    risk = moved(quadratic_risk(X, ill, X_town), ill.mean(), prevalence)
    return risk, risk > 1 / cost


@screen.mistake
def ratio_of_shares(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """You multiply the odds by a ratio of two shares. Bayes' rule needs a ratio of two odds."""
    risk = expit(logit(quadratic_risk(X, ill, X_town)) + np.log(prevalence / ill.mean()))
    return risk, risk > 1 / (1 + cost)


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
