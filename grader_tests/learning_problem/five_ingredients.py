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

ingredients.wrong_picks(
    "formula_as_goal",
    "The formula gives the same parameters as the search. So what is the only thing changed?",
    {"formula": ["model", "loss"]},
)
ingredients.wrong_picks(
    "report_as_fitting",
    "Next month's brackets never touch the fit. What are they used for?",
    {"report": ["data", "loss"]},
)
ingredients.wrong_picks(
    "price_misplaced",
    "Dearer overestimates change which fit counts as best. Which ingredient defines best?",
    {"cautious": ["evaluation", "optimiser", "model"]},
)
ingredients.wrong_picks(
    "intercept_misplaced",
    "Without an intercept, some lines can no longer be chosen, however well you search.",
    {"origin": ["data", "optimiser", "loss"]},
)
