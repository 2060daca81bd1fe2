from mlcourse.exercises import Choice
from solutions import generalisation as solutions

remedies = Choice(
    solutions.learning_curve_remedies, options=["more data", "more capacity", "neither"]
)
remedies.question("beam", 0.5, "The beam model.")
remedies.question("battery", 0.5, "The battery model.")
remedies.question("kiln", 1, "The kiln model.")
remedies.question("pump", 1, "The pump model.")
remedies.question("weld", 1, "The weld model.")

remedies.wrong_picks(
    "noise_ignored",
    "An error is high or low only in comparison with the noise. Look at the last column.",
    {"kiln": "more capacity", "pump": "neither"},
)
remedies.wrong_picks(
    "remedies_swapped",
    "More data closes the gap between the two errors. What if there is no gap to close?",
    {"beam": "more data", "battery": "more capacity", "pump": "more data", "weld": "more capacity"},
)
