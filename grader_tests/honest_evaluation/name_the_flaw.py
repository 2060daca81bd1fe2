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

flaws.wrong_picks(
    "shifts_confused",
    "For each shift, ask whether the same input still leads to the same output.",
    {"drills": "covariate shift", "turbines": "concept drift"},
)
flaws.wrong_picks(
    "encoding_as_late_feature",
    "A supplier's name is known in good time. Which rows were used to turn it into a number?",
    {"alloys": "target leakage"},
)
flaws.wrong_picks(
    "walks_as_copies",
    "No walk is in the data twice. What do the walks on the two sides of the split share?",
    {"gait": "duplicates"},
)
