"""Measure the CPU time of an exercise's right answers, to see that its limit leaves room."""

import time
from collections.abc import Iterator, Sequence

from mlcourse.exercises.base import Function, quietly
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.trials import put_all, run_here
from mlcourse.notebook_kit.calling.bans import watching
from mlcourse.notebook_kit.calling.calls import Outcome

# A student's answer may be slower than any declared one, and so may the machine that grades it.
HEADROOM = 5


def cpu_seconds(answer_key: AnswerKey, form: Function) -> float:
    """What all the hidden cases take with the bans watched, less the judge's own work."""
    exercise, spent = answer_key.exercise, 0.0
    run = run_here(exercise.runnable(form))

    def timed(requests: Sequence[bytes]) -> list[Outcome]:
        nonlocal spent
        with watching(exercise.banned, lambda routine: None):
            start = time.process_time()
            outcomes = run(requests)
            spent += time.process_time() - start
        return outcomes

    with quietly():
        for questions in answer_key.cases:
            put_all(questions, timed)
    return spent


def time_problems(answer_key: AnswerKey, limit: float) -> Iterator[str]:
    exercise = answer_key.exercise
    for form in [exercise.reference, *exercise.right_forms]:
        seconds = cpu_seconds(answer_key, form)
        if HEADROOM * seconds > limit:
            # The first run may have paid for an import, or met a busy moment.
            seconds = min(seconds, cpu_seconds(answer_key, form))
        if HEADROOM * seconds > limit:
            yield (
                f"the right form {form.__name__} takes {seconds:.2g} s of CPU, and the limit of "
                f"{limit:g} s must be at least {HEADROOM} times that; raise `seconds=`"
            )
