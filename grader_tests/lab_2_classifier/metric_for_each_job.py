from mlcourse.exercises import Written
from solutions import lab_2_classifier as solutions

metric = Written(solutions.metric_for_each_job)
metric.criterion(2, "Spam: specificity and a high threshold, as a blocked real message costs more.")
metric.criterion(2, "Screening: sensitivity and a low threshold, as a missed illness costs more.")
metric.criterion(2, "Says that inviting nobody is 98% accurate, or gives a similar number.")
