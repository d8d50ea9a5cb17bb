"""`lab sweep`: which of many variants meets the SLOs at the least cost?

`search` chooses points of a `space`. `runs` replays each, unless the `journal` has it, and `scores` holds the figures
against the SLOs and the goals. `best` writes the winner as files.
"""

from lab.commands.sweep.command import sweep

__all__ = ["sweep"]
