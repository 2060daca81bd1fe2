"""Marking by question: what markers are shown, who marks what, and marks in a spreadsheet."""
