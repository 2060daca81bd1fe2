from mlcourse.exercises import Choice
from solutions import regularisation as solutions

claims = Choice(solutions.ridge_or_lasso, options=["ridge", "lasso", "both", "neither"])
claims.question(
    "zeros",
    1,
    "Which penalty gives exact zeros.",
    because=r"""
    The slope of the lasso's penalty keeps its size near 0. When $\lambda$ is larger than the size
    of every slope of the loss at $\mathbf{w} = \mathbf{0}$, all weights are exactly 0. Ridge only
    makes the weights small, because the slope of its penalty is 0 at 0.
    """,
)
claims.question(
    "even",
    1.5,
    "Whether all weights shrink by the same factor.",
    because=r"""
    Ridge multiplies every weight by $1/(1 + \lambda)$ only on an orthonormal design. In general
    each direction has its own factor, and one weight can even grow. The lasso subtracts an amount,
    so it has no common factor even on an orthonormal design.
    """,
)
claims.question(
    "twins",
    1,
    "How identical columns share a weight.",
    because=r"""
    With identical columns, the loss depends only on the sum of the two weights. The ridge penalty
    is 2 for $(1, 1)$ and 4 for $(2, 0)$, so equal weights are best. The lasso penalty is 2 for
    both, so the lasso also has minimisers with unequal weights.
    """,
)
claims.question(
    "units",
    1,
    "Whether units matter.",
    because=r"""
    In millimetres, the same predictions need a weight that is 1,000 times smaller. Both penalties
    are then much smaller for that feature, so both methods shrink it less. Only least squares with
    no penalty gives the same predictions in any units.
    """,
)
claims.question(
    "verdict",
    1.5,
    "What a small weight shows.",
    because=r"""
    A weight can be small because a correlated feature gives the same information, or because the
    penalty is strong. The lasso's exact zeros look like proof, but it can give a weight of 0 to a
    sensor that measures the temperature well.
    """,
)

claims.wrong_picks(
    "orthonormal_generalised",
    "Ridge has one common factor only on an orthonormal design. What does the ridge path show "
    "on real data?",
    {"even": "ridge"},
)
claims.wrong_picks(
    "selection_trusted",
    "Look at the three sensors again. Was a sensor with a weight near 0 unrelated to the target?",
    {"verdict": ["lasso", "both", "ridge"]},
)
claims.wrong_picks(
    "both_slogans",
    "Your answers to `even` and `verdict` fail for correlated features. Look at the ridge "
    "path, and at the three sensors.",
    {"even": "ridge", "verdict": "lasso"},
)
claims.wrong_picks(
    "lasso_as_scaling",
    "The lasso sets small weights to 0 and keeps large ones. Is that the same factor for "
    "every weight?",
    {"even": ["lasso", "both"]},
)
claims.wrong_picks(
    "small_as_zero",
    r"Ridge divides a weight by a number such as $1 + \lambda$. Can a finite $\lambda$ make "
    "the result exactly 0?",
    {"zeros": ["both", "ridge"]},
)
claims.wrong_picks(
    "zeros_never_reached",
    "Look at the right end of the lasso path, and at the cutoff that you derived.",
    {"zeros": "neither"},
)
claims.wrong_picks(
    "twins_by_symmetry",
    "For identical columns, compute each penalty for the weights $(1, 1)$ and $(2, 0)$. Which "
    "penalty prefers one of the two?",
    {"twins": ["both", "lasso", "neither"]},
)
claims.wrong_picks(
    "units_ignored",
    "A change of units changes the size of the weight that a feature needs. Which penalties "
    "depend on that size?",
    {"units": ["neither", "ridge", "lasso"]},
)
