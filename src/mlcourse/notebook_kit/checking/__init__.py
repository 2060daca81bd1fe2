"""Compare a result and say what is wrong with it. The judge and students' notebooks share this.

Released notebooks carry a copy, so it may import only NumPy and our own lowest layers.
"""
