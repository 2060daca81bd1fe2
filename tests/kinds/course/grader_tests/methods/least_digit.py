from grader_tests.methods._at_most import AtMost
from solutions import methods as solutions

least_digit = AtMost(solutions.least_digit, points=1)
