"""How a derivation is graded. Each file in this folder declares one exercise."""

import sympy as sp

from mlcourse.authoring.starter import solutions
from mlcourse.exercises import Derivation, Steps

# Each step is compared with the reference's at hidden points in these ranges.
best_weight = Derivation(solutions.best_weight, symbols={"w": (-2, 2), "a": (1, 3), "b": (4, 6)})
best_weight.step("slope", 5, "The slope.", working="Differentiate each square by the chain rule.")
best_weight.step("best", 5, "The best weight.", working="The slope is 0 where $2w = a + b$.")

# A step that follows from the student's own wrong step keeps its points.
best_weight.follows("best", lambda slope, best, w: sp.Eq(slope.subs(w, best), 0))


# A mistake must lose marks. Its docstring is the hint for a student who makes it.
@best_weight.mistake
def without_the_two(w: float, a: float, b: float) -> Steps:
    """The derivative of a square has a factor 2."""
    return (w - a) + (w - b), (a + b) / 2
