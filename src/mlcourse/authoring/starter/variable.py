"""How a variable is graded. Each file in this folder declares one exercise."""

import numpy as np

from mlcourse.authoring.starter import solutions
from mlcourse.exercises import Variable

# The reference may have parameters. They name variables of the set-up cell or earlier exercises.
standard_error = Variable(solutions.standard_error, points=10)


# A mistake must lose marks. Its docstring is the hint for a student who makes it.
@standard_error.mistake
def of_one_reading() -> float:
    """That is the standard deviation of one reading. A mean varies less."""
    return float(np.std([3.1, 3.5, 4.8, 4.0, 2.9], ddof=1))
