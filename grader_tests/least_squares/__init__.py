"""Hidden tests for 02-least-squares."""
