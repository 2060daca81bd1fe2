from mlcourse.exercises import Choice
from solutions import likelihood as solutions

recipe = Choice(
    solutions.loss_for_the_noise,
    options=["squared", "absolute", "weighted squared", "cross-entropy"],
)
recipe.question(
    "gauges",
    1,
    "Two gauges: should every reading have the same weight?",
    because=r"""
    The errors are Gaussian, so the loss is squared. Their standard deviations are known and
    unequal, so each square has the weight $1/\sigma_i^2$. Plain squared error would give the noisy
    gauge as much weight as the precise one.
    """,
)
recipe.question(
    "echoes",
    1,
    "The distance sensor: which log-density has straight sides?",
    because=r"""
    The histogram shows the log-density. Straight sides mean a constant minus $\lvert r\rvert/b$,
    which is the Laplace distribution, so the loss is absolute error. Symmetric errors need not be
    Gaussian: a Gaussian would give a parabola.
    """,
)
recipe.question(
    "grades",
    1,
    "Grades: what is the likelihood of an observed class?",
    because=r"""
    A grade has a categorical distribution. Its negative log-likelihood is $-\ln q_y$, which is the
    cross-entropy. The other losses need a numerical residual, and a class has none.
    """,
)
recipe.question(
    "unknown",
    1,
    "An unknown standard deviation: does it change which fit is best?",
    because=r"""
    The NLL is $\text{RSS}/(2\sigma^2)$ plus a term that the predictions cannot change. So for every
    $\sigma$, the best fit is the one with the smallest RSS. Weights matter only when they differ
    between readings.
    """,
)
recipe.question(
    "batches",
    1,
    "Batch means: are they all equally precise?",
    because=r"""
    The mean of $n$ readings has the variance $\sigma^2/n$, so its weight is proportional to $n$.
    Plain squared error is wrong because the means are not equally noisy, although the single
    readings are.
    """,
)

recipe.wrong_picks(
    "batches_alike",
    "The single readings are equally noisy, but is a mean of 2 as precise as a mean of 200?",
    {"batches": "squared"},
)
recipe.wrong_picks(
    "width_needed",
    "A shared standard deviation only rescales the loss. Does that move its minimum?",
    {"unknown": ["weighted squared", "absolute"]},
)
recipe.wrong_picks(
    "straight_sides_missed",
    "A histogram on a logarithmic axis shows the log-density. See the figure in section 2.",
    {"echoes": ["squared", "weighted squared", "cross-entropy"]},
)
recipe.wrong_picks(
    "gauges_alike",
    "You know which readings come from the better gauge. Your loss does not use that.",
    {"gauges": ["squared", "absolute"]},
)

recipe.wrong_picks(
    "grades_as_numbers",
    "A grade is a class, so it has no residual. Which distribution describes a class?",
    {"grades": ["squared", "absolute", "weighted squared"]},
)
recipe.wrong_picks(
    "batches_not_gaussian",
    "A mean of Gaussian readings is Gaussian. How does its variance depend on the batch size?",
    {"batches": ["absolute", "cross-entropy"]},
)
