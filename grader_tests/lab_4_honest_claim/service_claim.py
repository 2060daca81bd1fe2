from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_4_honest_claim as solutions

from ._simulator import WORK_ORDER, Utility, small_utility, utilities
from ._utilities import SENSORS, UTILITIES, require_labels

claim = Model(solutions.service_claim, seconds=600)
for size, number in [("normal", 1), ("small", 101)]:
    claim.example(
        f"the result has the right form at a {size} utility (a cell below measures your score)",
        f"""
        past, broke, new, _ = read_utility({number})
        predicted, low, high = service_claim(past, broke, new)
        len(predicted) == len(new) and set(predicted) <= {{0, 1}} and -0.5 < low < high < 1.5
        """,
    )


def claims_at(places: Iterable[Utility]) -> Script:
    """The low ends, the high ends and the true accuracies."""
    rows, both_classes = [], False
    for log, failed, service, outcomes in places:
        predicted, low, high = yield construct(log, failed, service)
        require_labels(predicted)
        assert -0.5 < low <= high < 1.5, "Return low and then high, as fractions such as 0.8."
        rows.append((low, high, np.mean(predicted == outcomes)))
        both_classes |= len(np.unique(predicted)) == 2
    assert both_classes, "Your model predicts the same class for every row."
    return np.transpose(rows)


@claim.scored(points=10, nothing_at=0.48, full_at=0.42, simulated=True)
def loss_in_production(rng: Rng) -> Script:
    """Error rate plus interval score, at 12 normal utilities."""
    low, high, truth = yield from claims_at(utilities(rng, UTILITIES))
    error, score = np.mean(1 - truth), np.mean(solutions.interval_score(low, high, truth))
    parts = f"The error rate is {error:.3f}, and the interval score is {score:.3f}."
    return error + score, f"{parts} {cause_of_loss(low, high, truth)}"


def cause_of_loss(low: Array, high: Array, truth: Array) -> str:
    """From how the claims miss, since most answers match no declared mistake."""
    excess = (low + high) / 2 - truth
    if excess.mean() > 0.12:
        return "Your claims are far too high. Does your model use the late column, or `pump`?"
    if truth.mean() < 0.74:
        return "The model is weak. Compare it with others on the practice utilities."
    if np.mean(high - low) > 0.16:
        return "Your intervals are too wide. Test on every logged pump, and add no extra margin."
    if excess.mean() > 0.03:
        return "Your claims are too high on average. Do you test on pumps that you trained on?"
    if excess.mean() < -0.03:
        return "Your claims are too low on average. Is the model that you test the final model?"
    if excess[1::2].mean() - excess[::2].mean() > 0.06:
        return (
            "Your claims are too high where production has more deep pumps than the log, "
            "and too low where it has fewer."
        )
    return "Your claims are right on average, but too many miss. Check their standard error."


@claim.scored(points=8, nothing_at=0.04, full_at=0.08, simulated=True)
def below_training_accuracy(rng: Rng) -> Script:
    """How far your claims are below the training accuracy, at 12 small utilities."""
    low, high, training = yield from claims_at(small_utility(rng) for _ in range(UTILITIES))
    advice = "To estimate the accuracy on new pumps, test only on pumps that were not trained on."
    return np.mean(training - (low + high) / 2), advice


@claim.scored(points=7, nothing_at=0.18, full_at=0.22, simulated=True)
def wider_with_fewer_pumps(rng: Rng) -> Script:
    """How much wider your intervals are at small utilities than at normal ones."""
    normal = list(islice(utilities(rng, UTILITIES), 4, 6))
    low, high, _ = yield from claims_at([*normal, *(small_utility(rng) for _ in range(6))])
    wide, narrow = np.mean((high - low)[2:]), np.mean((high - low)[:2])
    return wide - narrow, (
        f"Your mean width is {wide:.3f} with 20 pumps and {narrow:.3f} with 400. Does your "
        "standard error count pumps, and does the interval extend 1.96 standard errors each way?"
    )


@claim.scored(points=5, nothing_at=0.16, full_at=0.14, simulated=True)
def near_the_truth_with_few_pumps(rng: Rng) -> Script:
    """How far your mean claim is from the mean true accuracy, with 12 shortened logs."""
    low, high, truth = yield from claims_at(
        Utility(*solutions.twenty_pumps(log, failed), service, outcomes)
        for log, failed, service, outcomes in utilities(rng, UTILITIES, new_pumps=500)
    )
    middle = (low + high) / 2
    return abs(np.mean(middle - truth)), (
        f"On average you claim {middle.mean():.2f}, and the true accuracy is {truth.mean():.2f}. "
        "Calculate the claim from held-out pumps, even when there are only 20."
    )


def features(table: pd.DataFrame, columns: list[str]) -> Array:
    """The first three columns are the sensors, which are brought to a similar scale."""
    X = table[columns].fillna(58).to_numpy(float, copy=True)
    X[:, :3] = (X[:, :3] - [12, 0.0045, 58]) / [3, 0.001, 7]
    return X


def tested(
    model: Any, folds: Any, log: Any, failed: Array, service: Any, columns: list[str] = SENSORS
) -> tuple[Array, Array]:
    """Whether each logged row was predicted correctly, and the predictions for production."""
    X = features(log, columns)
    splits = list(folds.split(X, failed, None if type(folds) is KFold else log["pump"]))
    right = cross_val_predict(model, X, failed, cv=splits) == failed
    return right, model.fit(X, failed).predict(features(service, columns))


def in_mix(right: Array, predicted: Array, log: Any, service: Any, errors: float = 1.96) -> Any:
    """The claim for production's mix of kinds, with pumps as the independent cases."""
    kinds = log.assign(right=right).groupby(["kind", "pump"])["right"].mean().groupby("kind")
    share = service["kind"].value_counts(normalize=True)
    estimate, error = (share * kinds.mean()).sum(), np.sqrt(((share * kinds.sem()) ** 2).sum())
    return predicted, estimate - errors * error, estimate + errors * error


@claim.mistake
def training_accuracy(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """You report the accuracy on the training rows. Test on pumps that the model has not seen."""
    X = features(log, SENSORS)
    model = LogisticRegression().fit(X, failed)
    predicted = model.predict(features(service, SENSORS))
    return in_mix(model.predict(X) == failed, predicted, log, service)


@claim.mistake
def shuffled_rows(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """Shuffled folds test on pumps that the model was trained on. Hold out whole pumps."""
    folds = KFold(3, shuffle=True, random_state=0)
    return in_mix(*tested(GaussianNB(), folds, log, failed, service), log, service)


@claim.mistake
def leaks(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """The late column is one of your features. Find it again at each utility."""
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    return in_mix(
        *tested(tree, GroupKFold(2), log, failed, service, SENSORS + WORK_ORDER), log, service
    )


@claim.mistake
def ignores_the_mix(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """You estimate the accuracy for the log's mix of kinds. Production has a different mix."""
    return in_mix(*tested(GaussianNB(), GroupKFold(3), log, failed, service), log, log)


@claim.mistake
def counts_rows(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """The rows of one pump are not independent. Count pumps in your standard error."""
    right, predicted = tested(GaussianNB(), GroupKFold(3), log, failed, service)
    return in_mix(right, predicted, log.assign(pump=np.arange(len(log))), service)


@claim.mistake
def one_standard_error(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """One standard error each way gives a 68% interval, and you need a 95% interval."""
    return in_mix(*tested(GaussianNB(), GroupKFold(3), log, failed, service), log, service, 1)


@claim.mistake
def cannot_miss(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """An interval that is too wide to miss tells the utility nothing. Calculate it from the log."""
    model = GaussianNB().fit(features(log, SENSORS), failed)
    return model.predict(features(service, SENSORS)), 0.5, 1.0


@claim.mistake
def guessed_for_few_pumps(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """A model that is trained on 20 pumps can be good or useless. Measure it, and do not guess."""
    right, predicted = tested(GaussianNB(), GroupKFold(3), log, failed, service)
    if log["pump"].nunique() < 50:
        return predicted, 0.3, 0.7
    return in_mix(right, predicted, log, service)


@claim.mistake
def never_warns(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    """The accuracy of a constant prediction is easy to estimate, but such a model is useless."""
    model = DummyClassifier(strategy="constant", constant=0)
    return in_mix(*tested(model, GroupKFold(2), log, failed, service), log, service)


@claim.also_right
def by_bootstrap(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    right, predicted = tested(LinearDiscriminantAnalysis(), GroupKFold(4), log, failed, service)
    pumps = log.assign(right=right).groupby(["kind", "pump"])["right"].mean()
    rng, shares = np.random.default_rng(0), service["kind"].value_counts(normalize=True)
    draws = sum(
        share * rng.choice(pumps[kind].to_numpy(), (500, len(pumps[kind]))).mean(axis=1)
        for kind, share in shares.items()
    )
    return predicted, *np.quantile(draws, [0.025, 0.975])


@claim.also_right
def by_importance_weights(log: pd.DataFrame, failed: Array, service: pd.DataFrame) -> Any:
    right, predicted = tested(LogisticRegression(), StratifiedGroupKFold(5), log, failed, service)
    pumps = log.assign(right=right).groupby(["kind", "pump"])["right"].mean()
    ratio = service["kind"].value_counts(normalize=True) / log["kind"].value_counts(normalize=True)
    weight = ratio[pumps.index.get_level_values("kind")].to_numpy()
    estimate = np.average(pumps, weights=weight)
    margin = 2 * np.linalg.norm(weight * (pumps - estimate)) / weight.sum()
    return predicted, estimate - margin, estimate + margin
