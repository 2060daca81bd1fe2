from mlcourse.exercises import Choice
from solutions import honest_evaluation as solutions

flaws = Choice(
    solutions.name_the_flaw,
    options=[
        *("preprocessing", "duplicates", "groups", "time", "target leakage", "test reuse"),
        *("covariate shift", "label shift", "concept drift"),
    ],
)
flaws.question("pumps", 1, "The warning of pump failures.")
flaws.question("bridge", 1, "The strain on the bridge.")
flaws.question("solder", 1, "The solder joints from a better oven.")
flaws.question("gait", 1, "The volunteers' walks.")
flaws.question("alloys", 1, "The suppliers of alloys.")
flaws.question("drills", 1, "The drills with a new coolant.")
flaws.question("cracks", 1, "The 60 networks.")
flaws.question("turbines", 1, "The turbines at a windy site.")


def answers_with(**changes: str) -> dict[str, str]:
    leaks = {"pumps": "target leakage", "bridge": "time", "gait": "groups", "cracks": "test reuse"}
    shifts = {"solder": "label shift", "drills": "concept drift", "turbines": "covariate shift"}
    return {**leaks, **shifts, "alloys": "preprocessing", **changes}


@flaws.mistake
def shifts_confused() -> dict[str, str]:
    """For each shift, ask whether the same input still leads to the same output."""
    return answers_with(drills="covariate shift", turbines="concept drift")


@flaws.mistake
def encoding_as_late_feature() -> dict[str, str]:
    """A supplier's name is known in good time. Which rows were used to turn it into a number?"""
    return answers_with(alloys="target leakage")


@flaws.mistake
def walks_as_copies() -> dict[str, str]:
    """No walk is in the data twice. What do the walks on the two sides of the split share?"""
    return answers_with(gait="duplicates")
