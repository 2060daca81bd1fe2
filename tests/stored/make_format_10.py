"""How format-10.zip was made. Never remake it.

    PYTHONPATH=tests python -m stored.make_format_10 FILE.zip

It is the course of format 8, and more:

ann, bob: a group for 01-tiny, in a section with a later date. Staff mended ann's work for it.
cy: came as `old-cy`, with two hand-ins for 01-tiny, of which the first is chosen.
gone: dropped.
The exam has imported scores, 02-plain has a rule of its own, and the page has set the letters.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from stored.make_format_8 import hand_in, mark, schedule_and_allow
from stored.make_mid_term import SmallTerm, pack
from stored.synthetic_term import SIX

from mlcourse.actions.changes import Requester
from mlcourse.actions.choosing import choose_attempt
from mlcourse.actions.settings import change_settings
from mlcourse.actions.staff_hand_in import mend
from mlcourse.course.folder import Course
from mlcourse.records import schema
from mlcourse.records.gradebook import open_gradebook, put
from mlcourse.records.loading import standings
from support.course import PLAIN, RIGHT, TINY
from support.notebooks import save


def by_commands(course):
    course.mlcourse("roster", course.table("id,section", "ann,B", "bob,A", "old-cy,A", "gone,A"))
    course.mlcourse("schedule", TINY, "--section", "B", "--due", "2026-01-14 23:59")
    course.mlcourse("groups", TINY, "--from", course.table("student_id,group", "ann,1", "bob,1"))
    course.put("ann", SIX, timestamp="2026-01-13 12:00:00 UTC")
    for answers, day in (RIGHT, 8), (SIX, 9):
        course.put("old-cy", answers, timestamp=f"2026-01-0{day} 12:00:00 UTC")
        course.mlcourse("grade", TINY)
    course.mlcourse("student", "old-cy", "--rename", "cy")
    course.mlcourse("student", "gone", "--drop")
    scores = course.table("student_id,score", "ann,17.5", "cy,20")
    course.mlcourse("scores", "exam", "--from", scores, "--out-of", 20)


def as_on_pages(term):
    course, by = Course.open(term.root), Requester("teacher", "As agreed")
    with course.lock(), open_gradebook(course) as gradebook:
        rows = {row.student.id: row for row in standings(course, gradebook, [TINY])}
        first = min(rows["cy"].work.attempts, key=lambda one: one.order)
        choose_attempt(course, gradebook, by, rows["cy"], first.id)
        upload = save(term.root.parent / "tiny.ipynb", term.answered())
        mend(course, gradebook, by, (TINY, "ann"), rows["ann"].attempt.id, upload)
        put(gradebook, schema.rules, assignment=PLAIN, name="attempts", value="3")
        change_settings(course, gradebook, by, {"FinalGrade.letters": {"P": 50, "F": 0}})
    term.mlcourse("grade")
    term.mlcourse("export", "--to", "exported.csv")
    term.mlcourse("export", "--final", "--to", "final.csv")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        term = SmallTerm(Path(scratch) / "course")
        for step in schedule_and_allow, hand_in, mark, by_commands, as_on_pages:
            step(term)
        for name in ("exchange", "worked-solutions"):
            shutil.rmtree(term.root / name)
        pack(term, sys.argv[1])
