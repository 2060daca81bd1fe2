"""Hidden tests for 05-likelihood."""
