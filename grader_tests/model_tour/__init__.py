"""Hidden tests for 11-model-tour."""
