"""Text for people: lists in words, and users' names made safe for a terminal."""

from collections.abc import Mapping, Sequence

from lab.model.units import counted


def printable(text: object) -> str:
    """Control characters are spelt out, so that a name cannot move the cursor or start a line of its own."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in str(text))


def joined(words: Sequence[str]) -> str:
    """Like `a, b and c`."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def skipped_rows(skipped: Mapping[str, int]) -> str:
    return ", ".join(f"{counted(rows, 'row')} {reason}" for reason, rows in skipped.items())
