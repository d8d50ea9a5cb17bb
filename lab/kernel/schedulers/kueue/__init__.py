"""Kueue, and the ordinary scheduler that places the pods of what it admits. Begin with `loop.py`, and then `cycle.py`."""
