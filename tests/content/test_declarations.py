"""Rules that hold for every exercise of the course."""

import ast
import doctest
import re

import pytest
import sympy as sp

from mlcourse.authoring.leaks import leak_problems
from mlcourse.authoring.toolkit_cell import drawn_in
from mlcourse.course.notebooks import grade_id, is_illustration, read_notebook, role
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.sources import definition_of, globals_of
from support.course import REPOSITORY
from support.leaks import functions_of, leaked_code
from support.real import ASSIGNMENTS, LESSONS, exercises_of
from support.toolkit import code_in

each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS)


def released(assignment):
    return read_notebook(next((REPOSITORY / "release" / assignment).glob("*.ipynb")))["cells"]


def score(answer_key, steps):
    return sum(answer_key.earned(answer_key.try_trusted(lambda *symbols: steps)))


@pytest.mark.parametrize("assignment", LESSONS)
def test_derivations_accept_rearrangements_and_refuse_slips(assignment):
    derivations = [e for e in exercises_of(assignment) if e.kind == "derivation"]
    assert len(derivations) >= 2
    for derivation in derivations:
        answer_key, dummy = AnswerKey(derivation, 0), sp.Symbol("dummy")
        steps = list(map(sp.sympify, derivation.reference(*derivation.symbols())))
        assert score(answer_key, [sp.expand(step) for step in steps]) == derivation.points
        for index, step in enumerate(steps):
            if step.is_zero_matrix if step.is_Matrix else step.is_zero:
                continue
            entries = sp.Matrix(step if step.is_Matrix else [step])
            unevaluated = entries.applyfunc(lambda e, x=dummy: sp.Derivative(e * x, x))
            for slip in (-step, step / 2, unevaluated):
                changed = [*steps[:index], slip, *steps[index + 1 :]]
                assert score(answer_key, changed) < derivation.points, (derivation.name, slip)


@each_assignment
def test_every_exercise_has_a_hint_and_the_opening_is_whole(assignment):
    cells = released(assignment)
    assert all(words in cells[0]["source"] for words in ("You will be able to", "assumes", "hours"))
    places = {grade_id(cell): index for index, cell in enumerate(cells)}
    assert "**100**" in cells[places["points"]]["source"]
    for exercise in exercises_of(assignment):
        assert "<summary>Hint" in cells[places[exercise.name] - 1]["source"], exercise.name


@each_assignment
def test_the_release_holds_no_reference_and_no_hidden_test(assignment):
    cells = released(assignment)
    text = "".join("".join(cell["source"].split()) for cell in cells)
    assert not re.search(r"grade_in_kernel|grader_tests|solutions\.|BEGIN(SOLUTION|HIDDEN)", text)
    assert not any(cell.get("outputs") for cell in cells)
    stubs = {grade_id(cell): cell["source"] for cell in cells}
    for exercise in exercises_of(assignment):
        node = definition_of(exercise.reference)
        body = [ast.unparse(line) for line in node.body[1:]]
        if isinstance(node, ast.FunctionDef):
            stub = [ast.unparse(line) for line in ast.parse(stubs[exercise.name]).body[0].body[1:]]
            named_steps = body[-1:] if exercise.kind == "derivation" else []
            assert stub == ["raise NotImplementedError()", *named_steps]
        assert "".join("".join(body).split()) not in text, exercise.name
        assert not [m.name for m in exercise.mistakes if "".join(m.hint.split()) in text]


@each_assignment
def test_the_unpacked_toolkit_holds_no_solution(assignment):
    source = next(cell["source"] for cell in released(assignment) if grade_id(cell) == "toolkit")
    exercises, carried = exercises_of(assignment), drawn_in(source)
    assert set(carried) == {exercise.name for exercise in exercises}
    code = "".join("".join(text.split()) for text in code_in(source).values())
    for exercise in exercises:
        body = "".join(map(ast.unparse, definition_of(exercise.reference).body[1:]))
        assert "".join(body.split()) not in code, exercise.name
        names = globals_of(exercise.reference)
        assert list(leak_problems(exercise.name, carried[exercise.name], exercises, names)) == []


@each_assignment
def test_no_answer_is_printed_nearby(assignment):
    """A line or two may recur, as `p = expit(X @ w)` does, but never most of an answer."""
    cells = [cell for cell in released(assignment) if grade_id(cell) != "toolkit"]
    printed = []
    for exercise in exercises_of(assignment):
        stub = next(cell["source"] for cell in cells if grade_id(cell) == exercise.name)
        given = re.sub(r'(?s)""".*?"""', "", stub)
        functions = functions_of(exercise.reference)
        whole = leaked_code("\n".join(map(ast.unparse, functions)), functions, given)
        text = "\n".join(cell["source"] for cell in cells)
        # What a function returns counts as printed wherever that expression stands.
        found = leaked_code(f"{text}\n{text.replace(' = ', ' return ')}", functions, given)
        if 2 * len("".join(found)) >= len("".join(whole)):
            printed.append(exercise.name)
    assert printed == []


@each_assignment
def test_demonstrations_are_experiments_and_the_lesson_ends_on_what_to_remember(assignment):
    cells = released(assignment)
    locked = [grade_id(c) for c in cells if is_illustration(c) and role(c) and "outputs" in c]
    assert locked == ["check_summary"]
    text = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "markdown")
    assert text.count("**Predict") >= 2
    assert re.findall(r"^## \d+\. (.*)", text, re.MULTILINE)[-1] == "What to remember"


@each_assignment
def test_each_docstring_ends_in_its_details_and_its_example_is_true(assignment):
    for exercise in exercises_of(assignment):
        if exercise.kind in ("function", "model"):
            opening, heading, _ = exercise.contract().partition("\ndetails\n-------\n")
            assert heading and "tolerance:" not in opening, exercise.name
            assert ">>>" in opening or exercise.kind == "model" or not exercise.compares
        runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
        for test in doctest.DocTestFinder().find(
            exercise.reference, module=False, globs=dict(globals_of(exercise.reference))
        ):
            assert not runner.run(test).failed, exercise.name


def test_no_two_exercises_share_a_name():
    """Names are how a notebook without metadata is told from another assignment's."""
    names = [e.name for assignment in ASSIGNMENTS for e in exercises_of(assignment)]
    assert len(names) == len(set(names)) >= 100
