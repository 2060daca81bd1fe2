"""Run a command without the seconds that a new interpreter spends on its imports.

It returns the exit status and all that was printed, by child processes too.
"""

import os
import time
import warnings
from contextlib import chdir
from unittest.mock import patch

from click.testing import CliRunner

from mlcourse.cli import cli

PATIENCE = 600  # seconds; only a failing test waits this long


def wait_until(condition, what):
    """A costly condition is tried less often, so that it leaves the cores to what it waits for."""
    deadline = (began := time.monotonic()) + 180
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(min(0.05 + 3 * (time.monotonic() - began), 0.5))
        began = time.monotonic()
    return found


def mlcourse_here(arguments, folder, environment):
    with (
        chdir(folder),
        patch.dict(os.environ, environment),
        warnings.catch_warnings(record=True) as caught,
    ):
        # pytest would keep to itself the warnings that a user sees.
        warnings.resetwarnings()
        for unseen in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", unseen)
        result = CliRunner(capture="fd").invoke(
            cli, arguments, catch_exceptions=False, prog_name="mlcourse"
        )
    return result.exit_code, result.output + "".join(f"{one.message!r}\n" for one in caught)
