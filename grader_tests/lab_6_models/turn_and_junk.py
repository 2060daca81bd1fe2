from mlcourse.exercises import Written
from solutions import lab_6_models as solutions

changes = Written(solutions.turn_and_junk)
changes.criterion(
    2, "For each change, names a model that gets worse and one that does not, with accuracies."
)
changes.criterion(
    2, "Explains that trees split along the axes, while a rotation does not change distances."
)
changes.criterion(
    2, "Explains that noise columns are part of every distance, while a tree can ignore them."
)
