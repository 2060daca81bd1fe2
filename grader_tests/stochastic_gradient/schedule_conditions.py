from mlcourse.exercises import Choice
from solutions import stochastic_gradient as solutions

conditions = Choice(solutions.schedule_conditions, options=["first only", "second only", "both"])
conditions.question(
    "constant",
    1,
    "A constant step size.",
    because="""
    The sum of infinitely many equal terms is infinite, so the first condition is met. The squares
    are also all equal, so their sum is infinite and the second condition is not met. This is why a
    constant step size has a noise floor.
    """,
)
conditions.question(
    "harmonic",
    1,
    "A step size that decays like $1/t$.",
    because="""
    For large $t$ the step sizes are close to $10/t$. The sum of $1/t$ is infinite, although its
    terms approach zero. The squares decay like $1/t^2$, and that sum is finite.
    """,
)
conditions.question(
    "geometric",
    1,
    "A step size that shrinks by a fixed factor.",
    because="""
    This is a geometric series, with the finite sum $0.1/(1 - 0.999) = 100$. So the first condition
    is not met, although the decay looks slow. The squares are also a geometric series, with a
    finite sum.
    """,
)
conditions.question(
    "square_root",
    1,
    "A step size that decays like $t^{-1/2}$.",
    because="""
    The exponent $1/2$ is not above 1, so the sum is infinite. The squares decay like $1/t$. They
    approach zero, but their sum is still infinite, so the second condition is not met.
    """,
)
conditions.question(
    "three_quarters",
    1,
    "A step size that decays like $t^{-3/4}$.",
    because="""
    The exponent $3/4$ is not above 1, so the sum is infinite. Squaring doubles the exponent to
    $3/2$, which is above 1, so the sum of the squares is finite.
    """,
)
conditions.question(
    "quadratic",
    1,
    "A step size that decays like $t^{-2}$.",
    because="""
    The exponent 2 is above 1, so the sum is finite and the first condition is not met. The squares
    have exponent 4, so their sum is also finite. Dividing $t$ by 100 changes the values of the
    sums, but both stay finite.
    """,
)

conditions.wrong_picks(
    "borderline_series",
    "Terms can approach zero and still have an infinite sum. Square the schedule `square_root`, "
    "and look at its exponent.",
    {"square_root": ["both", "second only"]},
)
conditions.wrong_picks(
    "slow_decay_trusted",
    "A geometric series can decay slowly and still have a finite sum. Use the formula for its sum.",
    {"geometric": ["both", "first only"]},
)
conditions.wrong_picks(
    "constant_is_small",
    "The square of 0.1 is small, but the sum has infinitely many equal terms.",
    {"constant": ["both", "second only"]},
)
conditions.wrong_picks(
    "harmonic_misjudged",
    "For `harmonic`, find the exponent of $t$ in the step sizes and in their squares. A sum is "
    "finite only if its exponent is strictly above 1.",
    {"harmonic": ["first only", "second only"]},
)
conditions.wrong_picks(
    "exponent_not_doubled",
    "For `three_quarters`, compare the exponent with 1 twice: before squaring and after squaring.",
    {"three_quarters": ["first only", "second only"]},
)
conditions.wrong_picks(
    "slow_start_trusted",
    "For `quadratic`, dividing $t$ by 100 only delays the decay. The exponent decides whether a "
    "sum is finite.",
    {"quadratic": ["both", "first only"]},
)
