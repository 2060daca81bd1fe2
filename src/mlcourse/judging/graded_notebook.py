"""Write the notebook that goes into autograded/, which Formgrader shows."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from mlcourse.course.limits import Limits
from mlcourse.course.notebooks import Cell, Notebook
from mlcourse.judging import wording
from mlcourse.judging.pictures import addresses_of, as_attachments, gather_pictures
from mlcourse.judging.repair.align import Slot
from mlcourse.judging.results import Mark, NotebookResult
from mlcourse.judging.sanitising import sanitised_bundle, sanitised_markdown
from mlcourse.judging.student_session import Step
from mlcourse.notebook_kit.faults import FAULTS
from mlcourse.sandbox.runner.outputs import CUT_NOTE


def graded_notebook(
    template: Notebook,
    slots: Sequence[Slot],
    steps: Sequence[Step],
    result: NotebookResult,
    limits: Limits,
    guides: Mapping[str, str],
) -> str:
    """The notebook's text, with our metadata alone and nothing of theirs that a browser could run.

    `guides` is the course's own Markdown for the marker, by the id of the answer that it follows.
    """
    marks = {mark.cell: mark for mark in result.marks}
    ran = {step.index: step for step in steps}
    room = limits.output_kb * 1000
    cells = []
    if result.notes:
        cells.append(_markdown("\n- ".join(["**Notes from the grader**\n", *result.notes])))
    for index, slot in enumerate(slots):
        cells.append(cell := _cell(slot))
        mark = marks.get(slot.grade_id)
        if index in ran:
            cell["source"] = ran[index].source
            outputs = _outputs(ran[index], limits)
            room -= len(json.dumps(outputs))
            cell["outputs"] = outputs if room > 0 or not outputs else [_stream("stdout", CUT_NOTE)]
        elif mark and mark.cases:
            cell["outputs"] = [
                _rich("execute_result", {"text/plain": repr(float(mark.score or 0))})
            ]
            for bundle in as_attachments(mark.pictures).values():
                cell["outputs"].append(_rich("display_data", bundle))
            if mark.attempted and mark.score != mark.points:
                cells.append(_markdown(_findings(mark)))
        elif slot.grade_id in guides:
            cells.append(new_cell("markdown", guides[slot.grade_id]))
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    kept = {k: v for k, v in template["metadata"].items() if k in ("kernelspec", "language_info")}
    return json.dumps({"metadata": kept, "nbformat": 4, "nbformat_minor": 5, "cells": cells})


def new_cell(kind: str, source: str, metadata: dict[str, Any] | None = None) -> Cell:
    cell: Cell = {"cell_type": kind, "metadata": metadata or {}, "source": source}
    return {**cell, "outputs": [], "execution_count": None} if kind == "code" else cell


def _markdown(text: str) -> Cell:
    return new_cell("markdown", sanitised_markdown(text))


def _cell(slot: Slot) -> Cell:
    ours = slot.released if slot.released and slot.released["source"] == slot.source else None
    metadata = slot.released["metadata"] if slot.released and slot.grade_id else {}
    if slot.kind == "code":
        return new_cell("code", slot.source, metadata)
    if ours and ours["cell_type"] == slot.kind:
        return dict(ours)
    text, pictures = gather_pictures(slot.source, addresses_of(slot.attachments))
    # nbconvert refuses a whole notebook for one picture that is not attached.
    text = re.sub(
        r"attachment:([^)\s]*)",
        lambda found: found[0] if found[1] in pictures else "missing-picture",
        sanitised_markdown(text, True),
    )
    cell = new_cell("markdown", text, metadata)
    return {**cell, "attachments": as_attachments(pictures)} if pictures else cell


def _outputs(step: Step, limits: Limits) -> list[dict[str, Any]]:
    outputs = []
    for output in step.outputs:
        match output:
            case ["stdout" | "stderr" as name, str(text)]:
                outputs.append(_stream(name, text))
            case ["display_data" | "execute_result" as kind, data]:
                if bundle := sanitised_bundle(data):
                    outputs.append(_rich(kind, bundle))
    errors = [(error.error, error.message) for error in step.errors]
    if step.stopped:
        errors.append(("Stopped", f"this cell {wording.step_stopped(step, limits)}"))
    for name, message in errors:
        trace = [f"{name}: {message}"]
        outputs.append(
            {"output_type": "error", "ename": name, "evalue": message, "traceback": trace}
        )
    return outputs


def _stream(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}


def _rich(kind: str, data: dict[str, str]) -> dict[str, Any]:
    count = {"execution_count": None} if kind == "execute_result" else {}
    return {"output_type": kind, "data": data, "metadata": {}, **count}


def _findings(mark: Mark) -> str:
    lost = [
        f"- {case.label} *({FAULTS[case.fault]})* {case.note}".rstrip()
        for case in mark.cases
        if case.fault
    ]
    parts = [
        f"**Grader:** {mark.score:g} of {mark.points:g}. {mark.problem}",
        "\n".join(lost),
        mark.hint,
    ]
    return "\n\n".join(filter(None, parts))
