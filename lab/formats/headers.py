"""The names of columns, however they are spelt."""

import re
from collections.abc import Iterable

LINES_ABOVE = 30
"""A header is looked for in so many lines: a title or an export's details may come first."""


def squashed(name: str) -> str:
    """`Submit Time`, `submitTime` and `submit_time` are one name."""
    return re.sub(r'[\s_"-]', "", name.lower())


def spelt_as_known(written: list[str], known: Iterable[str]) -> dict[str, str]:
    """From each spelling to the known name."""
    spellings = {squashed(name): name for name in reversed(written)}
    return {spellings[squashed(name)]: name for name in known if squashed(name) in spellings and name not in written}
