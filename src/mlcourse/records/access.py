"""Who is in the class, and who may sign in."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from nbgrader import api

from mlcourse.judging.provenance import sha256
from mlcourse.records.allowances import Allowances
from mlcourse.records.gradebook import tokens
from mlcourse.records.standings import Person, people_in


class Role(StrEnum):
    STUDENT = "student"
    MARKER = "marker"
    STAFF = "staff"


class Account(NamedTuple):
    """`name` is a student's id, or whatever a member of staff was called."""

    role: Role
    name: str


def issue_tokens(gradebook: api.Gradebook, accounts: Collection[Account]) -> dict[Account, str]:
    """Earlier ones stay valid. The caller commits."""
    # No spreadsheet takes this for a number or a formula.
    issued = {account: f"mlc_{secrets.token_hex(20)}" for account in accounts}
    for account, token in issued.items():
        gradebook.db.execute(tokens.insert(), {"digest": sha256(token), **account._asdict()})
    return issued


def revoke_tokens(gradebook: api.Gradebook, accounts: Collection[Account]) -> int:
    """Return how many there were. The caller commits."""
    deletions = (tokens.delete().filter_by(**account._asdict()) for account in accounts)
    return sum(gradebook.db.execute(deletion).rowcount for deletion in deletions)


@dataclass(frozen=True)
class ClassList:
    """`tokens` go by digest."""

    people: dict[str, Person]
    tokens: dict[str, Account]
    allowances: Allowances


def read_class_list(gradebook: api.Gradebook) -> ClassList:
    issued = gradebook.db.execute(tokens.select())
    accounts = {row.digest: Account(Role(row.role), row.name) for row in issued}
    return ClassList(people_in(gradebook), accounts, Allowances.read(gradebook))
