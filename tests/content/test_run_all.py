"""A name that a released cell binds is there for an answer, in scored exercises too."""

import ast
import random
import re
from typing import NamedTuple

import pytest

from mlcourse.authoring.scaffold import make_course
from mlcourse.course.code_names import names_bound, names_read
from mlcourse.course.notebooks import grade_id, is_illustration
from mlcourse.judging.dependencies import Dependencies
from mlcourse.judging.filled_in import filled_in
from mlcourse.judging.repair.align import align
from mlcourse.judging.repair.decode import SubmittedCell, Work
from support.course import REPOSITORY, CourseFolder
from support.notebooks import find, insert
from support.real import ASSIGNMENTS, exercises_of
from support.tables import results

NAMES_IN_A_NOTEBOOK = 12
QUICK = "lab-5-hydrogel"


class Read(NamedTuple):
    """One that `is_early` stands above the name's first cell. `used` is what its cells need."""

    name: str
    reader: str | None
    is_early: bool
    used: set[str]

    def breaks(self, other):
        """Whether Run All itself could then leave the other name unbound."""
        return self.is_early and self.reader in other.used


def in_notebooks(reads):
    groups = []
    for read in reads:
        for group in groups:
            clashes = any(read.breaks(other) or other.breaks(read) for other in group)
            if len(group) < NAMES_IN_A_NOTEBOOK and not clashes:
                group.append(read)
                break
        else:
            groups.append([read])
    return groups


class Lesson:
    def __init__(self, assignment):
        self.book = CourseFolder(REPOSITORY).answered({}, assignment)
        self.exercises = {one.name: one for one in exercises_of(assignment)}
        self.right = {name: one.as_answer(one.reference) for name, one in self.exercises.items()}
        self.code = [one for one in self.book["cells"] if one["cell_type"] == "code"]
        self.places = {grade_id(one): place for place, one in enumerate(self.code)}

    def bindings(self):
        """By name, the places of the cells that bind it, other than answers and checks."""
        found = {}
        for place, one in enumerate(self.code):
            if is_illustration(one) or grade_id(one).startswith(("setup", "given_")):
                # Python unbinds the name of a caught error.
                caught = re.findall(r"except .* as (\w+):", one["source"])
                for name in sorted(names_bound(one["source"]) - set(caught)):
                    found.setdefault(name, []).append(place)
        return found

    def used_by(self, place):
        """The names that this cell needs, directly or through the cells above it."""
        used = names_read(self.code[place]["source"])
        for one in self.code[:place][::-1]:
            source = self.right.get(grade_id(one), one["source"])
            used |= names_read(source) if names_bound(source) & used else set()
        return used

    def reads(self, rng):
        """Each name once, by an answer below its cell or else by one that it does not need."""
        for name, places in self.bindings().items():
            used = [self.used_by(place) for place in places]
            below = [one for one in self.exercises if self.places[one] > places[0]]
            readers = below or [one for one in self.exercises if one not in used[0]]
            yield Read(name, rng.choice(readers or [None]), not below, set().union(*used))

    def reading(self, reads):
        """Right answers, each of which first reads some names."""
        answers = dict(self.right)
        for exercise, names in reads.items():
            tree = ast.parse(answers[exercise])
            own = next(node for node in tree.body if getattr(node, "name", "") == exercise)
            for node in own.body if isinstance(own, ast.ClassDef) else [own]:
                if isinstance(node, ast.FunctionDef):
                    node.body.insert(0, ast.parse(f"(lambda: read_for_{exercise}())()").body[0])
            helper = f"def read_for_{exercise}():\n    return {', '.join(names)}"
            answers[exercise] = f"{helper}\n{ast.unparse(tree)}"
        return filled_in(self.book, answers)

    def figures_run(self, book):
        cells = [SubmittedCell(c["cell_type"], c["source"], c["id"]) for c in book["cells"]]
        slots = align(Work(cells), self.book).slots
        ids = [slot.grade_id for slot in slots]
        checks = {name: ids.index(f"test_{name}") for name in self.exercises}
        return {ids[slot] for slot in Dependencies(slots).figures_read(checks)}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_answers_that_read_no_figure_run_none(assignment):
    lesson = Lesson(assignment)
    assert lesson.figures_run(book := lesson.reading({})) == set()
    find(book, "toolkit")["source"] += "\n# As it was in an earlier release."
    assert lesson.figures_run(book) == set()


def rounds():
    yield pytest.param(QUICK, 1, id="quick")
    for assignment in ASSIGNMENTS:
        yield pytest.param(assignment, None, id=assignment, marks=pytest.mark.exhaustive)


@pytest.mark.parametrize(("assignment", "notebooks"), list(rounds()))
def test_reading_any_released_name_never_lowers_the_marks(assignment, notebooks, tmp_path):
    """A name that needs every answer is read by a last cell instead, which must not fail."""
    rng, lesson = random.Random(assignment), Lesson(assignment)
    rng.shuffle(reads := list(lesson.reads(rng)))
    make_course(tmp_path / "course", [assignment])
    course = CourseFolder(tmp_path / "course")
    for number, group in enumerate(in_notebooks(reads)[:notebooks]):
        names = {}
        for read in group:
            names.setdefault(read.reader, []).append(read.name)
        last = f"read = [{', '.join(names.pop(None, []))}]"
        course.submit(f"reads-{number}", insert(lesson.reading(names), last), assignment)
    course.configure("c.Grader.libraries = {'colab': None}")
    course.mlcourse("grade", "--jobs", 1)
    found = results(course)
    marks = [mark for result in found.values() for mark in result["marks"] if mark["cases"]]
    assert len(marks) == len(found) * len(lesson.exercises) > 0
    lost = [(m["answer_cell"], m["problem"], m["line"]) for m in marks if m["score"] < m["points"]]
    assert lost == []
    assert [note for result in found.values() for note in result["notes"]] == []
