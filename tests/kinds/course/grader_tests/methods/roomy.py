from mlcourse.exercises import Exercise
from solutions import methods as solutions

roomy = Exercise(solutions.roomy, seconds=8, memory_mb=700)
roomy.example("three", "roomy(3)")


@roomy.case(points=2)
def large(rng):
    """More than the course's limit would hold."""
    return 60_000_000
