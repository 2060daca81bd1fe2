from mlcourse.exercises import Written
from solutions import lab_3_capacity as solutions

kept = Written(solutions.what_the_lasso_kept)
kept.criterion(2, "Names the terms kept, and explains the large ones by the sine's odd symmetry.")
kept.criterion(2, "Names a true term that is dropped, or a kept term that only fits noise.")
kept.criterion(
    2, "Says that the kept terms change with the sample, so a zero weight proves nothing."
)
