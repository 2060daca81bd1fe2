"""`mlcourse solutions`."""

import subprocess

import nbformat
import pytest

from mlcourse.authoring.publishing.worked import remarks
from mlcourse.authoring.scaffold import make_course
from mlcourse.course.limits import Limits
from mlcourse.exercises import Choice, Derivation, Exercise
from mlcourse.exercises.loading import load_declared
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import NotRead, read_submission
from support.course import PLAIN, TINY, CourseFolder
from support.leaks import text_of_notebook, text_of_page
from support.notebooks import find, load, save
from support.real import ASSIGNMENTS
from support.students import run_as_a_student

HIDDEN = ("grade_in_kernel", "HIDDEN TESTS", "BEGIN SOLUTION", "from mlcourse", "grader_tests")
NOTICE_OF_VERSION_1 = (
    "**Worked solutions.** Each answer is one good way, and seldom the only one. "
    "This copy is for study, and cannot be handed in."
)


def both_forms(course, name):
    (path,) = (course.root / "worked-solutions" / name).glob("*.ipynb")
    nbformat.validate(nbformat.read(path, 4))
    return text_of_notebook(path), text_of_page(path.with_suffix(".html").read_text())


def test_they_hold_the_answers_and_mistakes_and_no_hidden_test(illustrated):
    for text in both_forms(illustrated, TINY):
        assert "secret_reference_name = x * x" in text and "Mean square: 0.5" in text
        assert "A mean divides by the number of entries." in text and "np.sum(x ** 2)" in text
        assert [words for words in (*HIDDEN, "rng.") if words in text] == []
    for text in both_forms(illustrated, PLAIN):
        assert "return factor * n" in text and "Because it is even." in text
        assert [words for words in (*HIDDEN, "4321") if words in text] == []


def shrunk(x):
    """Half of it."""
    return x / 2


def slope(w):
    """The slope of a square."""
    loss, result = w**2, 2 * w
    return loss, result


def trend():
    """Which way?"""
    return {"bias": "rises"}


def test_steps_have_their_working_and_picks_their_reasons():
    derivation = Derivation(slope, symbols={"w": (1, 2)})
    derivation.step("result", 1, "The slope.", working="The power rule gives $2w$.")
    choice = Choice(trend, options=["rises", "falls"])
    choice.question("bias", 1, "The bias.", because="The fit is pulled away from the data.")
    assert remarks(derivation) == "**The slope.** The power rule gives $2w$."
    assert remarks(choice) == "**The bias.** The fit is pulled away from the data."


def test_mistakes_are_folded_and_show_no_part_of_the_tests():
    exercise = Exercise(shrunk)

    @exercise.mistake(eps=[0.1, 0.2])
    def padded(x, eps=0.3):
        """Divide by 2 exactly."""
        return x / (2 + eps)

    text = remarks(exercise)
    assert text.startswith("<details>") and text.endswith("</details>")
    assert "def shrunk(x):\n      eps = 0.1\n" in text and "0.3" not in text


def test_the_notebook_runs_without_this_project(illustrated, student_python, tmp_path):
    course = illustrated.copy_to(tmp_path / "course")
    for name in (TINY, PLAIN):
        (path,) = (course.root / "worked-solutions" / name).glob("*.ipynb")
        book = run_as_a_student(nbformat.read(path, 4), student_python, path.parent)
        outputs = [output for cell in book.cells for output in cell.get("outputs", ())]
        errors = [output.ename for output in outputs if output.output_type == "error"]
        assert errors == ["TypeError"] * (name == TINY)
        if name == TINY:
            assert "2 of 2 exercises pass" in outputs[-1].text
            # This environment has no widgets, so the sliders give way to a still figure.
            assert any(set(o.get("data", ())) == {"image/png"} for o in outputs)


@pytest.mark.parametrize("has_metadata", [True, False])
@pytest.mark.parametrize("name", ["tiny-solutions.ipynb", "tiny.ipynb"])
def test_they_cannot_be_handed_in(illustrated, tmp_path, name, has_metadata):
    def read(template):
        return read_submission(list_folder(tmp_path), {"tiny": template}, Limits()).notebooks[
            "tiny"
        ]

    book = load(illustrated.root / "worked-solutions" / TINY / "tiny-solutions.ipynb")
    assert book["cells"][0]["source"] == NOTICE_OF_VERSION_1
    if not has_metadata:
        book["cells"] = [one | {"metadata": {}, "id": ""} for one in book["cells"]]
        book["metadata"] = {"colab": {}}
    save(tmp_path / name, book)
    cause = f"{name} is the worked solutions, which cannot be handed in"
    assert read(load(illustrated.released())) == NotRead(cause)
    assert not isinstance(read(book), NotRead), "an assignment may have been made from them"


def test_git_ignores_them_whatever_the_courses_own_list_says(illustrated, tmp_path):
    course = illustrated.copy_to(tmp_path / "course")
    subprocess.run(["git", "init", "-q"], cwd=course.root, check=True)
    seen = subprocess.check_output(["git", "status", "--porcelain"], cwd=course.root, text=True)
    assert "source/" in seen and "worked-solutions" not in seen


def test_a_second_run_follows_the_release_and_warns_of_an_extension(illustrated, tmp_path):
    course = illustrated.copy_to(tmp_path / "course")

    def add_scheme(book):
        find(book, "essay")["source"] += (
            "\n=== BEGIN MARK SCHEME ===\nBe kind.\n=== END MARK SCHEME ==="
        )

    course.edit_source(PLAIN, add_scheme)
    course.configure(f"c.Grader.leave_out = {{'{PLAIN}': ['halve']}}")
    course.mlcourse("release", PLAIN, "--due", "2020-01-01 12:00 UTC")
    (course.root / "roster.csv").write_text("id\nada\n")
    course.mlcourse("roster", "roster.csv")
    course.mlcourse("extend", PLAIN, "ada", "--until", "2029-12-01 12:00 UTC")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment(PLAIN, duedate="2120-01-01 12:00 UTC")
    assert "some work on 02-plain is not due until 2129-" in course.mlcourse("solutions", PLAIN)
    for text in both_forms(course, PLAIN):
        assert "Because it is even." in text and "halve" not in text and "Be kind." not in text
    assert "mean_square" in both_forms(course, TINY)[0]


@pytest.mark.exhaustive
def test_the_courses_own_run_cleanly_and_hold_every_hint_and_model_answer(tmp_path):
    make_course(tmp_path / "course")
    course = CourseFolder(tmp_path / "course")
    assert "warning" not in course.mlcourse("solutions")
    for name in ASSIGNMENTS:
        notebook, page = both_forms(course, name)
        assert [words for words in HIDDEN if words in notebook + page] == []
        for one in load_declared(course.root, name):
            wanted = [one.model_answer] if one.kind == "written" else [m.hint for m in one.mistakes]
            words = " ".join(notebook.split())
            assert [text for text in wanted if " ".join(text.split()) not in words] == []
