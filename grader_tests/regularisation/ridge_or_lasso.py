from mlcourse.exercises import Choice
from solutions import regularisation as solutions

claims = Choice(solutions.ridge_or_lasso, options=["ridge", "lasso", "both", "neither"])
claims.question("zeros", 1, "Which penalty gives exact zeros.")
claims.question("even", 1.5, "Whether the weights shrink evenly.")
claims.question("twins", 1, "How identical columns share a weight.")
claims.question("units", 1, "Whether units matter.")
claims.question("verdict", 1.5, "What a small weight shows.")


def answers(zeros: str, even: str, twins: str, units: str, verdict: str) -> dict[str, str]:
    return {"zeros": zeros, "even": even, "twins": twins, "units": units, "verdict": verdict}


@claims.mistake
def orthonormal_generalised() -> dict[str, str]:
    """Your derivation assumed an orthonormal design. What does the ridge path show on real data?"""
    return answers("lasso", "ridge", "ridge", "both", "neither")


@claims.mistake
def selection_trusted() -> dict[str, str]:
    """Look at the three sensors again. Was a sensor with no weight unrelated to the target?"""
    return answers("lasso", "neither", "ridge", "both", "lasso")


@claims.mistake
def both_slogans() -> dict[str, str]:
    """Two of your answers hold for unrelated features at best. See the paths and the sensors."""
    return answers("lasso", "ridge", "ridge", "both", "lasso")
