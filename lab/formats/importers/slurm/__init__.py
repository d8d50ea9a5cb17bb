"""Slurm's accounting, in the forms in which it is exported."""
