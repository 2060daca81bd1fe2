"""How a choice is graded. Each file in this folder declares one exercise."""

from mlcourse.authoring.starter import solutions
from mlcourse.exercises import Choice

effects_of_a_penalty = Choice(solutions.effects_of_a_penalty, options=["rises", "falls"])

# Each question is marked by itself. Only the worked solutions show `because`.
effects_of_a_penalty.question(
    "bias", 5, "The bias.", because="The weights are pulled away from the true ones."
)
effects_of_a_penalty.question(
    "variance", 5, "The variance.", because="Small weights follow the noise less."
)
effects_of_a_penalty.wrong_picks(
    "more_variance", "Do small weights follow the noise more, or less?", {"variance": "rises"}
)
