from mlcourse.exercises import Written
from solutions import lab_4_honest_claim as solutions

which = Written(solutions.which_model)
which.criterion(2, "Gives the gap and interval for new pumps, and a choice that they support.")
which.criterion(
    2, "Says that shuffled rows let a flexible model recognise pumps that it trained on."
)
which.criterion(2, "Says that the split by pump is the one that is like production on new pumps.")
