"""How mid-term-d1b60ec.zip was made, with the programs of that release. Never remake it.

    PYTHONPATH=tests python -m stored.make_mid_term VENV/bin FILE.zip

Every due date is long past, and the server closes in 2999. Whoever hands in punctually on the
server has an extension that ends about then, so nothing depends on the day the zip is opened.

| student | 01-tiny                            | 03-mixed, where the best attempt counts       |
|---------|------------------------------------|-----------------------------------------------|
| again   | 10 on time, and the same far later |                                               |
| blank   | 10, then the untouched download    |                                               |
| tie     |                                    | the same twice; the second spends a slip day  |
| wordy   |                                    | more with no written answer, then less with one |
| mended  | 6 on the server, mended to 10      |                                               |
| newer   | collected twice                    |                                               |
| waiting | a file that is not graded yet      |                                               |
| killed  | a receipt, and then `kill -9`      |                                               |

02-plain is published. It has `moodle`'s extension from a worksheet, `appeal`'s two regrade
requests, and the history of marks. 04-undated has work and no due date.
"""

import json
import signal
import sys
import tempfile
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from stored.synthetic_term import ESSAY, FOUR, HALF_PLAIN, SIX, ZONE, Term, mixed

from support.commands import wait_until
from support.course import MEAN_SQUARE, PLAIN, PLAIN_RIGHT, RIGHT, TINY
from support.marking import Marker
from support.notebooks import cell, notebook, save
from support.serving import MIXED, User, serving

CLASS = "again blank tie wordy mended newer waiting killed moodle appeal".split()  # noqa: SIM905
UNDATED = "04-undated"
TRIPLE = {"triple": "def triple(n):\n    return 3 * n"}


class SmallTerm(Term):
    def answered(self, answers=RIGHT, assignment=TINY):
        """Without the toolkit's cell, which would be most of the zip."""
        book = super().answered(answers, assignment)
        book["cells"] = [one for one in book["cells"] if len(one["source"]) < 20_000]
        return book

    def extend(self, seconds, *pairs):
        until = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=seconds)
        rows = [f"{student},{name},{until:%F %T} UTC" for student, name in pairs]
        self.mlcourse("extend", "--from", self.table("student_id,assignment,until", *rows))
        return until


def set_assignments(course):
    course.create(CLASS)
    course.configure("c.LatePolicy.grace_minutes = 0")
    solution = "def triple(n):\n    ### BEGIN SOLUTION\n    return 3 * n\n    ### END SOLUTION"
    undated = notebook(
        cell(solution, "answer", "triple"), cell("assert triple(2) == 6", "test", "test_triple", 2)
    )
    save(course.root / "source" / UNDATED / "undated.ipynb", undated)
    course.mlcourse("release", UNDATED)
    for name, day in {PLAIN: 10, TINY: 17, MIXED: 24}.items():
        course.mlcourse("release", name, "--due", f"2026-01-{day} 23:59 {ZONE}")
    course.mlcourse("links", "--staff", "teacher", "--marker", "ann", "--to", "staff.csv")


def hand_in_files(course):
    worksheet = course.table(
        "Identifier,Email address,Status,Grade,Last modified (submission)",
        'Participant 11,moodle@example.org,"Submitted for grading - Extension granted until: '
        '12 January 2026, 11:59 PM",,"Thursday, 15 January 2026, 12:00 PM"',
    )
    course.mlcourse("roster", worksheet, "--assignment", PLAIN, "--timezone", ZONE)
    from_moodle = "Moodle Synthetic_11_assignsubmission_file/plain.ipynb"
    course.collect(PLAIN, 15, {from_moodle: PLAIN_RIGHT | ESSAY})
    course.put("appeal", HALF_PLAIN | ESSAY, PLAIN, "2026-01-10 12:00:00 UTC")
    course.collect(TINY, 15, {"newer/tiny.ipynb": FOUR})
    course.put("again", RIGHT, timestamp="2026-01-17 12:00:00 UTC")
    course.put("newer", TRIPLE, UNDATED)
    course.mlcourse("grade")
    course.collect(TINY, 16, {"newer/tiny.ipynb": SIX})


def hand_in_live(served):
    """Returns each receipt's student and address."""
    course, receipts = served.course, []

    def send(student, assignment, *attempts):
        for work in attempts:
            receipts.append((student, User(served, student).attempt(work, assignment)["url"]))

    course.extend(900, ("blank", TINY), ("mended", TINY), ("killed", TINY), ("wordy", MIXED))
    # Saved anew: the server keeps no copy of a file that an attempt with the same bytes replaces.
    send("again", TINY, course.work(RIGHT) + b"\n")
    send("blank", TINY, RIGHT, course.released().read_bytes())
    send("mended", TINY, SIX)
    send("mended", UNDATED, TRIPLE)
    send("wordy", MIXED, mixed(why=""), mixed(0.75))
    send("tie", MIXED, mixed())
    deadline = course.extend(1, ("tie", MIXED))
    wait_until(lambda: datetime.now(UTC) > deadline + timedelta(seconds=2), "the deadline")
    send("tie", MIXED, mixed())
    return receipts


def mark_and_publish(served):
    course = served.course
    course.import_marks(PLAIN, "essay", {"moodle": 4, "appeal": 2})
    course.import_marks(PLAIN, "essay", {"appeal": 2.5}, "--overwrite", "--why", "Too harsh.")
    course.mark_by_hand("moodle", "essay", PLAIN, manual_score=5)
    course.comment("moodle", "essay", "Well put.", PLAIN)
    course.import_marks(MIXED, "why", {"tie": 2})
    course.mlcourse("solutions", PLAIN)
    course.configure(f'c.Server.published = ["{PLAIN}"]')

    student, teacher = Marker(served, "appeal"), Marker(served, "teacher")
    form = student.read(f"/assignments/{PLAIN}/grade").select_one("#regrades form")
    student.submit(form, cell="essay", request="It names the factor.")
    link = teacher.read("/marking/regrades").select_one('a[href^="/marking/answers/"]')
    teacher.submit(teacher.read(link["href"]).find(id="mark"), other="3", reply="So it does.")
    student.submit(form, cell="test_halve", request="I ran out of time.")


def play(course):
    set_assignments(course)
    hand_in_files(course)
    with serving(course) as served:
        addresses = hand_in_live(served)
        served.stop()
        course.mend("mended", "mean_square", MEAN_SQUARE)
        course.mlcourse("grade")
        served.start()
        mark_and_publish(served)
        receipts = [
            {"student": student, **User(served, student).result({"url": url})}
            for student, url in addresses
        ]
        receipts.append({"student": "killed", **User(served, "killed").send()})
        served.stop(signal.SIGKILL)
    course.put("waiting", RIGHT, timestamp="2026-01-17 13:00:00 UTC")

    records = {f"export-{kind}.csv": text for kind, text in course.exports().items()}
    records["export-worksheet.csv"] = course.written("export", PLAIN, "--format", "moodle")
    for name in (PLAIN, MIXED):
        records[f"history-{name}.csv"] = course.written("marks", name, "--history")
    records["receipts.json"] = json.dumps(receipts, indent=1)
    for name, text in records.items():
        save(course.root / "recorded" / name, text.encode())


def pack(course, target):
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for path in sorted(course.root.rglob("*")):
            name = path.relative_to(course.root)
            if path.is_file() and not {"__pycache__", "upload"} & set(name.parts):
                for local in (course.root.parent, course.scripts.parent):
                    assert bytes(local) not in path.read_bytes(), name
                archive.write(path, name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        term = SmallTerm(Path(scratch) / "course", Path(sys.argv[1]).absolute())
        play(term)
        pack(term, sys.argv[2])
