from mlcourse.exercises import Exercise
from solutions import methods as solutions

spread = Exercise(solutions.spread, rtol=1e-6, seconds=0.5, memory_mb=64)
spread.example("two numbers", "spread(np.array([0.0, 2.0]))")


@spread.case(points=1)
def few(rng):
    """Few numbers."""
    return rng.normal(size=4)


@spread.case(points=2)
def many(rng):
    """Too many for a table of all pairs."""
    return rng.normal(size=3500)
