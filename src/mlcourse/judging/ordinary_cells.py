"""Mark ordinary nbgrader cells, by nbgrader's own rules."""

import re
from collections.abc import Sequence
from typing import Any

from mlcourse.course.adaptation import rescaled, source_points
from mlcourse.course.notebooks import points_of
from mlcourse.judging import wording
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.pictures import addresses_of, gather_pictures
from mlcourse.judging.repair.align import Slot
from mlcourse.judging.results import ANSWER_CHARACTERS, Mark
from mlcourse.judging.student_session import Step


def mark_ordinary_cell(
    slot: Slot,
    step: Step | None,
    answer: Slot | None,
    assignment: Assignment,
    opened: Sequence[str],
) -> Mark:
    """Mark a test, or leave a cell to a person. `answer` is the answer cell nearest above a test.

    `opened` are the withheld files that the student's code has opened by the end of the test.
    """
    assert slot.released
    points, limits = points_of(slot.released), assignment.limits
    if slot.role != "test" or slot.kind != "code":
        return _for_a_person(slot, points)
    if step is None:
        # Nothing failed in an empty or skipped test, and nbgrader gives its points for that.
        return Mark(slot.grade_id, "", "test", "", points, points)
    mark = Mark(slot.grade_id, answer.grade_id if answer else "", "test", "", points, 0.0)
    mark.answer = answer.answer_cells[0].source[:ANSWER_CHARACTERS] if answer else ""
    # The test's own text and messages stay out of feedback, as part of it may be hidden.
    if step.stopped:
        mark.problem = f"The test {wording.step_stopped(step, limits)}"
    elif step.errors:
        mark.problem = f"The test {wording.raised(step.errors[0].error)}"
        mark.attempted = not (answer and answer.is_blank)
    elif step.wrote_to_stderr and not _all_ignored(step.outputs, assignment.ignored_stderr):
        mark.problem = "The test reported a failure."
    else:
        credit = _partial_credit(step.outputs, most := source_points(slot.released))
        mark.score = None if credit is None else rescaled(credit, slot.released)
        if credit is None:
            mark.problem = f"The test gave more than its {most:g} points, so a person must mark it."
        elif opened and mark.score:
            mark.score = None
            mark.problem = (
                f"Your code opened `{opened[0]}`, which students are not given, so a person "
                "marks this test."
            )
    return mark


def _for_a_person(slot: Slot, points: float) -> Mark:
    blank = slot.role == "manual" and slot.is_blank
    kind = "written" if slot.kind == "markdown" else "manual"
    mark = Mark(slot.grade_id, slot.grade_id, kind, "", points, 0 if blank else None, not blank)
    if slot.role == "manual":
        cells = slot.answer_cells
        text = "\n\n".join(cell.source for cell in cells)
        if kind == "written":
            attached = {n: a for cell in cells for n, a in addresses_of(cell.attachments).items()}
            text, mark.pictures = gather_pictures(text, attached)
        mark.answer = text[:ANSWER_CHARACTERS]
    return mark


def _all_ignored(outputs: list[Any], pattern: str) -> bool:
    """Whether nbgrader's `c.IgnorePattern` covers all that went to standard error."""
    texts = []
    for output in outputs if pattern else ():
        match output:
            case ["stderr", str(text)]:
                texts.append(text)
    return bool(texts) and all(re.search(pattern, text) for text in texts)


def _partial_credit(outputs: list[Any], points: float) -> float | None:
    for output in outputs:
        match output:
            case ["execute_result", {"text/plain": str(text)}] if text:
                return credit_for_result(text, points)
    return points


def credit_for_result(text: str, points: float) -> float | None:
    """What nbgrader gives a test that ends in this text. None if it claims more than its points.

    nbgrader is not asked, since importing it would take a judge longer than all the rest.
    """
    try:
        claimed = float(text)
    except ValueError:
        return points
    if claimed > points:
        return None
    return claimed if claimed >= 0 else points
