"""Hidden tests for 10-honest-evaluation."""
