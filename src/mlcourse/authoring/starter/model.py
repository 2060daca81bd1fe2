"""How a class is graded. Each file in this folder declares one exercise."""

from mlcourse.authoring.starter import solutions
from mlcourse.exercises import Array, Model, Rng, Script, construct

MeanRemover = Model(solutions.MeanRemover)
MeanRemover.example(
    "the means of two rows", "MeanRemover().fit(np.array([[1.0, 2.0], [3.0, 8.0]])).mean_"
)


# A case is a script. Each `yield` runs one step on the student's object.
# What the script returns is compared with what it returns for the reference.
@MeanRemover.case(points=10)
def fit_and_transform(rng: Rng) -> Script:
    """The means, and the result for new rows."""
    model = yield construct()
    model = yield model.fit(rng.normal(3, 1, (4, 2)))
    return (yield model.mean_), (yield model.transform(rng.normal(size=(3, 2))))


# A mistake must lose marks. Its docstring is the hint for a student who makes it.
@MeanRemover.mistake
class WithNewMeans(solutions.MeanRemover):
    """`transform` must use the means of the training data, not those of the new rows."""

    def transform(self, X: Array) -> Array:
        return X - X.mean(axis=0)
