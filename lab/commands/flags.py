"""Flags as Python gives them, and those that only make sense together."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from os import PathLike
from typing import Any

from lab.formats.flags import Axis, parse_axes
from lab.formats.frames import Frames, framed
from lab.model.errors import InputError, quoted
from lab.model.units import parse_time


def listed(given: Any) -> list[Any]:
    """Makes a list of None, one value, or several."""
    if (given := framed(given)) is None:
        return []
    is_one = isinstance(given, str | PathLike | dict | Frames) or not isinstance(given, Iterable)
    return [given] if is_one else list(map(framed, given))


def assignments(flag: str, given: Any) -> list[str]:
    """Checks that the values of `--set` or `--vary` are text."""
    texts = listed(given)
    for each in texts:
        if not isinstance(each, str):
            raise InputError(f"{flag}: {quoted(each)} is not text; write PATH=VALUE, like 'load=2', or a list of these")
    return texts


def axes_of(vary: Sequence[str], settings: Sequence[str]) -> list[Axis]:
    """Parses `--vary`, and refuses a path that `--set` also gives, since one would override the other."""
    axes = parse_axes(assignments("--vary", vary))
    fixed = {each.partition("=")[0].strip(): each for each in assignments("--set", settings)}
    for axis in axes:
        if axis.path in fixed:
            raise InputError(f"--set {quoted(fixed[axis.path])}: --vary gives this path its values; leave one out")
    return axes


def milliseconds(flag: str, given: object) -> int:
    """From seconds, a duration like `2h`, or a `timedelta`."""
    try:
        return parse_time(str(given.total_seconds() if isinstance(given, timedelta) else given))
    except ValueError as error:
        raise InputError(f"{flag}: {error}") from None
