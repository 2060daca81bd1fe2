"""Compare a result and say what is wrong with it. The judge and students' notebooks share this."""
