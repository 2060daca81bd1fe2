from mlcourse.exercises import Choice
from solutions import likelihood as solutions

recipe = Choice(
    solutions.loss_for_the_noise,
    options=["squared", "absolute", "weighted squared", "cross-entropy"],
)
recipe.question("gauges", 1, "Two gauges: should every reading pull equally hard?")
recipe.question("echoes", 1, "The range finder: which log-density has straight sides?")
recipe.question("grades", 1, "Grades: what is the likelihood of an observed class?")
recipe.question("unknown", 1, "An unknown width: does it change which fit is best?")
recipe.question("batches", 1, "Batch means: are they all equally precise?")

recipe.wrong_picks(
    "batches_alike",
    "The single readings are equally noisy, but is a mean of 2 as precise as a mean of 200?",
    {"batches": "squared"},
)
recipe.wrong_picks(
    "width_needed",
    "One width for all readings only rescales the loss. Does that move its minimum?",
    {"unknown": ["weighted squared", "absolute"]},
)
recipe.wrong_picks(
    "straight_sides_missed",
    "A histogram on a logarithmic axis shows the log-density. Look again at section 2's figure.",
    {"echoes": ["squared", "weighted squared", "cross-entropy"]},
)
recipe.wrong_picks(
    "gauges_alike",
    "You know which readings come from the better gauge. Your loss does not use that.",
    {"gauges": ["squared", "absolute"]},
)
