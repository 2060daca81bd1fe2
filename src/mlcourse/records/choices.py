"""The attempt that a student, or staff for them, chose to count."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from nbgrader import api

from mlcourse.records.attempts import Attempt
from mlcourse.records.gradebook import rows_of
from mlcourse.records.schema import choices


class Choice(NamedTuple):
    """It holds against all that was handed in before it was made. Later work counts as ever."""

    attempt: str
    at: datetime
    who: str

    def chosen(self, possible: Sequence[Attempt], attempts: Sequence[Attempt]) -> Attempt | None:
        """Its attempt or the work that mends that, if either is among the `possible`."""
        same = _with_mended({self.attempt}, attempts)
        return next((one for one in reversed(possible) if one.id in same), None)

    def among(self, possible: Sequence[Attempt], attempts: Sequence[Attempt]) -> list[Attempt]:
        """The `possible` attempts that it leaves, in their order."""
        if not (chosen := self.chosen(possible, attempts)):
            return list(possible)
        earlier = _with_mended({one.id for one in attempts if one.recorded <= self.at}, attempts)
        return [one for one in possible if one is chosen or one.id not in earlier]


def _with_mended(ids: set[str], attempts: Sequence[Attempt]) -> set[str]:
    for one in sorted(attempts, key=lambda one: one.recorded):
        if ids.intersection(one.replaces):
            ids = ids | {one.id}
    return ids


def read_choices(gradebook: api.Gradebook) -> dict[str, dict[str, Choice]]:
    """By student and assignment."""
    found: dict[str, dict[str, Choice]] = {}
    for name, student, *choice in rows_of(gradebook, choices):
        found.setdefault(student, {})[name] = Choice(*choice)
    return found
