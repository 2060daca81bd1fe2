"""Hidden tests for 04-stochastic-gradient."""
