"""Kueue, and the ordinary scheduler that places the admitted pods. Begin with `loop.py`, and then `cycle.py`."""
