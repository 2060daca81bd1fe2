"""A notebook as it was handed in, for a marker. Written answers cite the figures saved in it."""

import base64
import binascii
from typing import Any

from markupsafe import Markup

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.limits import MB
from mlcourse.course.naming import PACKED_LINE, is_setup
from mlcourse.judging.pictures import addresses_of
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.decode import SubmittedCell, Work, saved_outputs
from mlcourse.judging.repair.folder import list_folder
from mlcourse.judging.repair.locate import read_submission
from mlcourse.judging.sanitising import sanitised_bundle
from mlcourse.records.marking.answers import Answer
from mlcourse.reports.blocks import Block, code_block, prose_block
from mlcourse.reports.rendering import written_answer

LONGEST_TEXT, MOST_OUTPUTS, PICTURE_BYTES = 20_000, 20, 20 * MB
# The figures that an answer cites stand above it.
_ANCHOR = Markup('<div id="answer" style="scroll-margin-top: 75vh"></div>')


def notebook_blocks(course: Course, answer: Answer) -> list[Block]:
    """Nothing here gives a file's name, which often holds the student's."""
    question, limits = answer.question, course.settings.limits
    templates = course.released_notebooks(question.assignment)
    folder = list_folder(course.path("submitted", question.assignment, answer.student))
    work = read_submission(folder, templates, limits).notebooks.get(question.notebook)
    try:
        if not isinstance(work, Work):
            raise Unreadable
        outputs = saved_outputs(folder.read(work.file))
    except Unreadable:
        raise CourseError("submitted/ has no notebook of this student that can be read") from None
    given = templates[question.notebook]["cells"]
    prose = {cell["source"]: cell for cell in given if cell["cell_type"] == "markdown"}
    blocks, room = [], PICTURE_BYTES
    for cell, saved in zip(work.cells, outputs, strict=False):
        shown = [output for output in map(_safe_output, saved[:MOST_OUTPUTS]) if output]
        room -= len(str(shown))
        if cell.grade_id in (question.cell, question.name):
            blocks.append(Block(_ANCHOR))
        if cell.source in prose:
            blocks.append(prose_block(prose[cell.source], {}))
        elif not (is_setup(cell.grade_id) or PACKED_LINE.search(cell.source)):
            blocks.append(_block(cell, shown if room > 0 else [], cell.grade_id == question.cell))
    return blocks


def _block(cell: SubmittedCell, outputs: list[Any], is_the_answer: bool) -> Block:
    source, style = cell.source[: 5 * LONGEST_TEXT], "answer" if is_the_answer else ""
    if cell.kind == "markdown":
        return Block(written_answer(source, addresses_of(cell.attachments)), style)
    return code_block({"source": source}, style, outputs=outputs)


def _safe_output(output: Any) -> dict[str, Any]:
    """A picture, a table or some text. Errors are left out, since they quote paths."""
    if not isinstance(output, dict) or output.get("name") == "stderr":
        return {}
    data = sanitised_bundle(output.get("data", {"text/plain": output.get("text")}))
    for form, content in list(data.items()):
        try:
            is_sound = base64.b64decode(content) if "image" in form else len(content) < LONGEST_TEXT
        except binascii.Error:
            is_sound = False
        if form == "text/plain":
            data[form] = content[:LONGEST_TEXT]
        elif not is_sound:
            del data[form]
    return {"output_type": "display_data", "data": data} if data else {}
