"""How format-8.zip was made. Never remake it.

    PYTHONPATH=tests python -m stored.make_format_8 FILE.zip

Every due date is long past, so nothing depends on the day the zip is opened.

served: two attempts at 03-mixed on the server. The first counts, and is published and frozen.
late: a late file for 01-tiny, with a comment.
exchanged: 02-plain by the exchange, far too late, and an accommodation.
moodle: 02-plain by `collect`, with Moodle's deadline and a comment on an earlier answer.
mended: 02-plain, mended in submitted/.
withdrawn: 02-plain, taken out of submitted/. Excused from it here, and from 01-tiny in Canvas.
absent: an extension for 02-plain, which overrules Moodle's deadline.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from stored.make_mid_term import SmallTerm, pack
from stored.synthetic_term import ESSAY, HALF_PLAIN, SIX, ZONE, mixed

from support.course import PLAIN, PLAIN_RIGHT, TINY
from support.routes import submit_to_exchange
from support.serving import MIXED, User, serving

CLASS = ["served", "late", "exchanged", "moodle", "mended", "withdrawn", "absent"]
FROM_MOODLE = "Moodle Synthetic_11_assignsubmission_file/plain.ipynb"


def schedule_and_allow(course):
    course.create(CLASS)
    course.mlcourse("release", TINY, PLAIN, "--due", f"2026-01-10 23:59 {ZONE}")
    course.mlcourse("release", MIXED)
    course.mlcourse(
        "schedule", MIXED, "--opens", "2026-01-01 09:00", "--closes", "2998-01-01 09:00"
    )
    until = "Extension granted until: 12 January 2026 23:59"
    worksheet = course.table(
        "Identifier,Email address,Status,Grade,Last modified (submission)",
        f"Participant 11,moodle@example.org,Submitted for grading - {until},,12 January 2026 12:00",
        f"Participant 12,absent@example.org,No submission - {until},,-",
    )
    course.mlcourse("roster", worksheet, "--assignment", PLAIN)
    course.mlcourse("extend", PLAIN, "absent", "--days", 1)
    course.mlcourse("accommodate", "exchanged", "--days", 2, "--slip-days", 1, "--why", "On file")
    course.mlcourse("excuse", PLAIN, "withdrawn", "--why", "Ill")
    canvas = course.table(
        f"Student,ID,SIS User ID,SIS Login ID,Section,{TINY} (71)",
        "Points Possible,,,,,10",
        '"Synthetic, Withdrawn",106,00106,withdrawn,ML-0,EX',
    )
    course.mlcourse("roster", canvas)
    course.mlcourse("excuse")


def hand_in(course):
    with serving(course) as served:
        for answers in mixed(), mixed(1.25):
            User(served, "served").attempt(answers, MIXED)
        served.stop()
    course.put("late", SIX, timestamp="2026-01-13 12:00:00 UTC")
    course.nbgrader("release_assignment", PLAIN)
    submit_to_exchange(course, "exchanged", course.work(PLAIN_RIGHT, PLAIN), PLAIN)
    course.nbgrader("collect", PLAIN)
    course.collect(PLAIN, 12, {FROM_MOODLE: PLAIN_RIGHT | ESSAY})
    course.put("mended", HALF_PLAIN, PLAIN, "2026-01-10 12:00:00 UTC")
    course.put("withdrawn", HALF_PLAIN, PLAIN, "2026-01-10 12:00:00 UTC")
    # This records the attempts, and grades none.
    course.mlcourse("schedule", PLAIN, "--opens", "2026-01-01 09:00")
    shutil.rmtree(course.root / "submitted" / "withdrawn")
    course.mend("mended", "halve", PLAIN_RIGHT["halve"], PLAIN)
    course.mlcourse("grade")


def mark(course):
    course.comment("late", "mean_square", "Nearly there.")
    course.comment("moodle", "essay", "Say why.", PLAIN)
    course.mend("moodle", "essay", "It has the factor 2.", PLAIN)
    course.mlcourse("grade")
    course.mark_by_hand("moodle", "essay", PLAIN, manual_score=4)
    course.import_marks(MIXED, "why", {"served": 1.5})
    course.mlcourse("publish", MIXED)
    course.mlcourse("freeze", MIXED)
    course.mlcourse("export", "--to", "exported.csv")
    course.mlcourse("export", "--final", "--to", "final.csv")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        term = SmallTerm(Path(scratch) / "course")
        for step in schedule_and_allow, hand_in, mark:
            step(term)
        shutil.rmtree(term.root / "exchange")
        pack(term, sys.argv[1])
