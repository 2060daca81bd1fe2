from mlcourse.exercises import Written
from solutions import capstone as solutions

report = Written(solutions.report_on_the_failures)
report.criterion(2, "Names a group with large errors, and compares them with the other flights.")
report.criterion(
    1, "Uses the group's size or a standard error to say whether that could be due to chance."
)
report.criterion(2, "Says that flights with no arrival delay are excluded, and limits the claim.")
