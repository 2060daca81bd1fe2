from mlcourse.exercises import Written
from solutions import lab_3_capacity as solutions

winner = Written(solutions.why_the_winner_flatters)
winner.criterion(
    2, "Says that the winner's score is too low, and that the fixed setting's score is not."
)
winner.criterion(
    2, "Says that the smallest of many noisy scores is low partly by chance: all readings chose it."
)
winner.criterion(
    2, "Proposes to repeat the whole choice inside each fold, or to hold out readings first."
)
