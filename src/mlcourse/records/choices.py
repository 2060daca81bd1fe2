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

    def among(self, possible: Sequence[Attempt], attempts: Sequence[Attempt]) -> list[Attempt]:
        """The `possible` attempts that it leaves, itself first. Mended work keeps its place."""
        same, earlier = {self.attempt}, {one.id for one in attempts if one.recorded <= self.at}
        for one in sorted(attempts, key=lambda one: one.recorded):
            for ids in (same, earlier):
                if ids.intersection(one.replaces):
                    ids.add(one.id)
        if not (chosen := [one for one in possible if one.id in same]):
            return list(possible)
        return chosen[-1:] + [one for one in possible if one.id not in earlier | same]


def read_choices(gradebook: api.Gradebook) -> dict[str, dict[str, Choice]]:
    """By student and assignment."""
    found: dict[str, dict[str, Choice]] = {}
    for name, student, *choice in rows_of(gradebook, choices):
        found.setdefault(student, {})[name] = Choice(*choice)
    return found
