from mlcourse.exercises import Variable
from solutions import methods as solutions
from solutions.methods import spread

excess = Variable(solutions.excess, points=2)


@excess.mistake
def below(flows, level):
    """Above is positive."""
    return (level - flows) / spread(flows)


@excess.also_right
def one_by_one(flows, level):
    return [(flow - level) / spread(flows) for flow in flows]
