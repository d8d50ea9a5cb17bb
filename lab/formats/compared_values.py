"""A value that bears on scheduling, and how much of it may be shown. Anything else is no value at all."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lab.formats.documents import Place
from lab.model.result import HIDDEN

Keys = tuple[str, ...]
Values = Iterator[tuple[Keys, "Value"]]
ORDER = "order"


@dataclass(frozen=True)
class Value:
    place: Place
    text: str
    is_shown: bool = True
    unmodelled: str | None = None
    """What it is, in a few words, if the lab does not model it."""
    read_by: str | None = None
    """A pattern of caveats' names. It is unmodelled only beside such a caveat."""
    only_if_removed: bool = False

    @property
    def shown(self) -> str:
        return self.text if self.is_shown else HIDDEN


def present(place: Place) -> Value:
    """An object, or an entry of a list, that has a name."""
    return Value(place, "", is_shown=False)


def hidden(place: Place, unmodelled: str | None = None, read_by: str | None = None) -> Value:
    """Only a digest is kept, so that nothing can print the value."""
    digest = hashlib.sha256(repr(_plain(place.value)).encode(errors="replace")).hexdigest()
    return Value(Place(None, place.file, place.line), digest, False, unmodelled, read_by)


def shown(place: Place, keys: Keys) -> Values:
    """All of something that the lab reads."""
    if not isinstance(place.value, dict | list):
        yield from [] if place.value is None else [(keys, Value(place, str(_plain(place.value))))]
        return
    for inner, own in children(place, keys):
        yield from named(inner, own)
        yield from shown(inner, own)


def children(place: Place, keys: Keys) -> Iterator[tuple[Place, Keys]]:
    """An entry of a list goes by its name, if it has one. That name is then no child of its own."""
    if isinstance(place.value, dict):
        is_entry = bool(place.keys) and isinstance(place.keys[-1], int)
        yield from ((place.at(key), (*keys, key)) for key in place.value if not (is_entry and key == "name"))
    elif isinstance(place.value, list):
        for index in range(len(place.value)):
            name = place.at(index, "name").value
            yield place.at(index), (*keys, name if isinstance(name, str) else str(index))


def named(place: Place, keys: Keys) -> Values:
    """That an entry is there; or, of a list whose order decides, that order."""
    if isinstance(place.keys[-1], int) and isinstance(place.at("name").value, str):
        yield keys, present(place)
    elif keys[-1] in ("flavors", "plugins") and isinstance(place.value, list):
        yield (*keys, ORDER), Value(place, ", ".join(own[-1] for _, own in children(place, ())))


def _plain(value: Any) -> Any:
    """JSON has numbers and booleans where YAML has their text."""
    if isinstance(value, dict):
        return sorted((key, _plain(each)) for key, each in value.items())
    if isinstance(value, list):
        return list(map(_plain, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
