from mlcourse.exercises import Written
from solutions import lab_1_regression as solutions

advice = Written(solutions.where_the_error_went)
advice.criterion(
    2, "Says that both solvers minimise the same loss, so SGD can only match Cholesky."
)
advice.criterion(2, "Uses numbers to compare the gain from the solver with the gain from tidying.")
advice.criterion(2, "Names a case for SGD: very many columns, a stream of rows, or another loss.")
