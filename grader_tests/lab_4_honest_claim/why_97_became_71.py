from mlcourse.exercises import Written
from solutions import lab_4_honest_claim as solutions

why = Written(solutions.why_97_became_71)
why.criterion(
    2, "Says that a column is filled in after the outcome, so it is almost a copy of the label."
)
why.criterion(2, "Says that the held-out folds also have that column, so no split can detect it.")
why.criterion(2, "Says that the model almost always predicts no failure, and 71% do not fail.")
