"""The one exception for bad input."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message says where it is, what is wrong, and how to fix it."""


def quoted(value: object) -> str:
    """A value as written, cut short and with control characters spelt out."""
    text = str(value)
    return repr(text if len(text) <= 80 else text[:77] + "...")


def is_utf8(text: str) -> bool:
    """Whether the text has no surrogates, which Python makes of undecodable bytes and libraries reject."""
    return not any("\ud800" <= each <= "\udfff" for each in text)


def nearest(word: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(word[:200], list(known), n=1)), None)


def suggestion(word: str, known: Iterable[str]) -> str:
    """What to suggest for an unknown name: the closest match, or the list of choices."""
    choices = list(dict.fromkeys(known))
    if match := nearest(word, choices):
        return f"did you mean {quoted(match)}?"
    if not choices:
        return "there are none"
    return "use one of: " + ", ".join(each[:80] for each in choices[:20]) + (", ..." if len(choices) > 20 else "")
