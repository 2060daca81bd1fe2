from mlcourse.exercises import Written
from solutions import lab_1_regression as solutions

reply = Written(solutions.reply_to_the_manager)
reply.criterion(2, "Says that miles were read as kilometres, so Harbour's trips seemed too short.")
reply.criterion(2, "Says that one fit serves all depots, so its forecasts for others are too high.")
reply.criterion(2, "Advises against retraining, and gives Harbour's excess after tidying.")
