"""`lab compare`: variants side by side, on the same jobs."""

from lab.study.compare.command import compare

__all__ = ["compare"]
