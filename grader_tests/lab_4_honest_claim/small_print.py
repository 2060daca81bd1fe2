from mlcourse.exercises import Written
from solutions import lab_4_honest_claim as solutions

note = Written(solutions.small_print)
note.criterion(2, "States an interval, and says that it is for the accuracy on the new pumps.")
note.criterion(2, "Compares it with always predicting no failure, which gives about 70%.")
note.criterion(2, "Names two changes that would make it invalid, such as new sensors or a new mix.")
