import pandas as pd

from mlcourse.exercises import Choice, Exercise, Model, construct
from solutions import tables as solutions

SMALL = 'pd.DataFrame({"van": ["box", "panel"], "temp": [-999.0, 4.0]})'


def trips(rng):
    table = pd.DataFrame({f"name_{rng.integers(99)}": list("abc"), "temp": rng.normal(size=3)})
    table.loc[1, "temp"] = -999
    return table


text_columns = Exercise(solutions.text_columns)
text_columns.example("two columns", f"text_columns({SMALL})")
cleaned = Exercise(solutions.cleaned)
cleaned.example("one error code", f"cleaned({SMALL})")


@text_columns.case(points=4)
def mixed(rng):
    """Text and numbers."""
    yield trips(rng)
    yield trips(rng).iloc[:1]


@cleaned.case(points=3)
def coded(rng):
    """One error code."""
    return trips(rng)


trend = Choice(solutions.trend, options=["rises", "falls"])
trend.question("bias", 1, "The bias.")
trend.question("spread", 1, "The spread.")

level = Model(solutions.level)
level.example("two readings", "level(np.array([1.0, 3.0]))")


@level.scored(points=1, nothing_at=2, full_at=1, simulated=True)
def error(rng):
    """The distance from the true level."""
    return abs((yield construct(rng.normal(5, 1, 100))) - 5)
