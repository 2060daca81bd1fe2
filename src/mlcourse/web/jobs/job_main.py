"""The program that runs one job. It may import the course's code, which the server never does."""

import os
import sys
import threading
import traceback
from multiprocessing.connection import Connection

from mlcourse.course.errors import CourseError
from mlcourse.course.startup import start_quickly


def _end_with(server: Connection) -> None:
    """The next server begins the job again, and two must not run at once."""
    try:
        server.recv()
    finally:
        os._exit(0)


def main() -> None:
    start_quickly()
    server = Connection(int(sys.argv[1]))
    root, job, scheduler = server.recv()
    threading.Thread(target=_end_with, args=(server,), daemon=True).start()
    from mlcourse.course.folder import Course
    from mlcourse.web.jobs.kinds import Worker

    def tell(step: str, done: int = 0, total: int = 0) -> None:
        server.send({"step": step, "done": done, "total": total})

    try:
        worker = Worker(Course.open(root), job, scheduler, tell)
        server.send({"found": getattr(worker, job.kind)()})
    except (CourseError, OSError) as error:
        server.send({"problem": " ".join(str(error).split())})
    except Exception as error:
        problem = f"{type(error).__name__} in the server; its log has the details"
        server.send({"problem": problem, "details": traceback.format_exc()})


if __name__ == "__main__":
    main()
