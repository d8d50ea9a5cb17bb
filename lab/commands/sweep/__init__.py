"""`lab sweep`: which of many variants meets the SLOs at the least cost?

`search` chooses the variants. `runs` replays each one that the `journal` lacks, and the `evaluator` scores it against
the SLOs and the goals. `listing` makes the table of results, and `best` writes the winner as files.
"""

from lab.commands.sweep.command import sweep

__all__ = ["sweep"]
