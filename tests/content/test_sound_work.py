"""Answers as students write them on Colab, in the course's own notebooks, with no record."""

import pytest

from mlcourse.authoring.scaffold import make_course
from mlcourse.exercises.loading import load_exercises
from support.course import REPOSITORY, CourseFolder
from support.notebooks import insert
from support.tables import results

pytestmark = pytest.mark.exhaustive

LAB_1, LAB_2, LAB_3 = "lab-1-regression", "lab-2-classifier", "lab-3-capacity"
LAB_4, CAPSTONE = "lab-4-honest-claim", "capstone"
IN_PLACE = """def tidy_trips(trips):
    df = trips.copy()
    df["temp_c"].replace(-999, np.nan, inplace=True)
    df["van"] = df[["van"]].applymap(lambda van: van.strip().lower())
    for old, new, unit, factor in [
        ("distance", "km", "mi", 1.609344), ("load", "load_kg", "t", 1000)
    ]:
        df[new] = df[old].str.split().str[0].astype(float)
        df[new][df[old].str.endswith(unit, na=False)] *= factor
    return df[["depot", "van", "km", "load_kg", "temp_c", "stops"]]"""
DIGITS = """from sklearn.linear_model import LogisticRegressionCV
def read_digits(X, labels, X_new):
    scale = StandardScaler().fit(X)
    model = LogisticRegressionCV(
        Cs=[0.05, 0.2, 1], cv=3, multi_class="multinomial", scoring="neg_log_loss", max_iter=500
    )
    return model.fit(scale.transform(X), labels).predict_proba(scale.transform(X_new))"""
CURVE = """from sklearn.linear_model import LassoCV, RidgeCV
from numpy.polynomial.legendre import legvander
def sensor_curve(x, y, x_new):
    def fitted(degree):
        model = RidgeCV([1e-5, 1e-2, 1], store_cv_values=True)
        return model.fit(legvander(2 * x - 1, degree), y)
    LassoCV(n_alphas=5, cv=2).fit(x[:, None], y)
    models = map(fitted, range(1, min(25, len(x) // 2)))
    best = min(models, key=lambda m: m.cv_values_.mean(0).min())
    return best.predict(legvander(2 * x_new - 1, len(best.coef_) - 1))"""
SEARCH = """from sklearn.model_selection import GridSearchCV
sensors = make_column_transformer((SimpleImputer(), ["age_years", "vibration_m_s", "bearing_c"]))
grid = {"randomforestclassifier__min_samples_leaf": [20, 30, 40, 50, 60, 80]}
search = GridSearchCV(make_pipeline(sensors, RandomForestClassifier(300)), grid, cv=GroupKFold(5))
search.fit(log, failed, groups=log["pump"])"""
FOREST = """def pump_model(log, service):
    leaf = search.best_params_["randomforestclassifier__min_samples_leaf"]
    return make_pipeline(sensors, RandomForestClassifier(300, min_samples_leaf=leaf, n_jobs=-1))"""
CATEGORIES = "['carrier', 'origin', 'dest', 'month']"
# By row: the assignment, then answers or changes to the reference, and a cell above the first.
ROWS = {
    "object": (
        CAPSTONE,
        {
            "ArrivalModel": (
                CATEGORIES,
                "['month'] + [c for c in features(past) if features(past)[c].dtype == 'object']",
            )
        },
        "",
    ),
    "numbers": (
        CAPSTONE,
        {"ArrivalModel": ("'distance', 'temp'", "*{'distance'} & {*numbers}, 'temp'")},
        "",
    ),
    "in-place": (LAB_1, {"tidy_trips": IN_PLACE}, ""),
    "multi-class": (LAB_2, {"read_digits": DIGITS}, ""),
    "cv-keywords": (LAB_3, {"sensor_curve": CURVE}, ""),
    "log": (LAB_4, {"pump_model": ("pump_model(log, service)", "pump_model(_, service)")}, ""),
    "forest": (LAB_4, {"pump_model": FOREST}, SEARCH),
}


def graded(tmp_path, assignment, changes, above=""):
    make_course(tmp_path / "course", [assignment])
    course = CourseFolder(tmp_path / "course")
    answers = {e.name: e.as_answer(e.reference) for e in load_exercises(REPOSITORY, assignment)}
    for name, change in changes.items():
        if isinstance(change, tuple):
            assert change[0] in answers[name]
            change = answers[name].replace(*change)
        answers[name] = change
    book = insert(course.answered(answers, assignment), above, before=next(iter(changes)))
    course.submit("ann", book, assignment)
    course.mlcourse("grade")
    result = results(course)["ann"]
    return result["notes"], {m["answer_cell"]: m for m in result["marks"] if m["cases"]}


@pytest.mark.parametrize("row", ROWS)
def test_sound_work_keeps_its_marks(row, tmp_path):
    notes, marks = graded(tmp_path, *ROWS[row])
    lost = [
        (name, m["score"], m["problem"], m["line"])
        for name, m in marks.items()
        if m["score"] < m["points"]
    ]
    assert (lost, notes) == ([], [])


def test_an_error_on_a_corner_is_not_laid_to_an_example_that_raises_none(tmp_path):
    answer = "def soft_threshold(z, t):\n    return np.sign(z) * np.max(np.abs(z) - t, 0)"
    mark = graded(tmp_path, "09-regularisation", {"soft_threshold": answer})[1]["soft_threshold"]
    assert mark["example"]["fault"] == "value"
    assert "On some other inputs your code raised" in mark["problem"]


def test_a_wrong_answer_may_use_what_an_experiment_imports(tmp_path):
    answer = "def smoother_matrix(X, X_new):\n    return legfit(X[:, -1], X[:, 0], 1)"
    mark = graded(tmp_path, "08-generalisation", {"smoother_matrix": answer})[1]["smoother_matrix"]
    assert mark["score"] == 0 and "NameError" not in str(mark)
