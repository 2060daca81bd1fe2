from mlcourse.exercises import Choice
from solutions import generalisation as solutions

remedies = Choice(
    solutions.learning_curve_remedies, options=["more data", "more capacity", "neither"]
)
remedies.question(
    "beam",
    0.5,
    "The beam model.",
    because=r"""
    The two errors are almost equal, so the variance is small and more data would help little. Both
    are about five times the noise variance, so most of the error is bias. The model needs more
    capacity.
    """,
)
remedies.question(
    "battery",
    0.5,
    "The battery model.",
    because=r"""
    The training error is below the noise variance, and the validation error is far above it. The
    model overfits, and more data reduces that gap. More capacity would make the gap larger.
    """,
)
remedies.question(
    "kiln",
    1,
    "The kiln model.",
    because=r"""
    Both errors are almost equal to the noise variance of 4.00. They look large, but no model can
    remove noise. Neither change can help much.
    """,
)
remedies.question(
    "pump",
    1,
    "The pump model.",
    because=r"""
    The errors look small, but they are about 20 times the noise variance, and there is almost no
    gap. So nearly all of the error is bias, which more capacity reduces.
    """,
)
remedies.question(
    "weld",
    1,
    "The weld model.",
    because=r"""
    The training error is well below the noise variance of 2.00, so the model fits noise. The
    validation error is well above it. More data reduces this gap. The errors are large, but that is
    not a sign of too little capacity here.
    """,
)

remedies.wrong_picks(
    "noise_ignored",
    "An error is high or low only in comparison with the noise. Look at the last column.",
    {"kiln": "more capacity", "pump": "neither"},
)
remedies.wrong_picks(
    "remedies_swapped",
    "More data closes the gap between the two errors. What if there is no gap to close?",
    {"beam": "more data", "battery": "more capacity", "pump": "more data", "weld": "more capacity"},
)

remedies.wrong_picks(
    "noise_floor_missed",
    "No model has an expected error below the noise variance. How much error can be removed?",
    {"kiln": "more data"},
)
remedies.wrong_picks(
    "overfitting_missed",
    "A training error below the noise variance means that the model fits noise. What helps then?",
    {"weld": ["neither", "more capacity"]},
)
remedies.wrong_picks(
    "small_error_accepted",
    "A small error can still be many times the noise variance. Compare them as a ratio.",
    {"pump": "neither"},
)
