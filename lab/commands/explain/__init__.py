"""`lab explain`: why a job waits and what would start it, or how a queue's share and ceiling come about."""

from lab.commands.explain.answers import explain

__all__ = ["explain"]
