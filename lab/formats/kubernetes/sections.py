"""A mapping in a manifest. It knows which of its fields were read, so that none is passed over in silence."""

import difflib
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Self, TypeVar

from lab.formats import fields
from lab.formats.documents import Key, Place
from lab.formats.raw_trace import PassedOver
from lab.model import limits, units
from lab.model.errors import quoted, suggestion

Value = TypeVar("Value")

_GPU_ALIASES = ("alpha.kubernetes.io/nvidia-gpu", "alibabacloud.com/gpu-count")
_UNSET: tuple[object, ...] = (None, "", "false", False, [], {})
_LIKENESS = 0.8
_AMOUNTS = (
    *("capability", "capacity", "guarantee", "deserved", "weight", "quota", "resourceGroups", "nominalQuota"),
    *("borrowingLimit", "lendingLimit", "resources", "requests", "limits", "replicas", "cpu", "memory", "gpu"),
    units.GPU,
)
"""Keys of quotas and requests. One that is not read is misspelt, or stands in the wrong place."""
_OF_AMOUNTS = (
    *("spec", "cohort", "cohortName", "parent", "parentName"),
    *("parallelism", "count", "minAvailable", "minMember"),
)
"""Keys that hold such amounts, multiply them or pool them."""


@dataclass(frozen=True)
class Omission:
    """Something that a manifest says and the lab does not model."""

    name: str
    hint: str = ""
    kueue_reads_it: bool = False
    looks_meant: bool = False
    may_matter: bool = True
    has_no_effect: bool = False
    makes_jobs: bool = False
    part_of: str | None = None
    resources: frozenset[str] | None = None
    where: str | None = field(default=None, compare=False)

    @property
    def passed_over(self) -> PassedOver:
        own: dict[str, Any] = vars(self) | {"part_of": frozenset([self.part_of] if self.part_of else [])}
        return PassedOver(**own)


class Section:
    """A field that is null counts as left out, as in Kubernetes. The sections of one object share its `omissions`."""

    __slots__ = ("_keys", "_parts", "_read", "_within", "omissions", "written")

    def __init__(self, place: Place, omissions: list[Omission], keys: tuple[Key, ...] = (), value: Any = None) -> None:
        """With `keys`, this is the `value` at that path below `place`. Its own place is built only on demand."""
        self._within, self._keys, self.omissions = place, keys, omissions
        value = value if keys else place.value
        self.written = value if isinstance(value, dict) else {} if value is None else parsed(self.place, fields.mapping)
        self._read: set[str] = set()
        self._parts: list[Section] = []

    @property
    def place(self) -> Place:
        return self._within.at(*self._keys) if self._keys else self._within

    def get(self, key: str, parse: Callable[[Any], Value]) -> Value | None:
        self._read.add(key)
        value = self.written.get(key)
        try:
            return None if value is None else parse(value)
        except ValueError:
            return parsed(self.place.at(key), parse)

    def require(self, key: str, parse: Callable[[Any], Value]) -> Value:
        value = self.get(key, parse)
        if value is None:
            raise self.place.at(key).error("this is required; add it")
        return value

    def text(self, key: str) -> str | None:
        """Reads a string. An empty one counts as not set, as in Go."""
        self._read.add(key)
        if (value := self.written.get(key)) is None:
            return None
        return (value if type(value) is str else self.require(key, fields.text)).strip() or None

    def places(self, paths: Mapping[str, Sequence[str]]) -> Mapping[str, Place]:
        """The source location of each column, given the keys that lead to it."""
        return _Places(self.place, paths)

    def section(self, key: str) -> Self:
        self._read.add(key)
        part = type(self)(self._within, self.omissions, (*self._keys, key), self.written.get(key))
        self._parts.append(part)
        return part

    def sections(self, key: str, at_least_one: bool = False) -> list[Self]:
        values = self.get(key, listing) or []
        if at_least_one and not values:
            raise self.place.at(key).error("this is required; list at least one")
        if None in values:
            parsed(self.place.at(key, values.index(None)), fields.mapping)
        within, omissions, keys = self._within, self.omissions, self._keys
        return [type(self)(within, omissions, (*keys, key, index), value) for index, value in enumerate(values)]

    def omit(self, name: str, hint: str = "", keys: tuple[str, ...] = ()) -> None:
        """Records something that is not modelled. If it is a field, `keys` lead to it."""
        self.note(Omission(name, hint), keys)

    def note_no_effect(self, name: str, hint: str, keys: tuple[str, ...]) -> None:
        self.note(Omission(name, hint, may_matter=False, has_no_effect=True), keys)

    def omit_unread(self, owner: str, harmless: Collection[str] = (), usual: Mapping[str, str] | None = None) -> None:
        """Names each field that was not read, unless it cannot affect scheduling or has its usual value."""
        for key, value in self.written.items():
            if key in self._read or key in harmless:
                continue
            if (str(value) if type(value) is int else value) not in (*_UNSET, (usual or {}).get(key)):
                found = _unread(owner, key, frozenset(self._read))
                self.note(replace(found, where=self.place.at(key).position) if found.looks_meant else found, (key,))

    def note(self, omission: Omission, keys: tuple[str, ...]) -> None:
        self.omissions.append(omission)

    def forget_parts(self) -> None:
        """Frees the subsections after they have been read."""
        self._parts.clear()

    def refuse_unread(self) -> None:
        """Refuses any key that was not read, here or in a subsection."""
        for key in (key for key in self.written if key not in self._read):
            raise self.place.at(key).error(f"unknown key {quoted(key)}; {suggestion(key, sorted(self._read))}")
        for part in self._parts:
            part.refuse_unread()


class _Places(Mapping[str, Place]):
    """Source locations that are looked up only when a message needs one."""

    def __init__(self, within: Place, paths: Mapping[str, Sequence[str]]) -> None:
        self._within, self._paths = within, paths

    def __getitem__(self, column: str) -> Place:
        return self._within.at(*self._paths[column])

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


@functools.lru_cache(1024)
def _unread(owner: str, key: str, known: frozenset[str]) -> Omission:
    name = f"{owner} field {quoted(key)}"
    if like := _alike(key, known):
        return Omission(name, f"; did you mean {quoted(like)}?", looks_meant=like in (*_AMOUNTS, *_OF_AMOUNTS))
    if _alike(key, _AMOUNTS):
        return Omission(name, f"; this place takes {', '.join(sorted(known))}", looks_meant=True)
    return Omission(name)


def _alike(key: str, known: Collection[str]) -> str | None:
    lowered = {each.lower(): each for each in sorted(known)}
    return next((lowered[each] for each in difflib.get_close_matches(key[:200].lower(), lowered, 1, _LIKENESS)), None)


def parsed(place: Place, parse: Callable[[Any], Value]) -> Value:
    try:
        return parse(place.value)
    except fields.BadKeyError as error:
        raise place.at(*error.keys).error(str(error)) from None
    except ValueError as error:
        raise place.error(str(error)) from None


def listing(written: Any) -> list[Any]:
    if not isinstance(written, list):
        found = "a mapping" if isinstance(written, dict) else quoted(written)
        raise ValueError(f"write a list here, like [a, b], not {found}")
    return written


def whole(least: int, most: int) -> Callable[[Any], int]:
    return lambda written: units.parse_whole(fields.text(written), least, most)


def choice(*words: str, **older: str) -> Callable[[Any], str]:
    """A parser for one of the words, case-sensitive as in Kubernetes. `older` maps earlier versions' words."""

    def parse(written: Any) -> str:
        word = fields.text(written).strip()
        if word not in words and word not in older:
            raise ValueError(f"{quoted(word)} is not known; {suggestion(word, words)}")
        return older.get(word, word)

    return parse


def resource_named(written: Any) -> str:
    name = fields.name(written)
    return units.GPU if name in _GPU_ALIASES else units.resource_name(name)


pod_count = whole(0, limits.REPLICAS)
priority = whole(-limits.PRIORITY, limits.PRIORITY)


def boolean(written: Any) -> bool:
    return units.parse_boolean(fields.text(written))


def duration(written: Any) -> int:
    return units.parse_time(fields.text(written), limits.DURATION_MS)


def labels(written: Any) -> dict[str, str]:
    if isinstance(written, dict) and set(map(type, written.values())) <= {str} and all(map(str.strip, written)):
        return written
    return fields.by_key(lambda _, value: "" if value is None else fields.text(value))(written)


def amounts(written: Any, parse: Callable[[str, str], int] = units.parse_quantity) -> dict[str, int]:
    """Reads amounts. If a node lists its GPUs under two names, the larger count is taken."""
    read = fields.amounts(written, parse)
    for alias in _GPU_ALIASES:
        if alias in read:
            read[units.GPU] = max(read.pop(alias), read.get(units.GPU, 0))
    return read


def quotas(written: Any) -> dict[str, int]:
    return amounts(written, units.parse_quota)


def timestamp(written: Any) -> int | None:
    """Reads a timestamp as milliseconds. Go writes the year 1 for a time that is not set."""
    text = fields.text(written)
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        raise ValueError(f"{quoted(text)} is not a timestamp; write one like 2025-05-28T08:39:22Z") from None
    if time.year == 1:
        return None
    if not 1970 <= time.year < 2096:  # so that any span is within the limit of a duration
        raise ValueError(f"{quoted(text)} is out of range; write a time in the years 1970 to 2095")
    return round((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp() * units.SECOND)


def execution_time(written: Any) -> int:
    """Kueue takes it in whole seconds."""
    return whole(1, 2**31 - 1)(written) * units.SECOND
