from mlcourse.exercises import Variable
from solutions import methods as solutions

level = Variable(solutions.level, points=1)


@level.mistake
def largest(flows):
    """That is the largest."""
    return flows.max()
