"""The lessons as a static site. Its text and code come from release/, and so hold no answer."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from mlcourse.authoring.publishing.answered import Answered, AnsweredAssignment
from mlcourse.course.files import zipped
from mlcourse.course.naming import GIVEN_PREFIX, SUMMARY, is_setup
from mlcourse.course.notebooks import Cell, Notebook, grade_id, role
from mlcourse.judging.repair.align import ANSWERS
from mlcourse.reports.blocks import Block, Outline, code_block, is_picture, outlined, prose_block
from mlcourse.reports.rendering import render

# What these give on data is an illustration. What any other answer gives may be the answer.
_METHODS = ("function", "model")
_TELLING_LENGTH = 12


@dataclass
class _Page:
    assignment: AnsweredAssignment
    stem: str
    outline: Outline
    blocks: list[Block]

    @property
    def path(self) -> str:
        return f"{self.assignment.name}/{self.stem}.html"

    @property
    def download(self) -> str:
        """A notebook that needs other files comes with them."""
        name = self.assignment.name
        return (
            f"{name}/{name}.zip" if len(self.assignment.files) > 1 else f"{name}/{self.stem}.ipynb"
        )

    @property
    def download_label(self) -> str:
        if self.download.endswith(".zip"):
            return "Download the notebook and its files"
        return "Download the notebook"


def site_files(title: str, assignments: Sequence[AnsweredAssignment]) -> dict[str, bytes]:
    pages = []
    places = {a.name: place_in_the_course(a.name, a.notebooks[0].released) for a in assignments}
    for assignment in sorted(assignments, key=lambda one: places[one.name]):
        for notebook in assignment.notebooks:
            blocks, outline = outlined(list(_blocks(notebook, assignment)), notebook.stem)
            pages.append(_Page(assignment, notebook.stem, outline, blocks))
    files = {"index.html": render("lessons.html", title=title, pages=pages).encode()}
    for page, following in zip(pages, [*pages[1:], None], strict=True):
        links = [("../index.html", title), (f"../{quote(page.download)}", page.download_label)]
        if following:
            links.append((f"../{quote(following.path)}", f"Next: {following.outline.title}"))
        html = render("lesson.html", outline=page.outline, blocks=page.blocks, links=links, kind="")
        given = {f"{page.assignment.name}/{n}": c for n, c in page.assignment.files.items()}
        files[page.path] = html.encode()
        files[page.download] = given.get(page.download) or zipped(given)
    return files


def place_in_the_course(name: str, notebook: Notebook) -> tuple[str, bool, str]:
    after = str(notebook["metadata"].get("comes_after", ""))
    return after or name, bool(after), name


def _blocks(notebook: Answered, assignment: AnsweredAssignment) -> Iterator[Block]:
    public = _OutputFilter(notebook, assignment)
    for cell, ran in zip(notebook.released["cells"], notebook.filled.cells, strict=True):
        name, kind = grade_id(cell), cell["cell_type"]
        if role(cell) == "test" or name in ("toolkit", SUMMARY) or not cell["source"].strip():
            continue
        if kind == "markdown":
            yield prose_block(cell, assignment.files, "answer" if role(cell) in ANSWERS else "")
        elif kind == "code" and role(cell) in ANSWERS:
            yield code_block(cell, "answer")
        elif kind == "code" and is_setup(name):
            given = f"Given: {name.removeprefix(GIVEN_PREFIX)}"
            yield code_block(cell, fold=given if name.startswith(GIVEN_PREFIX) else "Set-up code")
        elif kind == "code":
            outputs = [output for output in ran.outputs if public.allows(cell, output)]
            yield code_block(cell, fold="Code" if outputs else "", outputs=outputs)


class _OutputFilter:
    """Decides which outputs of the references may be public."""

    def __init__(self, notebook: Answered, assignment: AnsweredAssignment) -> None:
        answers = [c for c in notebook.filled.cells if role(c) in ANSWERS and c.cell_type == "code"]
        exercises = [assignment.exercises.get(grade_id(cell)) for cell in answers]
        # Any later cell may print a variable, or whatever an ordinary answer has left behind.
        self._text_tells = any(not e or getattr(e, "is_value", False) for e in exercises)
        self._telling_names = {e.name for e in exercises if e and e.kind not in _METHODS}
        public = "\n".join(cell["source"] for cell in notebook.released["cells"])
        lines = {line.strip() for cell in answers for line in cell.source.split("\n")}
        self._lines = [x for x in lines if len(x) >= _TELLING_LENGTH and x not in public]

    def allows(self, cell: Cell, output: Any) -> bool:
        if is_picture(output):
            return True
        if output.output_type == "error" or self._text_tells:
            return False
        text = json.dumps(output)
        quotes_code = any(json.dumps(line)[1:-1] in text for line in self._lines)
        return not (quotes_code or self._telling_names & set(re.findall(r"\w+", cell["source"])))
