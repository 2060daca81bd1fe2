"""An assignment that asks for a plot is declared, checked, graded, audited and published."""

import base64
import io
import json
import re
import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from mlcourse.authoring.public_checks import PublicChecks
from mlcourse.course.errors import CourseError
from mlcourse.exercises import Plot
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.loading import load_exercises
from mlcourse.notebook_kit.checking.drawn import Drawn
from support.commands import wait_until
from support.course import REPOSITORY, CourseFolder
from support.illustrated import experiment
from support.kinds import findings
from support.notebooks import find, load
from support.one_assignment import open_to_a_class, write_course
from support.serving import serving
from support.toolkit import Checking, code_in

FIGURES, NAME = "01-figures", "plot_losses"
CODE = REPOSITORY / "tests/kinds/course_with_plots"
SETUP = "import matplotlib.pyplot as plt\nimport numpy as np"
RIGHT = """def plot_losses(train, valid):
    n = range(1, len(train) + 1)
    plt.plot(n, valid, "r:", label="Validation loss")
    plt.plot(n, train, "k", label="Training loss")
    plt.yscale("log")
    plt.xlabel("Epoch")
    plt.ylabel("Loss")
    plt.legend()
    plt.show()"""
WITH_PANDAS = """import pandas as pd
def plot_losses(train, valid):
    table = pd.DataFrame({"train": train, "valid": valid}, index=np.arange(len(train)) + 1)
    return table.plot(logy=True, xlabel="epoch", ylabel="loss")"""
FROM_ZERO = RIGHT.replace("range(1, len(train) + 1)", "range(len(train))")
UNLABELLED = RIGHT.replace('plt.ylabel("Loss")', "").replace('plt.yscale("log")', "")
# It shows the first input that its process has seen.
TELLING = """seen = []
def plot_losses(train, valid):
    seen.append(train)
    plt.plot(seen[0])
    plt.xlabel(f"epoch {seen[0][0]}")
    plt.ylabel(f"{seen[0][0]}")"""


@pytest.fixture(scope="module")
def key():
    (exercise,) = load_exercises(CODE, FIGURES)
    return AnswerKey(exercise, 0)


@pytest.fixture
def figures(made_once, tmp_path):
    def make(root):
        course = write_course(root, CODE.name, FIGURES, SETUP)
        course.mlcourse("release")
        shown = experiment("losses", f'with needs("{NAME}"):\n    {NAME}([3, 1], [4, 2])')
        course.edit_source(FIGURES, lambda book: book["cells"].insert(-1, shown))
        course.mlcourse("release")

    return CourseFolder(made_once("figures", make)).copy_to(tmp_path / "course")


def graded(course, **answers):
    for student, answer in answers.items():
        course.submit(student, course.answered({NAME: answer}, FIGURES), FIGURES)
    course.mlcourse("grade", FIGURES, "--jobs", 1)
    return {student: marks[NAME] for student, marks in findings(course, FIGURES).items()}


@pytest.mark.parametrize(
    ("answer", "earned", "hint"),
    [
        (RIGHT, [3, 1, 2], ""),
        (FROM_ZERO, [0, 1, 2], "The first epoch is number 1."),
        (UNLABELLED, [3, 0, 0], "Small losses cannot be told apart on a linear axis."),
        (RIGHT.replace("(n, valid", "(n, 2 * valid"), [0, 1, 2], ""),
        (RIGHT + "\n    train *= 2", [1.5, 1, 2], ""),
        ("def plot_losses(train, valid):\n    plt.xlabel('epoch')", [0, 0, 0], ""),
    ],
    ids=["right", "from zero", "linear", "doubled", "changed", "empty"],
)
def test_data_scales_and_labels_earn_separately(key, answer, earned, hint):
    exec(answer, names := {"plt": plt})
    verdicts = key.try_trusted(names[NAME])
    assert key.earned(verdicts) == earned
    assert key.exercise.diagnose(key, verdicts) == hint
    assert not plt.get_fignums()


def test_style_makes_no_mutants_and_so_all_lose_marks(key):
    mutants = dict(key.exercise.mutants())
    assert mutants and all(key.exercise.fails(one, key.questions) for one in mutants.values())


def contours(x):
    """Draw them."""
    plt.contour(np.outer(x, x))


def bare_line(x):
    """Draw it."""
    plt.plot(x)


def titled(x):
    """Draw it."""
    plt.plot(x)
    plt.title("Flow")


def nothing(x):
    """Draw it."""


@pytest.mark.parametrize(
    ("reference", "options", "words"),
    [
        (contours, {"data": 1}, "cannot be compared"),
        (nothing, {"data": 1}, "draws no data"),
        (bare_line, {"labels": 1}, "give the plot's data some points"),
        (bare_line, {"data": 1, "labels": 1}, "its reference draws none"),
        (titled, {"data": 1, "labels": 1, "words": ["loss"]}, "has the word 'loss'"),
        (titled, {"data": 1, "labels": 1, "words": "flow"}, "takes a list"),
        (titled, {"data": 1, "words": ["flow"]}, "give `labels` some points"),
    ],
)
def test_what_cannot_be_judged_is_refused(reference, options, words):
    with pytest.raises(CourseError, match=words):
        exercise = Plot(reference, **options)
        exercise.case(lambda rng: rng.normal(size=3))
        exercise.cells(FIGURES, {})


def test_the_guide_shows_the_code_that_is_tested():
    section = (REPOSITORY / "docs/authoring.md").read_text().partition("\n## A plot\n")[2]
    blocks = re.findall(r"```py\n# (.*?)\n(.*?)```", section.partition("\n## ")[0], re.DOTALL)
    assert len(blocks) == 2
    assert all((CODE / path).read_text() == code for path, code in blocks)


@pytest.mark.exhaustive
def test_a_judge_starts_without_matplotlib():
    code = "import sys, mlcourse.exercises, mlcourse.judging.judge, mlcourse.sandbox.zygote\n"
    subprocess.run(
        [sys.executable, "-c", code + "assert 'matplotlib' not in sys.modules"], check=True
    )


@pytest.mark.exhaustive
def test_the_notebooks_check(figures):
    book = load(figures.released(FIGURES))
    assert "semilogy" not in json.dumps(book)
    assert any(name.endswith(".plots") for name in code_in(find(book, "toolkit")["source"]))
    checking = Checking(book)
    assert "Not written yet" in checking.check(NAME, find(book, NAME)["source"]).failures
    right = checking.check(NAME, RIGHT)
    assert not right.failures and right.out.count("✓") == 3 and "(Your plot.)" in right.out
    wrong = checking.check(NAME, UNLABELLED)
    assert "✗ Scales: the y axis is not logarithmic." in wrong.failures
    assert "✗ Labels: the y axis has no label." in wrong.failures
    assert "✓ The plot shows the right data." in wrong.out and "Hint: Small losses" in wrong.out
    assert "The first epoch" in checking.check(NAME, FROM_ZERO).out
    assert "raised AttributeError" in checking.check(NAME, RIGHT.replace("xlabel", "x")).failures


@pytest.mark.exhaustive
def test_grading_confined_and_feedback(figures):
    raising = RIGHT.replace("xlabel", "x")
    answers = {"right": RIGHT, "pandas": WITH_PANDAS, "zero": FROM_ZERO, "bare": UNLABELLED}
    found = graded(figures, **answers, raising=raising, telling=TELLING)
    scores = {student: mark["score"] for student, mark in found.items()}
    assert scores == {"right": 6, "pandas": 6, "zero": 3, "bare": 3, "raising": 0, "telling": 0}
    assert [case["note"] for case in found["bare"]["cases"]] == [
        "",
        "The y axis is not logarithmic.",
        "The y axis has no label.",
    ]
    assert found["zero"]["cases"][0]["note"] == (
        "A line has the right y values for `training`, but the wrong x values."
    )
    assert found["zero"]["example"]["expected"].startswith("a line through (1, ")
    assert found["raising"]["example"]["got"].startswith("AttributeError")
    assert not found["raising"]["pictures"]
    for student in answers:
        (address,) = found[student]["pictures"].values()
        picture = plt.imread(io.BytesIO(base64.b64decode(address.partition(",")[2])))
        assert 300 < picture.shape[1] < 800 and picture.std() > 0.05
    figures.mlcourse("feedback", FIGURES)
    address = found["zero"]["pictures"]["picture-1"]
    assert address in figures.feedback("zero", FIGURES)
    (notebook,) = (figures.root / "autograded/zero" / FIGURES).glob("*.ipynb")
    assert address.partition(",")[2] in notebook.read_text()

    # Under another secret seed, nothing that the student is shown differs.
    (figures.root / ".mlcourse" / "seed").write_text("12345\n")
    again = graded(figures)["telling"]
    assert again["pictures"] and json.dumps(again["pictures"]) == json.dumps(
        found["telling"]["pictures"]
    )
    assert (again["cases"], again["example"]) == (
        found["telling"]["cases"],
        found["telling"]["example"],
    )


@pytest.mark.exhaustive
def test_on_colabs_libraries_and_with_other_points(figures):
    figures.configure(
        "c.Grader.libraries = {}", f"c.Grader.points = {{{FIGURES!r}: {{{NAME!r}: 12}}}}"
    )
    assert "warning" not in figures.mlcourse("release", FIGURES).lower()
    book = figures.answered({NAME: WITH_PANDAS.replace("logy=True, ", "")}, FIGURES)
    versions = "numpy 2.1.3, scipy 1.16.3, pandas 2.2.3, scikit-learn 1.6.1, matplotlib 3.10.0"
    printed = {"output_type": "stream", "name": "stdout", "text": f"Checked with {versions}\n"}
    find(book, f"test_{NAME}")["outputs"] = [printed]
    figures.submit("colab", book, FIGURES)
    mark = graded(figures)["colab"]
    assert [case["earned"] for case in mark["cases"]] == [6, 0, 4] and mark["pictures"]
    assert (
        "colab"
        in json.loads(figures.query("SELECT findings FROM mlcourse_attempt_result")[0][0])[0][
            "libraries"
        ]
    )


@pytest.mark.exhaustive
def test_the_audit_the_worked_solutions_and_the_site(figures):
    figures.mlcourse("audit", FIGURES, "--quick", "--jobs", 1)
    assert "raises" not in figures.mlcourse("solutions", FIGURES)
    (worked,) = figures.root.glob("worked-solutions/*/*.html")
    assert "semilogy" in worked.read_text() and worked.read_text().count("data:image/png") == 2
    figures.mlcourse("site", FIGURES)
    (page,) = figures.root.glob(f"site/{FIGURES}/*.html")
    assert "semilogy" not in page.read_text() and page.read_text().count("data:image/png") == 1


@pytest.mark.exhaustive
def test_the_server_shows_the_plot_to_its_student_and_to_the_staff(figures):
    with serving(open_to_a_class(figures, FIGURES)) as served:
        student, staff = served.student(), served.staff()
        receipt = student.send({NAME: FROM_ZERO}, FIGURES)
        assert student.result(receipt)["score"] == 3
        path = receipt["url"].removeprefix("/api")
        assert 'src="data:image/png' in student.page(path)
        assert 'src="data:image/png' in staff.page(path)
        ((grade,),) = wait_until(lambda: figures.query("SELECT id FROM grade"), "the grade")
        assert 'src="data:image/png' in staff.page(f"/marking/answers/{grade}")
        assert "Validation loss" in staff.page(f"/marking/answers/{grade}/notebook")


def overview(table):
    """A histogram with the mean, the mean flow at each site, and the correlations."""
    _, (left, middle, right) = plt.subplots(1, 3)
    left.hist(table.flow, bins=4)
    left.axvline(table.flow.mean())
    table.groupby("site").flow.mean().plot.bar(ax=middle)
    right.imshow(table[["flow", "age"]].corr())


def overview_by_seaborn(table):
    import seaborn as sns

    _, (top, middle, bottom) = plt.subplots(3)
    sns.histplot(table, x="flow", bins=4, ax=top).vlines(table.flow.mean(), 0, 3)
    sns.barplot(table, x="site", y="flow", ax=middle)
    sns.heatmap(np.corrcoef(table.flow, table.age), ax=bottom)


def with_a_median(table):
    """That is the median."""
    overview(table)
    plt.gcf().axes[0].lines[0].set_xdata([table.flow.median()] * 2)


@pytest.mark.exhaustive
def test_panels_of_bars_and_images_from_a_table_get_checks():
    exercise = Plot(overview, data=2, labels=1)
    exercise.also_right(overview_by_seaborn), exercise.mistake(with_a_median)

    @exercise.case
    def readings(rng):
        flow, age = rng.uniform(1, 9, (2, 7))
        return pd.DataFrame({"site": list("bababcc"), "flow": flow, "age": age})

    key = AnswerKey(exercise, 0)
    assert key.earned(key.try_trusted(overview_by_seaborn)) == [2, 1]
    checks = PublicChecks(exercise, {}, Drawn.unpacked(exercise.drawn_checks({}).packed()))
    assert checks.failure(overview_by_seaborn) == ""
    assert checks.failure(with_a_median).startswith("Data: in panel 1, no line has the points")
