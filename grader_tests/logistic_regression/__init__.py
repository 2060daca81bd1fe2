"""Hidden tests for 06-logistic-regression."""
