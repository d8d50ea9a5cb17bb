"""`--vary PATH=V1,V2`: a path of `--set` with several values. A value may be a range, like `8..64:8`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from lab.formats.settings import parse_settings
from lab.model.errors import InputError, quoted

MOST_VALUES = 1_000_000
_END = r"([0-9]{1,18}(?:\.[0-9]{1,9})?)([A-Za-z]{0,2})"
_RANGE = re.compile(rf"(-?){_END}\.\.(-?){_END}(?::{_END})?")
_TOKENS = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|.""", re.DOTALL)


@dataclass(frozen=True)
class Axis:
    path: str
    values: tuple[str, ...]

    @property
    def settings(self) -> list[str]:
        """One `--set` argument for each value."""
        return [f"{self.path}={value}" for value in self.values]


def parse_axes(texts: Iterable[str]) -> list[Axis]:
    axes: dict[str, Axis] = {}
    for text in texts:
        try:
            axis = _parse(text)
            if axis.path in axes:
                raise ValueError("this path is varied twice; list all its values in one --vary")
            parse_settings(axis.settings[:1000])
        except ValueError as error:
            problem = str(error).split("': ", 1)[-1] if isinstance(error, InputError) else error
            raise InputError(f"--vary {quoted(text)}: {problem}") from None
        axes[axis.path] = axis
    return list(axes.values())


def _parse(text: str) -> Axis:
    path, _, listed = text.partition("=")
    items = [item.strip() for item in _split(listed)]
    if not all(items):
        raise ValueError("write PATH=V1,V2, like queues.a.capability.gpu=8,16 or nodes.gpu.count=8..64:8")
    values: dict[str, None] = {}
    for item in items:
        values |= dict.fromkeys(_unfolded(item, MOST_VALUES - len(values)))
    return Axis(path.strip(), tuple(values))


def _split(text: str) -> Iterator[str]:
    """Splits at the commas that are outside brackets and quotes."""
    depth, item = 0, ""
    for token in _TOKENS.findall(text):
        depth += (token in "[{") - (token in "]}")
        if token == "," and not depth:
            yield item
        item = "" if token == "," and not depth else item + token
    yield item


def _unfolded(item: str, room: int) -> list[str]:
    if not re.match(r"-?[0-9][^/]*\.\.[^/]*$", item):
        return [item]
    parts = _RANGE.fullmatch(item.replace(" ", ""))
    if not parts:
        raise ValueError(f"{quoted(item)} is not a range; write FIRST..LAST or FIRST..LAST:STEP, like 8..64:8")
    first, last, step = Decimal(parts[1] + parts[2]), Decimal(parts[4] + parts[5]), Decimal(parts[7] or 1)
    unit = parts[6]
    if (first and parts[3] != unit) or (parts[7] and parts[8] != unit):
        raise ValueError(f"{quoted(item)} mixes units; give each number the same, like 1h..6h:1h")
    if last < first or not step:
        raise ValueError(f"{quoted(item)} is empty or endless; put the lower end first, and use a step above 0")
    count = int((last - first) / step) + 1
    if count > room:
        raise ValueError(f"this is more than the limit of {MOST_VALUES:,} values; use a larger step")
    return [f"{(first + index * step).normalize():f}{unit}" for index in range(count)]
