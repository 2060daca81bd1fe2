"""Hidden tests for 09-regularisation."""
