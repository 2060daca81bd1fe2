"""Canvas shows a re-uploaded file under the name of the student's own, so it must be that kind."""

from collections.abc import Sequence
from pathlib import PurePosixPath

import nbformat

from mlcourse.course.files import zipped
from mlcourse.lms.feedback_text import feedback_cells
from mlcourse.lms.markup import Markdown, PlainText
from mlcourse.records.findings import Findings
from mlcourse.records.standing import Grade
from mlcourse.reports.feedback import feedback_page

_NOTEBOOKS = (".ipynb", ".json")
_PAGES = (".html", ".htm")
_TEXTS = (".txt", ".md", ".py")
# The best first.
KINDS = (*_NOTEBOOKS, ".zip", *_PAGES, *_TEXTS)
_OPENING = (
    "This file holds your feedback. Canvas gives it the name of the file that you handed in, "
    "so take care not to save it over your work."
)


def kind_of(name: str) -> str:
    """The ending of its name, or nothing for a file that cannot hold feedback, such as a PDF."""
    kind = PurePosixPath(name.lower()).suffix
    return kind if kind in KINDS else ""


def named_pages(standing: Grade, notebooks: Sequence[Findings]) -> dict[str, bytes]:
    return {
        f"{findings.result.name}_feedback.html": feedback_page(standing, findings).encode()
        for findings in notebooks
    }


def feedback_file(kind: str, standing: Grade, notebooks: Sequence[Findings]) -> bytes:
    """One file for all the notebooks of one student's work."""
    if kind in _PAGES:
        return b"".join(named_pages(standing, notebooks).values())
    if kind == ".zip":
        return zipped(named_pages(standing, notebooks))
    form = PlainText() if kind in _TEXTS else Markdown()
    parts = [_OPENING, *(cell for one in notebooks for cell in feedback_cells(standing, one, form))]
    if kind in _TEXTS:
        lines, start = "\n\n".join(parts).splitlines(), "# " if kind == ".py" else ""
        return "".join(f"{start}{line}\n" for line in lines).encode(errors="replace")
    cells = [nbformat.v4.new_markdown_cell(text, id=f"part-{n}") for n, text in enumerate(parts)]
    # Without a kernel's name, JupyterLab opens on a question about which to start.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return nbformat.writes(notebook).encode(errors="replace")
