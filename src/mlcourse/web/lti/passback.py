"""Keep the LMS's gradebook equal to the published grades, and our roster up with the LMS's.

Each round compares what should be there with what was last taken, so no queue can be lost.
All calls are made here, in a thread that serves no request.
"""

import threading
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mlcourse.records.access import Role
from mlcourse.records.gradebook import open_gradebook
from mlcourse.web.final_grades import LOCKED_SECONDS, FinalGrades
from mlcourse.web.lti.activities import activities, outside_activities
from mlcourse.web.lti.calls import Connector
from mlcourse.web.lti.columns import Column, Verdict, verdicts
from mlcourse.web.lti.lms_course import LmsCourse
from mlcourse.web.lti.roles import Member
from mlcourse.web.lti.scores import Owed, owed_scores
from mlcourse.web.lti.stored import Known, read_known
from mlcourse.web.lti.tool import Tool
from mlcourse.web.served_course import ServedCourse
from mlcourse.web.settings import Platform
from mlcourse.web.watching import Watched

# No scores are sent by a list of columns that is older, as a link may have been changed since.
LISTING_SECONDS = 5
ROUND_SECONDS = 3


class Passback:
    """`has_news` is set when a round should not wait."""

    def __init__(self, served: ServedCourse, grades: FinalGrades, tool: Tool) -> None:
        self._served, self._grades, self._tool = served, grades, tool
        self.known, self.has_news = Watched(served.gradebook_stamp, self._read), threading.Event()
        self._courses: dict[str, tuple[Platform, LmsCourse]] = {}
        self._asked, self._lock = deque[threading.Event](), threading.Lock()
        self._waiting, self._published = threading.Lock(), set[str]()

    def ask_for_a_round(self, wait: bool) -> None:
        """One that fetches all, and tries again what has failed.

        Only one request at a time waits for it, and not long, so receipts always find a thread.
        """
        self._asked.append(done := threading.Event())
        self.has_news.set()
        if wait and self._waiting.acquire(blocking=False):
            done.wait(ROUND_SECONDS)
            self._waiting.release()

    def run_once(self) -> None:
        asked = [self._asked.popleft() for _ in range(len(self._asked))]
        served, before = self._served, self._published
        names = (*served.course.assignments(), *outside_activities(served))
        self._published = {one for one in names if served.rules(one).published}
        for platform, course in self.courses():
            self._tool.key_set(platform.keys_url).keep_fresh()
            # Links and students may be new since the last fetch.
            if asked or self._published - before:
                course.try_all_now()
            if course.roster.is_due():
                course.fetch_roster()
            if course.listing.is_due():
                course.fetch_columns()
            is_stale = time.monotonic() > course.listed_at + LISTING_SECONDS
            if is_stale and not course.listing.why and any(self._due(course)):
                course.fetch_columns()
            for column, name, owed in self._due(course):
                course.send_scores(column, name, owed)
                # It may lack more than one round sends.
                self.has_news.set()
        for done in asked:
            done.set()

    def allowed(self) -> Iterator[tuple[Platform, Any]]:
        """The rows of the LMS courses that the settings still allow."""
        for row in self.known.get().courses if self._served.settings.platforms else ():
            platform = self._tool.platform(row.issuer, row.client_id)
            if platform and row.context in platform.courses:
                yield platform, row

    def courses(self) -> list[tuple[Platform, LmsCourse]]:
        """Those of this term. One starts afresh when its settings or its services change."""
        rows = [(platform, row) for platform, row in self.allowed() if not row.is_earlier]
        with self._lock:
            for platform, row in rows:
                old = self._courses.get(row.id)
                if not old or (old[0], old[1].row) != (platform, row):
                    connector = Connector(self._tool.registration(row.issuer, row.client_id))
                    self._courses[row.id] = platform, LmsCourse(self._served, row, connector)
            return [self._courses[row.id] for _, row in rows]

    def columns(self, known: Known, course: str) -> list[tuple[Column, Verdict]]:
        """Those that still exist."""
        titles = {one.name: one.title for one in activities(self._served).values()}
        columns = known.columns.get(course, [])
        filled = {
            (url, row.assignment) for url, rows in known.sent.items() for row in rows.values()
        }
        found = verdicts(columns, titles, filled)
        return [(one, found[one.url]) for one in columns if one.url in found]

    def role_in_moodle(self, course: str, user_id: str) -> Role:
        """Moodle launches a non-editing teacher as an instructor, but lists them as a learner."""
        known = self.known.get()
        listed = {row.listed_as for row in known.users.get(course, ()) if row.user_id == user_id}
        assisting = (one.assistants for one, row in self.allowed() if row.id == course)
        return Role(next(assisting, Role.MARKER)) if Member.LEARNER in listed else Role.STAFF

    def _read(self) -> Known:
        with open_gradebook(self._served.course, LOCKED_SECONDS) as gradebook:
            return read_known(gradebook)

    def _due(self, course: LmsCourse) -> Iterator[tuple[Column, str, dict[str, Owed]]]:
        """Each column that is to get scores now, with its assignment and those scores by user."""
        known, key = self.known.current(), course.row.id
        # One that has failed goes last, so that it cannot keep the others waiting.
        in_turn = sorted(self.columns(known, key), key=lambda one: course.retry_of(one[0]).until)
        for column, (name, _) in in_turn:
            owed = self._owed(name, known.users[key], known.sent.get(column.url, {}))
            if course.is_due(column, owed):
                yield column, name, owed

    def _owed(self, name: str, users: Sequence[Any], sent: Mapping[str, Any]) -> dict[str, Owed]:
        """The scores on which two readings agree, by user.

        One reading can see a part of what is written meanwhile, such as new work without the
        excusal that came before it. The second is made only if something was written.
        """

        def read() -> dict[str, Owed]:
            rows = self._grades.read_whole(name) if name in self._published else {}
            return {one.user.user_id: one for one in owed_scores(name, rows, users, sent)}

        if not (name and (first := read())):
            return {}
        return {user: owed for user, owed in read().items() if owed == first.get(user)}
