from mlcourse.exercises import Written
from solutions import lab_1_regression as solutions

note = Written(solutions.enough_charge)
note.criterion(2, "Says that about half the vans would run out of energy, as it forecasts a mean.")
note.criterion(
    2, "Gives a reserve and its failure rate, and says that longer trips have larger errors."
)
note.criterion(2, "Names a kind of trip that the log does not cover, or one with a missing value.")
