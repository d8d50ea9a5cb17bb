"""EDL's switches, and how a policy sets them. The defaults are those of its last upstream version."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any

from lab.formats import fields, json_schema
from lab.formats.documents import Place
from lab.formats.fields import optional
from lab.formats.kubernetes.sections import boolean, parsed
from lab.model import units
from lab.model.errors import quoted, suggestion
from lab.model.policy import Policy, SchedulerConfig, Traits
from lab.schedulers.settings import Given, Settings, describe_switch

VERSIONS = ("edl-2017-10", "edl", "edl-fixed")


@dataclass(frozen=True)
class Edl(SchedulerConfig):
    floor: bool = True
    one_way_sweeps: bool = True
    """It implies `floor`."""
    max_load: float = 0.97
    """The part of the cluster's CPUs and GPUs to stay within."""
    node_check: bool = True
    pending_unlocks: bool = True
    stays_within: bool = False
    """This and the next are the lab's own."""
    makes_way: bool = False

    traits = Traits(
        admits=False,
        uses_placement=True,
        uses_quota_objects=False,
        pools_nodes=False,
        repeats_record=False,
        keeps_guarantees=True,
        shares_by_weight=False,
        runs_undeclared_queues=False,
        rotates_namespaces=False,
        autoscales=True,
        reported_state=("replica-bounds", "accounting-agrees"),
        job_class_keys=(),
    )

    def as_written(self) -> dict[str, Any]:
        switches = asdict(self)
        return {"max_load": switches.pop("max_load"), "switches": switches}

    def describe(self) -> dict[str, Any]:
        """The switches in which it differs from the last upstream version."""
        own, upstream = asdict(self), asdict(Edl())
        changed = {
            name: {"value": own[name], "in_edl": usual} for name, usual in upstream.items() if own[name] != usual
        }
        return {"compared_with": "edl", "changed_switches": changed, "warnings": self.overruled}

    @property
    def switches(self) -> dict[str, str]:
        words = {name: "on" if value else "off" for name, value in asdict(self).items() if name in WORDS}
        return words | {"max_load": str(self.max_load)}

    def with_flips(self, flips: Mapping[str, str]) -> "Edl":
        values: dict[str, Any] = {name: _switch(name, value) for name, value in flips.items()}
        return replace(self, **values)

    @property
    def overruled(self) -> list[str]:
        if self.one_way_sweeps and not self.floor:
            return ["`floor: off` has no effect while `one_way_sweeps` is on; switch that off too"]
        return []


WORDS = {
    "floor": {
        "off": "overload takes trainers from a job whether or not it has any left",
        "on": "overload never takes a job below its minimum",
    },
    "one_way_sweeps": {
        "off": "both sweeps add and remove trainers",
        "on": "the up sweep ignores overload, and the down sweep never adds",
    },
    "node_check": {
        "off": "a step up needs room only in the cluster's sums",
        "on": "a step up needs a node with room",
    },
    "pending_unlocks": {
        "off": "a job with a pending trainer is never planned",
        "on": "while some job has no running trainer, every job is planned",
    },
    "stays_within": {
        "off": "GPUs are filled to the total, and emptied to `max_load`",
        "on": "no step up leaves the cluster over `max_load`",
    },
    "makes_way": {
        "off": "jobs shrink only while the cluster's sums are over",
        "on": "while a job is short of its minimum, none grows, and surplus trainers go one by one",
    },
}


UNPROMISED = {
    "gang-atomic": "Kubernetes places its pods one by one",
    "no-queue-overuse": "it ignores queues, and so their capabilities",
    "guarantee-kept": "it ignores queues, and so their guarantees",
}
_SWITCHES = tuple(asdict(Edl()))


def _max_load_in(policy: Place) -> dict[str, Place]:
    """It may stand at the top or among the switches. Either replaces what a base says in either."""
    places = [each for each in (policy.at("switches", "max_load"), policy.at("max_load")) if each.value is not None]
    if len(places) > 1:
        raise places[1].error(f"{quoted(places[1].value)} is given here, and another under `switches`; keep one")
    return {"max_load": places[0]} if places else {}


def read_edl(given: Given) -> Edl:
    edl = Edl()
    for place in given.switches:
        edl = replace(edl, **parsed(place, fields.by_key(_switch)))
    return replace(edl, max_load=given.parsed(EdlKeys).get("max_load", Edl.max_load))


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


def meaning(switch: str, value: str) -> str:
    return f"the autoscaler stays within {value} of the cluster" if switch == "max_load" else WORDS[switch][value]


def later_versions(policy: Policy, read_bundled: Callable[[str], Policy]) -> list[Policy]:
    """Those after the version that shares the most switches with the policy."""
    versions, own = list(map(read_bundled, VERSIONS)), Edl.of(policy).switches
    nearest = max(versions, key=lambda each: len(Edl.of(each).switches.items() & own.items()))
    return [replace(policy, name=each.name, config=each.config) for each in versions[versions.index(nearest) + 1 :]]


_MAX_LOAD = "The share of the cluster's CPUs and GPUs to stay within."
_SHARE = json_schema.number(0, 1) | {"exclusiveMinimum": 0}
_SWITCHES_SCHEMA = json_schema.mapping(
    {name: (describe_switch(words), json_schema.BOOLEAN) for name, words in WORDS.items()}
    | {"max_load": (_MAX_LOAD, _SHARE)}
)


class EdlKeys(fields.Entry):
    max_load: Annotated[float, fields.parser(_load, _SHARE)] | None = optional(_MAX_LOAD)
    switches: Annotated[Any, fields.read_later(_SWITCHES_SCHEMA)] | None = optional(
        "Single rules of the autoscaler. They add to those of the policy that is extended."
    )


SETTINGS = Settings(
    title="EDL",
    keys=EdlKeys,
    find_keys=_max_load_in,
    read_config=read_edl,
    defaults=lambda _: {"placement": "spread", "waive": UNPROMISED},
)
