from mlcourse.exercises import Choice
from solutions import stochastic_gradient as solutions

conditions = Choice(solutions.schedule_conditions, options=["first only", "second only", "both"])
conditions.question("constant", 1, "A constant step.")
conditions.question("harmonic", 1, "A step that decays like $1/t$.")
conditions.question("geometric", 1, "A step that shrinks by a fixed factor.")
conditions.question("square_root", 1, "A step that decays like $t^{-1/2}$.")
conditions.question("three_quarters", 1, "A step that decays like $t^{-3/4}$.")
conditions.question("quadratic", 1, "A step that decays like $t^{-2}$.")

conditions.wrong_picks(
    "borderline_series",
    "Terms can shrink to zero and still have an infinite sum. Square each schedule and look.",
    {"square_root": "both"},
)
conditions.wrong_picks(
    "slow_decay_trusted",
    "A decay can look gentle and still leave only a finite distance to travel. Sum each one.",
    {"geometric": "both"},
)
