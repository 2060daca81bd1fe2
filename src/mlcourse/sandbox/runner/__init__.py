"""Code that runs beside the student's: cells, calls and bans. It never sees an answer."""
