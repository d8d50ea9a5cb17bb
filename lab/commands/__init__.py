"""One module for each command: what it does, with no word of how it is typed or shown."""
