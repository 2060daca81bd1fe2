from mlcourse.exercises import Written
from solutions import lab_2_classifier as solutions

why = Written(solutions.sure_and_wrong)
why.criterion(2, "Says that accuracy depends only on which logit is largest, not on its size.")
why.criterion(2, "Says that a weak penalty lets the weights grow, so errors are confident.")
why.criterion(2, "Says that the clerk never sees the errors that have high confidence.")
