from mlcourse.exercises import Choice
from solutions import gradient_descent as solutions

regimes = Choice(solutions.predict_descent, options=["glides", "zigzags", "bounces", "explodes"])
regimes.question(
    "run_a",
    1,
    "Eigenvalues 1 and 10, at rate 0.15.",
    because=r"""
    The factors $1 - \eta\lambda$ are $0.85$ and $-0.5$. Both are between $-1$ and 1, so the run
    converges. The negative factor changes the sign of its error at every step.
    """,
)
regimes.question(
    "run_b",
    1,
    "Eigenvalues 0.01 and 0.1, at rate 5.",
    because="""
    The factors are $0.95$ and $0.5$. Both are between 0 and 1, so the errors shrink and keep their
    signs. A rate of 5 looks large, but only its product with each eigenvalue matters.
    """,
)
regimes.question(
    "run_c",
    1,
    "Eigenvalues 2 and 8, at rate 0.25.",
    because="""
    The factors are $0.5$ and exactly $-1$. Along the steep direction, the error changes sign at
    every step and keeps its absolute value. So it neither shrinks nor grows.
    """,
)
regimes.question(
    "run_d",
    1,
    "Eigenvalues 1, 2 and 3000, at rate 0.001.",
    because="""
    The factor for the largest eigenvalue is $1 - 3 = -2$, so that error doubles at every step. The
    rate looks small and the other two directions converge, but one unstable direction is enough.
    """,
)
regimes.question(
    "run_e",
    1,
    "Eigenvalues 3 and 4, at rate 0.2.",
    because="""
    The factors are $0.4$ and $0.2$. Both are between 0 and 1, so the errors shrink and never change
    sign.
    """,
)
regimes.question(
    "run_f",
    1,
    "The same run with the design matrix doubled.",
    because="""
    The Hessian contains $X$ twice, so doubling $X$ multiplies the eigenvalues by 4, not by 2. They
    become 12 and 16. The factors are $-1.4$ and $-2.2$, so both errors grow.
    """,
)

regimes.wrong_picks(
    "curvature_doubled",
    "The design matrix appears twice in the Hessian. What happens to the eigenvalues when you "
    "double it?",
    {"run_f": ["zigzags", "glides", "bounces"]},
)
regimes.wrong_picks(
    "judged_by_the_rate_alone",
    "A rate such as 5 is not large by itself. What matters is its product with each eigenvalue.",
    {"run_b": ["explodes", "zigzags", "bounces"]},
)
regimes.wrong_picks(
    "small_rate_trusted",
    "Even a small rate can be unstable. Calculate the factor for the largest eigenvalue: one "
    "unstable direction is enough.",
    {"run_d": ["glides", "zigzags", "bounces"]},
)
regimes.wrong_picks(
    "overshoot_as_failure",
    "A negative error factor does not always prevent convergence. Compare its absolute value "
    "with 1.",
    {"run_a": ["explodes", "bounces"]},
)
regimes.wrong_picks(
    "sign_ignored",
    "In `run_a`, check the sign of the error factor for the largest eigenvalue, as well as its "
    "absolute value.",
    {"run_a": "glides"},
)
regimes.wrong_picks(
    "on_the_limit",
    "In `run_c`, calculate the factor for the largest eigenvalue exactly. What does repeated "
    "multiplication by it do to the error?",
    {"run_c": ["glides", "zigzags", "explodes"]},
)
regimes.wrong_picks(
    "no_overshoot",
    "In `run_e`, calculate both error factors. The error changes sign only when a factor is "
    "negative.",
    {"run_e": ["zigzags", "bounces", "explodes"]},
)
