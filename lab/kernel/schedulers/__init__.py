"""What to start and what to stop. One package for each scheduler; none imports another."""
