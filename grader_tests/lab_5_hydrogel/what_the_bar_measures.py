from mlcourse.exercises import Written
from solutions import lab_5_hydrogel as solutions

why = Written(solutions.what_the_bar_measures)
why.criterion(2, "Says that the error bar measures the effect of noise, if the model is correct.")
why.criterion(2, "Says that the model has the wrong shape, which more readings cannot fix.")
why.criterion(2, "Names the pattern in the residuals, or chi-squared, as the warning.")
