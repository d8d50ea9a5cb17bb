"""How a scheduler tells the policy reader about its own keys.

Each scheduler has a `settings.py` that defines `SETTINGS`. Reading a policy imports all of these modules, so none of
them may import a kernel.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from lab.formats import fields
from lab.formats.compared_values import Keys, Values
from lab.formats.documents import Place
from lab.model.policy import SchedulerConfig

Comparer = Callable[[Place, Keys], Values]
"""Lists the values that `lab check` compares, and hides those that may be secret."""


@dataclass(frozen=True)
class Layer:
    """A mapping with some layered keys. It changes only what it names in the layers before it."""

    place: Place
    is_native: bool = False
    """It is the scheduler's own configuration, and not a policy."""


@dataclass(frozen=True, kw_only=True)
class Given:
    """What a policy, the policies that it extends and `--set` say to one scheduler."""

    places: Mapping[str, Place]
    """For each key, where it was last written. `switches` and layered keys add up, and so are not here."""
    switches: tuple[Place, ...]
    """Each mapping of `switches`. A later one prevails."""
    layers: tuple[Layer, ...]
    neighbours: Place | None
    """The kinds of the other objects in the file of the scheduler's ConfigMap."""

    def parsed(self, keys: type[fields.Entry]) -> dict[str, Any]:
        """The values in `places`, as the fields of this model parse them."""
        return {
            key: getattr(fields.read_entry(keys, replace(place, value={key: place.value}, keys=place.keys[:-1])), key)
            for key, place in self.places.items()
        }


@dataclass(frozen=True, kw_only=True)
class NativeFormat:
    """The real scheduler's own configuration, which may stand in place of a policy."""

    data_key: str
    """Its usual key in a ConfigMap."""
    find: Callable[[Place], Place | None]
    """Finds the configuration in a Kubernetes object."""
    as_policy: Callable[[Place, Callable[[Place], dict[str, Any]]], dict[str, Any]]
    """Turns it into the reader's keys. The second argument does that for a mapping of a policy."""
    bare_keys: tuple[str, ...] = ()
    """The keys that identify it in a file of its own."""
    compare: Comparer | None = None
    """Without one, it is compared as a policy is."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    title: str
    """The scheduler's name in a sentence."""
    read_config: Callable[[Given], SchedulerConfig]
    keys: type[fields.Entry] = fields.Entry
    """Its own keys in a policy, with their descriptions. The JSON Schema is generated from this model."""
    layered_keys: tuple[str, ...] = ()
    """The keys that are handed over as layers, so that `--set` can edit them at any depth."""
    fixed_keys: tuple[str, ...] = ()
    """The keys that can have only one value here. No message recommends this scheduler for them."""
    find_keys: Callable[[Place], Mapping[str, Place]] = lambda _: {}
    """Finds those of its keys that may also be written deeper in a policy."""
    defaults: Callable[[Any], dict[str, Any]] = lambda _: {}
    """From its config, its own defaults for fields of `Policy`. A policy's waivers add to those in `waive`."""
    native: NativeFormat | None = None
    refuse_version: Callable[[str], str | None] = lambda _: None
    """Says what is modelled instead, if a name that is not bundled looks like one of its versions."""
    compare: Mapping[str, Comparer] = field(default_factory=dict)
    """For those of its keys that may hold more than the lab reads."""

    def offers(self, key: str) -> bool:
        return key in self.keys.model_fields and key not in self.fixed_keys


def describe_switch(meanings: Mapping[str, str]) -> str:
    """A switch's description for editors, from what it does at each value."""
    return " ".join(f"{value}: {meaning}." for value, meaning in meanings.items())
