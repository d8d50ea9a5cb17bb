"""One package for each scheduler. Shared code reaches them only through `registry`."""
