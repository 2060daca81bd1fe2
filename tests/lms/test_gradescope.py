"""Unpack the autograder as Gradescope does, and run its script."""

import json
import subprocess
import sys
from importlib.metadata import version

import pytest

from mlcourse.judging.results import CaseResult, Mark, NotebookResult
from mlcourse.lms.gradescope.container import MARGIN_SECONDS
from mlcourse.lms.gradescope.results import graded_results
from mlcourse.notebook_kit.faults import Fault
from support.course import PLAIN, PLAIN_RIGHT, RIGHT, TINY
from support.gradescope import Autograder


@pytest.fixture
def autograder(released_course, made_once, tmp_path):
    def build(folder):
        course = released_course.copy_to(folder)
        assert "autograder points to 10," in course.mlcourse("gradescope", TINY)

    return Autograder(made_once("gradescope", build) / f"{TINY}-autograder.zip", tmp_path)


def test_the_zip_is_complete_and_pinned(autograder):
    source = autograder.source
    subprocess.run(["bash", "-n", source / "setup.sh"], check=True)
    assert f"numpy=={version('numpy')}" in (source / "constraints.txt").read_text().split()
    direct = (source / "direct-constraints.txt").read_text().split()
    assert {f"{name}=={version(name)}" for name in ("numpy", "scikit-learn")} <= set(direct)
    assert not any(line.startswith("nbconvert") for line in direct)
    assert "mlcourse" not in (source / "requirements.txt").read_text()
    assert (source / "python-version").read_text().startswith(f"3.{sys.version_info.minor}")
    assert not (source / "grader/mlcourse/bundled").exists()


def test_work_is_confined_and_a_memory_hog_costs_one_exercise(autograder, released_course):
    # Right only if the solutions beside it cannot be read.
    reference = str(autograder.source / "course/solutions/tiny.py")
    guard = (
        f"try:\n    open({reference!r})\n    del running_total\nexcept PermissionError:\n    pass"
    )
    # This is within the course's own limit, and would have the default container killed.
    hog = RIGHT["mean_square"].replace("\n", "\n    np.empty(600 * 2**20, 'uint8')\n")
    answers = {"mean_square": hog, "running_total": f"{RIGHT['running_total']}\n{guard}"}
    results = autograder.run(released_course.answered(answers))
    scores = [(test["name"], test["score"], test["max_score"]) for test in results["tests"]]
    assert scores == [("mean_square", 0, 4), ("running_total", 6, 6)]
    assert results["score"] == 6
    assert "memory" in results["tests"][0]["output"].lower()
    assert results["output"].endswith("Confinement held.")
    assert results["extra_data"] == {"status": "graded", "confined": True}
    seed = (released_course.root / ".mlcourse/seed").read_text().strip()
    assert seed in (autograder.source / "assignment.json").read_text()
    assert seed not in json.dumps(results)
    # The output may quote the name of the student's file.
    for field in ("output_format", "test_output_format", "test_name_format"):
        assert results[field] == "text"


def test_students_see_the_hint_and_each_case():
    cases = [CaseResult("Short.", 1, 1), CaseResult("Long.", 3, 0, Fault("value"))]
    mark = Mark("test_mean", "mean", "function", "", 4, 1, hint="Divide.", cases=cases)
    (test,) = graded_results([NotebookResult("tiny", [mark])], "visible")["tests"]
    assert test["output"].startswith("Hint: Divide.\n[1/1] Short: right\n[0/3] Long: wrong")


def test_an_unreadable_file_is_no_quiet_zero():
    results = graded_results([NotebookResult("tiny", review="a.ipynb cannot be read")], "visible")
    assert results["output"].startswith("NOT GRADED: a.ipynb cannot be read")
    assert [test["status"] for test in results["tests"]] == ["failed"]
    assert results["extra_data"]["status"] == "needs_review"


def test_the_run_ends_with_its_cause_before_gradescope_ends_it(autograder, released_course):
    manifest = json.loads((path := autograder.source / "assignment.json").read_text())
    manifest["container"]["minutes"] = (MARGIN_SECONDS + 0.05) / 60
    path.write_text(json.dumps(manifest))
    results = autograder.run(released_course.answered({"mean_square": "while True: pass"}))
    assert results["output"].startswith("NOT GRADED: it did not finish within Gradescope's time")
    assert results["extra_data"]["status"] == "needs_review"


def test_a_grader_that_cannot_start_is_no_quiet_zero(autograder):
    assert autograder.run(b"", python="false")["output"].startswith("NOT GRADED")


def test_without_confinement_nothing_is_graded(autograder, released_course):
    autograder.hide_landlock()
    results = autograder.run(released_course.answered(), script="source/run_autograder")
    assert results["output"].startswith("NOT GRADED: student code cannot be confined")
    assert "Confinement did not hold: this kernel offers no Landlock" in results["output"]
    assert results["extra_data"]["confined"] is False


def test_unless_the_instructor_has_allowed_it(desk, tmp_path):
    desk.mlcourse(
        "gradescope", PLAIN, "--no-sandbox", "--visibility", "after_due_date", "--to", "a.zip"
    )
    autograder = Autograder(desk.root / "a.zip", tmp_path)
    autograder.hide_landlock()
    results = autograder.run(desk.answered({**PLAIN_RIGHT, "essay": "It is."}, PLAIN))
    assert [test.get("score") for test in results["tests"]] == [2, 3, None]
    assert {test["visibility"] for test in results["tests"]} == {"after_due_date"}
    assert "your instructor has yet to mark essay" in results["output"]
    assert "Confinement did not hold" in results["output"]
    assert results["extra_data"] == {"status": "needs_review", "confined": False}
