"""Reads the keys of a policy that are EDL's: `switches` and `max_load`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from lab.formats import fields
from lab.formats.documents import Place
from lab.formats.kubernetes.sections import boolean, parsed
from lab.model import units
from lab.model.edl import Edl
from lab.model.errors import quoted, suggestion

UNPROMISED = {
    "gang-atomic": "Kubernetes places its pods one by one",
    "no-queue-overuse": "it ignores queues, and so their capabilities",
    "guarantee-kept": "it ignores queues, and so their guarantees",
}
_SWITCHES = tuple(asdict(Edl()))


def max_load_in(policy: Place) -> Place | None:
    """It may stand at the top or among the switches. Either replaces what a base says in either."""
    places = [each for each in (policy.at("switches", "max_load"), policy.at("max_load")) if each.value is not None]
    if len(places) > 1:
        raise places[1].error(f"{quoted(places[1].value)} is given here, and another under `switches`; keep one")
    return places[0] if places else None


def read_edl(switches: Sequence[Place], max_load: Place | None) -> Edl:
    """Of the `switches`, a later mapping prevails."""
    edl = Edl()
    for place in switches:
        edl = replace(edl, **parsed(place, fields.by_key(_switch)))
    return replace(edl, max_load=parsed(max_load, _load) if max_load else Edl.max_load)


def _switch(name: str, written: Any) -> bool | float:
    if name not in _SWITCHES:
        raise ValueError(f"there is no switch {quoted(name)}; {suggestion(name, _SWITCHES)}")
    return _load(written) if name == "max_load" else boolean(written)


def _load(written: Any) -> float:
    text = fields.text(written)
    load = units.parse_number(text)
    if not 0 < load <= 1 or not float(load):
        raise ValueError(f"{quoted(text)} is out of range; write a share of the cluster above 0 and up to 1, like 0.9")
    return float(load)
