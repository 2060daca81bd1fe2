from mlcourse.exercises import Written
from solutions import capstone as solutions

report = Written(solutions.report_to_the_airline)
report.criterion(2, "Bases the advice on the gain in minutes and its uncertainty, in plain words.")
report.criterion(2, "Explains the later promise by the unequal costs.")
report.criterion(1, "Names something that could go wrong in production, and can be monitored.")
