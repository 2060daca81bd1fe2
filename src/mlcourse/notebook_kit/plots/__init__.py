"""Read and compare what a function draws. Only notebooks that ask for a plot carry this."""
