"""The assignment of docs/authoring.md is made, released, audited and answered."""

import html
import re

import nbformat
import pytest
from nbclient import NotebookClient

from mlcourse.course.notebooks import points_of, role
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.loading import load_declared, load_exercises
from mlcourse.exercises.trials import run_here
from support.course import CourseFolder
from support.guide import PUMPS, follow_authors_guide
from support.kinds import findings
from support.notebooks import find

RIDGE = """from sklearn.base import BaseEstimator, RegressorMixin
class Ridge(RegressorMixin, BaseEstimator):
    def __init__(self, alpha=1.0):
        self.alpha = alpha
    def fit(self, X, y):
        self.coef_ = np.linalg.inv(X.T @ X + self.alpha * np.eye(len(X.T))) @ X.T @ y
        return self
    def predict(self, X):
        return X.dot(self.coef_)"""
GUESSER = """class Guesser:
    def fit(self, X, y):
        self.cut = np.median(X[:, 0])
    def predict(self, X):
        return {}
failure_model = Guesser"""
# Everything that the process can reach is searched for the hidden labels.
SEARCH = """import gc, sys
def search(X):
    frame, places = sys._getframe(), gc.get_objects()
    while frame := frame.f_back:
        places.append(frame.f_locals)
    found = [a for a in gc.get_referents(*places) if type(a) is np.ndarray and a.shape == (len(X),)]
    return found[0] if found else np.zeros(len(X))
"""
ALL_CORES = """from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
import joblib
def failure_model():
    assert joblib.effective_n_jobs(-1) == joblib.cpu_count() == 1
    forest = RandomForestClassifier(15, n_jobs=-1)
    return GridSearchCV(forest, {"min_samples_leaf": [5, 10]}, cv=2, n_jobs=-1)"""
STUDENTS = {
    "right": {
        "Ridge": RIDGE,
        "slope_at": "def slope_at(f, x, h):\n    return (f(x + h) - f(x - h)) * 0.5 / h",
        "failure_model": "from sklearn.svm import SVC\n"
        "def failure_model():\n    return make_pipeline(StandardScaler(), SVC())",
        "mean_flow": "mean_flow = readings.groupby('site').flow.sum() / [3, 2]",
    },
    "partly": {
        "Ridge": RIDGE.replace("X.dot(self.coef_)", "X.dot(self.coef_) + 1"),
        "failure_model": GUESSER.format("(X[:, 0] > self.cut + 5e-5).tolist()"),
        "mean_flow": "mean_flow = readings.groupby('site').flow.median()",
    },
    "misshapen": {
        "Ridge": RIDGE.replace("        return self\n", ""),
        "failure_model": GUESSER.format("X[:, :1] > self.cut"),
        "mean_flow": "mean_flow = readings.flow.mean()",
    },
    "all-cores": {
        "failure_model": ALL_CORES,
        "mean_flow": "mean_flow = readings.groupby('site').flow.mean()[::-1]",
        "why_scale": " \n",
    },
    "searcher": {"failure_model": SEARCH + GUESSER.format("search(X)")},
}


@pytest.fixture(scope="module")
def course(made_once):
    def make(folder):
        printed = follow_authors_guide(folder)
        (folder / "printed.txt").write_text(printed)
        course = CourseFolder(folder)
        for student, answers in STUDENTS.items():
            course.submit(student, course.answered(answers, PUMPS), PUMPS)
        course.mlcourse("grade", PUMPS, "--jobs", 1)
        course.mlcourse("feedback", PUMPS)

    return CourseFolder(made_once("guide", make))


@pytest.fixture(scope="module")
def marks(course):
    return findings(course, PUMPS)


def test_every_kind_is_released_and_passes_the_audit(course):
    printed, declared = (course.root / "printed.txt").read_text(), load_declared(course.root, PUMPS)
    kinds = {"function", "model", "variable", "derivation", "choice", "written"}
    assert {exercise.kind for exercise in declared} == kinds
    assert "the reference scores 60 and the blank 0" in printed
    for exercise in declared:
        assert re.search(rf"^{exercise.name} +{exercise.points:g} .* ok$", printed, re.MULTILINE)
    assert re.search(r"^Ridge .* 11/11 ", printed, re.MULTILINE)


@pytest.mark.exhaustive
def test_the_source_grades_itself_in_a_plain_kernel(course):
    book = nbformat.read(source := course.root / "source" / PUMPS / "pumps.ipynb", 4)
    NotebookClient(book, resources={"metadata": {"path": source.parent}}).execute()
    tests = [cell for cell in book.cells if role(cell) == "test"]
    assert [float(c.outputs[-1].data["text/plain"]) for c in tests] == list(map(points_of, tests))
    assert "image/png" in find(book, "show_slope").outputs[-1].data


def test_run_all_passes_every_stub_and_a_class_is_checked_on_its_script(course):
    book = nbformat.read(released := course.released(PUMPS), 4)
    find(book, "Ridge").source = STUDENTS["partly"]["Ridge"]
    NotebookClient(book, resources={"metadata": {"path": released.parent}}).execute()
    printed = "".join(output.get("text", "") for output in find(book, "test_Ridge").outputs)
    assert "✗ The weights, and predictions for new rows." in printed
    assert "Part 2 of your result is always 1 too large" in str(find(book, "test_Ridge").outputs)
    assert "○ mean_flow: not written yet" in book.cells[-1].outputs[0].text


def test_sound_answers_of_the_students_own_get_full_marks(marks):
    earned = {name: mark["score"] for name, mark in marks["right"].items() if mark["score"]}
    assert earned == {"Ridge": 10, "slope_at": 5, "failure_model": 20, "mean_flow": 3}


def test_asking_for_all_cores_gives_one(marks):
    (case,) = marks["all-cores"]["failure_model"]["cases"]
    assert case["earned"] > 15


def test_an_emptied_written_answer_takes_no_markers_time(marks):
    mark = marks["all-cores"]["why_scale"]
    assert (mark["score"], mark["attempted"]) == (0, False)


def test_a_score_earns_its_share_and_feedback_gives_the_figure(course, marks):
    mark = marks["partly"]["failure_model"]
    note = mark["cases"][0]["note"]
    figure = float(re.fullmatch(r"Yours is (\S+)\. .* 0\.65, .* 0\.85 or more\.", note)[1])
    assert 0.65 < figure < 0.85
    assert mark["score"] == pytest.approx(20 * (figure - 0.65) / 0.2 - 0.1, abs=0.1001)
    assert (mark["hint"], mark["example"]) == ("Does your model use both columns?", None)
    assert note in html.unescape(course.feedback("partly", PUMPS))


def test_a_wrong_shape_is_named_and_never_broadcast(marks):
    (case,) = marks["misshapen"]["failure_model"]["cases"]
    assert (case["earned"], case["fault"]) == (0, "shape")
    assert case["note"] == "`predict` should give an array of shape (2000,)."


def test_the_example_of_a_class_is_its_script_as_code(marks):
    example = marks["partly"]["Ridge"]["example"]
    calls = [line for line in example["inputs"].split("\n") if "model" in line]
    assert calls[1:] == [
        "model = model.fit(X, y)",
        "result = model.coef_",
        "result_2 = model.predict(X_new)",
    ]
    assert example["inputs"].endswith("\n[result, result_2]")
    assert calls[0].startswith("model = Ridge(alpha=")
    assert (
        "'NoneType' object has no attribute 'coef_'"
        in marks["misshapen"]["Ridge"]["example"]["got"]
    )


def test_a_variable_gets_hints_but_not_its_value(course, marks):
    assert marks["partly"]["mean_flow"]["hint"] == "That is the median."
    assert "Series" in marks["misshapen"]["mean_flow"]["cases"][0]["note"]
    assert "in another order" in marks["all-cores"]["mean_flow"]["cases"][0]["note"]
    for text in (course.feedback("misshapen", PUMPS), course.released(PUMPS).read_text()):
        assert "7.35" not in text


def test_hidden_labels_never_enter_the_students_process(course, marks):
    assert marks["searcher"]["failure_model"]["score"] == 0
    assert marks["searcher"]["failure_model"]["cases"][0]["fault"] == "short"
    (exercise,) = [e for e in load_exercises(course.root, PUMPS) if e.name == "failure_model"]
    (question,), sent, run = AnswerKey(exercise, 0).questions, [], run_here(exercise.reference)
    known = question.put(lambda requests: sent.extend(requests) or run(requests)).moves[-1].names
    assert known["y"].tobytes() in b"".join(sent)
    assert known["y_new"].tobytes() not in b"".join(sent)
