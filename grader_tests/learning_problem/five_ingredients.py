from mlcourse.exercises import Choice
from solutions import learning_problem as solutions

ingredients = Choice(
    solutions.five_ingredients, options=["data", "model", "loss", "optimiser", "evaluation"]
)
ingredients.question(
    "curve",
    1,
    "Parabolas: what can be learned now that could not before?",
    because="""
    The set of functions that can be chosen is now larger, and that set is the model. The loss still
    scores each function in the same way.
    """,
)
ingredients.question(
    "winter",
    1,
    "Winter brackets: which examples does the method now learn from?",
    because="""
    The method learns from different examples, which represent a wider population. The winter
    brackets are used for fitting, so this is not a change to the evaluation.
    """,
)
ingredients.question(
    "steps",
    1,
    "Smaller steps: does the best function change, or the search for it?",
    because="""
    The step size controls the search for the best parameters. It does not change which parameters
    are best, so the model and the loss stay the same.
    """,
)
ingredients.question(
    "cautious",
    1,
    "Overestimates count more: what says how bad an error is?",
    because="""
    The loss says how much each error counts during fitting. This change gives a different fitted
    function. A change to the evaluation would only change how we measure that function afterwards.
    """,
)
ingredients.question(
    "report",
    1,
    "Next month's brackets: does anything in the fit change?",
    because="""
    The fitted function stays the same, and only its measurement changes. Next month's brackets are
    new examples, but the method does not learn from them, so "data" is not the answer.
    """,
)
ingredients.question(
    "formula",
    1,
    "A formula: does the best function change, or the search for it?",
    because="""
    The formula finds the same parameters as the search, so the model and the loss are the same.
    Only the way to find the parameters changes.
    """,
)
ingredients.question(
    "origin",
    1,
    "No intercept: which functions are still available?",
    because="""
    Lines that do not pass through the origin can no longer be chosen, so the model is a smaller set
    of functions. No optimiser can find a function that the model does not contain.
    """,
)

ingredients.wrong_picks(
    "formula_as_goal",
    "The formula gives the same parameters as the search. So what is the only thing changed?",
    {"formula": ["model", "loss"]},
)
ingredients.wrong_picks(
    "report_as_fitting",
    "Next month's brackets have no effect on the fit. What are they used for?",
    {"report": ["data", "loss"]},
)
ingredients.wrong_picks(
    "price_misplaced",
    "When overestimates count more, a different function fits best. Which ingredient says how "
    "much each error counts?",
    {"cautious": ["evaluation", "optimiser", "model"]},
)
ingredients.wrong_picks(
    "intercept_misplaced",
    "Without an intercept, some lines can no longer be chosen, even by a perfect search. Which "
    "ingredient lists the allowed functions?",
    {"origin": ["data", "optimiser", "loss"]},
)
ingredients.wrong_picks(
    "curve_misplaced",
    "With parabolas, more functions can be chosen. The examples, the score and the search stay "
    "the same.",
    {"curve": ["data", "loss", "optimiser", "evaluation"]},
)
ingredients.wrong_picks(
    "winter_misplaced",
    "The winter brackets are added to the sample that the method is fitted to. They are not used "
    "to measure it.",
    {"winter": ["model", "loss", "optimiser", "evaluation"]},
)
ingredients.wrong_picks(
    "steps_misplaced",
    "Smaller steps do not change which parameters are best. They change only how the parameters "
    "are found.",
    {"steps": ["data", "model", "loss", "evaluation"]},
)
