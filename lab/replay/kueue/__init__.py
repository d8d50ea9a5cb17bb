"""Between the tables and Kueue's kernel."""
