"""Backups beside a real server, while students hand in and markers mark."""

import itertools
import json
import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from unittest.mock import patch

import pytest
from backups.copies import back_up, routes
from stored.synthetic_term import FOUR, SIX

from mlcourse.authoring.backup import backing_up
from support.commands import wait_until
from support.course import RIGHT, TINY, read_csv
from support.marking import CLASS, Marker, manual_marks
from support.serving import MIXED, STUDENTS, User, serving

BACKUPS = 20
ANSWERS = {4: FOUR, 6: SIX, 10: RIGHT}
SENDERS, MARKED = STUDENTS[30:], CLASS[6:14]


@dataclass
class Event:
    """A hand-in or a mark. `text` is in its notebook or is its comment.

    It was begun and confirmed at these counts of one counter, which backups read too.
    """

    score: float
    text: str
    begun: int
    confirmed: float = float("inf")
    receipt: dict | None = None


class BusyClass:
    """Each student has one sender and one marker, so their events are in order."""

    def __init__(self, served):
        self.served, self.clock = served, itertools.count()
        self.sent, self.marked = defaultdict(list), defaultdict(list)
        self.markers = [Marker(served, name) for name in ("ann", "bo")]
        self.paths = {student: self.markers[0].path_to(student) for student in MARKED}

    def begin(self, events, rng, scores):
        time.sleep(rng.uniform(0, 0.15))
        now = next(self.clock)
        events.append(event := Event(rng.choice(scores), f"Synthetic event {now}.", now))
        return event

    def hand_in(self, part, rng):
        for student in rng.choices(SENDERS[part::2], k=2):
            event = self.begin(self.sent[student], rng, list(ANSWERS))
            book = self.served.course.answered(ANSWERS[event.score])
            book["metadata"]["title"] = event.text
            book["cells"] = [one for one in book["cells"] if len(one["source"]) < 20_000]
            # Several files keep their names, so a file that is left over would be graded.
            name = rng.choice(["tiny.ipynb", "final.ipynb"])
            files = [("files", (name, json.dumps(book))), ("files", ("notes.txt", "Synthetic."))]
            path = f"/api/assignments/{TINY}/attempts"
            reply = User(self.served, student).api("POST", path, files=files)
            assert reply.status_code == 202, reply.text
            event.receipt, event.confirmed = reply.json(), next(self.clock)

    def mark(self, part, rng):
        student, marker = rng.choice(MARKED[part::2]), self.markers[part]
        event = self.begin(self.marked[student], rng, [0.5, 1, 2, 3, 4])
        form = marker.read(self.paths[student]).find(id="mark")
        marker.submit(form, other=event.score, comment=event.text, why="Synthetic second look.")
        event.confirmed = next(self.clock)


def possible(events, start, end):
    """What a backup may have as the last: the last before it, or any during it."""
    earlier = [None, *(one for one in events if one.confirmed < start)]
    return [earlier[-1], *(one for one in events if one.confirmed > start and one.begun < end)]


def exported(course):
    course.mlcourse("export", "--to", "grades.csv")
    rows = read_csv(course.root / "grades.csv")
    return {(row["assignment"], row["student_id"]): row for row in rows}


def assert_it_is_true(course, busy, start, end, is_graded):
    """Before `grade`, a score may be held back. None may be wrong, and no work `missing`."""
    rows, marks = exported(course), manual_marks(course)
    for student in MARKED:
        choices = possible(busy.marked[student], start, end)
        assert marks[student] in [(one.score, one.text) if one else (None, None) for one in choices]
        mark, automatic = marks[student][0], 8 if int(student[1:]) % 4 else 3
        assert rows[MIXED, student]["score"] == (str(automatic + mark) if mark else "")
    for student in SENDERS:
        home = course.root / "attempts" / student / TINY
        held = {path.parent.name: path.read_text() for path in home.glob("[!.]*/*.ipynb")}
        last = None
        for number, event in enumerate(busy.sent[student], 1):
            folder = f"server-{number:03}-{event.receipt['url'].rpartition('/')[2]}"
            if event.confirmed < start or folder in held:
                assert event.text in held.pop(folder)
                last = event
        assert not held
        assert last in possible(busy.sent[student], start, end)
        row = rows[TINY, student]
        if not last:
            assert row["status"] == "missing"
        elif is_graded or row["status"] != "needs_review":
            assert (row["status"], float(row["score"])) == ("graded", last.score)
            assert row["timestamp"].replace(" ", "T") == last.receipt["received"].rstrip("Z")
    folders = course.query("SELECT folder FROM mlcourse_attempt")
    assert all((course.root / folder).is_dir() for (folder,) in folders)


@pytest.mark.parametrize(
    ("seed", "is_thorough"),
    [(0, False), *(pytest.param(seed, True, marks=pytest.mark.exhaustive) for seed in range(3))],
)
def test_backups_at_random_moments(graded_class, database, tmp_path, seed, is_thorough):
    """Every fifth starts a new folder. If not thorough, there are five, and the last is graded."""
    course, rng, taken = (
        graded_class.copy_to(tmp_path / "course", database),
        random.Random(seed),
        [],
    )
    course.mlcourse("schedule", TINY, "--due", "2998-01-01 12:00 UTC")
    before = routes(course)
    with serving(course) as served, ThreadPoolExecutor(6) as people:
        busy, grading = BusyClass(served), []
        for number in range(BACKUPS if is_thorough else 5):
            jobs = [
                people.submit(job, part, random.Random(rng.random()))
                for job in (busy.hand_in, busy.mark)
                for part in (0, 1)
            ]
            if number % 10 == 3:
                grading.append(people.submit(course.mlcourse, "grade", TINY, fresh=True))
            time.sleep(rng.uniform(0, 0.2))
            start = next(busy.clock)
            backup = back_up(course, tmp_path / f"backup-{number // 5}")
            end = next(busy.clock)
            taken.append((backup.copy_to(tmp_path / f"restored-{number}"), start, end))
            for job in jobs:
                job.result()
        for job in grading:
            job.result()
    events = [one for own in (*busy.sent.values(), *busy.marked.values()) for one in own]
    assert any(
        one.begun < end and one.confirmed > start for one in events for _, start, end in taken
    )
    course.root.rename(tmp_path / "lost")
    for number, (restored, start, end) in enumerate(taken):
        assert_it_is_true(restored, busy, start, end, is_graded=False)
        if is_thorough or number % 5 == 4:
            restored.mlcourse("grade", TINY)
            assert_it_is_true(restored, busy, start, end, is_graded=True)
            assert [one for one in routes(restored) if one[1] != "server"] == before
        if is_thorough and number % 5 == 4:
            assert_the_receipts_open(restored, busy, start)


def assert_the_receipts_open(course, busy, start):
    with serving(course) as served:
        for student, events in busy.sent.items():
            for event in (one for one in events if one.confirmed < start):
                found = User(served, student).result(event.receipt)
                assert (found["received"], found["score"]) == (
                    event.receipt["received"],
                    event.score,
                )


def test_a_backup_that_stands_still_delays_no_receipt(with_class, tmp_path):
    """The work is handed in after the gradebook is copied, and the server cannot file it yet."""
    course, copy = with_class.copy_to(tmp_path / "course"), backing_up.copy_to_sqlite
    with serving(course) as served:
        student = served.student()
        student.attempt(SIX)
        place = course.root / "submitted" / student.id / TINY / "tiny.ipynb"
        wait_until(place.exists, "the filing")

        def copy_and_hand_in(*arguments):
            copy(*arguments)
            assert student.attempt()["score"] == 10

        with patch.object(backing_up, "copy_to_sqlite", copy_and_hand_in):
            backup = back_up(course, tmp_path / "backup")
        wait_until(lambda: len(routes(course)) == 2, "the server to go on")
    assert len(routes(backup)) == 1
    backup.mlcourse("grade")
    assert backup.scores()[student.id] == 10
