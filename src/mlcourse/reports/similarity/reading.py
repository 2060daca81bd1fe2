"""Read the class's work for one assignment, as the grader would find it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course
from mlcourse.course.naming import PACKED_LINE, declares
from mlcourse.course.notebooks import Notebook, grade_id, read_notebook, role
from mlcourse.exercises.data_files import data_files
from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.repair import Unreadable
from mlcourse.judging.repair.align import ANSWERS, Slot, align
from mlcourse.judging.repair.decode import Work
from mlcourse.judging.repair.folder import list_folder, printable
from mlcourse.judging.repair.locate import NotRead, read_submission
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.groups import left_out, read_groups
from mlcourse.records.loading import standings
from mlcourse.records.people import excluded_students
from mlcourse.reports.similarity.features import Feature
from mlcourse.reports.similarity.parts import Part, Passage, Released

# Of one piece of work. The longest cells and files are the ones that are cut.
MOST_CHARACTERS = 200_000
# A released text cell that is longer is the lesson, and not a place to write in.
_LONGEST_PLACEHOLDER = 200
OTHER_CODE, OTHER_TEXT = "other code", "other text"


@dataclass
class Author:
    """A student, or a source from outside the class. `wrong_results` are digests, by exercise."""

    name: str
    parts: list[Part]
    is_outside: bool = False
    wrong_results: dict[str, str] = field(default_factory=dict)


class Reader:
    """Turns submissions into authors and their parts. `notes` gathers what was skipped or cut."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        folder = course.path("release", assignment)
        self.templates = course.released_notebooks(assignment)
        if not self.templates:
            raise CourseError(
                f"{assignment} has not been released; run `mlcourse release {assignment}`"
            )
        cells = [cell for book in self.templates.values() for cell in book["cells"]]
        given = [
            Passage("", PACKED_LINE.sub("", cell["source"]), cell["cell_type"] == "code")
            for cell in cells
        ]
        given += [module(path.name, path.read_bytes()) for path in sorted(folder.rglob("*.py"))]
        self.released = Released(given)
        self.exercises = {grade_id(cell) for cell in cells if role(cell) in ANSWERS}
        self.is_declared = declares(course.root, assignment)
        self.notes: list[str] = []

    def students(self) -> Iterator[Author]:
        with open_gradebook(self.course) as gradebook:
            excluded = excluded_students(self.course, gradebook)
            skipped = left_out(gradebook, self.assignment, excluded) | self._partners(gradebook)
        for student in self.course.submitters(self.assignment):
            if student not in skipped:
                folder = self.course.path("submitted", self.assignment, student)
                passages, problems = self.submission(folder)
                what = "in part" if passages else "altogether"
                self.notes += [f"{printable(student)} is skipped {what}: {p}" for p in problems]
                if passages or not problems:
                    yield self.author(student, passages)

    def _partners(self, gradebook: api.Gradebook) -> set[str]:
        """All members of groups, but for the one of each whose work is read."""
        if not (members := read_groups(gradebook, self.assignment).on(self.assignment)):
            return set()
        self.notes.append("a group is one author, under the id of the member whose work counts")
        rows = standings(self.course, gradebook, [self.assignment])
        return members.keys() - {r.work.placed.student if r.work.placed else r.sender for r in rows}

    def submission(self, folder: Path) -> tuple[list[Passage], list[str]]:
        """What can be read of it, and why any more cannot."""
        found = read_submission(list_folder(folder), self.templates, self.course.settings.limits)
        passages, problems = [], []
        for name, work in found.notebooks.items():
            try:
                if isinstance(work, NotRead):
                    raise Unreadable(work.cause)
                if isinstance(work, Work):
                    passages += own_cells(work, self.templates[name])
            except Unreadable as problem:
                problems.append(str(problem))
        passages += [module(n, content) for n, content in found.files.items() if n.endswith(".py")]
        return passages, list(dict.fromkeys(problems))

    def author(self, name: str, passages: list[Passage], is_outside: bool = False) -> Author:
        lengths = sorted(len(passage.text) for passage in passages)
        if sum(lengths) > MOST_CHARACTERS:
            self.notes.append(f"{printable(name)} is so long that only part of it is compared")
            # The longest that a passage may be, if the shorter ones are to stay whole.
            most = max(
                (MOST_CHARACTERS - used) // (len(lengths) - count)
                for count, used in enumerate(accumulate(lengths[:-1], initial=0))
            )
            passages = [one._replace(text=_cut(one.text, most)) for one in passages]
        return Author(name, self.released.parts_of(passages), is_outside)

    def expected(self) -> set[Feature]:
        """What is in the course's own answers, right and wrong, and so is no surprise in any."""
        source = self.course.path("source", self.assignment)
        texts = [
            cell["source"]
            for path in sorted(source.glob("*.ipynb"))
            for cell in read_notebook(path)["cells"]
            if role(cell) in ANSWERS and cell["cell_type"] == "code"
        ]
        if self.is_declared:
            for one in load_exercises(self.course.root, self.assignment, data_files(source)):
                texts += [one.as_answer(form) for form in one.right_forms]
                texts += [one.as_answer(m.function, m.variants[0]) for m in one.mistakes]
        parts = self.released.parts_of([Passage("", text) for text in texts])
        return {feature for part in parts for feature in part.features}


def _cut(text: str, most: int) -> str:
    """Long lines go first, since a pasted table must not push out the answer below it."""
    if len(text) > most:
        text = "\n".join(line for line in text.split("\n") if len(line) < 2000)
    return text[:most]


def module(name: str, content: bytes) -> Passage:
    text = content.decode("utf-8-sig", "replace").replace("\0", "")
    return Passage(printable(name), "\n".join(text.splitlines()))


def own_cells(work: Work, template: Notebook) -> list[Passage]:
    slots = align(work, template).slots
    earlier_release = {cell.source for cell in work.cells if cell.as_released}
    titles = {
        id(s): slot.grade_id for slot in slots if slot.role in ANSWERS for s in slot.answer_cells
    }
    return [
        cell_passage(slot.kind, slot.source, titles.get(id(slot), ""))
        for slot in slots
        if not (slot.untouched or slot.source in earlier_release or _is_lesson(slot))
    ]


def cell_passage(kind: str, source: str, title: str = "") -> Passage:
    is_code = kind != "markdown"
    return Passage(title or (OTHER_CODE if is_code else OTHER_TEXT), source, is_code)


def _is_lesson(slot: Slot) -> bool:
    """Our prose, as some other release had it."""
    is_ours = slot.released and slot.kind == "markdown" and not slot.role
    return bool(is_ours and slot.released and len(slot.released["source"]) > _LONGEST_PLACEHOLDER)
