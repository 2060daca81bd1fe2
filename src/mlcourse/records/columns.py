"""Several columns of one kind, for the definitions of our tables."""

import sqlalchemy as sql


def names(*columns: str, key: bool = False, length: int = 128) -> list[sql.Column[str]]:
    return [sql.Column(one, sql.String(length), primary_key=key, nullable=False) for one in columns]


def texts(*columns: str) -> list[sql.Column[str]]:
    return [sql.Column(one, sql.Text, nullable=False, default="") for one in columns]
