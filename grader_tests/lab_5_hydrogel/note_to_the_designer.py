from mlcourse.exercises import Written
from solutions import lab_5_hydrogel as solutions

note = Written(solutions.note_to_the_designer)
note.criterion(
    2, "Gives the stress at 0.45 with its unit, plus or minus about two standard errors."
)
note.criterion(2, "Gives the neo-Hookean limit, and says that the test stopped at 0.55.")
note.criterion(2, "Says that the interval omits a change of behaviour, such as cracking.")
