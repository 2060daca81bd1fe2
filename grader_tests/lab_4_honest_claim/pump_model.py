from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from mlcourse.exercises import Array, Model, Rng, Script, construct
from solutions import lab_4_honest_claim as solutions

from ._simulator import utilities
from ._utilities import SENSORS, UTILITIES, numeric_columns, on_columns, require_labels

model = Model(solutions.pump_model, seconds=120)
model.example(
    "it gives a 0 or 1 for each row (a cell below measures your score)",
    """
    past, broke, new, _ = read_utility(1)
    predicted = pump_model(past, new).fit(past, broke).predict(new)
    len(predicted) == len(new) and set(predicted) == {0, 1}
    """,
)
model.example(
    "at another utility, few predictions change when the late column changes",
    """
    past, broke, new, _ = read_utility(2)
    fitted = pump_model(past, new).fit(past, broke)
    filled_in = new.replace({new.nunique().idxmin(): {0: 9}})
    np.mean(fitted.predict(new) != fitted.predict(filled_in)) < 0.25
    """,
)


@model.scored(points=16, nothing_at=0.735, full_at=0.765, simulated=True)
def in_service(rng: Rng) -> Script:
    """Accuracy on new pumps, at 12 hidden utilities."""
    accuracies = []
    for log, failed, service, truth in utilities(rng, UTILITIES):
        fitted = yield construct(log, service)
        yield fitted.fit(log, failed)
        predicted = yield fitted.predict(service)
        require_labels(predicted)
        accuracies.append(np.mean(predicted == truth))
    return np.mean(accuracies), (yield from weakness(fitted, log, failed, service[::8]))


def weakness(fitted: Any, log: pd.DataFrame, failed: Array, rows: pd.DataFrame) -> Script:
    """Most answers match no declared mistake, so see what this one's predictions depend on."""
    usual = yield fitted.predict(rows)

    def changed_by(**columns: Any) -> Script:
        return np.mean(usual != (yield fitted.predict(rows.assign(**columns))))

    (late,) = solutions.late_columns(log, rows)
    if (yield from changed_by(**{late: 9.0})) > 0.25:
        return "Its predictions depend on the late column. Which column is late differs by utility."
    if (yield from changed_by(pump=1)) > 0.1:
        return "Its predictions depend on `pump`. That number says nothing about a new pump."
    for name in SENSORS:
        if (yield from changed_by(**{name: rows[name].to_numpy()[::-1]})) < 0.04:
            return f"`{name}` has almost no effect on it. Is that column missing, or not scaled?"
    if np.mean(failed == (yield fitted.predict(log))) > 0.93:
        return "It overfits: it has almost memorised the log. Regularise it, or simplify it."
    return (
        "Compare a few models on the practice utilities, and keep only the columns that help. "
        "If you have a fixed list of columns, check that none of them is late at any utility."
    )


@model.mistake
def leaks(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """Remove the column that `late_columns` finds for these tables."""
    columns = [name for name in numeric_columns(log) if name not in ("pump", "month")]
    return on_columns(columns, StandardScaler(), LogisticRegression())


@model.mistake
def forest_on_all_but_the_late_column(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """Your forest uses the pump's number. New pumps have numbers that are not in the log."""
    columns = [name for name in numeric_columns(log) if service[name].nunique() > 1]
    return on_columns(columns, RandomForestClassifier(8, random_state=0))


@model.mistake
def unscaled(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """Vibration is about 0.005, so it needs a weight that the penalty does not allow. Scale it."""
    return on_columns(SENSORS, LogisticRegression())


@model.mistake
def default_neighbours(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """The five nearest rows are often rows of one pump, so the model overfits. Use more."""
    return on_columns(SENSORS, StandardScaler(), KNeighborsClassifier())


@model.mistake
def default_tree(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """A tree with no limit on its depth memorises the logged pumps. Use a simpler model."""
    return on_columns(SENSORS, DecisionTreeClassifier(random_state=0))


@model.mistake
def never_fails(log: pd.DataFrame, service: pd.DataFrame) -> Any:
    """Always predicting the most common class is the baseline. Your model must do better."""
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
