"""Job sizes. The size of a job is the GPUs of all its pods."""

import re
from dataclasses import dataclass

from lab.model.errors import quoted
from lab.model.units import MILLI

_ANY = 2**63 - 1


@dataclass(frozen=True)
class Size:
    title: str
    least: int
    most: int
    """Both in thousandths of a GPU."""


SIZES = (
    Size("no GPU", 0, 0),
    Size("part of a GPU", 1, MILLI - 1),
    Size("1 GPU", MILLI, MILLI),
    Size("2-4 GPUs", MILLI + 1, 4 * MILLI),
    Size("5-8 GPUs", 4 * MILLI + 1, 8 * MILLI),
    Size("9-32 GPUs", 8 * MILLI + 1, 32 * MILLI),
    Size("over 32 GPUs", 32 * MILLI + 1, _ANY),
)
"""Each job is of exactly one of these."""


def parse_sizes(text: str) -> tuple[Size, ...]:
    """`*` for each of `SIZES`, or one range: `8`, `9-32` or `33+`."""
    if text == "*":
        return SIZES
    parts = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9})|([+-]))?", text)
    if not parts or int(parts[1]) > int(parts[2] or parts[1]):
        raise ValueError(f"{quoted(text)} is not a size; write GPUs like size:8, size:9-32 or size:33+, or size:*")
    least, most = int(parts[1]) * MILLI, _ANY if parts[3] else int(parts[2] or parts[1]) * MILLI
    title = f"{parts[1]} GPUs or more" if parts[3] else f"{text} GPUs"
    same = (each for each in SIZES if each.most == most and -(-each.least // MILLI) * MILLI == least)
    return (next(same, Size(title, least, most)),)
