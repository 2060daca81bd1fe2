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


@remedies.mistake
def noise_ignored() -> dict[str, str]:
    """An error is high or low only in comparison with the noise. Look at the last column."""
    return {
        "beam": "more capacity",
        "battery": "more data",
        "kiln": "more capacity",
        "pump": "neither",
        "weld": "more data",
    }


@remedies.mistake
def remedies_swapped() -> dict[str, str]:
    """More data closes the gap between the two errors. What if there is no gap to close?"""
    return {
        "beam": "more data",
        "battery": "more capacity",
        "kiln": "neither",
        "pump": "more data",
        "weld": "more capacity",
    }
