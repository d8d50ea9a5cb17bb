"""Volcano's plugins. The large ones have a module each, and the small ones are grouped by subject."""
