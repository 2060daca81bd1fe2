"""Rules that hold for every exercise of the course."""

import ast
import re

import pytest
import sympy as sp

from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.exercises.loading import load_exercises
from mlcourse.exercises.sources import definition_of
from mlcourse.notebooks import grade_id, read_notebook
from support.course import REPOSITORY

ASSIGNMENTS = sorted(path.name for path in (REPOSITORY / "source").iterdir() if path.is_dir())
each_assignment = pytest.mark.parametrize("assignment", ASSIGNMENTS)


def score(answer_key, steps):
    return sum(answer_key.earned(answer_key.try_trusted(lambda *symbols: steps)))


@each_assignment
def test_derivations_accept_rearrangements_and_refuse_slips(assignment):
    derivations = [e for e in load_exercises(REPOSITORY, assignment) if e.kind == "derivation"]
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
    cells = read_notebook(next((REPOSITORY / "release" / assignment).glob("*.ipynb")))["cells"]
    assert all(words in cells[0]["source"] for words in ("You will be able to", "assumes", "hours"))
    places = {grade_id(cell): index for index, cell in enumerate(cells)}
    assert "**100**" in cells[places["points"]]["source"]
    for exercise in load_exercises(REPOSITORY, assignment):
        assert "<summary>Hint" in cells[places[exercise.name] - 1]["source"], exercise.name


@each_assignment
def test_the_release_holds_no_reference_and_no_hidden_test(assignment):
    (path,) = (REPOSITORY / "release" / assignment).iterdir()
    cells = read_notebook(path)["cells"]
    text = "".join("".join(cell["source"].split()) for cell in cells)
    assert not re.search(r"grade_in_kernel|grader_tests|solutions\.|BEGIN(SOLUTION|HIDDEN)", text)
    assert not any(cell.get("outputs") for cell in cells)
    stubs = {grade_id(cell): cell["source"] for cell in cells}
    for exercise in load_exercises(REPOSITORY, assignment):
        body = [ast.unparse(line) for line in definition_of(exercise.reference).body[1:]]
        stub = [ast.unparse(line) for line in ast.parse(stubs[exercise.name]).body[0].body[1:]]
        named_steps = body[-1:] if exercise.kind == "derivation" else []
        assert stub == ["raise NotImplementedError()", *named_steps]
        assert "".join("".join(body).split()) not in text, exercise.name
        assert not [m.name for m in exercise.mistakes if "".join(m.hint.split()) in text]


def test_no_two_exercises_share_a_name():
    """Names are how a notebook without metadata is told from another assignment's."""
    names = [e.name for assignment in ASSIGNMENTS for e in load_exercises(REPOSITORY, assignment)]
    assert len(names) == len(set(names)) >= 100
