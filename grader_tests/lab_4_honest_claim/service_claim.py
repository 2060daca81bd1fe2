from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from mlcourse.exercises import Array, Model, Rng, Script, Share, construct
from solutions import lab_4_honest_claim as solutions

from ._utilities import IDENTITY, SENSORS, WORK_ORDER, require_labels, utilities

claim = Model(solutions.service_claim, seconds=250)
CLAIMED = """
past, broke, new, broke_later = utility({}, clarity=0.4, deeper={})
predicted, low, high = service_claim(past, broke, new)
"""
NEAR = "abs((low + high) / 2 - np.mean(predicted == broke_later)) < 0.06"
claim.example("close to the truth where service is deeper", CLAIMED.format(15, True) + NEAR)
claim.example("close to the truth where it is shallower", CLAIMED.format(14, False) + NEAR)
claim.example(
    "a 0 or 1 for each row, and an interval that is 0.07 to 0.14 wide at this utility",
    CLAIMED.format(15, True)
    + "len(predicted) == len(new) and set(predicted) == {0, 1} and 0.07 < high - low < 0.14",
)
UTILITIES = 20


@claim.scored(points=30, simulated=True)
def holds_in_service(rng: Rng) -> Script:
    """Your claims at 20 hidden utilities, beside what then happened in service."""
    rows = []
    for deeper, (log, failed, service, truth) in utilities(rng, UTILITIES, 0, 1):
        predicted, low, high = yield construct(log, failed, service)
        require_labels(predicted)
        assert -0.5 < low <= high < 1.5, "Give low and then high, as shares such as 0.8."
        rows.append((low, high, np.mean(predicted == truth), deeper))
    low, high, truth, is_deeper = map(np.array, zip(*rows, strict=True))
    covered, width = int(np.sum((low <= truth) & (truth <= high))), np.mean(high - low)
    # An interval of one standard error covers 13 in 20 more often than not.
    least, enough = (13, 18) if width < 0.06 else (9, 13)
    parts = rise(covered, least, enough), rise(-width, -0.14, -0.10), rise(truth.mean(), 0.66, 0.72)
    told = (
        f"{covered} of {UTILITIES} claims held (nothing at {least}, full at {enough}). "
        f"Their mean width is {width:.3f} (nothing at 0.14, full at 0.10). "
        f"Your mean accuracy is {truth.mean():.3f} (nothing at 0.66, full at 0.72)."
    )
    if np.std(low + high) < 0.04:
        advice = "You claim much the same everywhere, which earns nothing. Use each utility's log."
        return Share(0, f"{told} {advice}")
    excess = (low + high) / 2 - truth
    if parts[0] < 1:
        worst = np.argmax(abs(excess))
        told += (
            f" At one utility you claimed {low[worst]:.0%} to {high[worst]:.0%}, "
            f"and got {truth[worst]:.0%} in service. {cause_of(excess, is_deeper)}"
        )
    elif parts[1] < 1:
        told += " A claim so wide says little. Test on every logged pump, and do not pad it."
    elif parts[2] < 1:
        told += " The claims are honest, but the model is little better than none."
    return Share(float(np.prod(parts)), told)


def rise(figure: float, nothing_at: float, full_at: float) -> float:
    return float(np.interp(figure, [nothing_at, full_at], [0, 1]))


def cause_of(excess: Array, deeper: Array) -> str:
    """From how the claims miss, since most answers match no declared mistake."""
    if excess.mean() > 0.15:
        return "So large a fall means that the model needs something which service lacks."
    if excess.mean() > 0.04:
        return "Your claims run high. Are you testing on rows or pumps that were trained on?"
    if excess.mean() < -0.04:
        return "Your claims run low. Is the model that you test the one that predicts?"
    if excess[deeper].mean() - excess[~deeper].mean() > 0.06:
        return "You are too high where service is deeper than the log, and too low elsewhere."
    return "They are right on average, but too narrow. Count pumps, and allow 1.96 errors."


def features(table: pd.DataFrame, columns: list[str]) -> Array:
    return table[columns].fillna(58).to_numpy()


def from_rows(model: Any, columns: list[str], log: Any, failed: Array, service: Any) -> Any:
    """The claim of one who shuffles the rows, and takes them for independent cases."""
    X = features(log, columns)
    folds = KFold(3, shuffle=True, random_state=0)
    score = np.mean(cross_val_predict(model, X, failed, cv=folds) == failed)
    margin = 1.96 * np.sqrt(score * (1 - score) / len(X))
    return model.fit(X, failed).predict(features(service, columns)), score - margin, score + margin


def with_held_out_pumps(model: Any, log: Any, failed: Array, service: Any) -> Any:
    """Each logged pump's kind and accuracy, and the predictions for service."""
    X, X_new = (features(table, SENSORS) * [0.3, 1000, 0.15] for table in (log, service))
    right = cross_val_predict(model, X, failed, cv=GroupKFold(3), groups=log["pump"]) == failed
    pumps = log.assign(right=right).groupby(["kind", "pump"])["right"].mean()
    return pumps, model.fit(X, failed).predict(X_new)


@claim.mistake
def leaks(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """The late column is among your features. Find it afresh at each utility."""
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    return from_rows(tree, SENSORS + WORK_ORDER, log, failed, service)


@claim.mistake
def knows_the_pumps(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """Shuffled folds reward a model for recognising pumps. Hold out whole pumps."""
    return from_rows(DecisionTreeClassifier(random_state=0), IDENTITY, log, failed, service)


@claim.mistake
def ignores_the_mix(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """You estimate the accuracy on pumps like the log's. Weigh the kinds as service has them."""
    pumps, predicted = with_held_out_pumps(GaussianNB(), log, failed, service)
    return predicted, pumps.mean() - 1.96 * pumps.sem(), pumps.mean() + 1.96 * pumps.sem()


@claim.mistake
def cannot_miss(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """An interval that cannot miss tells the utility nothing."""
    model = GaussianNB().fit(features(log, SENSORS), failed)
    return model.predict(features(service, SENSORS)), 0.5, 1.0


@claim.mistake
def same_everywhere(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """What held at the home utility need not hold at another."""
    model = LinearDiscriminantAnalysis().fit(features(log, SENSORS), failed)
    return model.predict(features(service, SENSORS)), 0.77, 0.87


@claim.also_right
def by_bootstrap(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    pumps, predicted = with_held_out_pumps(LinearDiscriminantAnalysis(), log, failed, service)
    rng, shares = np.random.default_rng(0), service["kind"].value_counts(normalize=True)
    draws = sum(
        share * rng.choice(pumps[kind].to_numpy(), (500, len(pumps[kind]))).mean(axis=1)
        for kind, share in shares.items()
    )
    return predicted, *np.quantile(draws, [0.025, 0.975])


@claim.also_right
def by_importance_weights(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    pumps, predicted = with_held_out_pumps(LogisticRegression(), log, failed, service)
    ratio = service["kind"].value_counts(normalize=True) / log["kind"].value_counts(normalize=True)
    weight = ratio[pumps.index.get_level_values("kind")].to_numpy()
    estimate = np.average(pumps, weights=weight)
    margin = 2 * np.linalg.norm(weight * (pumps - estimate)) / weight.sum()
    return predicted, estimate - margin, estimate + margin
