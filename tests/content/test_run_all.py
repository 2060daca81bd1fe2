"""A name that a released cell binds is there for an answer, in scored exercises too."""

import ast
import random
import re

import pytest

from mlcourse.authoring.scaffold import make_course
from mlcourse.code_names import names_bound, names_read
from mlcourse.exercises.loading import load_exercises
from mlcourse.judging.dependencies import Dependencies
from mlcourse.judging.filled_in import filled_in
from mlcourse.notebooks import grade_id, is_illustration
from mlcourse.repair.align import align
from mlcourse.repair.decode import SubmittedCell, Work
from support.course import REPOSITORY, CourseFolder
from support.notebooks import find, insert
from support.real import ASSIGNMENTS
from support.tables import results

NAMES_IN_A_NOTEBOOK = 12
QUICK = "lab-5-hydrogel"


class Lesson:
    def __init__(self, assignment):
        self.book = CourseFolder(REPOSITORY).answered({}, assignment)
        self.exercises = {one.name: one for one in load_exercises(REPOSITORY, assignment)}
        self.right = {name: one.as_answer(one.reference) for name, one in self.exercises.items()}
        self.code = [one for one in self.book["cells"] if one["cell_type"] == "code"]
        self.places = {grade_id(one): place for place, one in enumerate(self.code)}

    def first_bindings(self):
        """By name, the place of the first cell that binds it, other than answers and checks."""
        found = {}
        for place, one in enumerate(self.code):
            if is_illustration(one) or grade_id(one).startswith(("setup", "given_")):
                # Python unbinds the name of a caught error.
                caught = re.findall(r"except .* as (\w+):", one["source"])
                bound = names_bound(one["source"]) - set(caught)
                found = dict.fromkeys(sorted(bound), place) | found
        return found

    def readers_of(self, place):
        """The answers below that cell or, if there are none, those that it can run without."""
        if below := [name for name in self.exercises if self.places[name] > place]:
            return below
        used = names_read(self.code[place]["source"])
        for one in self.code[:place][::-1]:
            source = self.right.get(grade_id(one), one["source"])
            used |= names_read(source) if names_bound(source) & used else set()
        return [name for name in self.exercises if name not in used]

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
    readers = {name: lesson.readers_of(place) for name, place in lesson.first_bindings().items()}
    rng.shuffle(names := list(readers))
    make_course(tmp_path / "course", [assignment])
    course = CourseFolder(tmp_path / "course")
    for start in range(0, len(names), NAMES_IN_A_NOTEBOOK)[:notebooks]:
        reads, last = {}, []
        for name in names[start : start + NAMES_IN_A_NOTEBOOK]:
            own = reads.setdefault(rng.choice(readers[name]), []) if readers[name] else last
            own.append(name)
        book = insert(lesson.reading(reads), f"read = [{', '.join(last)}]")
        course.submit(f"reads-{start}", book, assignment)
    course.configure("c.Grader.libraries = {'colab': None}")
    course.mlcourse("grade", "--jobs", 1)
    found = results(course)
    marks = [mark for result in found.values() for mark in result["marks"] if mark["cases"]]
    assert len(marks) == len(found) * len(lesson.exercises) > 0
    lost = [(m["answer_cell"], m["problem"], m["line"]) for m in marks if m["score"] < m["points"]]
    assert lost == []
    assert [note for result in found.values() for note in result["notes"]] == []
