"""Users' text, made safe for a terminal."""


def printable(text: object) -> str:
    """Control characters are spelt out, so that a name cannot move the cursor or start a line of its own."""
    return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in str(text))
