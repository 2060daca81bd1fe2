from mlcourse.exercises import Written
from solutions import capstone as solutions

report = Written(solutions.report_on_the_data)
report.criterion(1, "Explains that a model would need values that it cannot have in production.")
report.criterion(2, "Gives evidence on why two columns have missing values, and acts on it.")
report.criterion(2, "Names a feature that they built, with a reason from what the columns mean.")
