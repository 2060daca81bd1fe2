"""The one function that grades: a submission in, plain data out, and no database."""

import contextlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from mlcourse.confinement import scratch
from mlcourse.confinement.process import Starved
from mlcourse.confinement.zygote_client import ZygoteClient
from mlcourse.exercises.answer_key import AnswerKey
from mlcourse.judging.assignment import Assignment
from mlcourse.judging.digests import WorkDigests
from mlcourse.judging.examples import failed_in_sight, find_example
from mlcourse.judging.graded_notebook import graded_notebook
from mlcourse.judging.judged_answers import JudgedAnswer, judge_answers, undefined_names
from mlcourse.judging.marking import (
    add_clues,
    explain_undefined,
    mark_exercise,
    point_to_earlier,
)
from mlcourse.judging.notebook_keys import NotebookKey, make_keys
from mlcourse.judging.notes import run_notes
from mlcourse.judging.ordinary_cells import mark_ordinary_cell
from mlcourse.judging.results import GradedBefore, GradedSubmission, Mark, NotebookResult
from mlcourse.judging.rubrics import add_rubrics
from mlcourse.judging.slips import MOST_SECONDS, SlipFinder
from mlcourse.judging.steps import choose_steps, figures_binding
from mlcourse.judging.student_session import OverBudget, Step, StudentSession
from mlcourse.judging.ungraded import not_handed_in, unreadable
from mlcourse.limits import MB
from mlcourse.naming import TEST_PREFIX
from mlcourse.notebooks import Cell, grade_id, in_run_order, notebook_text, role
from mlcourse.repair import Unreadable
from mlcourse.repair.align import ANSWERS, Slot, align
from mlcourse.repair.decode import Work
from mlcourse.repair.locate import NotHandedIn, NotRead, Submission

__all__ = ["grade_submission", "make_keys"]


def grade_submission(
    assignment: Assignment,
    keys: dict[str, NotebookKey],
    submission: Submission,
    zygote: ZygoteClient,
) -> GradedSubmission:
    graded = GradedSubmission()
    given = {**submission.files, **assignment.files}
    given |= {n: c for n, c in submission.files.items() if n in assignment.student_may_replace}
    files = dict(given)
    own = {
        name: content for name, content in given.items() if assignment.files.get(name) != content
    }
    for name in in_run_order(submission.notebooks):
        work, template = submission.notebooks[name], assignment.templates[name]
        try:
            if isinstance(work, NotRead):
                raise Unreadable(work.cause)
            if isinstance(work, NotHandedIn):
                graded.add(*not_handed_in(name, template))
            else:
                notebook = _Notebook(assignment, name, keys[name], files, own, zygote)
                notebook.keep_marks(submission)
                graded.add(*notebook.grade(work))
                files = notebook.files
        except Unreadable as problem:
            graded.add(*unreadable(name, template, str(problem)))
        except OverBudget:
            cause = (
                "it runs too long, or hangs or crashes too often, for the limit of "
                f"{assignment.limits.submission_seconds:g} s (c.Grader.submission_seconds)"
            )
            graded.add(*unreadable(name, template, cause))
    graded.files = {name: content for name, content in files.items() if given.get(name) != content}
    return graded


@dataclass
class _Notebook:
    """Up to two processes run its cells. One is shown the hidden inputs, and only what its
    functions return is kept. The other is not, and gives the outputs, ordinary tests and examples.
    """

    assignment: Assignment
    name: str
    key: NotebookKey
    files: dict[str, bytes]
    own_files: dict[str, bytes]
    zygote: ZygoteClient
    seconds_used: float = 0
    kept: dict[str, Mark] = field(default_factory=dict)

    def keep_marks(self, submission: Submission) -> None:
        """Of the exercises that have not changed since they were given."""
        for result in submission.earlier if isinstance(submission, GradedBefore) else ():
            for mark in result.marks if result.name == self.name else ():
                if mark.test_digest == self.key.digests.get(mark.answer_cell):
                    self.kept[mark.cell] = mark

    @property
    def to_judge(self) -> dict[str, AnswerKey]:
        return {cell: key for cell, key in self.key.answer_keys.items() if cell not in self.kept}

    def grade(self, work: Work) -> tuple[NotebookResult, str]:
        assignment, key = self.assignment, self.key
        template, limits = assignment.templates[self.name], assignment.limits
        aligned = align(work, template)
        slots = aligned.slots
        self.zygote.prepare(key.prelude, key.banned, assignment.files, key.symbols)
        steps, judged = self._judge_with_figures(slots)
        if assignment.ordinary_tests[self.name] or not key.answer_keys:
            self._run_in_full(slots, steps)
        marks = {
            cell: mark_exercise(answer_key, judged[answer_key.exercise.name], slots, limits)
            for cell, answer_key in self.to_judge.items()
        }
        unexplained = [mark for mark in marks.values() if not mark.hint]
        for mark in unexplained:
            add_clues(mark, key.answer_keys[mark.cell], judged[mark.answer_cell])
        with contextlib.suppress(OverBudget, Starved):
            self._gather_for_feedback(slots, steps, judged, marks, unexplained)
        for mark in marks.values():
            exercise = key.answer_keys[mark.cell].exercise
            mark.test_digest = key.digests[exercise.name]
            if judged[exercise.name].answers.untouched:
                explain_undefined(mark, exercise, slots, steps, limits)
            point_to_earlier(mark, exercise, marks | self.kept)
        result = NotebookResult(self.name, self._in_released_order(marks | self.kept, slots, steps))
        self._add_digests([m for m in result.marks if m.cell not in self.kept], slots, judged)
        add_rubrics(result.marks, key.written)
        result.notes = [*work.notes, *aligned.notes, *run_notes(steps, limits)]
        result.unanswered = [s.grade_id for s in slots if s.role in ANSWERS and s.is_blank]
        guides = {name: exercise.marking_guide() for name, exercise in key.written.items()}
        return result, graded_notebook(template, slots, steps, result, limits, guides)

    def _session(
        self, steps: list[Step], seconds: float, record: bool = True
    ) -> contextlib.closing[StudentSession]:
        exercises = self.key.exercises
        limits = self.assignment.limits
        return contextlib.closing(
            StudentSession(self.zygote, steps, self.files, limits, exercises, seconds, record)
        )

    def _ask(
        self, slots: list[Slot], shown: Collection[int] = ()
    ) -> tuple[list[Step], dict[str, JudgedAnswer]]:
        steps = choose_steps(self.assignment, self.name, self.key, slots, shown)
        if not self.key.answer_keys:
            return steps, {}
        checks = {
            slot.grade_id.removeprefix(TEST_PREFIX): index
            for index, slot in enumerate(slots)
            if (answer_key := self.key.answer_keys.get(slot.grade_id))
            if answer_key.exercise.is_value or not slot.put_back
        }
        left = self.assignment.limits.submission_seconds - self.seconds_used
        with self._session(steps, seconds=left, record=False) as session:
            try:
                return steps, judge_answers(session, self.to_judge.values(), checks)
            finally:
                self.seconds_used += session.seconds_used

    def _judge_with_figures(self, slots: list[Slot]) -> tuple[list[Step], dict[str, JudgedAnswer]]:
        """Figures are slow and left out, unless an answer needs a name that one of them binds."""
        shown: set[int] = set()
        best = steps, judged = self._ask(slots)
        with contextlib.suppress(OverBudget):
            while True:
                errors = [error for answer in judged.values() for error in answer.errors]
                if not (more := figures_binding(undefined_names(errors), slots) - shown):
                    break
                steps, judged = self._ask(slots, shown := shown | more)
                if _total(judged) > _total(best[1]):
                    best = steps, judged
        return best

    def _run_in_full(self, slots: list[Slot], steps: list[Step]) -> None:
        """As nbgrader would: beside a copy of the notebook, and leaving files for the next."""
        hidden, limits = self.assignment.ordinary_tests[self.name], self.assignment.limits
        cells: list[Cell] = [
            {
                "cell_type": slot.kind,
                "metadata": {},
                "source": hidden.get(slot.grade_id, slot.source),
            }
            | ({"outputs": [], "execution_count": None} if slot.kind == "code" else {})
            | ({"metadata": slot.released["metadata"]} if slot.released else {})
            for slot in slots
            if not slot.replaced
        ]
        copy = {**self.assignment.templates[self.name], "nbformat_minor": 4, "cells": cells}
        self.files = {**self.files, f"{self.name}.ipynb": notebook_text(copy).encode()}
        with self._session(steps, seconds=limits.submission_seconds - self.seconds_used) as session:
            session.start()
            self.files = scratch.contents(self.zygote.scratch, limits.disk_mb * MB)

    def _gather_for_feedback(
        self,
        slots: list[Slot],
        steps: list[Step],
        judged: Mapping[str, JudgedAnswer],
        marks: Mapping[str, Mark],
        unexplained: Collection[Mark],
    ) -> None:
        """The marks are final by now, so this has time of its own and may be cut short."""
        wanted = [
            mark
            for mark in marks.values()
            if failed_in_sight(mark, self.key.answer_keys[mark.cell])
        ]
        ends = [judged[mark.answer_cell].position for mark in wanted]
        ends += [n for n, step in enumerate(steps, 1) if step.eventful and not step.recorded]
        own = [exercise.limits.seconds for exercise in self.key.exercises]
        seconds = self.seconds_used + max([self.assignment.limits.exercise_seconds, *own])
        right = {judged[m.answer_cell].home for m in marks.values() if m.score == m.points}
        right -= {judged[mark.answer_cell].home for mark in wanted}
        slips = SlipFinder(slots, right)
        seconds += MOST_SECONDS * any(mark in unexplained for mark in wanted)
        with self._session(steps[: max(ends, default=0)], seconds=seconds) as session:
            for _ in session.run_steps():
                for mark in wanted:
                    if judged[mark.answer_cell].position == session.position:
                        answer_key = self.key.answer_keys[mark.cell]
                        mark.example = find_example(mark, answer_key, session)
                        if mark in unexplained and answer_key.exercise.tries_edits:
                            slips.point_out(mark, answer_key.exercise, session)

    def _in_released_order(
        self, marks: dict[str, Mark], slots: list[Slot], steps: list[Step]
    ) -> list[Mark]:
        """Walk our own list of graded cells, never the submitted one."""
        places = {slot.grade_id: index for index, slot in enumerate(slots)}
        ran = {step.index: step for step in steps}
        ordered, answer = [], None
        for cell in self.assignment.templates[self.name]["cells"]:
            if role(cell) == "answer":
                answer = slots[places[grade_id(cell)]]
            elif role(cell) in ("test", "manual", "task"):
                place = places[grade_id(cell)]
                mark = marks.get(grade_id(cell)) or mark_ordinary_cell(
                    slots[place], ran.get(place), answer, self.assignment
                )
                ordered.append(mark)
        return ordered

    def _add_digests(
        self, marks: list[Mark], slots: list[Slot], judged: Mapping[str, JudgedAnswer]
    ) -> None:
        digests, by_id = WorkDigests(slots, self.own_files), {s.grade_id: s for s in slots}
        for mark in marks:
            if by_id[mark.cell].role == "task":
                mark.digest = digests.of_everything()
                continue
            cells = by_id[mark.answer_cell].answer_cells if mark.answer_cell else []
            if mark.cases and (home := judged[mark.answer_cell].home) is not None:
                cells = [slots[home]]
            test = self.assignment.ordinary_tests[self.name].get(mark.cell, "")
            mark.digest = digests.of_answer(cells, test)


def _total(judged: Mapping[str, JudgedAnswer]) -> float:
    return sum(sum(answer.earned) for answer in judged.values())
