"""Call a student's code on given inputs, and watch for banned routines."""
