"""The judge's findings in the form of Gradescope's results.json, and as plain text."""

from collections.abc import Sequence
from typing import Any

from mlcourse.judging.results import GRADED, NEEDS_REVIEW, Mark, NotebookResult
from mlcourse.notebook_kit.faults import FAULTS

# Unless told so, Gradescope reads the top output as HTML, and it quotes students' file names.
AS_TEXT = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")


def graded_results(notebooks: Sequence[NotebookResult], visibility: str) -> dict[str, Any]:
    causes = [notebook.review for notebook in notebooks if notebook.review]
    tests: list[dict[str, Any]] = []
    lines, by_hand = [], []
    for notebook in notebooks:
        prefix = f"{notebook.name}: " if len(notebooks) > 1 else ""
        tests += [_test(mark, prefix) | {"visibility": visibility} for mark in notebook.marks]
        by_hand += [prefix + _name(mark) for mark in notebook.marks if mark.score is None]
        lines += [prefix + note for note in notebook.notes]
    used = dict.fromkeys(notebook.libraries for notebook in notebooks if notebook.libraries)
    lines += [f"Graded with the set of libraries {libraries}." for libraries in used]
    if by_hand:
        lines.insert(0, f"Not final: your instructor has yet to mark {', '.join(by_hand)}.")
    results: dict[str, Any] = {
        "output": "\n".join(lines),
        "tests": [],
        "extra_data": {"status": NEEDS_REVIEW if by_hand else GRADED},
    }
    if causes:
        advice = "Hand the notebook in again, or tell your instructor."
        results = not_graded("; ".join(dict.fromkeys(causes)), advice)
    score = round(sum(test.get("score", 0) for test in tests), 6)
    return results | {"score": score, "tests": [*results["tests"], *tests]}


def not_graded(cause: str, advice: str = "Tell your instructor.") -> dict[str, Any]:
    """Gradescope insists on a score, so everything else on the page says that it is not one."""
    text = f"NOT GRADED: {cause}. The score shown is not your grade. {advice}"
    flag = {"name": "NOT GRADED: needs review", "status": "failed", "output": text}
    return {
        "score": 0,
        "output": text,
        "tests": [flag | {"visibility": "visible"}],
        "extra_data": {"status": NEEDS_REVIEW, "reason": cause},
    }


def _name(mark: Mark) -> str:
    return mark.answer_cell if mark.cases else mark.cell


def _test(mark: Mark, prefix: str) -> dict[str, Any]:
    test = {"name": prefix + _name(mark), "output_format": "text"}
    if mark.score is None:
        waiting = f"Worth {mark.points:g} points, which your instructor gives by hand."
        return test | {"output": f"{mark.problem} {waiting}".strip()}
    return test | {"score": mark.score, "max_score": mark.points, "output": _findings(mark)}


def _findings(mark: Mark) -> str:
    """What the feedback page shows: the labels of hidden cases, and inputs only if public."""
    if not mark.attempted:
        return "Not attempted."
    lines = [mark.problem, mark.line, mark.hint and f"Hint: {mark.hint}", mark.hint_lines]
    for case in mark.cases:
        verdict = FAULTS[case.fault] if case.fault else "right"
        lines.append(f"[{case.earned:g}/{case.points:g}] {case.label.rstrip('.')}: {verdict}")
        lines.append(case.note)
    if example := mark.example:
        lines += ["\nAn example to try:", example.inputs]
        lines += [f"Yours: {example.got}", f"Expected: {example.expected}", example.problem]
    return "\n".join(filter(None, lines))
