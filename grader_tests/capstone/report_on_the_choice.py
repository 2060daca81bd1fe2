from mlcourse.exercises import Written
from solutions import capstone as solutions

report = Written(solutions.report_on_the_choice)
report.criterion(2, "Gives held-out results of three models, and says which change mattered most.")
report.criterion(2, "Compares the lead over the second best with its noise, on the same flights.")
report.criterion(1, "Says that choosing on these flights makes the final result too optimistic.")
