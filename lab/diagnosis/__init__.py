"""What `lab explain` and `lab lint` are written with, and the rules that all schedulers share."""
