"""An assignment as students get it: what lies in release/."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mlcourse.authoring.publishing.site import place_in_the_course
from mlcourse.authoring.release import files_under
from mlcourse.course.files import zipped
from mlcourse.course.notebooks import Notebook, points_of, read_notebook, role


@dataclass(frozen=True)
class Handout:
    name: str
    templates: dict[str, Notebook]
    files: dict[str, bytes]

    @cached_property
    def title(self) -> str:
        first = next(iter(self.templates.values()))["cells"]
        prose = "\n".join(cell["source"] for cell in first[:3] if cell["cell_type"] == "markdown")
        return found[1].strip() if (found := re.search(r"^# (.+)", prose, re.M)) else self.name

    @cached_property
    def points(self) -> float:
        cells = (cell for notebook in self.templates.values() for cell in notebook["cells"])
        return round(sum(points_of(c) for c in cells if role(c) in ("test", "manual", "task")), 6)

    @property
    def place(self) -> tuple[str, bool, str]:
        return place_in_the_course(self.name, next(iter(self.templates.values())))


def read_handout(name: str, folder: Path) -> Handout | None:
    templates = {path.stem: read_notebook(path) for path in sorted(folder.glob("[!.]*.ipynb"))}
    return Handout(name, templates, visible_files(folder)) if templates else None


def visible_files(folder: Path) -> dict[str, bytes]:
    return {
        name: content for name, content in files_under(folder).items() if "/." not in f"/{name}"
    }


def as_one_file(name: str, files: dict[str, bytes]) -> tuple[str, bytes]:
    """Its name and content. Several files are zipped, in a folder called `name`."""
    if len(files) == 1:
        return next(iter(files.items()))
    return f"{name}.zip", zipped({f"{name}/{path}": content for path, content in files.items()})
