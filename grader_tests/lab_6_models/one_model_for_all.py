from mlcourse.exercises import Written
from solutions import lab_6_models as solutions

reply = Written(solutions.one_model_for_all)
reply.criterion(
    2, "Gives the accuracy of the best single model, and of choosing a model at each line."
)
reply.criterion(
    2, "Names a line where that single model is much worse than a model of another family."
)
reply.criterion(
    2, "Proposes one procedure: the same candidates, compared on each line's held-out rows."
)
