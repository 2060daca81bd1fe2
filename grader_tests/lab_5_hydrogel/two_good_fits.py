from mlcourse.exercises import Written
from solutions import lab_5_hydrogel as solutions

which = Written(solutions.two_good_fits)
which.criterion(
    2, "Gives both predictions with error bars, and chooses the one with the wider bar."
)
which.criterion(
    2, "Says that a term can be smaller than the noise in the data, but large beyond it."
)
which.criterion(2, "Asks for readings nearer the design stretch, not only for more readings.")
