"""`lab check`: expectations, invariants and SLOs, as a gate."""

from lab.commands.check.gate import Gate, check

__all__ = ["Gate", "check"]
