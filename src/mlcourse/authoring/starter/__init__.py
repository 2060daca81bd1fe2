"""The files that `mlcourse new` copies into a course."""
