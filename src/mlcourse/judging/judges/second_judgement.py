"""Work that was stopped for time is judged again, once the rest is done and the cores are quiet."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from mlcourse.judging.judges.unread import Unread
from mlcourse.judging.repair.locate import Submission
from mlcourse.judging.results import GradedSubmission


@dataclass
class Final:
    """Work whose stops for time stand."""

    work: Submission | Unread


Job = tuple[Any, Submission | Unread | Final]
Graded = Iterator[tuple[Any, GradedSubmission]]


def with_second_judgements(
    jobs: Iterable[Job],
    grade: Callable[[Iterable[Job]], Graded],
    grade_quietly: Callable[[Iterable[Job]], Graded],
) -> Graded:
    """Each function yields the tags of its jobs, with their results."""
    stopped: list[Job] = []
    for (tag, work), graded in grade(((tag, work), work) for tag, work in jobs):
        if graded.stopped_for_time:
            stopped.append((tag, Final(work)))
        else:
            yield tag, graded
    if stopped:
        yield from grade_quietly(stopped)
