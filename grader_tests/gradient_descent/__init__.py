"""Hidden tests for 03-gradient-descent."""
