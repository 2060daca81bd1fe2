"""The lessons as a static site. Its text and code come from release/, and so hold no answer."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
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


class Link(NamedTuple):
    """With `saved_as` it is a download. If that is empty, the file keeps its own name."""

    address: str
    words: str
    saved_as: str | None = None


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
    def archive(self) -> str:
        return f"{self.assignment.name}/{self.assignment.name}.zip"

    @property
    def download(self) -> Link:
        """A notebook that needs other files comes with them.

        One that does not is inside the link, since a browser shows a notebook on disk as text.
        """
        if len(self.assignment.files) > 1:
            return Link(f"../{quote(self.archive)}", "Download the notebook and its files", "")
        ((name, content),) = self.assignment.files.items()
        address = f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
        return Link(address, "Download the notebook", name)


def site_files(title: str, assignments: Sequence[AnsweredAssignment]) -> dict[str, bytes]:
    pages = []
    places = {a.name: place_in_the_course(a.name, a.notebooks[0].released) for a in assignments}
    for assignment in sorted(assignments, key=lambda one: places[one.name]):
        for notebook in assignment.notebooks:
            blocks, outline = outlined(list(_blocks(notebook, assignment)), notebook.stem)
            pages.append(_Page(assignment, notebook.stem, outline, blocks))
    files = {"index.html": render("lessons.html", title=title, pages=pages).encode()}
    for number, page in enumerate(pages, 1):
        following = pages[number : number + 1]
        home = Link("../index.html", title)
        onward = [Link(f"../{quote(p.path)}", f"Next: {p.outline.title}") for p in following]
        links = {"above": [home, page.download], "below": [home, *onward]}
        html = render("lesson.html", outline=page.outline, blocks=page.blocks, kind="", **links)
        given = {f"{page.assignment.name}/{n}": c for n, c in page.assignment.files.items()}
        files[page.path] = html.encode()
        files[page.archive] = zipped(given)
        if len(given) == 1:
            files |= given  # For tools that open a notebook by its address.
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
