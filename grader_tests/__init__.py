"""Hidden tests: a folder for each assignment, a file for each exercise. Keep them from students."""
