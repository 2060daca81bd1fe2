from grader_tests.learning_problem._answer_parts import Answers
from mlcourse.exercises import Choice
from solutions import learning_problem as solutions

ingredients = Choice(
    solutions.five_ingredients, options=["data", "model", "loss", "optimiser", "evaluation"]
)
ingredients.question("curve", 1, "Parabolas: what can be learned now that could not before?")
ingredients.question("winter", 1, "Winter brackets: what does the method now get to see?")
ingredients.question("steps", 1, "Smaller steps: does the goal change, or the way to it?")
ingredients.question("cautious", 1, "Dearer overestimates: what puts a price on an error?")
ingredients.question("report", 1, "Next month's brackets: does anything in the fit change?")
ingredients.question("formula", 1, "A formula: does the goal change, or the way to it?")
ingredients.question("origin", 1, "No intercept: which functions are still available?")


def ingredients_but(**changes: str) -> Answers:
    right = dict.fromkeys(["curve", "origin"], "model")
    right |= dict.fromkeys(["steps", "formula"], "optimiser")
    return right | {"winter": "data", "cautious": "loss", "report": "evaluation"} | changes


@ingredients.mistake(pick=["model", "loss"])
def formula_as_goal(pick: str = "model") -> Answers:
    """The formula gives the same parameters as the search. So what is the only thing changed?"""
    return ingredients_but(formula=pick)


@ingredients.mistake(pick=["data", "loss"])
def report_as_fitting(pick: str = "data") -> Answers:
    """Next month's brackets never touch the fit. What are they used for?"""
    return ingredients_but(report=pick)


@ingredients.mistake(pick=["evaluation", "optimiser", "model"])
def price_misplaced(pick: str = "evaluation") -> Answers:
    """Dearer overestimates change which fit counts as best. Which ingredient defines best?"""
    return ingredients_but(cautious=pick)


@ingredients.mistake(pick=["data", "optimiser", "loss"])
def intercept_misplaced(pick: str = "data") -> Answers:
    """Without an intercept, some lines can no longer be chosen, however well you search."""
    return ingredients_but(origin=pick)
