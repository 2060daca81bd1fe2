"""The rubric of an answer in words. Each file in this folder declares one exercise."""

from mlcourse.authoring.starter import solutions
from mlcourse.exercises import Written

# The reference's docstring is the question, and it returns the model answer.
why_a_test_set = Written(solutions.why_a_test_set)
why_a_test_set.criterion(6, "Says that the model was fitted to those rows.")
why_a_test_set.criterion(4, "Says that the estimate is too low.")
