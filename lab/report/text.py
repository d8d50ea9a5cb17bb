"""Text for people: lists in words, and users' names made safe for a terminal."""

from collections.abc import Mapping

from lab.model.units import counted


def printable(text: object) -> str:
    """Control characters are spelt out, so that a name cannot move the cursor or start a line of its own."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in str(text))


def in_traces(count: int) -> str:
    return f" in {counted(count, 'trace')}" if count > 1 else ""


def skipped_rows(skipped: Mapping[str, int]) -> str:
    return ", ".join(f"{counted(rows, 'row')} {reason}" for reason, rows in skipped.items())
