"""One notebook on one set of libraries: first its marks, and then what feedback says of them."""

import contextlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from mlcourse.course.limits import MB
from mlcourse.course.naming import TEST_PREFIX
from mlcourse.course.notebooks import grade_id, notebook_text, role
from mlcourse.exercises.judged import AnswerKey
from mlcourse.judging import exercise_marks
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.bug_search import MOST_SECONDS, BugFinder
from mlcourse.judging.dependencies import Dependencies
from mlcourse.judging.digests import WorkDigests
from mlcourse.judging.examples import (
    add_probed_hint,
    add_public_error,
    failed_in_sight,
    find_example,
)
from mlcourse.judging.graded_notebook import graded_notebook, new_cell
from mlcourse.judging.judged_answers import JudgedAnswer, judge_answers
from mlcourse.judging.notebook_keys import NotebookKey
from mlcourse.judging.ordinary_cells import mark_ordinary_cell
from mlcourse.judging.plot_pictures import PICTURE_SECONDS, add_pictures
from mlcourse.judging.repair.align import ANSWERS, Aligned, Slot
from mlcourse.judging.results import Mark, NotebookResult
from mlcourse.judging.steps import choose_steps
from mlcourse.judging.student_session import (
    FOR_TIME,
    OtherLibraries,
    OverBudget,
    Step,
    StudentSession,
)
from mlcourse.judging.wording import run_notes
from mlcourse.notebook_kit.calling.calls import CELL_PREFIX
from mlcourse.notebook_kit.faults import Fault
from mlcourse.sandbox import scratch
from mlcourse.sandbox.process import Starved
from mlcourse.sandbox.zygote_client import ZygoteClient


class Tally(NamedTuple):
    """What one test says of a set of libraries. `may_gain` is whether another could do better.

    A choice has no `points` here. Otherwise two sets would give a student two guesses.
    """

    points: float
    has_run: bool
    may_gain: bool


@dataclass
class NotebookRun:
    """Up to two processes run its cells. One is shown the hidden inputs, and only what its
    functions return is kept. The other is not, and gives the outputs, ordinary tests and examples.

    `kept` are marks that these libraries gave earlier. Unless the run `is_final`, the first answer
    that is stopped for time ends it. `opened` are the withheld files that student code opened.
    """

    assignment: Assignment
    name: str
    key: NotebookKey
    aligned: Aligned
    files: dict[str, bytes]
    own_files: dict[str, bytes]
    zygote: Callable[[], ZygoteClient]
    is_final: bool
    kept: dict[str, Mark] = field(default_factory=dict)
    seconds_used: float = 0
    judged: dict[str, JudgedAnswer] = field(default_factory=dict)
    opened: set[str] = field(default_factory=set)

    @property
    def slots(self) -> list[Slot]:
        return self.aligned.slots

    @cached_property
    def dependencies(self) -> Dependencies:
        return Dependencies(self.slots)

    @cached_property
    def checks(self) -> dict[str, int]:
        """The slot of each answer's check, or -1 if the student has deleted it."""
        return {
            slot.grade_id.removeprefix(TEST_PREFIX): (
                index if answer_key.exercise.is_value or not slot.put_back else -1
            )
            for index, slot in enumerate(self.slots)
            if (answer_key := self.key.answer_keys.get(slot.grade_id))
        }

    @cached_property
    def steps(self) -> list[Step]:
        about = self.assignment, self.name, self.key, self.slots
        return choose_steps(*about, self.dependencies, self.checks)

    @property
    def to_judge(self) -> dict[str, AnswerKey]:
        return {cell: key for cell, key in self.key.answer_keys.items() if cell not in self.kept}

    @property
    def had_cell_stopped_for_time(self) -> bool:
        return any(step.stopped in FOR_TIME for step in self.steps)

    def run(self, only: Collection[str] | None = None) -> None:
        """Run the cells and call the answers: all of them, or `only` those of these tests."""
        wanted = [key for cell, key in self.to_judge.items() if only is None or cell in only]
        if self.key.answer_keys:
            with self._session(self.steps, record=False) as session:
                self.judged = judge_answers(session, wanted, self.checks, self.is_final)
                self.seconds_used += session.seconds_used
        if self.assignment.ordinary_tests[self.name] or not self.key.answer_keys:
            self._run_in_full()

    def tallies(self) -> dict[str, Tally]:
        """What each test says of these libraries, by its cell."""
        found = {}
        for mark in self._ordinary_marks(allowed=self.opened).values():
            if not mark.is_by_hand:
                may_gain = mark.attempted and mark.score != mark.points
                found[mark.cell] = Tally(mark.score or 0, True, may_gain)
        for cell, answer_key in self.key.answer_keys.items():
            exercise = answer_key.exercise
            if kept := self.kept.get(cell):
                earned, faults = kept.score or 0, {case.fault for case in kept.cases}
                has_run = not faults & {Fault.ERROR, Fault.CRASH} and faults != {Fault.BLANK}
            elif answer := self.judged.get(exercise.name):
                earned, has_run = round(sum(answer.earned), 6), answer.has_run
            else:
                continue
            is_choice = exercise.kind == "choice"
            is_short = not has_run if is_choice else earned < exercise.points
            may_gain = is_short and (has_run or self._is_attempted(exercise.name))
            found[cell] = Tally(0 if is_choice else earned, has_run, may_gain)
        return found

    def result(self, allowed: Collection[str]) -> tuple[NotebookResult, str]:
        """The findings and the graded notebook. `allowed` are withheld files that may be opened."""
        key, slots, steps, judged = self.key, self.slots, self.steps, self.judged
        template, limits = self.assignment.templates[self.name], self.assignment.limits
        self._find_endless_loops()
        marks = {
            cell: exercise_marks.mark_exercise(
                answer_key, judged[answer_key.exercise.name], slots, limits
            )
            for cell, answer_key in self.to_judge.items()
        }
        unexplained = [mark for mark in marks.values() if not mark.hint]
        for mark in unexplained:
            exercise_marks.add_clues(mark, key.answer_keys[mark.cell], judged[mark.answer_cell])
        with contextlib.suppress(OverBudget, Starved, OtherLibraries):
            self._gather_for_feedback(marks, unexplained)
        for mark in marks.values():
            exercise = key.answer_keys[mark.cell].exercise
            answer, mark.test_digest = judged[exercise.name], key.digests[exercise.name]
            if answer.answers.untouched:
                exercise_marks.explain_undefined(mark, exercise, slots, steps, limits)
            exercise_marks.place_error(mark, answer)
            exercise_marks.explain_missing_name(mark, answer, steps, limits)
            exercise_marks.point_to_earlier(mark, exercise, marks | self.kept)
        everything = self._ordinary_marks(allowed) | marks | self.kept
        # We walk our own list of graded cells, never the submitted one.
        ordered = [
            everything[cell] for cell in map(grade_id, template["cells"]) if cell in everything
        ]
        result = NotebookResult(self.name, ordered)
        self._add_digests([mark for mark in ordered if mark.cell not in self.kept])
        exercise_marks.add_rubrics(result.marks, key.written)
        result.notes = [*self.aligned.notes, *run_notes(steps, limits)]
        result.unanswered = [s.grade_id for s in slots if s.role in ANSWERS and s.is_blank]
        guides = {name: exercise.marking_guide() for name, exercise in key.written.items()}
        return result, graded_notebook(template, slots, steps, result, limits, guides)

    def _is_attempted(self, name: str) -> bool:
        """A cell that fails before it defines the answer counts too."""
        own = (slot.source for slot in self.slots if not slot.untouched)
        return any(name in source or "import *" in source for source in own)

    def _session(self, steps: list[Step], **options: Any) -> contextlib.closing[StudentSession]:
        key, zygote, limits = self.key, self.zygote(), self.assignment.limits
        zygote.prepare(key.prelude, key.banned, self.assignment.files, key.symbols)
        usual = {"seconds": key.seconds_in_all(limits) - self.seconds_used}
        options = {**usual, "allows_for_load": self.is_final, **options}
        return contextlib.closing(
            StudentSession(zygote, steps, self.files, limits, key.exercises, **options)
        )

    def _run_in_full(self) -> None:
        """As nbgrader would: beside a copy of the notebook, and leaving files for the next."""
        hidden, limits = self.assignment.ordinary_tests[self.name], self.assignment.limits
        cells = [
            new_cell(s.kind, hidden.get(s.grade_id, s.source), (s.released or {}).get("metadata"))
            for s in self.slots
            if not s.replaced
        ]
        copy = {**self.assignment.templates[self.name], "nbformat_minor": 4, "cells": cells}
        self.files = {**self.files, f"{self.name}.ipynb": notebook_text(copy).encode()}
        withheld = self.assignment.withheld
        own_code = [f"{CELL_PREFIX}{n}>" for n, s in enumerate(self.slots) if not s.untouched]
        own_code += [name for name in self.files if name not in self.assignment.files]
        with self._session(self.steps, withheld=withheld, own_code=own_code) as session:
            session.start()
            self.files = scratch.contents(self.zygote().scratch, limits.disk_mb * MB)
        self.opened = {name for step in self.steps for name in step.opened}

    def _find_endless_loops(self) -> None:
        """Tell stopped code that could loop for ever from code that was only too slow."""
        for step in (step for step in self.steps if step.stopped == Fault.TIMEOUT):
            step.never_ends = self.dependencies.may_not_end(step.source, step.index)
        for name, answer in self.judged.items():
            if answer.answers.never_ends:
                slot = self.steps[answer.position - 1].index
                answer.answers.never_ends = self.dependencies.may_not_end(name, slot)

    def _gather_for_feedback(self, marks: dict[str, Mark], unexplained: Collection[Mark]) -> None:
        """Find outputs, examples and bugs. The marks are final, so this may be cut short."""
        judged, keys = self.judged, self.key.answer_keys
        in_sight = [mark for mark in marks.values() if failed_in_sight(mark, keys[mark.cell])]
        wanted = [m for m in marks.values() if m in in_sight or judged[m.answer_cell].errors]
        plots = [m for m in marks.values() if keys[m.cell].exercise.draws]
        plots = [m for m in plots if judged[m.answer_cell].is_complete]
        ends = [judged[mark.answer_cell].position for mark in (*wanted, *plots)]
        ends += [n for n, step in enumerate(self.steps, 1) if step.eventful and not step.recorded]
        if not ends:
            return
        own = [exercise.limits.seconds for exercise in self.key.exercises]
        seconds = self.seconds_used + max([self.assignment.limits.exercise_seconds, *own])
        right = {judged[m.answer_cell].home for m in marks.values() if m.score == m.points}
        right -= {judged[mark.answer_cell].home for mark in wanted}
        bugs = BugFinder(self.slots, right)
        seconds += PICTURE_SECONDS * len(plots)
        if any(mark in unexplained for mark in in_sight):
            seconds += MOST_SECONDS
        with self._session(self.steps[: max(ends)], seconds=seconds, for_feedback=True) as session:
            for _ in session.run_steps():
                for mark in wanted:
                    answer, answer_key = judged[mark.answer_cell], keys[mark.cell]
                    if answer.position != session.position:
                        continue
                    if mark in in_sight:
                        mark.example = find_example(mark, answer_key, session)
                    if not mark.example:
                        add_public_error(mark, answer, answer_key, session, self.slots)
                    if mark in in_sight and mark in unexplained and answer_key.exercise.tries_edits:
                        add_probed_hint(mark, answer_key.exercise, session)
                        bugs.point_out(mark, answer_key.exercise, session)
                for mark in plots:
                    if judged[mark.answer_cell].position == session.position:
                        add_pictures(mark, keys[mark.cell].exercise, session)

    def _ordinary_marks(self, allowed: Collection[str]) -> dict[str, Mark]:
        places = {slot.grade_id: index for index, slot in enumerate(self.slots)}
        ran, opened = {}, set()
        for step in self.steps:
            opened |= step.opened - set(allowed)
            ran[step.index] = step, sorted(opened)
        marks, answer = {}, None
        for cell in self.assignment.templates[self.name]["cells"]:
            name = grade_id(cell)
            if role(cell) == "answer":
                answer = self.slots[places[name]]
            elif role(cell) in ("test", "manual", "task") and name not in self.key.answer_keys:
                own_step, read = ran.get(places[name], (None, []))
                slot = self.slots[places[name]]
                marks[name] = mark_ordinary_cell(slot, own_step, answer, self.assignment, read)
        return marks

    def _add_digests(self, marks: list[Mark]) -> None:
        digests = WorkDigests(self.slots, self.own_files)
        by_id = {slot.grade_id: slot for slot in self.slots}
        for mark in marks:
            if by_id[mark.cell].role == "task":
                mark.digest = digests.of_everything()
                continue
            cells = by_id[mark.answer_cell].answer_cells if mark.answer_cell else []
            if mark.cases and (home := self.judged[mark.answer_cell].home) is not None:
                cells = [self.slots[home]]
            test = self.assignment.ordinary_tests[self.name].get(mark.cell, "")
            mark.digest = digests.of_answer(cells, test)
