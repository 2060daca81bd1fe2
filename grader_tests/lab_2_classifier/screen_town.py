from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from mlcourse.exercises import Array, Model, Rng, Script, Share, construct
from solutions import lab_2_classifier as solutions

from ._parts import after_scaling, quadratic_risk, require_decisions, require_probabilities

screen = Model(solutions.screen_town, seconds=80)
SCREENED = """
X, ill, X_town, _, true_risk = clinic(2, prevalence=0.03, study_share=0.25)
risk, recalled = screen_town(X, ill, X_town, 0.03, 50.0)
"""
screen.example(
    "a probability and a decision for each person",
    SCREENED
    + "np.shape(risk) == np.shape(recalled) == (10000,) and set(recalled) <= {0, 1} "
    + "and 0 <= np.min(risk) <= np.max(risk) <= 1",
)
screen.example(
    "where 3% of the town and a quarter of the study are ill, the mean risk is 2.2% to 4%",
    SCREENED + "0.022 < np.mean(risk) < 0.04",
)
screen.example("a skill above 0.6", SCREENED + "skill(risk, true_risk) > 0.6")
screen.example("a saving above 0.8", SCREENED + "saving(recalled, true_risk, 1, 50.0) > 0.8")
screen.example(
    "fewer people are recalled when a miss costs 5 and not 50",
    SCREENED + "np.sum(screen_town(X, ill, X_town, 0.03, 5.0)[1]) < 0.7 * np.sum(recalled)",
)
# The share of the study that is ill, and the cost of recalling nobody over that of recalling all.
TOWNS = [(0.75, 0.25), (0.2, 0.5), (0.7, 1.1), (0.22, 1.6), (0.5, 2.4), (0.25, 3.0)]


def screened(rng: Rng) -> Script:
    found = []
    for share, ratio in rng.permutation(TOWNS):
        prevalence = rng.uniform(0.02, 0.05)
        cost = ratio * rng.uniform(0.9, 1.1) * (1 - prevalence) / prevalence
        X, ill, X_town, _, true = solutions.clinic(rng, prevalence, share, people=4000)
        risk, recalled = yield construct(X, ill, X_town, prevalence, cost)
        found.append((risk, recalled, true, cost))
    return found


@screen.scored(points=6, simulated=True)
def risks(rng: Rng) -> Script:
    """The skill of your risks, in six towns."""
    rows = []
    for risk, _, true, _ in (yield from screened(rng)):
        require_probabilities(risk)
        rows.append((solutions.skill(risk, true), risk.mean() / true.mean()))
    skills, ratios = np.transpose(rows)
    # Skill is ruled by the few clear cases, and hardly sees risks that are all half or double.
    factor = np.exp(np.abs(np.log(ratios.clip(1e-3))).mean())
    told = (
        f"Your skill is {skills.mean():.2f} (points begin at 0.20, and are full at 0.70). Your "
        f"mean risk is typically out by a factor of {factor:.2f} (fine to 1.35, nothing at 2)."
    )
    if factor > 1.35:
        told += " Take out each study's own odds of illness, and put in the town's."
    elif skills.mean() < 0.7:
        told += " The level is right, so improve the model of the study."
    level = np.interp(factor, [1.35, 2], [1, 0])
    return Share(float(level * np.interp(skills.mean(), [0.2, 0.7], [0, 1])), told)


@screen.scored(points=10, nothing_at=0.6, full_at=0.87, simulated=True)
def recalls(rng: Rng) -> Script:
    """The saving of your decisions, in six towns."""
    rows = []
    for _, recalled, true, cost in (yield from screened(rng)):
        require_decisions(recalled)
        best = np.mean(true > 1 / (1 + cost))
        rows.append((solutions.saving(recalled, true, 1, cost), np.mean(recalled), best))
    saved, yours, best = np.mean(rows, axis=0)
    told = f"You recall {yours:.0%} of the people, and the best rule recalls {best:.0%}. "
    if 0.7 < yours / best < 1.4:
        return saved, told + "Are they the right people, and does your threshold follow the cost?"
    return saved, told + "Set the threshold from the cost, and apply it to the risk in the town."


def moved(p: Array, share: float, prevalence: float) -> Array:
    return expit(logit(p) - logit(share) + logit(prevalence))


@screen.mistake
def risk_of_the_study(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """Those are the risks of people in the study, where illness is far commoner than in town."""
    risk = quadratic_risk(X, ill, X_town)
    return risk, risk > 1 / (1 + cost)


@screen.mistake
def most_accurate(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """A threshold of 0.5 gives the best accuracy, and misses many of the ill. Use the cost."""
    risk = moved(quadratic_risk(X, ill, X_town), ill.mean(), prevalence)
    return risk, risk > 0.5


@screen.mistake
def home_threshold(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """A threshold of 1/26 suits the home town's costs. Each town has its own."""
    risk = moved(quadratic_risk(X, ill, X_town), ill.mean(), prevalence)
    return risk, risk > 1 / 26


@screen.mistake
def as_for_spam(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """Here the miss is the dear error, so the threshold must be low."""
    risk = moved(quadratic_risk(X, ill, X_town), ill.mean(), prevalence)
    return risk, risk > cost / (1 + cost)


@screen.mistake
def takes_half_as_ill(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """Not every study is half ill. Take out its own odds before you put in the town's."""
    risk = moved(quadratic_risk(X, ill, X_town), 0.5, prevalence)
    return risk, risk > 1 / (1 + cost)


@screen.mistake
def straight(X: Array, ill: Array, X_town: Array, prevalence: float, cost: float) -> Any:
    """The correction is right, but a straight boundary cannot find the ill."""
    risk = moved(after_scaling(X, ill, X_town, LogisticRegression())[:, 1], ill.mean(), prevalence)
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
