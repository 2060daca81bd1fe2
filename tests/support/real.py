"""The course's own exercises, judged in this process."""

from functools import cache, partial

import numpy as np
import sympy as sp

from mlcourse.exercises.base import quietly
from mlcourse.exercises.judged import AnswerKey
from mlcourse.exercises.loading import load_exercises
from mlcourse.exercises.trials import put_all, run_here
from support.course import REPOSITORY

ASSIGNMENTS = sorted(path.name for path in (REPOSITORY / "source").iterdir() if path.is_dir())
LESSONS = [name for name in ASSIGNMENTS if name[0].isdigit()]
LABS = [name for name in ASSIGNMENTS if name not in LESSONS]
LOGISTIC = "06-logistic-regression"


@cache
def exercises_of(assignment):
    """Loading reads all of the course's code each time, to see whether it has changed."""
    return load_exercises(REPOSITORY, assignment)


@cache
def answer_key(assignment, name):
    return AnswerKey(next(e for e in exercises_of(assignment) if e.name == name), 0)


class Judged:
    """`source` defines the exercise's function last."""

    def __init__(self, source, assignment=LOGISTIC):
        exec(source, namespace := {"np": np, "sp": sp})
        name = source.rpartition("def ")[2].partition("(")[0]
        self.key, self.source = answer_key(assignment, name), source
        self.run = run_here(namespace[name])
        self.verdicts = self.key.try_trusted(namespace[name])
        self.credits = self.key.credit(self.verdicts)
        self.earned = [one.points for one in self.credits]
        self.share = round(sum(self.earned) / self.key.exercise.points, 6)

    @property
    def hint(self):
        exercise, asked = self.key.exercise, (self.key, self.verdicts)
        cause = exercise.diagnose(*asked) or exercise.diagnose_code(*asked, self.source)
        return cause or exercise.clues(*asked)

    @property
    def probed_hint(self):
        """What feedback puts before the clues."""
        with quietly():
            return self.key.exercise.diagnose_by_probing(partial(put_all, run=self.run))
