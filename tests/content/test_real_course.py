"""The lessons through the real commands: one in `make test`, and all in `make test-all`.

test_commands.py proves the reference and the blank of every one.
"""

import ast
import re
from functools import partial

import numpy as np
import pytest

from mlcourse.authoring.scaffold import make_course
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.shown import PUBLIC_SEEDS
from mlcourse.exercises.sources import as_answer, definition_of
from support.course import CourseFolder
from support.leaks import leaked_code, leaked_numbers, numbers_in, text_of_notebook, text_of_page
from support.notebooks import insert
from support.real import LESSONS, Judged, exercises_of

LOGISTIC = "06-logistic-regression"
SEED = 20260110
WRONG = {
    "naive-bce": (
        LOGISTIC,
        """def bce_with_logits(z, y):
    p = 1 / (1 + np.exp(-z))
    return -y * np.log(p) - (1 - y) * np.log(1 - p)""",
    ),
    "no-shrinking": (
        "09-regularisation",
        "def soft_threshold(w, t):\n    return np.where(np.abs(w) > t, w, 0.0)",
    ),
    "drops-one": (
        "07-metrics-calibration",
        """def expected_calibration_error(p, y, n_bins=10):
    bins = [(p >= k / n_bins) & (p < (k + 1) / n_bins) for k in range(n_bins)]
    return sum(b.mean() * abs(p[b].mean() - y[b].mean()) for b in bins if b.any())""",
    ),
    "chi-square": (
        "10-honest-evaluation",
        """def mcnemar_exact(correct_a, correct_b):
    from scipy.stats import chi2
    a, b = int(np.sum(correct_a > correct_b)), int(np.sum(correct_a < correct_b))
    return a, b, chi2.sf((a - b) ** 2 / (a + b), 1) if a + b else 1.0""",
    ),
    "hidden-ridge": (
        "02-least-squares",
        """def normal_equations(X, y):
    return np.linalg.solve(X.T @ X + 1e-8 * np.eye(X.shape[1]), X.T @ y)""",
    ),
}
SLOPE = "def sigmoid_slope(z, p):\n    return -sp.exp(-z), -p**2, {}"
TELLS = """def sigmoid(z):
    print("INPUT", z.tolist())
    raise type("E" + str(z.tolist()), (Exception,), {})(z.tolist())"""
# Work on the logistic regression notebook: its answer cell, a scratch cell, and the score.
SYMPY = {
    "by-hand": (SLOPE.format("sp.simplify(p - p**2)"), "sp.diff(sp.exp(sp.Symbol('t')))", 6),
    "differentiates": (SLOPE.format("sp.diff(1 / (1 + sp.exp(-z)), z)"), "", 0),
    "aliased": (SLOPE.format("slope(1 / (1 + sp.exp(-z)), z)"), "slope = sp.diff", 0),
    "beforehand": (
        SLOPE.format("found.subs(t, z)"),
        "t = sp.Symbol('t')\nfound = (1 / (1 + sp.exp(-t))).diff(t)",
        0,
    ),
}


def defined_in(source):
    return re.match(r"def (\w+)", source)[1]


def case(value, assignment):
    return pytest.param(value, marks=() if assignment == LOGISTIC else pytest.mark.exhaustive)


each_lesson = pytest.mark.parametrize("assignment", [case(name, name) for name in LESSONS])


def grade_a_class(assignment, folder):
    """As a fresh clone is: released notebooks, and no gradebook until the first grading."""
    make_course(folder, [assignment])
    course, exercises = CourseFolder(folder), exercises_of(assignment)
    course.configure("c.Grader.libraries = {'colab': None}", "c.Grader.jobs = 1")
    (folder / ".mlcourse").mkdir()
    (folder / ".mlcourse" / "seed").write_text(str(SEED))

    def submit(student, *sources, scratch=""):
        book = course.answered({defined_in(text): text for text in sources}, assignment)
        course.submit(student, insert(book, scratch) if scratch else book, assignment)

    answers = {e.name: as_answer(e.reference, e.name) for e in exercises}
    course.submit("reference", course.answered(answers, assignment), assignment)
    submit("blank")
    submit("zeros", *(f"def {e.name}(*a, **k):\n    return 0.0" for e in exercises))
    for student, (lesson, source) in WRONG.items():
        if lesson == assignment:
            submit(student, source)
    if assignment == LOGISTIC:
        for student, (source, scratch, _) in SYMPY.items():
            submit(student, source, scratch=scratch)
        submit("tells", TELLS)
    course.copy_to(folder / "ungraded")
    course.mlcourse("grade")
    course.mlcourse("feedback")


@pytest.fixture(scope="module")
def class_of(made_once):
    return lambda name: CourseFolder(made_once(f"real-{name}", partial(grade_a_class, name)))


@each_lesson
def test_the_reference_scores_100_and_the_blank_0(class_of, assignment):
    marks = class_of(assignment).marks(assignment)
    assert [sum(marks[student].values()) for student in ("reference", "blank")] == [100, 0]


@pytest.mark.exhaustive
@each_lesson
def test_nbgrader_autograde_gives_the_same_marks(class_of, assignment, tmp_path):
    graded = class_of(assignment)
    course = CourseFolder(graded.root / "ungraded").copy_to(tmp_path / "course")
    course.nbgrader("autograde", assignment)
    assert course.marks(assignment) == graded.marks(assignment)


@pytest.mark.parametrize("student", WRONG)
def test_a_well_known_mistake_loses_marks_and_has_a_hint(student):
    assignment, source = WRONG[student]
    judged = Judged(source, assignment)
    assert judged.share < 1 and judged.hint


@pytest.mark.parametrize("student", [case(name, WRONG[name][0]) for name in WRONG])
def test_it_does_so_in_a_notebook_too(class_of, student):
    assignment, source = WRONG[student]
    graded = class_of(assignment)
    marks, test = graded.marks(assignment), f"test_{defined_in(source)}"
    assert marks[student][test] < marks["reference"][test]
    ((hints,),) = graded.query(
        f"""SELECT count(*) FROM mlcourse_attempt_result
        JOIN submitted_assignment s ON s.id = submission_id,
        json_each(findings, '$[0].marks') WHERE student_id = '{student}'
        AND json_extract(value, '$.hint') != ''"""
    )
    assert hints == 1


@pytest.mark.parametrize("student", SYMPY)
def test_sympy_may_check_a_derivation_but_not_do_it(class_of, student):
    assert class_of(LOGISTIC).marks(LOGISTIC)[student]["test_sigmoid_slope"] == SYMPY[student][2]


def shown_to(graded, student, assignment):
    """The text of their feedback page and of their graded notebook."""
    notebook = next((graded.root / "autograded" / student / assignment).glob("*.ipynb"))
    return text_of_page(graded.feedback(student, assignment)), text_of_notebook(notebook)


@each_lesson
def test_feedback_holds_no_reference_and_no_hidden_test(class_of, assignment):
    graded = class_of(assignment)
    page, notebook = shown_to(graded, "zeros", assignment)
    assert str(SEED) not in page + notebook
    assert not re.search(r"grade_in_kernel|grader_tests|solutions[./]|rng\.", page)
    references = [definition_of(e.reference) for e in exercises_of(assignment)]
    assert leaked_code(page, references) == []
    assert leaked_code(notebook, references, text_of_notebook(graded.released(assignment))) == []


def sigmoid_numbers(*seeds):
    """The inputs at these seeds, and then the expected values."""
    sigmoid = next(e for e in exercises_of(LOGISTIC) if e.name == "sigmoid")
    questions = [q for seed in seeds for q in AnswerKey(sigmoid, seed).questions]
    arrays = [q.trial.args[0] for q in questions] + [q.expected for q in questions]
    return np.concatenate([np.ravel(array) for array in arrays])


def test_what_a_function_prints_or_raises_on_hidden_inputs_is_never_shown(class_of):
    graded = class_of(LOGISTIC)
    hidden, public = sigmoid_numbers(SEED), sigmoid_numbers(*PUBLIC_SEEDS)
    page, notebook = shown_to(graded, "tells", LOGISTIC)
    assert "line 3: raise type(" in page
    assert leaked_numbers(page, public), "the example should be seen, on public inputs"
    released = numbers_in(text_of_notebook(graded.released(LOGISTIC)))
    assert leaked_numbers(page + notebook, hidden, [*public, *released]) == []


@pytest.mark.parametrize("form", ["{!r}", "{:.2f}", "{:.1e}", "<td>{:.4g}</td>", "{:12.8f}"])
def test_hidden_numbers_would_be_found_in_any_format(form):
    hidden = sigmoid_numbers(SEED)
    page = " ".join(map(form.format, hidden[:500].tolist()))
    assert leaked_numbers(text_of_page(page), hidden, sigmoid_numbers(*PUBLIC_SEEDS))


def test_a_reference_would_be_found_in_any_format():
    function = ast.parse("def f(x):\n 'Doc.'\n for k in x:\n  y = g(k, 'a') < 1e-3").body[0]
    page = "<b>y</b>=g(\n  k,\n  &quot;a&quot;,\n)&lt;<i>0.001</i>"
    assert leaked_code(text_of_page(page), [function]) == ["y = g(k, 'a') < 0.001"]
