"""Hidden tests for 01-learning-problem."""
