"""Marks given by people: rubrics, the marks themselves, their history, and regrade requests."""
