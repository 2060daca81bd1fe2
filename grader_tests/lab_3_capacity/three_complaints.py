from mlcourse.exercises import Written
from solutions import lab_3_capacity as solutions

complaints = Written(solutions.three_complaints)
complaints.criterion(2, "A: a higher degree, because both curves become flat far above the noise.")
complaints.criterion(
    2, "B: more readings, because the gap is wide and the validation curve is still falling."
)
complaints.criterion(
    2, "C: an instrument with less noise, because both curves have already reached the noise."
)
