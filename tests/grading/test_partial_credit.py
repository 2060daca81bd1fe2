"""The number that an ordinary test ends in counts as it does in nbgrader."""

import pytest
from nbgrader.utils import get_partial_grade

from mlcourse.judging.ordinary_cells import credit_for_result

NUMBERS = ("0", "-0.0", "1.5", "3", "3.0001", "-1", "1e-3", " 2\n", "1_0", "nan", "inf", "-inf")


@pytest.mark.parametrize("text", [*NUMBERS, "False", "'2'", "[1]", "np.float64(2.0)"])
def test_it_agrees_with_nbgrader(text):
    try:
        stock = get_partial_grade({"data": {"text/plain": text}}, 3)
    except ValueError:
        stock = None
    assert credit_for_result(text, 3) == stock
