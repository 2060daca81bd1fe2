"""One synthetic term, played by commands, routes, nbgrader and the documented folders alone.

To record what an installation exports, give the folder of its programs:

    PYTHONPATH=tests python -m stored.synthetic_term VENV/bin FILE.txt
"""

import json
import shutil
import sys
import tempfile
import zipfile
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from exchange.students import answer, student_of

from support.commands import wait_until
from support.course import (
    MEAN_SQUARE,
    PLAIN,
    PLAIN_RIGHT,
    REPOSITORY,
    RIGHT,
    SCRIPTS,
    SUMMED,
    TINY,
    CourseFolder,
    write_tiny_course,
)
from support.notebooks import cell, find, load, notebook, save
from support.serving import MIXED, User, serving

CLASS = ["ada", "ben", "cy", "di", "ed", "flo", "gus", "hal", "ivy", "jo", "kit", "lu"]
ZONE = "America/New_York"
SETTINGS = f"""
c.Grader.preload = ["numpy"]
c.Exchange.timezone = "{ZONE}"
c.LatePolicy.percent_per_day = 10
c.LatePolicy.zero_after_days = 5
c.LatePolicy.slip_days = 1
c.Server.closes = "2999-01-01 00:00"
c.Server.counts = {{"{MIXED}": "best", "*": "last"}}
c.FinalGrade.letters = {{"A": 90, "B": 80, "C": 70, "D": 60, "F": 0}}
"""
EXPORTS = {
    "csv": [],
    "canvas": ["--format", "canvas"],
    "moodle": ["--format", "moodle"],
    "final": ["--final"],
}

# Answers to TINY, by what they earn. SHORT_ONLY is right until the test of `running_total` changes.
FOUR, SIX = {"mean_square": MEAN_SQUARE}, RIGHT | {"mean_square": SUMMED}
SHORT_ONLY = RIGHT | {"running_total": RIGHT["running_total"].replace("len(x)", "min(len(x), 9)")}
HALF_PLAIN = {"double": PLAIN_RIGHT["double"]}
ESSAY = {"essay": "Twice a whole number is even."}


def mixed(error=0.0, why="It has the least squared error."):
    """Answers to MIXED. An `error` of 0.5 to 2 loses a share of the 5 points for `level`."""
    answers = {
        "trend": 'def trend():\n    return {"variance": "falls", "bias": "stays"}',
        "level": f"def level(readings):\n    return readings.mean() + {error}",
    }
    return answers | ({"why": why} if why else {})


class Term(CourseFolder):
    """A course, with what the instructor downloads and exports in the folder above it."""

    def create(self, students):
        """The tiny course and MIXED, with the settings that this installation gives a new one."""
        write_tiny_course(self.root)
        clutter = shutil.ignore_patterns("__pycache__")
        added = REPOSITORY / "tests/server/course"
        shutil.copytree(added, self.root, ignore=clutter, dirs_exist_ok=True)
        book = notebook(cell("import numpy as np", "locked", "setup"))
        save(self.root / "source" / MIXED / "mixed.ipynb", book)
        CourseFolder(self.root.parent, self.scripts).mlcourse(
            "init", "new", "--only", "02-least-squares"
        )
        config = Path(shutil.copy(self.root.parent / "new/nbgrader_config.py", self.root))
        if "c.Grader.libraries" in config.read_text():
            self.configure('c.Grader.libraries = {"colab": None}')
        self.configure(SETTINGS)
        save(self.root / ".mlcourse/seed", b"1234567890" * 4).chmod(0o600)

        plain = [f"{one},{one.title()},Synthetic,{one}@example.org" for one in students]
        self.mlcourse("roster", self.table("id,first_name,last_name,email", *plain))
        canvas = [
            f'"Synthetic, {one.title()}",{number},{number:05},{one},ML-{number % 2}'
            for number, one in enumerate(students, 101)
        ]
        self.mlcourse("roster", self.table("Student,ID,SIS User ID,SIS Login ID,Section", *canvas))
        self.mlcourse("links", "--to", "links.csv")

    def table(self, *lines):
        return save(self.root.parent / "table.csv", "\n".join(lines).encode())

    def work(self, answers, assignment=TINY):
        return json.dumps(self.answered(answers, assignment)).encode()

    def put(self, student, answers, assignment=TINY, timestamp=None):
        self.submit(student, self.work(answers, assignment), assignment, timestamp=timestamp)

    def mend(self, student, name, source, assignment=TINY):
        (path,) = (self.root / "submitted" / student / assignment).glob("*.ipynb")
        find(book := load(path), name)["source"] = source
        save(path, book)

    def collect(self, assignment, day, answers_by_file):
        """A download whose files are dated this day of January 2026."""
        with zipfile.ZipFile(path := self.root.parent / "download.zip", "w") as archive:
            for name, answers in answers_by_file.items():
                member = zipfile.ZipInfo(name, (2026, 1, day, 12, 0, 0))
                archive.writestr(member, self.work(answers, assignment))
        self.mlcourse("collect", assignment, path)

    def import_marks(self, assignment, question, marks, *options):
        rows = [f"{student},{question},{mark}" for student, mark in marks.items()]
        table = self.table("student_id,question,mark", *rows)
        self.mlcourse("marks", assignment, "--from", table, "--marker", "ann", *options)

    def written(self, *command):
        """The text of the file that the command writes."""
        self.mlcourse(*command, "--to", path := self.root.parent / "written.csv")
        text = path.read_text(encoding="utf-8-sig")
        path.unlink()
        return text

    def exports(self):
        return {name: self.written("export", *options) for name, options in EXPORTS.items()}


class Play:
    """TINY and MIXED fall due shortly before the run, so that live hand-ins are late by a known
    amount. Each time that depends on the run is given a name, which replaces it in the exports.
    """

    def __init__(self, folder, scripts):
        self.course = Term(folder / "course", scripts)
        self.start = datetime.now(UTC).replace(microsecond=0, tzinfo=None)
        self.names, self.exports = {}, {}

    def hours(self, count):
        moment = self.start + timedelta(hours=count)
        self.names[str(moment)] = f"start{count:+}h"
        return f"{moment} UTC"

    def checkpoint(self, title):
        for kind, text in self.course.exports().items():
            for moment in sorted(self.names, key=len, reverse=True):
                text = text.replace(moment, self.names[moment])
            self.exports[f"{title}: {kind}"] = text

    @contextmanager
    def server(self):
        """Gives a function that hands in attempts, and waits for each to be judged."""

        def send(student, assignment, *attempts):
            for answers in attempts:
                receipt = User(served, student).attempt(answers, assignment)
                moment = datetime.fromisoformat(receipt["received"]).replace(tzinfo=None)
                self.names[str(moment)] = f"attempt {receipt['number']}"

        with self.course.locked(), serving(self.course) as served:
            yield send
            served.stop()

    def by_exchange(self, student, answers, name):
        answer(student, answers)
        student.nbgrader("submit", TINY)
        self.course.nbgrader("collect", TINY, "--update")
        stamp = self.course.root / "submitted" / student.root.parent.name / TINY / "timestamp.txt"
        self.names[str(datetime.fromisoformat(stamp.read_text().removesuffix(" UTC")))] = name

    def set_assignments(self):
        course = self.course
        course.create(CLASS)
        course.configure(
            f"""c.FinalGrade.groups = {{
                "lessons": {{"assignments": ["{TINY}", "{PLAIN}"], "weight": 60}},
                "project": {{"assignments": ["{MIXED}"], "weight": 40}},
            }}"""
        )
        course.mlcourse("release", PLAIN, "--due", f"2026-01-10 23:59 {ZONE}")
        course.mlcourse("release", TINY, "--due", self.hours(-54))
        course.mlcourse("release", MIXED, "--due", self.hours(-6))
        course.mlcourse("extend", TINY, "ada", "--days", 4)
        course.mlcourse("extend", MIXED, "ada", "--until", self.hours(48))
        course.mlcourse("accommodate", "ben", "--days", 1, "--why", "Letter on file")

    def hand_in_files(self):
        course, right, half = self.course, PLAIN_RIGHT | ESSAY, HALF_PLAIN | ESSAY
        canvas = {
            "syntheticada_101_900_plain.ipynb": right,
            "syntheticben_102_901_plain.ipynb": half,
            "syntheticcy_LATE_103_902_plain.ipynb": right,
        }
        course.collect(PLAIN, 10, canvas)
        course.collect(PLAIN, 11, canvas | {"syntheticben_102_950_plain-1.ipynb": right})
        course.collect(PLAIN, 10, {"di/plain.ipynb": half, "ed/plain.ipynb": half})
        course.put("flo", right, PLAIN)
        # Within the grace in the course's zone; three days late; too late to earn anything.
        course.put("gus", right, PLAIN, "2026-01-11 00:10:00")
        course.put("hal", right, PLAIN, "2026-01-13 12:00:00 UTC")
        course.put("ivy", right, PLAIN, "2026-01-25 12:00:00 UTC")
        course.submit("jo", b"%PDF-1.7", PLAIN)
        course.put("gus", SHORT_ONLY, timestamp=self.hours(-60))
        course.put("hal", SIX)
        course.put("di", FOUR, timestamp=self.hours(-70))
        course.submit("ivy", b"{", timestamp=self.hours(-55))
        course.put("gus", mixed(1.25), MIXED, self.hours(-2))

    def hand_in_live(self):
        course = self.course
        course.nbgrader("release_assignment", TINY)
        self.ed, flo = student_of(course, "ed"), student_of(course, "flo")
        for student, answers in [(self.ed, FOUR), (flo, RIGHT)]:
            student.nbgrader("fetch_assignment", TINY)
            self.by_exchange(student, answers, "exchange 1")
        with self.server() as send:
            send("ada", TINY, FOUR, RIGHT, SIX)
            send("ben", TINY, {"mean_square": SUMMED}, SHORT_ONLY)
            send("cy", TINY, SIX)
            send("ada", MIXED, mixed(1.5), mixed(), mixed(1))
            send("ben", MIXED, mixed(1), mixed(1.5))
            send("cy", MIXED, mixed(1.5), mixed(1))
            send("kit", MIXED, mixed())

    def mark(self):
        course = self.course
        essays = {"ada": 5, "ben": 4, "cy": 3.5, "di": 2, "ed": 1, "hal": 5, "ivy": 5}
        course.import_marks(PLAIN, "essay", essays)
        course.mark_by_hand("flo", "essay", PLAIN, manual_score=4.5)
        course.mark_by_hand("gus", "essay", PLAIN, manual_score=5, extra_credit=1)
        course.comment("flo", "essay", "Say why.", PLAIN)
        course.mark_by_hand("hal", "test_mean_square", manual_score=1)
        course.import_marks(MIXED, "why", {"ada": 2, "ben": 1, "cy": 2, "gus": 0.5})

    def allow(self):
        course = self.course
        times = course.table("student_id,handed_in", "cy,2026-01-12 09:00", "ada,2026-01-10 20:00")
        course.mlcourse("times", PLAIN, "--from", times, "--timezone", ZONE)
        course.mlcourse("extend", PLAIN, "hal", "--days", 1)
        course.mlcourse("accommodate", "flo", "--slip-days", 2)
        course.mlcourse("excuse", PLAIN, "kit", "ivy", "--why", "Ill")

    def hand_in_again(self):
        course = self.course
        # Di's essay has a mark and changes. Ed's has one and stays.
        better = PLAIN_RIGHT | {"essay": "It has the factor 2."}
        course.collect(PLAIN, 12, {"di/plain.ipynb": better, "ed/plain.ipynb": PLAIN_RIGHT | ESSAY})
        course.put("jo", HALF_PLAIN | ESSAY, PLAIN)
        course.put("ivy", RIGHT)
        course.mend("cy", "mean_square", MEAN_SQUARE)
        self.by_exchange(self.ed, RIGHT, "exchange 2")
        with self.server() as send:
            earlier = (stamp := course.root / "submitted/di" / TINY / "timestamp.txt").read_text()
            send("di", TINY, RIGHT)
            send("ben", MIXED, mixed(why="No other number has less squared error."))

            def is_filed():
                with suppress(FileNotFoundError):
                    return stamp.read_text() != earlier

            # It is late, so the server first judges the earlier work too.
            wait_until(is_filed, "Di's new attempt to count")

    def correct_a_test(self):
        self.course.edit("grader_tests/tiny.py", "rng.normal(size=9)", "rng.normal(size=12)")

    def freeze(self):
        course = self.course
        course.import_marks(PLAIN, "essay", {"di": 4, "jo": 3}, "--overwrite", "--why", "Read anew")
        course.mark_by_hand("ben", "why", MIXED, manual_score=2)
        course.mark_by_hand("kit", "why", MIXED, manual_score=1.5)
        course.configure(f'c.Server.published = ["{PLAIN}"]')
        course.mlcourse("freeze", PLAIN)

    def change_the_rules(self):
        """None of this moves the frozen assignment."""
        course = self.course
        course.configure("c.LatePolicy.percent_per_day = 20")
        course.put("lu", PLAIN_RIGHT | ESSAY, PLAIN)
        course.mark_by_hand("ada", "essay", PLAIN, manual_score=0)
        course.mlcourse("accommodate", "flo", "--slip-days", 0)


def play_term(folder, scripts=SCRIPTS):
    """The exports' texts, by checkpoint and format."""
    play = Play(folder, scripts)
    course = play.course
    play.set_assignments()
    play.hand_in_files()
    play.hand_in_live()
    play.checkpoint("1 handed in")
    course.mlcourse("grade")
    play.checkpoint("2 graded")
    play.mark()
    play.allow()
    play.checkpoint("3 marked, with allowances")
    play.hand_in_again()
    play.checkpoint("4 handed in again")
    course.mlcourse("grade")
    play.checkpoint("5 graded again")
    play.correct_a_test()
    course.mlcourse("release", TINY)
    play.checkpoint("6 test corrected")
    course.mlcourse("grade")
    play.freeze()
    play.checkpoint("7 frozen")
    play.change_the_rules()
    course.mlcourse("grade")
    play.checkpoint("8 rules changed")
    with course.gradebook() as gradebook:
        comment = gradebook.find_comment("essay", "plain", PLAIN, "flo").manual_comment
    return play.exports | {"the comment": f"{comment}\n"}


def as_text(exports):
    return "".join(f"== {title}\n{text}" for title, text in exports.items())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        exported = play_term(Path(scratch), Path(sys.argv[1]).absolute())
    Path(sys.argv[2]).write_text(as_text(exported))
