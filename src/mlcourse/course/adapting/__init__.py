"""Adapt source notebooks to the instructor's settings, on their way to release/."""
