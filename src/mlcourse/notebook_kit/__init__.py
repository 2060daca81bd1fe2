"""Exactly what released notebooks carry: `cell` as text, and every other module compressed.

It imports nothing else of ours. Of other libraries, it needs only NumPy in order to load.
"""
