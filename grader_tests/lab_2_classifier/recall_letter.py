from mlcourse.exercises import Written
from solutions import lab_2_classifier as solutions

letter = Written(solutions.recall_letter)
letter.criterion(2, "Gives about 16%, and the calculation: odds of 9 to 1 become 9 to 49.")
letter.criterion(2, "Says in plain words that illness is much rarer in the town than in the study.")
letter.criterion(2, "Says why to come: a miss costs much more than a visit, or her risk is high.")
