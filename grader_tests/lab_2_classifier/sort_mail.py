from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_2_classifier as solutions

from ._parts import require_decisions, require_probabilities
from ._simulator import PAST_MESSAGES, messages

mail = Model(solutions.sort_mail, seconds=120)
mail.example(
    "a probability and a decision for each new message",
    """
    said, spam, said_new, _ = practice_mailbox(records, 1)
    p_spam, blocked = sort_mail(said, spam, said_new, 12.0)
    is_valid = set(blocked) <= {0, 1} and 0 <= np.min(p_spam) <= np.max(p_spam) <= 1
    np.shape(p_spam) == np.shape(blocked) == (2000,) and is_valid
    """,
)
SORTED = """
values = []
for number, cost in [(1, 19.0), (2, 0.15), (3, 4.0)]:
    said, spam, said_new, true_p = practice_mailbox(records, number)
    p_spam, blocked = sort_mail(said, spam, said_new, cost)
    values.append({})
"""
mail.example(
    "a mean error of at most 0.025 in the probabilities, at the three practice mailboxes",
    SORTED.format("np.mean(np.abs(p_spam - true_p))") + "np.mean(values) <= 0.025",
)
mail.example(
    "a mean decision score of at least 0.92 at those mailboxes, with three different costs",
    SORTED.format("decision_score(blocked, true_p, cost, 1)") + "np.mean(values) >= 0.92",
)
COSTS = [0.1, 18, 0.4, 28, 3, 0.15, 10, 0.2]
# With fewer mailboxes, one unlucky history can put a sound method below the target.
ROUNDS = 3


def sorted_mail(rng: Rng) -> Script:
    """Biases and costs cover their ranges evenly, so that every seed is equally hard."""
    found = []
    for bias, about in ROUNDS * list(zip(np.linspace(-1, 2.5, 8), COSTS, strict=True)):
        score, spam, true = messages(rng, PAST_MESSAGES + 4000, bias + rng.uniform(-0.2, 0.2))
        said, said_new = np.split(expit(score), [PAST_MESSAGES])
        cost = about * rng.uniform(1, 1.07)
        p_spam, blocked = yield construct(said, spam[:PAST_MESSAGES], said_new, cost)
        found.append((p_spam, blocked, true[PAST_MESSAGES:], cost))
    return found


@mail.scored(points=4, nothing_at=0.033, full_at=0.025, simulated=True)
def calibration(rng: Rng) -> Script:
    """The mean absolute error of your probabilities, at 24 hidden mailboxes."""
    found = yield from sorted_mail(rng)
    p_spam, true = (np.array([row[n] for row in found]) for n in (0, 2))
    require_probabilities(p_spam)
    # The true probability rises with the filter's, so a good calibration never falls.
    falls = np.diff(np.take_along_axis(p_spam, true.argsort(axis=1), axis=1)).clip(max=0)
    if np.abs(np.mean(p_spam - true, axis=1)).max() > 0.05:
        told = "At some mailboxes even their mean is wrong. The calibration needs an intercept."
    elif falls.sum(axis=1).mean() < -0.5:
        told = "They often fall where the filter's probability rises. Try a simpler model."
    else:
        told = (
            "Their mean is right, but their shape is not. For Platt scaling, check which feature "
            "you use. For a histogram, check the number of bins and their edges."
        )
    return np.mean(np.abs(p_spam - true)), told


@mail.scored(points=8, nothing_at=0.8, full_at=0.92, simulated=True)
def decisions(rng: Rng) -> Script:
    """The decision score, at 24 hidden mailboxes with different costs."""
    rows = []
    for _, blocked, true, cost in (yield from sorted_mail(rng)):
        require_decisions(blocked)
        best = np.mean(true > cost / (1 + cost))
        rows.append((solutions.decision_score(blocked, true, cost, 1), cost, blocked.mean(), best))
    _, cost, yours, best = min(rows)
    return np.mean(rows, axis=0)[0], (
        f"At your worst mailbox, `cost` is {cost:.2g}. You block {yours:.0%} of its mail, and the "
        f"best rule blocks {best:.0%}. Does your threshold depend on `cost`, and are your "
        "probabilities calibrated near that threshold?"
    )


def platt(score: Array, spam: Array, score_new: Array, **options: Any) -> Array:
    model = LogisticRegression(**options).fit(score[:, None], spam)
    return model.predict_proba(score_new[:, None])[:, 1]


@mail.mistake
def trusts_the_filter(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """The threshold from the costs needs true probabilities. Calibrate the filter first."""
    return said_new, said_new > cost / (1 + cost)


@mail.mistake
def at_one_half(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """A threshold of 0.5 is right only if the two errors cost the same."""
    p_spam = platt(logit(said), spam, logit(said_new))
    return p_spam, p_spam > 0.5


@mail.mistake
def costs_swapped(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """`cost` is the cost of a false positive. If it rises, the threshold must rise too."""
    p_spam = platt(logit(said), spam, logit(said_new))
    return p_spam, p_spam > 1 / (1 + cost)


@mail.mistake
def squeezed_twice(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """As a feature, 0.999 is almost the same as 0.9999999. Give Platt scaling the logit."""
    p_spam = platt(said, spam, said_new)
    return p_spam, p_spam > cost / (1 + cost)


@mail.mistake
def temperature_only(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """A temperature reduces the filter's confidence, but not its bias towards one class."""
    p_spam = platt(logit(said), spam, logit(said_new), fit_intercept=False)
    return p_spam, p_spam > cost / (1 + cost)


@mail.mistake(threshold=[0.9, 0.95])
def fixed_threshold(
    said: Array, spam: Array, said_new: Array, cost: float, threshold: float = 0.95
) -> Any:
    """Your threshold is the same for every mailbox. It must depend on `cost`."""
    p_spam = platt(logit(said), spam, logit(said_new))
    return p_spam, p_spam > threshold


@mail.mistake
def default_boosting(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """Default boosting overfits here. The true probability rises smoothly with the filter's."""
    model = HistGradientBoostingClassifier(random_state=0).fit(said[:, None], spam)
    p_spam = model.predict_proba(said_new[:, None])[:, 1]
    return p_spam, p_spam > cost / (1 + cost)


@mail.also_right
def isotonic(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    p_spam = IsotonicRegression(out_of_bounds="clip").fit(said, spam).predict(said_new)
    return p_spam, (cost * (1 - p_spam) < p_spam).astype(int)


@mail.also_right
def bins_and_cheapest_cut(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    order = np.argsort(said)
    scores, rates = (values[order].reshape(20, -1).mean(axis=1) for values in (logit(said), spam))
    cut = said[order][np.argmin(np.cumsum(np.where(spam[order], 1, -cost)))]
    return np.interp(logit(said_new), scores, rates), said_new > cut
