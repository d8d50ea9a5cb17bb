"""`lab fuzz`: search generated traces for a broken invariant or a difference, and shrink each cause to a scenario."""

from lab.commands.fuzz.campaign import fuzz

__all__ = ["fuzz"]
