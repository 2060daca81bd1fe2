"""The audit fails an exercise whose limit leaves a right answer too little room."""

import sys
import time

import pytest

from mlcourse.authoring.timing import cpu_seconds, time_problems
from mlcourse.exercises import Exercise
from mlcourse.exercises.judged import AnswerKey
from support.course import TINY


def total(x):
    """The sum."""
    return x.sum()


def slowly(x):
    end = time.process_time() + 0.01
    while time.process_time() < end:
        pass
    return x.sum()


def key_for(**options):
    exercise = Exercise(total, **options)
    exercise.also_right(slowly)

    @exercise.case(points=1)
    def numbers(rng):
        """Some numbers."""
        yield from rng.normal(size=(4, 3))

    return AnswerKey(exercise, 0)


def test_the_limit_must_be_five_times_what_the_slowest_form_needs_for_all_cases():
    (problem,) = time_problems(key_for(), 0.19)
    assert "slowly" in problem
    assert list(time_problems(key_for(), 0.4)) == []


def test_waiting_is_not_counted():
    assert cpu_seconds(key_for(), lambda x: time.sleep(0.02)) < 0.04


def test_the_bans_are_watched_meanwhile():
    traces = []
    cpu_seconds(key_for(banned=["statsmodels"]), lambda x: traces.append(sys.gettrace()))
    assert len(traces) == 4 and sys.gettrace() not in traces


@pytest.mark.exhaustive
def test_the_audit_holds_an_exercise_to_the_limit_of_its_course(course):
    with (course.root / "grader_tests" / "tiny.py").open("a") as file:
        file.write(
            "\n\nimport time\n@mean_square.also_right\ndef slowly(x):\n"
            "    end = time.process_time() + 0.15\n"
            "    while time.process_time() < end:\n        pass\n    return np.mean(x**2)\n"
        )
    with (course.root / "nbgrader_config.py").open("a") as file:
        file.write("\nc.Grader.exercise_seconds = 0.7\n")
    course.mlcourse("release", TINY)
    output = course.mlcourse("audit", "--seeds", 1, "--jobs", 1, status=1)
    assert "the right form slowly takes" in output and "limit of 0.7 s" in output
