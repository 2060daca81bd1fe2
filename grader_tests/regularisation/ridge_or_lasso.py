from mlcourse.exercises import Choice
from solutions import regularisation as solutions

claims = Choice(solutions.ridge_or_lasso, options=["ridge", "lasso", "both", "neither"])
claims.question("zeros", 1, "Which penalty gives exact zeros.")
claims.question("even", 1.5, "Whether the weights shrink evenly.")
claims.question("twins", 1, "How identical columns share a weight.")
claims.question("units", 1, "Whether units matter.")
claims.question("verdict", 1.5, "What a small weight shows.")

claims.wrong_picks(
    "orthonormal_generalised",
    "Your derivation assumed an orthonormal design. What does the ridge path show on real data?",
    {"even": "ridge"},
)
claims.wrong_picks(
    "selection_trusted",
    "Look at the three sensors again. Was a sensor with no weight unrelated to the target?",
    {"verdict": "lasso"},
)
claims.wrong_picks(
    "both_slogans",
    "Two of your answers hold for unrelated features at best. See the paths and the sensors.",
    {"even": "ridge", "verdict": "lasso"},
)
