"""Amounts and times: from text to the lab's whole numbers, and back."""

import functools
import math
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from fractions import Fraction

from lab.model import limits
from lab.model.errors import quoted, suggestion

CPU, GPU, MEMORY, PODS = "cpu", "nvidia.com/gpu", "memory", "pods"
MILLI = 1000
SECOND, MINUTE, HOUR, DAY = 1000, 60_000, 3_600_000, 86_400_000

_NUMBER = r"(?:[0-9]{1,40}(?:\.[0-9]{0,40})?|\.[0-9]{1,40})(?:[eE][+-]?[0-9]{1,3})?"
_DECIMAL = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_BINARY = {"Ki": 2**10, "Mi": 2**20, "Gi": 2**30, "Ti": 2**40, "Pi": 2**50, "Ei": 2**60}
_SUFFIXES = {suffix: Fraction(10) ** power for suffix, power in _DECIMAL.items()} | _BINARY
_QUANTITY = re.compile(rf"([+-]?{_NUMBER})([A-Za-z]*)")
_TIME_UNITS = {"ms": 1, "s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_TIME_PART = re.compile(rf"({_NUMBER})(ms|[smhdw])")
_SIZE = re.compile(rf"(?i)({_NUMBER})\s*(?:([kmgtp])(i?)b?|b|bytes?)")

CLOCK = r"(?:([0-9]{1,9})(?:-| days?,? ))?([0-9]{1,9}):([0-5][0-9]):([0-5][0-9](?:\.[0-9]{1,9})?)"
"""`1:30:00` or `2-01:30:00`."""
SECONDS_IN = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
WITHOUT_UNIT = r"[0-9.]\s*[mun]?$"
"""The end of a quantity in bytes, or in parts of one."""
LEAST_BYTES = 10**6
"""No pod runs in less, so a smaller amount has lost its unit."""


def resource_name(written: str) -> str:
    return GPU if written == "gpu" else written


def short_name(resource: str) -> str:
    return "gpu" if resource == GPU else resource


def scale_of(resource: str) -> int:
    """Memory and storage are counted in bytes, all else in thousandths."""
    return 1 if resource in (MEMORY, "ephemeral-storage", "storage") or resource.startswith("hugepages-") else MILLI


def unit_of(resource: str) -> int:
    """A small round amount: one core or device, or 1Gi."""
    return MILLI if scale_of(resource) == MILLI else _BINARY["Gi"]


def parse_number(text: str) -> Fraction:
    if not re.fullmatch(rf"[+-]?{_NUMBER}", text.strip()):
        raise ValueError(f"{quoted(text)} is not a number")
    return Fraction(text)


@functools.lru_cache(4096)
def parse_whole(text: str, least: int, most: int) -> int:
    number = parse_number(text)
    if number.denominator != 1 or not least <= number <= most:
        raise ValueError(
            f"{quoted(text)} is out of range; write a whole number from {least:,} to the limit of {most:,}"
        )
    return int(number)


def parse_between(text: str, least: float, most: float) -> float:
    number = parse_number(text)
    if abs(number) > 2 * most or not least <= float(number) <= most:
        raise ValueError(f"{quoted(text)} is out of range; write a number from {least:g} to {most:g}")
    return float(number)


def parse_boolean(text: str) -> bool:
    word = text.strip().lower()
    if word not in ("true", "yes", "y", "on", "1", "false", "no", "n", "off", "0"):
        raise ValueError(f"{quoted(text)} is neither true nor false")
    return word in ("true", "yes", "y", "on", "1")


def parse_choice(text: str, choices: Sequence[str]) -> str:
    word = text.strip().lower()
    if word not in choices:
        raise ValueError(f"{quoted(text)} is not known; {suggestion(word, choices)}")
    return word


def parse_amount(text: str) -> Fraction:
    """A Kubernetes quantity."""
    match = _QUANTITY.fullmatch(text.strip())
    if not match or match[2] not in _SUFFIXES or (match[2] and "e" in match[1].lower()):
        size = size_as_quantity(text)
        fix = "one like 4, 1.5, 500m or 64Gi" if size == text else f"{size}, as Kubernetes does"
        raise ValueError(f"{quoted(text)} is not a quantity; write {fix}")
    return Fraction(match[1]) * _SUFFIXES[match[2]]


def size_as_quantity(text: str) -> str:
    """`400GB` is `400G`, and `400 gib` is `400Gi`. Other text stays as it is, and so does `400m`, a part of a byte."""
    size = _SIZE.fullmatch(text.strip())
    if not size or text.rstrip().endswith("m"):
        return text
    suffix = (size[2] or "").upper() + (size[3] or "").lower()
    return size[1] + ("k" if suffix == "K" else suffix)


def few_bytes(text: str) -> str:
    """The error message for a size below `LEAST_BYTES` that has no unit."""
    number = text.strip().rstrip("mun ").removesuffix(".0")
    number = f"{float(number):.0f}" if "e" in number.lower() and "," not in number else number
    if text.rstrip().endswith("m"):
        return f"{quoted(text)} counts thousandths of a byte, and is too few bytes; write {number}Mi or {number}M"
    return f"{quoted(text)} has no unit, and as bytes it is too little; write the unit, like {number}Gi or {number}Mi"


@functools.lru_cache(4096)
def parse_quantity(text: str, resource: str) -> int:
    """As in Kubernetes, what is finer than the unit is rounded up."""
    amount = parse_amount(text) * scale_of(resource)
    if amount < 0:
        raise ValueError(f"{quoted(text)} is negative; write 0 or more")
    if amount > limits.AMOUNT:
        raise ValueError(f"{quoted(text)} is above the limit of {format_amount(limits.AMOUNT, resource)}")
    return math.ceil(amount)


def parse_quota(text: str, resource: str) -> int:
    """A quota such as `1000000000Gi` means no limit. It becomes the largest amount, which nothing can use up."""
    return limits.AMOUNT if parse_amount(text) * scale_of(resource) > limits.AMOUNT else parse_quantity(text, resource)


def is_boundless(quota: int, resource: str) -> bool:
    """Whether a quota is plainly meant as no limit: a hundred million cores or devices, or the largest amount."""
    return quota >= min(10**8 * unit_of(resource), limits.AMOUNT)


def parse_time(text: str, most: int = limits.TIME_MS) -> int:
    """Seconds, or a duration such as `90s`, `1h30m` or `1:30:00`, to the nearest millisecond."""
    bare = text.strip().removeprefix("-")
    if re.fullmatch(rf"\+?{_NUMBER}", bare):
        time = Fraction(bare) * SECOND
    elif bare and len(bare) < 200 and not _TIME_PART.sub("", bare):
        time = sum((Fraction(number) * _TIME_UNITS[unit] for number, unit in _TIME_PART.findall(bare)), Fraction())
    elif clock := re.fullmatch(CLOCK, bare):
        parts = zip(clock.groups("0"), SECONDS_IN.values(), strict=True)
        time = sum((Fraction(count) * seconds * SECOND for count, seconds in parts), Fraction())
    elif short := re.fullmatch(r"(?:([0-9]+)-)?([0-9]+):([0-5][0-9])", bare):
        days = f"{short[1]}d" if short[1] else ""
        raise ValueError(
            f"{quoted(text)} is not a time with one meaning: hours and minutes, or minutes and seconds? "
            f"Write {days}{short[2]}h{short[3]}m or {days}{short[2]}m{short[3]}s"
        )
    else:
        raise ValueError(f"{quoted(text)} is not a time; write seconds, or a duration like 90s, 15m, 2h or 3d")
    if time > 0 and bare != text.strip():
        raise ValueError(f"{quoted(text)} is negative; write 0 or more")
    if time > most:
        raise ValueError(f"{quoted(text)} is above the limit of {most // SECOND:,} seconds; is it in a smaller unit?")
    return round(time)


def format_amount(amount: int, resource: str) -> str:
    if scale_of(resource) == MILLI:
        return _trimmed(amount / MILLI, 3)
    suffix = next((suffix for suffix, size in reversed(_BINARY.items()) if amount >= size), "")
    return _trimmed(amount / _BINARY.get(suffix, 1), 2) + suffix


def format_seconds(seconds: float) -> str:
    """Formats a duration in the unit that a person would use."""
    for unit, size, from_count in (("d", 86_400, 2), ("h", 3600, 1.5), ("min", 60, 2)):
        if seconds >= size * from_count:
            return f"{_trimmed(seconds / size, 1)} {unit}"
    return f"{_trimmed(seconds, 1 if seconds >= 1 else 3)} s"


def iso_time(milliseconds: int) -> str:
    """Formats milliseconds since 1970 like `2024-03-01 09:30:00`, in UTC."""
    return (datetime(1970, 1, 1) + timedelta(milliseconds=milliseconds)).isoformat(" ")


def _trimmed(number: float, decimals: int) -> str:
    return f"{number:,.{decimals}f}".rstrip("0").rstrip(".")


def times(count: int) -> str:
    return "once" if count == 1 else f"{count:,} times"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def joined(words: Sequence[str]) -> str:
    """Like `a, b and c`."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
