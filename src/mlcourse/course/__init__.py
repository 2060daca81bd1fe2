"""A course folder: its settings, paths, times, libraries and adaptation."""
