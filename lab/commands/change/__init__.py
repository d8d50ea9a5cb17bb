"""A change to a cluster's files: its base, and the values in which the two differ."""
