from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_4_honest_claim as solutions

from ._utilities import IDENTITY, SENSORS, WORK_ORDER, on_columns, require_labels

model = Model(solutions.pump_model, seconds=120)
model.example(
    "at another utility, the late column does not sway its predictions",
    """
    past, broke, new, broke_later = utility(5, clarity=0.6, deeper=False)
    fitted = pump_model(past, new).fit(past, broke)
    np.mean(fitted.predict(new) != fitted.predict(new.assign(labour_hours=9.0))) < 0.25
    """,
)
model.example(
    "and it is right on 82% or more of that utility's new pumps",
    """
    past, broke, new, broke_later = utility(5, clarity=0.6, deeper=False)
    pump_model(past, new).fit(past, broke).score(new, broke_later) > 0.82
    """,
)
UTILITIES = 12


def balanced_utilities(rng: Rng) -> Iterator[tuple[pd.DataFrame, Array, pd.DataFrame, Array]]:
    """All that moves the accuracy is spread evenly, so that the seed hardly changes the mean."""
    half = UTILITIES // 2
    # Sturdiness matters most where service is deeper, so each half gets the whole range.
    ranks = np.column_stack([rng.permutation(half), rng.permutation(half)]).ravel()
    for n in rng.permutation(UTILITIES):
        clarity = 0.45 + 0.2 * (n + rng.random()) / UTILITIES
        sturdiness = (ranks[n] + rng.random()) / half
        yield solutions.utility(rng, clarity, deeper=bool(n % 2), sturdiness=sturdiness)


@model.scored(points=16, nothing_at=0.70, full_at=0.77, simulated=True)
def in_service(rng: Rng) -> Script:
    """Accuracy on new pumps, at 12 utilities that you have not seen."""
    accuracies = []
    for log, failed, service, truth in balanced_utilities(rng):
        fitted = yield construct(log, service)
        yield fitted.fit(log, failed)
        predicted = yield fitted.predict(service)
        require_labels(predicted)
        accuracies.append(np.mean(predicted == truth))
    return np.mean(accuracies), (yield from weakness(fitted, log, failed, service[::8]))


def weakness(fitted: Any, log: pd.DataFrame, failed: Array, rows: pd.DataFrame) -> Script:
    """Most answers match no declared mistake, so see what this one's predictions depend on."""
    usual = yield fitted.predict(rows)

    def swayed_by(**columns: Any) -> Script:
        return np.mean(usual != (yield fitted.predict(rows.assign(**columns))))

    (late,) = solutions.late_columns(log, rows)
    if (yield from swayed_by(**{late: 9.0})) > 0.25:
        return "Its predictions hang on the late column, which is another one at each utility."
    for name in SENSORS:
        if (yield from swayed_by(**{name: rows[name].to_numpy()[::-1]})) < 0.04:
            return f"It hardly reacts to `{name}`. Is that column left out, or on another scale?"
    if np.mean(failed == (yield fitted.predict(log))) > 0.93:
        return "It has learnt the log nearly by heart. Restrain it, or try a simpler model."
    return "Compare a few models with whole pumps held out, and keep only the columns that help."


@model.mistake
def leaks(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """Leave out whichever column `late_columns` finds for these tables."""
    return on_columns(SENSORS + WORK_ORDER, StandardScaler(), LogisticRegression())


@model.mistake
def unscaled(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """Vibration is in thousandths, so distances cannot see it. Scale the columns."""
    return on_columns(SENSORS, KNeighborsClassifier())


@model.mistake
def memorises(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """A full-grown tree learns which logged pump is which, and new pumps are none of them."""
    return on_columns(SENSORS + IDENTITY, DecisionTreeClassifier(random_state=0))


@model.mistake
def never_fails(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """Always giving the commoner answer is the baseline to beat."""
    return DummyClassifier()


@model.also_right
def discriminant(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    return on_columns(SENSORS, StandardScaler(), LinearDiscriminantAnalysis())


@model.also_right
def neighbours(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    return on_columns(SENSORS, StandardScaler(), KNeighborsClassifier(60))


@model.also_right
def boosted_stumps(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    stumps = HistGradientBoostingClassifier(max_depth=1, max_iter=60, learning_rate=0.3)
    return make_pipeline(make_column_transformer(("passthrough", SENSORS)), stumps)
