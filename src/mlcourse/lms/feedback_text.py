"""What reports/templates/feedback.html says, as the cells of a notebook or as text."""

from collections.abc import Iterator
from textwrap import indent

from mlcourse.judging.results import GRADED, Mark
from mlcourse.lms.markup import PlainText, fenced
from mlcourse.notebook_kit.faults import FAULTS
from mlcourse.records.findings import Findings
from mlcourse.records.standing import Grade
from mlcourse.reports.feedback import EARLIER, NOT_FINAL, STATES, Item, graded_items
from mlcourse.reports.rendering import duration, points, sentence

_PARTS = {
    "Where you lost points": ("partly", "wrong"),
    "Not marked yet": ("pending", "withheld"),
    "Not attempted yet": ("blank",),
    "Full marks": ("right",),
}


def feedback_cells(standing: Grade, findings: Findings, form: PlainText) -> Iterator[str]:
    result, items = findings.result, graded_items(findings)
    is_scored = not result.review or standing.status == GRADED
    yield "\n\n".join(_summary(standing.so_far(), findings, is_scored, form))
    if result.notes:
        notes = "\n".join(f"- {form.text(note)}" for note in result.notes)
        yield f"## Notes on your notebook\n\n{notes}"
    for cell, comment in findings.comments.items():
        if all(cell != item.mark.answer_cell for item in items):
            yield f"## On `{cell}`\n\n{_comment(comment, cell in findings.earlier_comments, form)}"
    parts = {"Marked so far": [item for item in items if item.has_remarks]}
    if is_scored:
        parts = {name: [i for i in items if i.state in states] for name, states in _PARTS.items()}
        parts["Full marks"].sort(key=lambda item: not item.has_remarks)
    for heading, chosen in parts.items():
        if chosen:
            yield f"## {heading}"
        for item in chosen:
            yield "\n\n".join([*_remarks(item, form), *_evidence(item.mark, form)])
            # In a cell of its own, an unclosed fence in the answer hides nothing of ours.
            yield from _answer(item.mark, form)
            if item.rubric:
                yield "#### What earns the points\n\n" + "\n".join(_rubric(item, form))
    if result.libraries:
        yield f"Graded with the set of libraries {form.text(result.libraries)}."


def _summary(
    standing: Grade, findings: Findings, is_scored: bool, form: PlainText
) -> Iterator[str]:
    yield f"# {form.text(standing.assignment)}"
    yield f"Feedback for {form.text(standing.student.name or standing.student.id)}"
    if is_scored:
        so_far = "" if standing.status == GRADED else ", so far"
        yield f"**{points(standing.score)} of {points(standing.max_score)}{so_far}**"
    if standing.excused:
        yield "You are excused from this assignment, so it does not count towards your final grade."
    if standing.cause in NOT_FINAL:
        yield f"**Not final.** {NOT_FINAL[standing.cause]}"
    elif standing.is_earlier:
        yield EARLIER
    if not is_scored:
        yield "**No score yet. Your instructor needs to look at this submission.**"
        yield f"The reason: {form.text(findings.result.review)}."
        yield "This is not a zero. Tell your instructor, and submit again if that is allowed."
        return
    if standing.seconds_late:
        used = f", which used {standing.slip_days} of your slip days" if standing.slip_days else ""
        raw, penalty = points(standing.raw_score), points(standing.penalty)
        cost = f"You earned {raw}, minus a late penalty of {penalty}."
        late = f"Handed in {duration(standing.seconds_late)} late{used}."
        yield f"{late} {cost if standing.penalty else 'There is no penalty.'}"
    items = graded_items(findings)
    if abs(sum(item.grade.points for item in items) - standing.max_score) > 1e-6:
        name = form.text(findings.result.name)
        yield f"That is for the whole assignment. This page is about {name}.ipynb."
    states = [item.state for item in items]
    yield ", ".join(f"{states.count(s)} {STATES[s].lower()}" for s in STATES if s in states)
    yield "\n".join(f"- {_title(item)}" for item in items)


def _title(item: Item) -> str:
    score = "–" if item.state in ("pending", "withheld") else points(item.grade.score)
    return f"`{item.name}`: {STATES[item.state]} · {score} / {points(item.grade.points)}"


def _comment(text: str, is_earlier: bool, form: PlainText) -> str:
    text = form.comment(text.replace("\r\n", "\n").strip("\n"))
    source = "From your instructor, on an earlier answer" if is_earlier else "From your instructor"
    return indent(f"**{source}**\n\n{text}", "> ", lambda line: True)


def _remarks(item: Item, form: PlainText) -> Iterator[str]:
    """What the item is, and what the instructor made of it."""
    mark, grade = item.mark, item.grade
    yield f"### {_title(item)}"
    yield from filter(None, (form.text(mark.title), form.prose(mark.question)))
    if grade.manual is not None:
        given = f"Your instructor set this mark to {points(grade.manual)}"
        if mark.score is not None and (mark.cases or mark.kind == "test"):
            given += f"; the tests gave {points(mark.score)}"
        yield f"{given}."
    if grade.extra_credit:
        yield f"It includes extra credit of {points(grade.extra_credit)}."
    if grade.outdated:
        yield "That mark was set before this answer or its points changed. It will be reviewed."
    if item.comment:
        yield _comment(item.comment, item.comment_is_earlier, form)


def _evidence(mark: Mark, form: PlainText) -> Iterator[str]:
    """What the judge found."""
    if mark.attempted and mark.problem:
        yield form.prose(mark.problem)
    if mark.line:
        yield fenced(mark.line)
    if mark.hint:
        yield f"**Hint.** {form.prose(mark.hint)}"
        if mark.hint_lines:
            yield fenced(mark.hint_lines)
    if mark.cases:
        yield "**What was tested**\n\n" + "\n".join(_cases(mark, form))
    if example := mark.example:
        yield "#### An example to try\n\nPaste it into a new cell, below your answer."
        yield fenced(example.inputs)
        yield f"Yours\n\n{fenced(example.got)}\n\nExpected\n\n{fenced(example.expected)}"
        if example.fault == "changed":
            yield "The result is right, but the call changed this argument."
        elif example.problem:
            yield form.text(sentence(example.problem))
    if mark.plots:
        yield f"**Your plot, for an example input**{form.answer('', mark.pictures)}"


def _cases(mark: Mark, form: PlainText) -> Iterator[str]:
    for case in mark.cases:
        words = [f"{points(case.earned)} / {points(case.points)} ·", form.prose(case.label)]
        if case.fault and mark.attempted:
            is_option = mark.is_choice and case.fault == "value"
            words.append(f"**{sentence('wrong option' if is_option else FAULTS[case.fault])}**")
        yield " ".join(["-", *words, form.prose(case.note)]).rstrip()


def _answer(mark: Mark, form: PlainText) -> Iterator[str]:
    if mark.attempted and mark.answer:
        is_prose = mark.kind == "written"
        shown = form.answer(mark.answer, mark.pictures) if is_prose else fenced(mark.answer)
        yield f"**Your answer**\n\n{shown}"


def _rubric(item: Item, form: PlainText) -> Iterator[str]:
    for line in item.rubric:
        worth, label = points(line.points), form.prose(line.label)
        if line.points < 0:
            if line.is_ticked:
                yield f"- {worth} · {label}"
        elif line.is_ticked is None:
            yield f"- worth {worth} · {label}"
        else:
            yield f"- {worth if line.is_ticked else 0} / {worth} · {label}"
    if other := item.grade.other:
        yield f"- {round(other, 2):+g} · Other adjustment"
