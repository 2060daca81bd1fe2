"""A PostgreSQL of the tests' own, which listens only on a socket in its private folder."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import sqlalchemy as sql

from support.commands import PATIENCE, wait_until


def _programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not (initdb := shutil.which("initdb") or next(reversed(debian), None)):
        pytest.skip("PostgreSQL's server is not installed: no `initdb` on PATH, and not Debian's")
    return Path(initdb).parent


def connect(url, **options):
    return sql.create_engine(url, poolclass=sql.NullPool, **options).begin()


@contextmanager
def running_postgresql():
    """Gives a function that makes an empty database, and returns its URL."""
    programs = _programs()
    # Not among pytest's folders: no other user can enter those, and a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="postgresql-") as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        setup = ["--no-sync", "--auth=trust", "--username=teacher", "--encoding=UTF8", "--locale=C"]
        subprocess.run([programs / "initdb", *setup, "data"], check=True, **options)
        command = [programs / "postgres", "-D", "data", "-F", "-k", folder, "-h", ""]

        def url(name):
            return f"postgresql://teacher@/{name}?host={folder}"

        def is_ready():
            assert server.poll() is None, "PostgreSQL did not start"
            with suppress(sql.exc.OperationalError), connect(url("postgres")):
                return True

        def new_database():
            name = f"course_{secrets.token_hex(4)}"
            with connect(url("postgres"), isolation_level="AUTOCOMMIT") as connection:
                connection.exec_driver_sql(f"CREATE DATABASE {name}")
            return url(name)

        server = subprocess.Popen(command, **options)
        try:
            wait_until(is_ready, "PostgreSQL to start")
            yield new_database
        finally:
            server.send_signal(signal.SIGQUIT)
            server.wait(PATIENCE)
