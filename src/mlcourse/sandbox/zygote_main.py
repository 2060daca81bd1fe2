"""The zygote's process, which answers each request of its judge."""

import contextlib
import os
import sys
from multiprocessing.connection import Connection
from pathlib import Path


def main() -> None:
    judge, folder, zygote = Connection(int(sys.argv[1])), Path.cwd(), None
    try:
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                action, arguments = judge.recv()
                try:
                    # Imported here, so that the judge hears why a set of libraries does not load.
                    from mlcourse.sandbox.zygote import Zygote

                    zygote = zygote or Zygote(judge)
                    reply = "", getattr(zygote, action)(*arguments)
                except Exception as error:
                    reply = f"{type(error).__name__}: {error}", None
                judge.send(reply)
    finally:
        if zygote:
            zygote.end()
        folder.rmdir()
        os._exit(0)


if __name__ == "__main__":
    main()
