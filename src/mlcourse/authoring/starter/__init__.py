"""What `mlcourse new` copies into a course: a declaration for each kind, and their references."""
