"""A kind of exercise that the package does not have."""

from mlcourse.exercises import call
from mlcourse.exercises.base import Case
from mlcourse.exercises.checks import checks_for
from mlcourse.exercises.judged import JudgedExercise
from mlcourse.exercises.trials import Verdict
from mlcourse.notebook_kit.faults import Fault


class AtMost(JudgedExercise):
    kind = "at_most"
    task = "bound"

    def __init__(self, reference, points):
        super().__init__(reference)
        self.add_case(Case("bound", "A bound.", points, lambda rng: [call(5)]))

    def public_checks(self, namespace):
        return checks_for(self.name, [f"assert {self.name}(9) <= 9"])

    def verdict(self, question, outcome):
        fits = isinstance(outcome.value, int) and outcome.value <= question.expected
        return Verdict(outcome, None if fits else Fault.VALUE)

    def diagnose(self, key, verdicts):
        return "Go lower."
