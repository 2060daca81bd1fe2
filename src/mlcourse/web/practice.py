"""As much of an attempt's findings as its student may see."""

from dataclasses import replace

from mlcourse.judging.results import NotebookResult
from mlcourse.records.findings import CellGrade, Findings
from mlcourse.records.results import without_valid_pick


def as_shown(result: NotebookResult, with_hints: bool, with_choices: bool) -> Findings:
    """What is held back is taken out here, so that no page can let it slip."""
    findings = Findings(replace(result, marks=[]))
    for mark in result.marks:
        withheld = mark.is_choice and not with_choices and mark.attempted
        if withheld:
            # Where every pick is valid, a problem would tell that one of them is wrong.
            problem = mark.problem if without_valid_pick(mark) else ""
            mark = replace(mark, score=None, cases=[], cell=mark.answer_cell, problem=problem)
        if withheld or not with_hints:
            cases = [replace(case, note="") for case in mark.cases]
            mark = replace(mark, hint="", hint_lines="", example=None, cases=cases)
        findings.result.marks.append(mark)
        findings.grades[mark.cell] = CellGrade(
            mark.score or 0, mark.points, None, None, mark.score is None, withheld=withheld
        )
    return findings
