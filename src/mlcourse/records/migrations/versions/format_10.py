"""From format 9: only new tables, such as those of sections, groups and the log of changes."""

from alembic import op

from mlcourse.records import schema

revision, down_revision = "10", "9"


def upgrade() -> None:
    schema.create_missing(op.get_bind())
