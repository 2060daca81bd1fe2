"""Each stored format is made from the one before it here, and handled nowhere else."""
