"""The program that each judge process runs."""

import os
import queue
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from typing import Any

from mlcourse.course.errors import CourseError
from mlcourse.course.libraries.sets import LibrarySet
from mlcourse.course.startup import start_quickly
from mlcourse.sandbox.process import Starved
from mlcourse.sandbox.zygote_client import ZygoteLost
from mlcourse.sandbox.zygotes import Zygotes


def _listen(parent: Connection, requests: "queue.Queue[Any]") -> None:
    """End at once when the parent does, even in the middle of a submission."""
    try:
        while True:
            requests.put(parent.recv())
    finally:
        # The zygote sees us go, ends the student's process and removes the scratch folder.
        os._exit(0)


def main() -> None:
    start_quickly()
    parent = Connection(int(sys.argv[1]))
    zygotes = Zygotes(*parent.recv())
    zygotes.of(LibrarySet())
    # Imported only now, while the zygote is importing too.
    from mlcourse.judging.judge import grade_submission, make_keys
    from mlcourse.judging.judges.faults import GraderFault
    from mlcourse.judging.judges.second_judgement import Final
    from mlcourse.judging.judges.unread import Unread
    from mlcourse.judging.provenance import digest_of, grading_files

    requests: queue.Queue[Any] = queue.Queue()
    threading.Thread(target=_listen, args=(parent, requests), daemon=True).start()
    assignment, keys = None, {}
    while True:
        new_assignment, submission = requests.get()
        try:
            if new_assignment:
                assignment, keys = new_assignment, make_keys(new_assignment)
                code = grading_files(assignment.root, assignment.name)
                if digest_of(code) != assignment.code_digest:
                    raise CourseError(
                        f"refusing to grade {assignment.name} with another version of its tests"
                    )
            assert assignment
            if is_final := isinstance(submission, Final):
                submission = submission.work
            if isinstance(submission, Unread):
                submission = submission.read(assignment)
            parent.send(grade_submission(assignment, keys, submission, zygotes, is_final))
        except CourseError as error:
            parent.send(CourseError(str(error)))
        except Exception as error:
            is_known = isinstance(error, Starved | ZygoteLost)
            cause = str(error) if is_known else f"{type(error).__name__} in the judge"
            parent.send(GraderFault(cause, traceback.format_exc()))


if __name__ == "__main__":
    main()
