"""Decide which student a claim belongs to. Where two could be meant, it is nobody's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from mlcourse.course.folder import is_safe_id
from mlcourse.lms.collecting.layouts import Claim
from mlcourse.lms.names import spellings, squash
from mlcourse.records.people import CANVAS, MOODLE, Person

_BREAK = re.compile(r"[ _(),+-]")
# A shorter number in a file's name is more likely the homework's, or the year.
_SHORT_NUMBER = re.compile(r"\d{1,4}")
_WORKSHEET_HINT = "import this assignment's grading worksheet with `mlcourse roster --assignment`"


class Unmatched(Exception):
    pass


@dataclass
class Matches:
    """`by_name` lists the students whose work carried no id that we know."""

    claims: dict[str, list[Claim]] = field(default_factory=dict)
    unmatched: list[tuple[str, str]] = field(default_factory=list)
    by_name: list[str] = field(default_factory=list)


class Matcher:
    def __init__(self, members: Iterable[Person], participants: Sequence[Any], assignment: str):
        self.members = {member.id: member for member in members if is_safe_id(member.id)}
        self._aliases: dict[str, set[str]] = defaultdict(set)
        self._names: dict[str, set[str]] = defaultdict(set)
        self._canvas: dict[str, set[str]] = defaultdict(set)
        for member in self.members.values():
            self._canvas[member.canvas_id or member.lms_user_id].add(member.id)
            for alias in member.aliases:
                self._aliases[alias].add(member.id)
            for name in spellings(member.first_name, member.last_name):
                self._names[name].add(member.id)
        rows = [row for row in participants if row.student_id in self.members]
        self._worksheet = {row.participant: row for row in rows if row.assignment == assignment}
        self._participants = {row.participant: row for row in rows} | self._worksheet

    def match(self, claims: Iterable[Claim]) -> Matches:
        matches, found = Matches(), defaultdict(list)
        for claim in claims:
            try:
                student, by_id = self._student(claim)
                found[student].append((claim, by_id))
            except Unmatched as reason:
                matches.unmatched.append((claim.label, str(reason)))
        for student, pairs in sorted(found.items()):
            # Two accounts of one name are two people, of whom the roster has only one.
            is_contested = len({claim.lms_id for claim, _ in pairs} - {""}) > 1
            for claim, by_id in pairs:
                if is_contested and not by_id:
                    matches.unmatched.append((claim.label, f"another account also fits {student}"))
                else:
                    matches.claims.setdefault(student, []).append(claim)
                    if not by_id and student not in matches.by_name:
                        matches.by_name.append(student)
        return matches

    def is_student(self, name: str) -> bool:
        return bool(self._named_in(name) or self._names.get(squash(_stem(name))))

    def _student(self, claim: Claim) -> tuple[str, bool]:
        """The student, and whether an id says so."""
        if claim.problem:
            raise Unmatched(claim.problem)
        if claim.system == CANVAS:
            return self._on_canvas(claim)
        if claim.system == MOODLE:
            return self._on_moodle(claim)
        by_id = self._named_in(claim.name)
        found = by_id or self._names[squash(_stem(claim.name))]
        return _the_one(found, "no id, email or name on the roster fits", "rename it"), bool(by_id)

    def _on_canvas(self, claim: Claim) -> tuple[str, bool]:
        hint = "import Canvas's gradebook export with `mlcourse roster`"
        by_id = self._canvas[claim.lms_id]
        named = self._names[squash(claim.name)] or self._aliases[claim.name.casefold()]
        # A plain roster may use Canvas's ids as its own, but a number alone could be chance.
        by_id = by_id or named & {claim.lms_id}
        found = by_id or {student for student in named if not self.members[student].canvas_id}
        nobody = f"nobody on the roster has the Canvas ID {claim.lms_id}"
        return _the_one(found, nobody, hint), bool(by_id)

    def _on_moodle(self, claim: Claim) -> tuple[str, bool]:
        row = self._participants.get(claim.lms_id)
        # A group's folder carries the group's number, which may equal a participant's.
        if row and (
            squash(claim.name) == "participant"
            or not row.full_name
            or squash(row.full_name) in squash(claim.name)
        ):
            return row.student_id, True
        nobody = "nobody on the roster has this name"
        student = _the_one(self._names[squash(claim.name)], nobody, _WORKSHEET_HINT)
        for row in self._worksheet.values():
            if row.student_id == student and row.participant != claim.lms_id:
                raise Unmatched(
                    f"the worksheet has {student} as participant {row.participant}; "
                    "is it, or this download, for another assignment?"
                )
        return student, False

    def _named_in(self, name: str) -> set[str]:
        """Those whose id or email is the whole name, or else stands apart within it."""
        name = name.casefold()
        stem = _stem(name)
        if whole := self._aliases.get(name) or self._aliases.get(stem):
            return whole
        breaks = [found.start() for found in _BREAK.finditer(stem)][:20]
        starts, ends = [0, *(place + 1 for place in breaks)], [*breaks, len(stem)]
        pieces = {stem[start:end] for start in starts for end in ends if start < end}
        return {
            student
            for piece in pieces
            if ("@" in piece) == ("@" in stem)
            if not _SHORT_NUMBER.fullmatch(piece) or stem[: ends[0]] == piece
            for student in self._aliases.get(piece, ())
        }


def _stem(name: str) -> str:
    return re.sub(r"(\.(ipynb|zip|json|txt|py|pdf|html|csv|npy|md))+$", "", name, flags=re.I)


def _the_one(students: set[str], nobody: str, hint: str) -> str:
    if len(students) == 1:
        return next(iter(students))
    cause = f"it could be {' or '.join(sorted(students))}" if students else nobody
    raise Unmatched(f"{cause}; {hint}")
