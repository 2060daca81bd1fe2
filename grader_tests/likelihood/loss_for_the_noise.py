from mlcourse.exercises import Choice
from solutions import likelihood as solutions

Answers = dict[str, str]

recipe = Choice(
    solutions.loss_for_the_noise,
    options=["squared", "absolute", "weighted squared", "cross-entropy"],
)
recipe.question("gauges", 1, "Two gauges: should every reading pull equally hard?")
recipe.question("echoes", 1, "The range finder: which log-density has straight sides?")
recipe.question("grades", 1, "Grades: what is the likelihood of an observed class?")
recipe.question("unknown", 1, "An unknown width: does it change which fit is best?")
recipe.question("batches", 1, "Batch means: are they all equally precise?")


def recipe_but(**changes: str) -> Answers:
    right = dict.fromkeys(["gauges", "batches"], "weighted squared")
    return right | {"echoes": "absolute", "grades": "cross-entropy", "unknown": "squared"} | changes


@recipe.mistake
def batches_alike() -> Answers:
    """The single readings are equally noisy, but is a mean of 2 as precise as a mean of 200?"""
    return recipe_but(batches="squared")


@recipe.mistake(pick=["weighted squared", "absolute"])
def width_needed(pick: str = "absolute") -> Answers:
    """One width for all readings only rescales the loss. Does that move its minimum?"""
    return recipe_but(unknown=pick)


@recipe.mistake(pick=["squared", "weighted squared", "cross-entropy"])
def straight_sides_missed(pick: str = "squared") -> Answers:
    """A histogram on a logarithmic axis shows the log-density. Look again at section 2's figure."""
    return recipe_but(echoes=pick)


@recipe.mistake(pick=["squared", "absolute"])
def gauges_alike(pick: str = "squared") -> Answers:
    """You know which readings come from the better gauge. Your loss does not use that."""
    return recipe_but(gauges=pick)
