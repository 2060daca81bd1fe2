"""What feedback says of an error is true of the student's own notebook."""

import pytest

from support.course import CourseFolder
from support.illustrated import experiment
from support.notebooks import insert
from support.tables import TABLES, answered, results, tables_course

SEARCH = """import time
best = next(1 for _ in range(10**9) if time.process_time() > 1.2)"""
PLOTS = """import matplotlib.pyplot as plt
def text_columns(t):
    for _ in range(3):
        plt.figure().gca().plot(t["temp"])
    return [1 + 1]"""
# By student: their answers, and a cell of their own above them.
CLASS = {
    "scored": ({"level": "def level(x):\n    return x.reshape(2, 1).mean()"}, ""),
    "figure-name": ({"cleaned": "def cleaned(t):\n    return t.replace(CODE + 1, np.nan)"}, ""),
    "trial-call": ({}, "print(CODE)"),
    "lacks": ({"level": "def level(x):\n    return xgb.mean(x)"}, "import no_such_module as xgb"),
    "beside": (
        {"level": "level = lambda x: st.mean(x)"},
        "import no_such_module, statistics as st",
    ),
    "tuned": ({"level": "def level(x):\n    return best * x.mean()"}, SEARCH),
    "two-faults": ({"text_columns": "def text_columns(t):\n    return [t.iloc[1].index[1]]"}, ""),
    "plots": ({"text_columns": PLOTS}, ""),
}


@pytest.fixture(scope="module")
def found(made_once):
    def make(folder):
        course = tables_course(made_once).copy_to(folder)
        course.configure("c.Grader.cell_seconds = 0.5", "c.Grader.libraries = {'colab': None}")
        course.configure("c.Grader.preload = ['matplotlib.pyplot']")
        figure = experiment("code", "CODE = -999")
        course.edit_source(TABLES, lambda book: book["cells"].insert(2, figure))
        course.mlcourse("release")
        for student, (answers, own) in CLASS.items():
            book = insert(answered(course, answers), own, before="text_columns")
            course.submit(student, insert(book, "n = 50890\nn", before="cleaned"), TABLES)
        course.mlcourse("grade", "--jobs", 1)

    return results(CourseFolder(made_once("true-errors", make)))


def mark(result, name):
    return next(one for one in result["marks"] if one["answer_cell"] == name)


def lost(result):
    return [one["answer_cell"] for one in result["marks"] if one["score"] < one["points"]]


def test_an_error_in_a_scored_exercise_is_shown_from_public_data(found):
    level = mark(found["scored"], "level")
    assert "raised `ValueError`" in level["problem"] and "public data" in level["problem"]
    assert level["line"].split("\n") == [
        "line 2: return x.reshape(2, 1).mean()",
        "ValueError: cannot reshape array of size 100 into shape (2,1)",
    ]


def test_an_error_on_other_inputs_is_not_laid_to_the_example(found):
    columns = mark(found["two-faults"], "text_columns")
    assert columns["example"]["fault"] == "value"
    assert columns["problem"].endswith("On some other inputs your code raised `IndexError`.")


def test_a_name_that_a_figure_binds_is_never_called_undefined(found):
    cleaned = mark(found["figure-name"], "cleaned")
    assert cleaned["example"]["fault"] == "value" and cleaned["problem"] == ""
    assert found["trial-call"]["notes"] == []


def test_a_missing_module_is_named_and_costs_only_what_needs_it(found):
    level = mark(found["lacks"], "level")
    assert level["problem"].startswith("`xgb` has no value.") and level["hint"] == ""
    assert "imports `no_such_module`, which grading does not have" in level["problem"]
    assert lost(found["beside"]) == []


def test_a_search_that_a_scored_answer_reads_has_more_time_than_other_cells(found):
    assert lost(found["tuned"]) == found["tuned"]["notes"] == []


def test_figures_that_an_answer_leaves_open_are_not_laid_to_the_next_cell(found):
    assert lost(found["plots"]) == ["text_columns"] and found["plots"]["notes"] == []
