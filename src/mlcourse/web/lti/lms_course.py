"""One course in the LMS: fetch its roster and its columns, and send its scores."""

import json
import time
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from mlcourse.records import schema
from mlcourse.records.gradebook import put
from mlcourse.web.lti.activities import outside_activities
from mlcourse.web.lti.calls import CallFailed, Connector, calling
from mlcourse.web.lti.columns import Column
from mlcourse.web.lti.retries import Retry
from mlcourse.web.lti.roles import Member
from mlcourse.web.lti.roster import Enrolment, listed_user
from mlcourse.web.lti.scores import SCOPE, Owed, is_about_the_student, send
from mlcourse.web.lti.stored import changing_lti_records, record_listing
from mlcourse.web.served_course import ServedCourse

ROSTER_SECONDS, COLUMNS_SECONDS = 3600, 300
# A round sends no more to a column, so that little is out of date or sent twice after a kill.
MOST_SCORES = 50
# After so many refusals in a row, the fault is taken to be the column's.
MOST_REFUSALS = 3
_OF_THE_WHOLE_LMS = (0, 401, 429, 502, 503, 504)
_ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_ROSTER = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_COLUMNS = "application/vnd.ims.lis.v2.lineitemcontainer+json"


class LmsCourse:
    """`row` is its row of `lms_courses`. `refused` says why, by column and then by user."""

    def __init__(self, served: ServedCourse, row: Any, connector: Connector) -> None:
        self._served, self.row, self._connector = served, row, connector
        self.roster, self.listing = Retry("The LMS's roster"), Retry("The LMS's list of columns")
        self.sending, self._retries = Retry("Scores for the LMS"), dict[str, Retry]()
        self.refused: dict[str, dict[str, CallFailed]] = {}
        self.left_out: list[str] = []
        self.roster_note, self.listed_at = "Its roster has not been fetched yet.", 0.0

    def retry_of(self, column: Column) -> Retry:
        return self._retries.setdefault(column.url, Retry(f"The column {column.name}"))

    def try_all_now(self) -> None:
        for retry in self.roster, self.listing, self.sending, *self._retries.values():
            retry.until = 0

    def fetch_roster(self) -> None:
        if not (url := json.loads(self.row.members).get("context_memberships_url")):
            self.roster_note = "It shares no roster, so students join when they first open it."
            return
        try:
            with calling():
                pages = self._connector.pages(_ROSTER_SCOPE, url, _ROSTER)
                entries = [one for page in pages for one in page["members"]]
                listed = [listed_user(one) for one in entries if one.get("user_id")]
        except CallFailed as error:
            self.roster.failed(error)
            return
        course = self._served.course
        with changing_lti_records(course) as gradebook:
            enrolment = Enrolment(course, gradebook, self.row.id, self.row.issuer)
            self.left_out = enrolment.take_roster(listed)
        learners = sum(member == Member.LEARNER for _, member in listed)
        self.roster_note = f"Learners in the LMS: {learners}. New to the class: {enrolment.added}."
        self.roster.succeeded(ROSTER_SECONDS)

    def fetch_columns(self) -> None:
        """Nobody may have opened their links yet."""
        claim, self.listed_at = json.loads(self.row.grades), time.monotonic()
        scopes = [f"{SCOPE}lineitem.readonly", f"{SCOPE}lineitem"]
        scope = next((one for one in scopes if one in claim.get("scope", ())), None)
        if not (scope and claim.get("lineitems")):
            return
        names, listed = (*self._served.course.assignments(), *outside_activities(self._served)), {}
        try:
            with calling():
                for page in self._connector.pages(scope, claim["lineitems"], _COLUMNS):
                    for item in page:
                        name = item.get("resourceId") if item.get("resourceId") in names else ""
                        listed[str(item["id"])] = name, str(item.get("label") or name)
        except CallFailed as error:
            self.listing.failed(error)
            return
        with changing_lti_records(self._served.course) as gradebook:
            record_listing(gradebook, self.row.id, listed)
        self.listing.succeeded(COLUMNS_SECONDS)

    def is_due(self, column: Column, owed: Mapping[str, Owed]) -> bool:
        """Whether to send these now. Refusals of other scores are forgotten."""
        retry, refused = self.retry_of(column), self.refused.get(column.url, {})
        self.refused[column.url] = {user: why for user, why in refused.items() if user in owed}
        if not owed:
            retry.succeeded()
        return bool(owed) and self.sending.is_due() and retry.is_due(owed)

    def send_scores(self, column: Column, name: str, owed: Mapping[str, Owed]) -> None:
        """Those of the assignment `name`, by user."""
        taken, failure = self._send_in_turn(column, owed)
        retry = self.retry_of(column)
        if taken:
            retry.succeeded()
            self.sending.succeeded()
            with changing_lti_records(self._served.course) as gradebook:
                for user, at in taken.items():
                    row = {"score": json.dumps(owed[user].score), "sent": at, "assignment": name}
                    put(gradebook, schema.sent_scores, url=column.url, user_id=user, **row)
        if not failure:
            return
        # What did not fit into this round does not wait.
        is_cut_short = len(taken) == MOST_SCORES
        retry.failed(
            failure, list(self.refused[column.url] if is_cut_short else owed.keys() - taken)
        )
        if failure.status in _OF_THE_WHOLE_LMS:
            self.sending.failed(failure)
        else:
            self.sending.succeeded()
        # Moodle can answer 403 for a column that it no longer has.
        if failure.status in (404, 410) or (failure.status == 403 and column.is_unlisted):
            with changing_lti_records(self._served.course) as gradebook:
                put(gradebook, schema.lms_columns, url=column.url, is_deleted=True)
            # If it is still in the list, that brings it back.
            self.listing.until = 0

    def _send_in_turn(
        self, column: Column, owed: Mapping[str, Owed]
    ) -> tuple[dict[str, datetime], CallFailed | None]:
        """Return the time of each score that was taken, and the last failure."""
        refused, waited = self.refused[column.url], self.retry_of(column).users
        taken: dict[str, datetime] = {}
        failure, in_a_row, turns = None, 0, {user: turn for turn, user in enumerate(refused)}
        # A score that is always refused must not keep the others waiting.
        for user in sorted(owed, key=lambda one: (turns.get(one, -1), one in waited)):
            refused.pop(user, None)
            try:
                taken[user], in_a_row = send(self._connector, column.url, owed[user]), 0
            except CallFailed as error:
                refused[user] = failure = error
                in_a_row += owed[user].user.listed_as != Member.ABSENT
                if in_a_row == MOST_REFUSALS or not is_about_the_student(error):
                    break
            if len(taken) == MOST_SCORES:
                break
        return taken, failure
