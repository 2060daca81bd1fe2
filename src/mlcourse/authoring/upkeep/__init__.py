"""Carry a course into a new version of this package, and into a new term."""
