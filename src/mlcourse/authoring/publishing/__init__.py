"""Worked solutions to hand out, and the lessons as a public site."""
