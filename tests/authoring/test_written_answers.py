"""A written answer, from its declaration to the marker's page and the student's."""

import json
import zipfile

import pytest

from mlcourse.course.errors import CourseError
from mlcourse.course.notebooks import grade_id
from mlcourse.exercises.loading import load_declared
from support.course import RIGHT, TINY, CourseFolder
from support.notebooks import cell, find, load, notebook, save

SOLUTION = '''

def why_square():
    r"""Why square the errors $e_i$ before taking their mean?

    Answer in two sentences.
    """
    return r"""
    Otherwise opposite signs MODELWORD cancel, and

    $$\\frac{1}{n} \\sum_i e_i$$

    can be 0 for a bad fit.
    """
'''
RUBRIC = """why.criterion(2, "Says that signs RUBRICWORD cancel.")
why.criterion(1, "Mentions $e_i^2 > 0$ for <b>any</b> error.")
"""
DECLARATION = f"""
from mlcourse.exercises import Written

why = Written(solutions.why_square)
{RUBRIC}"""
TESTS, SOLUTIONS = "grader_tests/tiny.py", "solutions/tiny.py"
ANSWERED = RIGHT | {"why_square": "So that they do not cancel."}


def declare(course):
    for path, text in ((SOLUTIONS, SOLUTION), (TESTS, DECLARATION)):
        with (course.root / path).open("a") as file:
            file.write(text)
    return course


def is_secret(content):
    return b"MODELWORD" not in content and b"RUBRICWORD" not in content


@pytest.fixture(scope="module")
def graded(released_course, made_once):
    def make(folder):
        course = declare(released_course.copy_to(folder))
        table = cell("", "locked", "points", kind="markdown")
        course.edit_source(TINY, lambda book: book["cells"].insert(1, table))
        course.mlcourse("release", TINY)
        for student in ("marked", "waiting"):
            course.submit(student, course.answered(ANSWERED))
        course.submit("blank")
        course.mlcourse("grade", TINY)
        course.mark_by_hand("marked", "why_square", manual_score=2)
        course.mlcourse("feedback", TINY)

    return CourseFolder(made_once("written", make))


@pytest.fixture
def copy(graded, tmp_path):
    return graded.copy_to(tmp_path / "course")


def test_students_get_the_question_and_an_empty_cell(graded):
    book = load(graded.released())
    assert [*map(grade_id, book["cells"][-3:-1])] == ["question_why_square", "why_square"]
    assert "mean?\n\nAnswer in two sentences." in "".join(book["cells"][-3]["source"])
    assert "".join(find(book, "why_square")["source"]) == "YOUR ANSWER HERE"
    assert "| `why_square` | write | 3 |\n| | **Total** | | **13** |" in "".join(
        find(book, "points")["source"]
    )
    assert is_secret(graded.released().read_bytes())
    with zipfile.ZipFile(graded.root / "upload" / f"{TINY}.zip") as upload:
        assert all(is_secret(upload.read(name)) for name in upload.namelist())


def test_the_marker_sees_the_rubric_and_model_answer_below_an_answer(graded):
    cells = load(graded.root / "autograded" / "waiting" / TINY / "tiny.ipynb")["cells"]
    assert grade_id(cells[-3]) == "why_square"
    guide = "".join(cells[-2]["source"])
    assert "**2:** Says that signs RUBRICWORD" in guide
    assert "\nOtherwise opposite signs MODELWORD" in guide


def test_feedback_gives_the_rubric_only_after_marking_and_never_the_model_answer(graded):
    for student in ("marked", "waiting", "blank"):
        page = graded.feedback(student)
        assert "Answer in two sentences" in page
        assert "MODELWORD" not in page
        assert ("RUBRICWORD" in page) == (student == "marked")


def test_a_mark_outlasts_new_words_but_not_new_points(copy):
    copy.mlcourse("release", "--check", TINY)
    before = copy.scores()
    assert (before["marked"], before["blank"]) == (12, 10)
    assert "why_square" in before["waiting"]
    copy.edit(TESTS, "RUBRICWORD", "REWORDED")
    copy.edit(SOLUTIONS, "bad fit", "poor fit")
    for command in ("release", "grade", "feedback"):
        copy.mlcourse(command, TINY)
    assert copy.scores() == before
    assert "REWORDED" in copy.feedback("marked")
    copy.edit(TESTS, "criterion(2,", "criterion(4,")
    assert "mlcourse release" in copy.mlcourse("grade", TINY, status=1)
    for command in ("release", "grade"):
        copy.mlcourse(command, TINY)
    assert "why_square" in copy.scores()["marked"]


def test_an_audit_of_what_changed_lists_it_beside_the_others(copy):
    arguments = "audit", TINY, "--quick", "--changed", "--jobs", "1"
    assert "why_square" in copy.mlcourse(*arguments)
    assert "Every exercise has passed" in copy.mlcourse(*arguments)


def test_cells_whose_declaration_is_gone_are_noticed(copy):
    copy.edit(TESTS, DECLARATION, "")
    assert "question_why_square" in copy.mlcourse("release", TINY, status=1)


def test_a_deleted_question_comes_back_above_its_answer(copy):
    def rearrange(book):
        book["cells"].remove(find(book, "question_why_square"))
        book["cells"].append(cell("The end.", kind="markdown"))

    copy.edit_source(TINY, rearrange)
    copy.mlcourse("release", TINY)
    ids = [grade_id(one) for one in load(copy.released())["cells"]]
    assert ids[-4:] == ["question_why_square", "why_square", "", "check_summary"]


def test_the_settings_scale_the_rubric_or_leave_the_question_out(course):
    declare(course).edit(SOLUTIONS, "    Answer in", "    ### Form\n\n    Answer in")
    course.configure(f'c.Grader.points = {{"{TINY}": {{"why_square": 6}}}}')
    course.mlcourse("release", TINY)
    course.submit("one", course.answered(ANSWERED))
    course.mlcourse("grade", TINY)
    assert "**4:** Says" in (course.root / "autograded/one" / TINY / "tiny.ipynb").read_text()
    course.configure("c.Grader.points, c.Grader.written = {}, False")
    course.mlcourse("release", TINY)
    assert "question_why_square" not in map(grade_id, load(course.released())["cells"])
    course.mlcourse("grade", TINY)
    assert course.scores() == {"one": 10}


def test_an_assignment_of_written_answers_alone(course):
    name, tests = "03-essay", "grader_tests/essay.py"
    book = notebook(cell("# Essay", kind="markdown"), cell("", "locked", "setup"))
    save(course.root / "source" / name / "essay.ipynb", book)
    (course.root / "solutions/essay.py").write_text(SOLUTION)
    (course.root / tests).write_text(f"from solutions import essay as solutions\n{DECLARATION}")
    course.mlcourse("release", name)
    course.submit("one", course.answered({"why_square": "Signs."}, name), name)
    course.mlcourse("grade", name)
    course.mark_by_hand("one", "why_square", name, manual_score=3)
    assert course.scores(name) == {"one": 3}
    assert "why_square" in course.mlcourse("audit", name, "--quick")
    course.edit("solutions/essay.py", "return r", "_ = r")
    assert "no model answer" in course.mlcourse("audit", name, "--quick", status=1)
    course.edit(tests, RUBRIC, "")
    assert "no rubric" in course.mlcourse("audit", name, "--changed", status=1)
    (course.root / tests).unlink()
    assert "needs its exercises" in course.mlcourse("release", name, status=1)


def test_the_rubric_is_stored_as_data(graded):
    findings = json.loads(graded.query("SELECT findings FROM mlcourse_attempt_result")[0][0])
    assert [item["points"] for item in findings[0]["marks"][-1]["rubric"]] == [2, 1]
    assert "MODELWORD" not in json.dumps(findings)


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (TESTS, "criterion(2,", "criterion(0,", "points above 0"),
        (TESTS, '(2, "Says that signs RUBRICWORD cancel.")', '("Signs.", 2)', "points above 0"),
        (SOLUTIONS, "why_square()", "why_square(x)", "no arguments"),
        (SOLUTIONS, 'return r"""', 'return 3, r"""', "must be text"),
        (SOLUTIONS, "\\frac", "\frac", "lost a backslash"),
        (SOLUTIONS, "MODELWORD", "### BEGIN SOLUTION", "BEGIN SOLUTION"),
    ],
)
def test_a_mistake_in_the_declaration_gets_its_place_and_cause(course, path, old, new, cause):
    declare(course).edit(path, old, new)
    with pytest.raises(CourseError, match=rf"grader_tests/tiny.py:\d+: .*{cause}"):
        load_declared(course.root, TINY)


def test_it_can_be_switched_off_after_it_is_marked(copy):
    copy.configure("c.Grader.written = False")
    copy.mlcourse("release", TINY)
    text = copy.released().read_text()
    assert "why_square" not in json.dumps(json.loads(text)["cells"]) and "**10**" in text
    assert "note:" not in copy.mlcourse("grade", TINY)
    assert copy.scores() == {"marked": 10, "waiting": 10, "blank": 10}
