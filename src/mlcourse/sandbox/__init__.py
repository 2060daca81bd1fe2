"""Start, confine, watch and end the processes that run student code."""
