"""Evidence of copying, for a person to read. No student code is run, and no mark is changed."""
