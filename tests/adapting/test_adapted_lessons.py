"""What leaving out and rescaling make of a notebook, with no grading."""

import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcourse.authoring.scaffold import make_course
from mlcourse.course.adapting.adapt import adapt
from mlcourse.course.adapting.advice import advice_on
from mlcourse.course.adapting.questions import names_bound, names_used
from mlcourse.course.adapting.shares import shares
from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.notebooks import grade_id, is_experiment, read_notebook, role
from mlcourse.course.settings import AdaptSettings
from mlcourse.exercises.loading import load_exercises
from support.course import REPOSITORY, CourseFolder
from support.notebooks import cell, notebook
from support.real import LABS

LESSONS = {p.parent.name[:2]: p for p in sorted(REPOSITORY.glob("source/[0-9]*/*.ipynb"))}


def adapted(book, *leave_out, **wishes):
    return adapt("hw", {"hw": book}, AdaptSettings(leave_out, **wishes))["hw"]


def prose(book):
    return "\n".join(c["source"] for c in book["cells"] if c["cell_type"] == "markdown")


def words(text):
    return cell(text, kind="markdown")


def homework():
    return notebook(
        words("# Homework\nThis assignment is worth 10 points. Plot 5 points."),
        words("## Question 1 (2 points)\nWrite `double`."),
        words("### Hint\nAdd."),
        cell("def double(n):\n    return 2 * n", "answer", "q1"),
        cell("assert double(1) == 2", "test", "q1_test", 2),
        cell("doubled = double(4)"),
        cell("print(doubled)"),
        words("## Question 2 (3 points)\nHalve it. Question 1 did the opposite. See Question 3."),
        cell("def halve(n):\n    return n / 2", "answer", "q2"),
        cell("assert halve(2) == 1", "test", "q2_even", 1),
        cell("2 * (halve(1) == 0.5)", "test", "q2_odd", 2),
        words("## Question 3\nWhy? [5 marks]"),
        cell("Because.", "manual", "why", 5, kind="markdown"),
    )


@pytest.mark.parametrize("number", LESSONS)
def test_each_exercise_of_the_course_can_be_left_out(number):
    book = read_notebook(LESSONS[number])
    names = [grade_id(c) for c in book["cells"] if role(c) == "answer"]
    assert "<span data-" not in prose(adapted(book))
    for name in names:
        rest = adapted(book, name, total=20)
        ids, text = [*map(grade_id, rest["cells"])], prose(rest)
        assert [n for n in names if n not in ids] == [name]
        gone = [c for c in book["cells"] if grade_id(c) and grade_id(c) not in ids]
        lost = set().union(*map(names_bound, gone))
        for one in rest["cells"]:
            assert not lost & names_used(one), (name, grade_id(one))
            lost -= names_bound(one)
        assert not list(advice_on(rest))
        tasks = re.findall(r"^### (?:Implement|Derive|Choose)", text, re.MULTILINE)
        assert len(tasks) == text.count("<summary>Hint") == len(names) - 1
        sections = re.findall(r"^## (\d+)\.", text, re.MULTILINE)
        assert sections == [str(n + 1) for n in range(len(sections))]
        assert set(re.findall(r"[Ss]ection (\d+)", text)) <= set(sections)
        rows = re.findall(r"^\| \d+ \| `(\w+)` \| \w+ \| (.+) \|$", text, re.MULTILINE)
        points = {
            grade_id(c): c["metadata"].get("nbgrader", {}).get("points") for c in rest["cells"]
        }
        assert [(n, float(p)) for n, p in rows] == [
            (n, points[f"test_{n}"]) for n in names if n != name
        ]
        assert sum(Fraction(p) for _, p in rows) == 20 and "| **20** |" in text


@pytest.mark.parametrize("lab", LABS)
def test_a_lab_can_do_without_markers_and_without_what_nothing_builds_on(lab):
    book = read_notebook(next((REPOSITORY / "source" / lab).glob("*.ipynb")))
    exercises = load_exercises(REPOSITORY, lab)
    automatic = adapted(book, written=False, total=100)
    assert "### Explain" not in prose(automatic) and not list(advice_on(automatic))
    assert [grade_id(c) for c in automatic["cells"] if role(c) in ("answer", "manual")] == [
        grade_id(c) for c in book["cells"] if role(c) == "answer"
    ]
    figures = [grade_id(c) for c in book["cells"] if is_experiment(c)]
    assert [grade_id(c) for c in automatic["cells"] if is_experiment(c)] == figures
    for name in (e.name for e in exercises):
        if any(name in other.builds_on for other in exercises):
            with pytest.raises(CourseError, match=f"defines `{name}`"):
                adapted(book, name)
        else:
            assert prose(adapted(book, name)).count("### Implement") == len(exercises) - 1


def test_a_section_that_is_left_empty_goes_and_the_rest_are_numbered_again():
    text = prose(
        adapted(read_notebook(LESSONS["09"]), "weight_decay_step", "early_stopping_factors")
    )
    assert "through the optimiser" not in text and "## 3. The lasso" in text


def test_marked_passages_go_or_stay_whatever_their_cell_does():
    book = read_notebook(LESSONS["06"])
    assert "Newton" not in prose(adapted(book, "newton_step"))
    text = prose(adapted(book, "logistic_gradient"))
    assert "From here on use `expit`" in text and "Each row contributes" not in text


def test_an_ordinary_question_takes_its_prose_and_all_that_uses_it():
    rest = adapted(homework(), "q1", total=16)
    assert [c["source"] for c in rest["cells"] if not role(c)] == [
        "# Homework\nThis assignment is worth 16 points. Plot 5 points.",
        "## Question 1 (6 points)\nHalve it. See Question 2.",
        "## Question 2\nWhy? [10 marks]",
    ]
    assert [*advice_on(rest)][0].startswith("if q2_odd returns partial credit out of 2")


def test_points_that_are_set_stay_so_under_a_total():
    text = prose(adapted(homework(), points={"q1": 1}, total=7, written=False))
    assert re.findall(r"\d+ points?\b", text) == ["7 points", "5 points", "1 point", "6 points"]
    assert "Why?" not in text


def test_a_written_exercise_takes_its_question_and_no_more():
    book = homework()
    book["cells"][-2:-1] = [
        words("Both are linear."),
        words("Hint: think."),
        cell("Why?\n### In a word", "locked", "question_why", kind="markdown"),
    ]
    assert prose(adapted(book, written=False)).count("Why?") == 0
    book["cells"][-2]["source"] = "Why?"
    assert prose(adapted(book, written=False)).endswith("Both are linear.")


def test_tags_overrule_the_rule():
    book = homework()
    book["cells"][2]["metadata"]["tags"] = ["keep"]
    book["cells"].append(aside := words("On doubling."))
    aside["metadata"]["tags"] = ["about:q1"]
    assert "Add." in (text := prose(adapted(book, "q1"))) and "On doubling" not in text
    aside["metadata"]["tags"] = ["about:wy"]
    with pytest.raises(CourseError, match="about 'wy'.*did you mean why"):
        adapted(book, "q1")


def test_what_another_answer_uses_cannot_be_left_out():
    book = homework()
    book["cells"][8]["source"] = "def halve(n):\n    return n / double(1)"
    with pytest.raises(CourseError, match="defines `double`, which q2 uses"):
        adapted(book, "q1")


def test_settings_that_change_nothing_leave_the_notebook_as_it_is():
    book = homework()
    assert adapted(book, points={"q2": 3}, total=10) == book


@given(st.integers(100, 50_000), st.lists(st.integers(1, 40), min_size=1, max_size=30))
def test_shares_are_exact_in_sum_and_fair(hundredths, weights):
    found = shares(hundredths / 100, weights)
    assert sum(Fraction(str(share)) for share in found) == Fraction(hundredths, 100)
    assert found == pytest.approx(
        [hundredths / 100 * w / sum(weights) for w in weights], rel=0.0501
    )


def test_shares_are_tidy():
    assert shares(20, [6, 8, 86]) == [1.2, 1.6, 17.2]
    assert shares(100, [1, 1, 1]) == [34, 33, 33]


def test_a_part_of_an_adapted_checkout_keeps_only_its_own_settings(tmp_path, monkeypatch):
    names = ["02-least-squares", "06-logistic-regression"]
    make_course(tmp_path / "checkout", names)
    CourseFolder(tmp_path / "checkout").configure(f"c.Grader.total = dict.fromkeys({names}, 20)")
    monkeypatch.setattr("mlcourse.authoring.scaffold.bundled_course", lambda: tmp_path / "checkout")
    make_course(tmp_path / "part", names[:1])
    assert Course.open(tmp_path / "part").settings.total == {names[0]: 20}


def test_a_sentence_that_goes_with_its_reference_is_quoted():
    cells = [cell("# Homework", kind="markdown")]
    for number, text in enumerate(["Add.", "Use section 1 here. Then stop."], 1):
        cells += [
            cell(f"## {number} Part\n\n{text}", kind="markdown"),
            cell("Yes.", "manual", f"q{number}", 1, kind="markdown"),
        ]
    warnings = []
    (book,) = adapt(
        "hw", {"hw": notebook(*cells)}, AdaptSettings(("q1",)), warnings.append
    ).values()
    assert book["cells"][1]["source"].split() == ["##", "1", "Part", "Then", "stop."]
    assert [line.split(": ")[-1] for line in warnings] == ["Use ... here."]
