"""`lab compare`: variants side by side, on the same jobs."""

from lab.commands.compare.command import compare

__all__ = ["compare"]
