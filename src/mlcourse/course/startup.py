"""What each of our programs does first, to shorten its start. Student code is not affected."""

import atexit
import gc
import sys


def start_quickly() -> None:
    # jsonschema would spend over a second compiling this optional grammar, which no notebook uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # The collector would search the libraries again and again as they load, and at the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
