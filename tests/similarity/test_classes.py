"""Who stands out, in classes of real assignments."""

import random
from itertools import combinations

import pytest
from similarity.samples import ESSAY, LAB, Similar, hand_in

from benchmarks import ASSIGNMENT, REPOSITORY
from benchmarks.similarity_class import Style, synthetic_class
from mlcourse.exercises.loading import load_exercises


def compared(course, students, assignment=ASSIGNMENT):
    for student, answers in students.items():
        hand_in(course, student, answers, assignment)
    return Similar(course, assignment=assignment)


def fullest(students):
    return max(students, key=lambda student: len(students[student]))


def test_three_identical_notebooks_in_a_class_of_28(real, honest):
    source = fullest(honest)
    copies = {"x": honest[source], "y": honest[source], "z-blank": {}}
    run = compared(real, honest | copies)
    assert set(run.found) == set(combinations([source, "x", "y"], 2))
    assert all(row["evidence"].startswith("identical work") for row in run.found.values())
    assert f"A group of 3: {source}, x, y" in run.output
    scores = [float(row["score"]) for row in run.rows]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("copied", [True, False])
def test_a_class_of_three(real, honest, copied):
    answers = [honest[fullest(honest)]] * 3 if copied else list(honest.values())[:3]
    assert len(compared(real, dict(zip("abc", answers, strict=True))).found) == 3 * copied


def test_a_disguised_ring_of_ten(real, honest):
    rng, source = random.Random(0), honest[fullest(honest)]
    others = [student for student in honest if honest[student] != source][:18]
    ring = {
        f"ring-{n}": {name: Style(rng).disguised(code, kind) for name, code in source.items()}
        for n, kind in enumerate(["renamed", "rearranged"] * 5)
    }
    run = compared(real, {student: honest[student] for student in others} | ring)
    assert f"A group of 10: {', '.join(ring)}\n" in run.output


def test_many_with_the_obvious_answers_are_told_of_but_not_paired(real, honest):
    obvious = {e.name: e.as_answer(e.reference) for e in load_exercises(REPOSITORY, ASSIGNMENT)}
    run = compared(real, honest | {f"obvious-{n}": obvious for n in range(12)})
    assert not run.found
    assert "12 students have much the same answers as many others" in run.output


def test_shared_prose_in_a_lab_counts_and_a_quoted_question_does_not(real):
    cells = real.answered({}, LAB)["cells"]
    question = next(c["source"] for c in cells if "question_sure_and_wrong" in str(c["metadata"]))
    reworded = ESSAY.replace("shrieks", "screams").replace("total", "complete").upper()
    texts = {"a": ESSAY, "b": reworded, "c": f"{question} No.", "d": f"{question} Perhaps so."}
    texts |= {f"e{n}": f"The model is too sure because the penalty is only {n}." for n in range(6)}
    run = compared(real, {name: {"sure_and_wrong": text} for name, text in texts.items()}, LAB)
    assert list(run.found) == [("a", "b")]
    assert run.found["a", "b"]["parts_alike"] == "sure_and_wrong"


@pytest.mark.exhaustive
def test_whole_copies_lead_a_class_of_300(real):
    made = synthetic_class(
        300, 4, [(kind, 1) for kind in ("verbatim", "renamed", "rearranged") * 3]
    )
    leaders = compared(real, made.students).rows[: len(made.planted)]
    assert {frozenset((row["student_a"], row["student_b"])) for row in leaders} == set(made.planted)
