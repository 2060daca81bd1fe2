from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_2_classifier as solutions

from ._parts import require_decisions, require_probabilities

mail = Model(solutions.sort_mail, seconds=40)
SORTED = """
said, spam, said_new, true_chance = mailbox(1, lean=2.0)
chance, binned = sort_mail(said, spam, said_new, 12.0)
"""
mail.example(
    "a probability and a decision for each new message",
    SORTED
    + "np.shape(chance) == np.shape(binned) == (10000,) and set(binned) <= {0, 1} "
    + "and 0 <= np.min(chance) <= np.max(chance) <= 1",
)
mail.example(
    "chances within 0.05 of the true ones, on average",
    SORTED + "np.mean(np.abs(chance - true_chance)) < 0.05",
)
mail.example("a saving above 0.75", SORTED + "saving(binned, true_chance, 12.0, 1) > 0.75")


def sorted_mail(rng: Rng) -> Script:
    """Leans and costs are spread evenly, so that every seed is as hard."""
    found = []
    for lean, cost in zip(np.linspace(-1, 2.5, 8), [5, 18, 8, 28, 6, 22, 10, 14], strict=True):
        said, spam, said_new, true = solutions.mailbox(rng, lean + rng.uniform(-0.2, 0.2))
        price = cost * rng.uniform(1, 1.07)
        chance, binned = yield construct(said, spam, said_new[:4000], price)
        found.append((chance, binned, true[:4000], price))
    return found


@mail.scored(points=4, nothing_at=0.08, full_at=0.035, simulated=True)
def calibration(rng: Rng) -> Script:
    """The mean distance of your chances from the true ones, at eight mailboxes."""
    found = yield from sorted_mail(rng)
    chance, true = (np.array([row[n] for row in found]) for n in (0, 2))
    require_probabilities(chance)
    if np.abs(np.mean(chance - true, axis=1)).max() > 0.05:
        told = "At some mailboxes even their mean is off. The repair needs an intercept."
    else:
        told = "Their mean is right and their shape is not. Is your feature the filter's logit?"
    return np.mean(np.abs(chance - true)), told


@mail.scored(points=8, nothing_at=0.5, full_at=0.85, simulated=True)
def decisions(rng: Rng) -> Script:
    """The saving of your decisions, at eight mailboxes."""
    rows = []
    for _, binned, true, cost in (yield from sorted_mail(rng)):
        require_decisions(binned)
        best = np.mean(true > cost / (1 + cost))
        rows.append((solutions.saving(binned, true, cost, 1), np.mean(binned), best))
    saved, yours, best = np.mean(rows, axis=0)
    return saved, (
        f"You bin {yours:.0%} of the mail, and the best rule bins {best:.0%}. At which true "
        "chance do binning and delivering cost the same, and are your chances true there?"
    )


def platt(score: Array, spam: Array, score_new: Array, **options: Any) -> Array:
    model = LogisticRegression(**options).fit(score[:, None], spam)
    return model.predict_proba(score_new[:, None])[:, 1]


@mail.mistake
def trusts_the_filter(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """The threshold from the costs is for true probabilities. Repair the filter's first."""
    return said_new, said_new > cost / (1 + cost)


@mail.mistake
def at_one_half(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """A threshold of 0.5 is for errors that cost the same."""
    chance = platt(logit(said), spam, logit(said_new))
    return chance, chance > 0.5


@mail.mistake
def costs_swapped(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """Here the false alarm is the dear error, so the threshold must be high."""
    chance = platt(logit(said), spam, logit(said_new))
    return chance, chance > 1 / (1 + cost)


@mail.mistake
def squeezed_twice(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """As a feature, 0.999 is hardly different from 0.9999999. Give Platt scaling the logit."""
    chance = platt(said, spam, said_new)
    return chance, chance > cost / (1 + cost)


@mail.mistake
def temperature_only(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    """A temperature softens the filter, but cannot remove its lean towards one class."""
    chance = platt(logit(said), spam, logit(said_new), fit_intercept=False)
    return chance, chance > cost / (1 + cost)


@mail.also_right
def isotonic(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    chance = IsotonicRegression(out_of_bounds="clip").fit(said, spam).predict(said_new)
    return chance, (cost * (1 - chance) < chance).astype(int)


@mail.also_right
def bins_and_cheapest_cut(said: Array, spam: Array, said_new: Array, cost: float) -> Any:
    order = np.argsort(said)
    scores, rates = (values[order].reshape(20, -1).mean(axis=1) for values in (logit(said), spam))
    cut = said[order][np.argmin(np.cumsum(np.where(spam[order], 1, -cost)))]
    return np.interp(logit(said_new), scores, rates), said_new > cut
