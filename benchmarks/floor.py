"""The floor: the students' functions, called on the hidden inputs in one warm process."""

import pickle
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from benchmarks.workload import Answers, answer_keys, notebook_file
from mlcourse.course.notebooks import read_notebook
from mlcourse.exercises.base import quietly
from mlcourse.exercises.setup_cells import setup_namespace


class Floor:
    """Only the calls are timed: no start-up, comparison or record."""

    def __init__(self, assignment: str) -> None:
        released = read_notebook(notebook_file("release", assignment))
        self._given = setup_namespace(released, assignment)
        self._requests = {
            key.exercise.name: [request for q in key.questions for request in q.requests]
            for key in answer_keys(assignment)
        }

    def seconds(self, answers: Answers) -> float:
        namespace = dict(self._given)
        exec("\n".join(answers.values()), namespace)
        return sum(_seconds(namespace[name], self._requests[name]) for name in answers)


def _seconds(function: Any, requests: Sequence[bytes]) -> float:
    """Each request of the assignments that are measured is one call of the answer."""
    calls = [call for request in requests for (call,) in [pickle.loads(request).links]]
    with quietly():
        start = time.perf_counter()
        for args, kwargs in calls:
            with suppress(Exception):
                function(*args, **kwargs)
        return time.perf_counter() - start
