"""Lets a kind's own reader say which fields it passes over, and takes their values out of the object."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from typing import Any

from lab.formats.documents import Key, Place
from lab.formats.kubernetes.inventory import Inventory
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Omission, Section
from lab.model.errors import InputError

BLANK = "..."
"""Stands for the value of a field that the lab only names, as not modelled."""
_READ_UNSEEN = ("apiVersion", "kind", "metadata", "status", "suspend")
"""These are read without a section that would know of it."""


class _Log(list[Omission]):
    """The sections of one object share their list of omissions, so it can carry more."""

    def __init__(self) -> None:
        self.read: dict[int, list[set[str]]] = defaultdict(list)
        """By the `id` of a mapping, the keys that each of its sections has read."""
        self.passed: list[tuple[dict[str, Any], Collection[str], Mapping[str, str]]] = []
        """Each mapping whose unread fields were looked over, with its harmless keys and its usual values."""


class _Logged(Section):
    __slots__ = ()

    def __init__(self, place: Place, omissions: list[Omission], keys: tuple[Key, ...] = (), value: Any = None) -> None:
        super().__init__(place, omissions, keys, value)
        self._log.read[id(self.written)].append(self._read)

    @property
    def _log(self) -> _Log:
        assert isinstance(self.omissions, _Log)
        return self.omissions

    def omit_unread(self, owner: str, harmless: Collection[str] = (), usual: Mapping[str, str] | None = None) -> None:
        if owner != "metadata":
            self._log.passed.append((self.written, harmless, usual or {}))


def remove_unread(manifest: Manifest, reader: Callable[[Manifest, Inventory], None]) -> None:
    """Edits the object: a harmless field goes, and one that is not modelled keeps only its name or its number."""
    log = _Log()
    try:
        reader(replace(manifest, body=_Logged(manifest.body.place, log)), Inventory())
    except InputError:  # the command that reads the capture says so
        return
    for mapping, harmless, usual in log.passed:
        for key in mapping.keys() - set(_READ_UNSEEN).union(*log.read[id(mapping)]):
            if key in harmless:
                del mapping[key]
            elif mapping[key] not in ("false", usual.get(key)) and isinstance(mapping[key], str | list | dict):
                mapping[key] = mapping[key] and BLANK
