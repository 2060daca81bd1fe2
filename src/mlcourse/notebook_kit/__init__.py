"""Exactly what released notebooks carry. It imports nothing else of ours, and only NumPy."""
