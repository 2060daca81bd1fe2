"""`nbgrader collect`, and the hand-ins that it passes over although they may count."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import parse_utc, temp_attrs

from mlcourse.course.errors import CourseError
from mlcourse.course.exchange import handed_in
from mlcourse.course.folder import Course, is_safe_id
from mlcourse.judging.repair.folder import Folder, list_folder
from mlcourse.records import schema
from mlcourse.records.attempts import Attempt, Route, copy_files, filing_lock
from mlcourse.records.gradebook import open_gradebook
from mlcourse.records.inbox import as_attempt
from mlcourse.records.loading import AttemptLog
from mlcourse.records.new_attempt import add_attempt
from mlcourse.records.people import excluded_students
from mlcourse.records.renaming.former_ids import former_ids
from mlcourse.reports.receipts import secret_in


class Collect(ExchangeCollect):
    """Also takes the hand-ins that are older than the work in submitted/, or under a former id."""

    _renamed: Mapping[str, str] = {}

    def init_src(self) -> None:
        try:
            with open_gradebook(Course.in_nbgrader(self.config, self.coursedir)) as gradebook:
                self._renamed = former_ids(gradebook)
        except (CourseError, OSError) as error:
            self.fail(str(error))
        super().init_src()

    def copy_files(self) -> None:
        renamed = [one for one in self.src_records if one["sender"] != one["username"]]
        for one in renamed:
            self.log.info("%s is a former id of %s", one["sender"], one["username"])
        others = [one for one in self.src_records if one not in renamed]
        if others or not renamed:
            with temp_attrs(self, src_records=others):
                super().copy_files()
        if renamed:
            # nbgrader would suspect cheating, since the account that owns it has the former id.
            with temp_attrs(self, src_records=renamed, check_owner=False):
                super().copy_files()
        name, students = self.coursedir.assignment_id, {one["username"] for one in self.src_records}
        try:
            course = Course.in_nbgrader(self.config, self.coursedir)
            for attempt in _take_older(course, name, set(filter(is_safe_id, students))):
                self.log.info("Collecting an earlier submission: %s %s", attempt.student, name)
        except (CourseError, OSError) as error:
            self.fail(f"earlier hand-ins were not collected: {error}")

    def _path_to_record(self, path: str) -> dict[str, Any]:
        """nbgrader counts the plus signs, and files a stamp that ends in `+08` under `ann+hw1`."""
        name, assignment = os.path.basename(path), re.escape(self.coursedir.assignment_id)
        found = re.fullmatch(rf"(.+)\+{assignment}\+([^+]+\+[\d:]{{2,5}})(\+.*)?", name)
        if found:
            record = {"username": found[1], "filename": name, "timestamp": parse_utc(found[2])}
        else:
            record = super()._path_to_record(path)
        sender = record["username"]
        return record | {"sender": sender, "username": self._renamed.get(sender, sender)}


def not_collected(
    course: Course, attempts: Sequence[Attempt], last: Attempt, paths: Sequence[Path]
) -> Iterator[tuple[Attempt, Folder]]:
    """The hand-ins at `paths` that came before `last`, and after those among the `attempts`."""
    known = [one.handed_in for one in attempts if one.route == Route.EXCHANGE and one.handed_in]
    digests = {one.digest for one in attempts}
    for folder in map(list_folder, paths):
        found = as_attempt(course, last.assignment, last.student, folder)
        if not (at := found.handed_in) or found.digest in digests:
            continue
        if last.handed_in and at < last.handed_in and all(one < at for one in known):
            yield replace(found, order=min(found.order, last.order), recorded=found.order), folder


def _take_older(course: Course, name: str, students: set[str]) -> Iterator[Attempt]:
    """Make attempts of them. The next command that writes gives those their rows."""
    with open_gradebook(course) as gradebook:
        waiting, wanted = {}, students - excluded_students(course, gradebook)
        renamed = former_ids(gradebook)
    for who, paths in handed_in(course, name, renamed).items():
        if who not in wanted:
            continue
        secret = secret_in(course.path("submitted", name, who))
        others = [path for path in paths if not secret or secret_in(path) != secret]
        # If the last is in submitted/, the earlier ones are taken in with it.
        if paths[-1] in others:
            waiting[who] = others
    if not waiting:
        return
    log, templates = AttemptLog(), course.released_notebooks(name)
    with course.lock(), open_gradebook(course) as gradebook, filing_lock(course):
        log.read_rows(gradebook, course.timezone, schema.attempts.c.assignment == name)
        log.read_folders(course, [name], waiting)
        for who, paths in waiting.items():
            last = as_attempt(course, name, who, list_folder(course.path("submitted", name, who)))
            for attempt, folder in not_collected(course, log.of(name, who), last, paths):
                yield add_attempt(course, attempt, templates, partial(copy_files, folder))
