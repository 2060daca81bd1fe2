"""Take random steps in a real course and in the model, and compare what each then shows."""

import json
import os
import random
import shutil
import time
import zipfile
from collections import defaultdict
from contextlib import chdir, nullcontext
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from term import term_checks as checks
from term import term_model as model
from term.term_course import NAMES, STUDENTS, WITH_QUESTIONS, Disk, answers_of
from term.term_model import BLANK, DAY, NEEDS_REVIEW, Work
from term.term_server import Server

from mlcourse.course.errors import CourseError
from mlcourse.course.folder import Course, quiet_log
from mlcourse.lms.exchange import Collect
from support.commands import mlcourse_here
from support.notebooks import save

START, MINUTE, HOUR = datetime(2021, 6, 1), timedelta(minutes=1), timedelta(hours=1)
# Each step, and how often it is taken.
STEPS = {
    "hand_in": 22,
    "collect": 5,
    "exchange": 6,
    "nbgrader_collect": 3,
    "put": 8,
    "correct_time": 3,
    "remove": 2,
    "wait": 14,
    "extend": 3,
    "accommodate": 1,
    "excuse": 1,
    "schedule": 2,
    "change_tests": 3,
    "change_policy": 1,
    "grade": 6,
    "mark": 4,
    "publish": 4,
    "serve": 10,
    "restart": 2,
}
FAILING = 0.25


def stamp(moment):
    return f"{moment} UTC"


class RandomTerm:
    def __init__(self, seed, course, judges):
        self.random, self.course = random.Random(seed), course
        self.steps, self.disk = [], Disk(course.root)
        names = self.random.choice([NAMES, NAMES[:2]])
        assignments = {name: self._assignment(name) for name in names}
        students = STUDENTS[: self.random.choice([2, 2, 3])]
        self.term = model.Term(self._policy(), assignments, students, START)
        self.config = (course.root / "nbgrader_config.py").read_text()
        self.server, self.receipts = Server(course.root, judges), {}
        # By student and assignment: the last file, and the attempts by their file and its time.
        self.last_file, self.by_files = {}, defaultdict(dict)
        self.in_exchange, self.removed = defaultdict(list), set()

    def run(self, length):
        self.note("begin", self.term.students, self.term.assignments)
        self._configure()
        self.server.start()
        for name in self.term.assignments:
            if self.chance(0.9):
                self._schedule(name)
        # Half of the steps go to one student's work on one assignment, so that it has a history.
        busy = self.any(self.term.records)
        for step in self.random.choices(list(STEPS), list(STEPS.values()), k=length):
            self.term.now += MINUTE
            who, name = self.any([busy, self.any(self.term.records)])
            getattr(self, step)(who, name)
            if self.chance(0.3):
                self.check_pages(who, name)
            if self.chance(0.08):
                self.check_export()
        self._finish()

    def _finish(self):
        self._grade(list(self.term.assignments), may_fail=False)
        self._mark(self.term.students)
        self._publish(WITH_QUESTIONS)
        self.term.now += self.any([MINUTE, 9 * DAY])
        self._catch_up()
        self.check_export()
        checks.check_final_grades(self.term, self.course)
        for who in self.term.students:
            self.check_pages(who, self.any(self.term.assignments))

    def any(self, choices):
        return self.random.choice(list(choices))

    def chance(self, share):
        return self.random.random() < share

    def note(self, step, *details):
        self.steps.append((self.term.now, step, " ".join(map(str, details))))

    # What is drawn at random

    def _policy(self):
        choices = [0, 15, 15], [0, 0, 10, 25, 50], [None, None, 0, 2], [0, 1, 2, 3], [None, None, 1]
        grace, *others = map(self.any, choices)
        return model.Policy(grace * MINUTE, *others)

    def _assignment(self, name):
        return model.Assignment(
            has_questions=name == WITH_QUESTIONS,
            counts=self.any(["last", "last", "best"]),
            feedback=self.any(["full", "full", "score", "none"]),
            closes=self.any([None, None, None, "never", "never", "due"]),
        )

    def _work(self, name):
        if self.chance(0.1):
            return BLANK
        if name != WITH_QUESTIONS:
            return Work(self.any(["wrong", "even", "odd", "right"]))
        choices = model.CODE_POINTS, [None, "right", "wrong"], [None, "It adds.", "It grows."]
        return Work(*map(self.any, choices))

    def _file(self, who, name, may_repeat=True):
        """Work and its notebook, which differs from all others unless it is the last one again."""
        if not (may_repeat and (who, name) in self.last_file and self.chance(0.15)):
            book = self.course.answered(answers_of(work := self._work(name)), name)
            book["metadata"]["saved"] = len(self.steps)
            self.last_file[who, name] = work, json.dumps(book).encode()
        return self.last_file[who, name]

    def _perhaps_failing(self, may_fail=True):
        self.disk.failure = ""
        if not (may_fail and self.chance(FAILING)):
            return nullcontext()
        after = self.random.randrange(self.any([3, 8, 20]))
        return self.disk.failing(after, stays_full=self.chance(0.5))

    def _has_failed(self):
        if self.disk.failure:
            self.note("failed write", self.disk.failure)
        return bool(self.disk.failure)

    # The instructor's steps

    def _try(self, *arguments, may_fail=True):
        with self._perhaps_failing(may_fail):
            words = list(map(str, arguments))
            status, output = mlcourse_here(words, self.course.root, self.course.environment())
        assert self._has_failed() or not status, output
        return not status

    def _command(self, *arguments):
        """If a write fails, it is run again."""
        if not self._try(*arguments):
            if self.chance(0.5):
                self._save()
            self.course.mlcourse(*arguments)

    def _configure(self):
        policy, lines = self.term.policy, [self.config]
        self.note("policy", policy)
        values = vars(policy) | {"grace_minutes": policy.grace / MINUTE}
        lines += [
            f"c.LatePolicy.{key} = {value}" for key, value in values.items() if key != "grace"
        ]
        for key in ("counts", "feedback", "closes"):
            given = {name: getattr(one, key) for name, one in self.term.assignments.items()}
            words = {name: value for name, value in given.items() if isinstance(value, str)}
            lines.append(f"c.Server.{key} = {words}")
        (self.course.root / "nbgrader_config.py").write_text("\n".join(lines))

    def change_policy(self, who, name):
        self.term.policy = self._policy()
        self.term.assignments[name].counts = self.any(["last", "best"])
        self.note("change policy", name, self.term.assignments[name].counts)
        self._configure()

    def change_tests(self, who, name):
        self.note("change tests", name)
        old = self.term.assignments[name].tests
        self.course.edit(f"grader_tests/{name}.py", f"PARITY = {old}", f"PARITY = {1 - old}")
        self.term.change_tests(name)
        self.server.receiver.load_tests()

    def schedule(self, who, name):
        self._schedule(name)
        self.term.take_in(self.term.students, self.term.assignments)

    def _schedule(self, name):
        one, today = self.term.assignments[name], self.term.now.replace(hour=0, minute=0, second=0)
        if one.due or self.chance(0.85):
            one.due = today + self.any([0, 12, 12, 24, 48]) * HOUR
        one.opens = today - DAY if not one.due else self.any([None] * 5 + [one.due - 6 * HOUR])
        dates = {"opens": one.opens, "due": one.due}
        if not isinstance(one.closes, str):
            late = self.any([None, None, 6 * HOUR, 3 * DAY])
            one.closes = dates["closes"] = late and (one.due or today) + late
        self.note("schedule", name, *(f"{word} {at}" for word, at in dates.items()))
        options = (f"--{word}={stamp(at) if at else 'none'}" for word, at in dates.items())
        self._command("schedule", name, *options)

    def extend(self, who, name):
        if self.term.assignments[name].due:
            self.note("extend", who, name, days := self.any([0, 0.5, 1, 3]))
            self._command("extend", name, who, "--days", days)
            self.term.records[who, name].extension = days * DAY
            self.term.take_in([who], self.term.assignments)

    def accommodate(self, who, name):
        days, slip_days = self.term.accommodations[who] = self.any([0, 1, 2]), self.any([0, 1, 2])
        self.note("accommodate", who, days, slip_days)
        self._command("accommodate", who, "--days", days, "--slip-days", slip_days)
        self.term.take_in([who], self.term.assignments)

    def excuse(self, who, name):
        record = self.term.records[who, name]
        record.excused = not record.excused
        self.note("excuse", who, name, record.excused)
        self._command("excuse", name, who, "--why=Ill" if record.excused else "--undo")
        self.term.take_in([who], self.term.assignments)

    def grade(self, who, name):
        """One assignment alone only if no other leaves it open which slip days it has."""
        usable = ({one.usable for one in self.term.outcomes(s, name)} for s in self.term.students)
        is_alone = self.chance(0.4) and all(len(days) == 1 for days in usable)
        self._grade([name] if is_alone else list(self.term.assignments))
        self.check_export()

    def _grade(self, names, may_fail=True):
        self.note("grade", names)
        is_done = self._try("grade", *names, may_fail=may_fail)
        self.term.grade(names, has_failed=not is_done)
        if is_done and not self.disk.failure:
            for who in self.term.students:
                for name in names:
                    counting = self.term.outcomes(who, name)[0].counting
                    shown = self._shown(who, name)
                    assert shown is counting or (not shown and (who, name) in self.removed), who

    def mark(self, who, name):
        if self.chance(0.5):
            self.grade(who, WITH_QUESTIONS)
        self._mark(self.any([[who], self.term.students]))

    def _mark(self, students):
        rows = []
        for who in students:
            record = self.term.records[who, WITH_QUESTIONS]
            (graded, _), *unsure = record.graded
            if graded and not unsure:
                record.mark = graded.work.essay, self.any([0, 1, 2])
                rows.append(f"{who},why,{record.mark[1]}\n")
        if rows:
            self.note("mark", rows)
            (self.course.root / "marks.csv").write_text(
                "student_id,question,mark\n" + "".join(rows)
            )
            self._command("marks", WITH_QUESTIONS, "--from=marks.csv", "--overwrite", "--why=Read")

    def publish(self, who, name):
        if self.term.assignments[name].published:
            self.note("unpublish", name)
            self._command("publish", name, "--undo")
            self.term.assignments[name].published = False
            return
        if self.chance(0.5):
            self._grade(list(self.term.assignments))
            self._mark(self.term.students)
        self._publish(name)
        self.check_pages(who, name)

    def _publish(self, name):
        waiting = [
            {
                found == NEEDS_REVIEW
                for one in self.term.outcomes(who, name)
                for found in one.exported()
            }
            for who in self.term.students
            if not self.term.records[who, name].excused
        ]
        # A kernel for each publishing would take longer than the rest of the term.
        with patch("mlcourse.cli.term._make_solutions"):
            status, output = mlcourse_here(
                ["publish", name], self.course.root, self.course.environment()
            )
        self.note("publish refused" if status else "publish", name)
        if status:
            assert "needs review" in output and any(True in one for one in waiting), output
        else:
            assert all(False in one for one in waiting), output
            self.term.assignments[name].published = self.term.assignments[name].was_published = True

    def wait(self, who, name):
        """For a while, or until just before or after a moment at which something changes."""
        outcome, now = self.term.outcomes(who, name)[0], self.term.now
        moments = [outcome.assignment.opens, outcome.free_until, outcome.closing]
        if outcome.deadline:
            moments += [outcome.deadline + more for more in (outcome.policy.grace, DAY, 2 * DAY)]
        near = [at for at in moments if at and now < at < now + 2 * DAY]
        if near and self.chance(0.5):
            self.term.now = self.any(near) + self.any([0, 1]) * MINUTE
            self.note("wait")
            self.hand_in(who, name)
        else:
            self.term.now += self.any([1, 5, 11, 26]) * HOUR
            self.note("wait")

    # The routes by which work comes

    def hand_in(self, who, name):
        work, content = self._file(who, name)
        with self._perhaps_failing(self.chance(0.4)):
            reply = self.server.api(who, "POST", f"/api/assignments/{name}/attempts", data=content)
        self.note(f"hand in, {reply.status_code}", who, name, work)
        allowed = {one.reply_to(work) for one in self.term.outcomes(who, name)}
        assert reply.status_code in ({503} if self._has_failed() else allowed), reply.text
        if reply.status_code == 202:
            attempt = self.term.records[who, name].hand_in(work, self.term.now)
            self.receipts[attempt] = reply.json
            self.by_files[who, name][content, stamp(attempt.time)] = attempt
            if self.chance(0.5):
                self._catch_up()

    def collect(self, who, name):
        work, content = self._file(who, name, may_repeat=False)
        date = self.term.now - self.any([0, 0, 3, 30]) * HOUR - MINUTE / 2
        local = time.localtime(date.replace(tzinfo=UTC).timestamp())
        with zipfile.ZipFile(path := self.course.root.parent / "download.zip", "w") as download:
            download.writestr(zipfile.ZipInfo(f"{who}/{name}.ipynb", local[:6]), content)
        self.note("collect", who, name, work, str(date))
        self._command("collect", name, path)
        self.term.take_in(self.term.students, [name])
        self.by_files[who, name][content, None] = self.term.records[who, name].collect(work, date)

    def exchange(self, who, name):
        """A student's `nbgrader submit`, and mostly the instructor's `nbgrader collect` too."""
        (work, content), now = self._file(who, name), self.term.now
        self.note("exchange", who, name, work)
        inbound = self.course.root / "exchange/ml-foundations/inbound"
        self._write(inbound / f"{who}+{name}+{stamp(now)}+x", name, content, now, now)
        save(
            inbound / f"{who}+{name}+{stamp(now)}+x/submission_secret.txt",
            f"{now:%Y%m%d%H%M%S%f}".encode(),
        )
        self.in_exchange[who, name].append((work, content, now))
        if self.chance(0.6):
            self.nbgrader_collect(who, name)

    def nbgrader_collect(self, who, name):
        """It copies the last hand-in over older work, even if it has copied that before.

        The others become attempts too.
        """
        if not (self.in_exchange[who, name] and self._is_settled(who, name)):
            return
        record, shown = self.term.records[who, name], self._shown(who, name)
        known, (_, content, last) = self.by_files[who, name], self.in_exchange[who, name][-1]
        again = known.get((content, stamp(last)))
        is_newer = not shown or (shown.time or datetime.min) < last
        if is_newer and again and not (again in record.attempts and again.order >= shown.order):
            return
        self.note("nbgrader collect", who, name)
        self._collect_from_exchange(who, name)
        record.before.append(list(record.attempts))
        for work, content, at in self.in_exchange[who, name]:
            if (content, stamp(at)) not in known:
                attempt = record.put(
                    work, at, at, shown if is_newer and at == last else None, "exchange"
                )
                known[content, stamp(at)] = attempt

    def _collect_from_exchange(self, who, name):
        with chdir(self.course.root):
            course = Course.open(self.course.root)
        course.directory.assignment_id, course.directory.student_id = name, who
        options = {"update": True, "check_owner": False, "log": quiet_log()}
        Collect(course.directory, config=course.config, **options).start()

    def put(self, who, name):
        """Files by hand: with a new time, with the time that is there, an earlier one or none."""
        if not self._is_settled(who, name):
            return
        (work, content), now = self._file(who, name, may_repeat=False), self.term.now
        shown, place = self._shown(who, name), self._place(who, name)
        at = self.any([now, now, None, shown and shown.time, now - 25 * HOUR - MINUTE / 4])
        shutil.rmtree(place, ignore_errors=True)
        self._write(place, name, content, at, now)
        attempt = self.term.records[who, name].put(work, at, now, shown)
        self.note(f"put, {attempt.route}", who, name, work, str(at))
        self.by_files[who, name][content, at and stamp(at)] = attempt

    def correct_time(self, who, name):
        if self._is_settled(who, name) and (shown := self._shown(who, name)):
            at, place = (
                self.term.now - self.any([0, 20, 50]) * HOUR - MINUTE / 3,
                self._place(who, name),
            )
            self.note("correct time", who, name, at)
            (place / "timestamp.txt").write_text(stamp(at))
            files = (place / f"{name}.ipynb").read_bytes(), stamp(at)
            self.by_files[who, name][files] = self.term.records[who, name].correct_time(shown, at)

    def remove(self, who, name):
        """Only where other work is left: the marks of a student's only work would stand."""
        record, others = self.term.records[who, name], set(self.term.students) - {who}
        if not (self._is_settled(who, name) and (shown := self._shown(who, name))):
            return
        is_in_use = any(self._place(other, name).exists() for other in others)
        if record.graded == [(None, None)] or (record.receipts and is_in_use):
            self.note("remove", who, name)
            shutil.rmtree(self._place(who, name))
            if shown.route == "server":
                self.removed.add((who, name))
            else:
                record.take_back()
            self._grade(list(self.term.assignments), may_fail=False)

    def _write(self, folder, name, content, at, date):
        seconds = date.replace(tzinfo=UTC).timestamp()
        os.utime(save(folder / f"{name}.ipynb", content), (seconds, seconds))
        if at:
            os.utime(save(folder / "timestamp.txt", stamp(at).encode()), (seconds, seconds))

    def _place(self, who, name):
        return self.course.root / "submitted" / who / name

    def _shown(self, who, name):
        """The attempt in submitted/."""
        if not (place := self._place(who, name)).exists():
            return None
        at = (place / "timestamp.txt").read_text() if (place / "timestamp.txt").exists() else None
        return self.by_files[who, name][(place / f"{name}.ipynb").read_bytes(), at]

    def _is_settled(self, who, name):
        """Whether it is plain what a folder that is put there would stand in place of."""
        record, shown = self.term.records[who, name], self._shown(who, name)
        return not record.before and (shown in record.attempts if shown else not record.attempts)

    # The server's steps

    def serve(self, who, name):
        if self.chance(0.5):
            self._catch_up()
            return
        self.note("judge some")
        self.server.judge(self.any([1, 2, 9]))
        if self.chance(0.6):
            self._save()

    def _save(self):
        self.note("save")
        with self._perhaps_failing():
            try:
                self.server.receiver.save()
            except (CourseError, OSError):
                assert self.disk.failure
        self._has_failed()

    def _catch_up(self):
        self.note("catch up")
        self.server.catch_up()
        self.term.catch_up()

    def restart(self, who, name):
        self.note("restart")
        self.server.start()

    def check_export(self):
        self.note("check export")
        checks.check_export(self.term, self.course)

    def check_pages(self, who, name):
        self.note("check pages", who, name)
        checks.check_home(self.term, who, self.server)
        checks.check_assignment(self.term, who, name, self.server)
        for attempt in self.term.records[who, name].receipts[-3:]:
            outcomes = self.term.outcomes(who, name)
            checks.check_attempt(outcomes, who, attempt, self.receipts[attempt], self.server)
