"""From format 9: tables for sections, groups, choices, dropped students and the log of changes."""

from alembic import op

from mlcourse.records import schema

revision, down_revision = "10", "9"


def upgrade() -> None:
    schema.create_missing(op.get_bind())
