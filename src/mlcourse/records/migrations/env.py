"""Alembic runs this inside the transaction that `open_gradebook` has begun."""

from alembic import context

connection = context.config.attributes["gradebook"].db.connection()
context.configure(connection=connection, version_table=context.config.attributes["version_table"])
context.run_migrations()
