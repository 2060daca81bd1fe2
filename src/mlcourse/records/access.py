"""Who may sign in to the class server."""

import secrets
from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

import sqlalchemy as sql
from nbgrader import api

from mlcourse.course.errors import CourseError
from mlcourse.judging.provenance import sha256
from mlcourse.records.gradebook import rows_of
from mlcourse.records.people import dropped_students
from mlcourse.records.schema import tokens


class Role(StrEnum):
    STUDENT = "student"
    MARKER = "marker"
    STAFF = "staff"


class Account(NamedTuple):
    """`name` is a student's id, or whatever a member of staff was called."""

    role: Role
    name: str


def issue_tokens(gradebook: api.Gradebook, accounts: Collection[Account]) -> dict[Account, str]:
    """Earlier ones stay valid, unless they are for another role. The caller commits."""
    dropped = dropped_students(gradebook)
    for account in accounts:
        if account.role == Role.STUDENT and account.name in dropped:
            raise CourseError(f"{account.name} was dropped, so gets no link; take them back first")
        gradebook.db.execute(
            tokens.delete().where(_is_same_person(account), tokens.c.role != account.role)
        )
    # No spreadsheet takes this for a number or a formula.
    issued = {account: f"mlc_{secrets.token_hex(20)}" for account in accounts}
    for account, token in issued.items():
        gradebook.db.execute(tokens.insert(), {"digest": sha256(token), **account._asdict()})
    return issued


def revoke_tokens(gradebook: api.Gradebook, accounts: Collection[Account]) -> int:
    """Return how many there were. The caller commits."""
    deletions = (tokens.delete().where(_is_same_person(account)) for account in accounts)
    return sum(gradebook.db.execute(deletion).rowcount for deletion in deletions)


def _is_same_person(account: Account) -> sql.ColumnElement[bool]:
    """A student's id may happen to be the name of a member of staff."""
    roles = [Role.STUDENT] if account.role == Role.STUDENT else [Role.MARKER, Role.STAFF]
    return (tokens.c.name == account.name) & tokens.c.role.in_(roles)


def token_holders(gradebook: api.Gradebook) -> dict[str, Account]:
    """By the digest of the token."""
    return {row.digest: Account(Role(row.role), row.name) for row in rows_of(gradebook, tokens)}
