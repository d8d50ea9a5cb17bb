"""The keys that a policy has for Volcano, and the names that its configuration may use.

The schema allows what the lab passes over with a warning.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from lab.formats import fields, json_schema
from lab.formats.fields import optional, read_later
from lab.formats.kubernetes.controllers import VOLCANO_RELEASES
from lab.model import units
from lab.model.errors import quoted
from lab.schedulers.settings import describe_switch
from lab.schedulers.volcano.conf import ACTIONS, PLUGINS
from lab.schedulers.volcano.versions import SWITCHES, VERSIONS, Switch

LEFT_OUT_ACTIONS = ("shuffle", "gangpreempt", "gangreclaim", "elect", "reserve")
LEFT_OUT_PLUGINS = (
    *("cdp", "deviceshare", "extender", "network-topology-aware", "numa-aware", "pdb", "rescheduling"),
    *("resource-strategy-fit", "task-topology", "tdm", "usage", "reservation"),
)
FLAGS = (
    *("enableJobOrder", "enableQueueOrder", "enableTaskOrder", "enableJobReady", "enabledAllocatable"),
    *("enablePreemptive", "enabledOverused", "enablePredicate", "enableNodeOrder", "enableJobEnqueued"),
    *("enableJobPipelined", "enableJobStarving", "enablePreemptable", "enableReclaimable", "enableHierarchy"),
)
LEFT_OUT_FLAGS = (
    *("enableNamespaceOrder", "enableBestNode", "enableTargetJob", "enableReservedNodes", "enabledVictim"),
    *("EnabledClusterOrder", "enabledHyperNodeOrder", "enabledSubJobReady", "enabledSubJobPipelined"),
    *("enabledSubJobOrder", "enabledHyperNodeGradient"),
)
_SCORES = (
    *("leastrequested", "mostrequested", "balancedresource", "nodeaffinity", "tainttoleration"),
    *("podaffinity", "podtopologyspread"),
    "imagelocality",  # all nodes score alike
)


def _go_duration(text: str) -> str:
    if not re.fullmatch(r"([0-9.]+(ms|[smh]))+", text):
        raise ValueError(f"{quoted(text)} is not a duration that Volcano reads; write one like 90s or 1h30m")
    units.parse_time(text)
    return text


parse_weight = partial(units.parse_whole, least=-(10**6), most=10**6)
parse_factor = partial(units.parse_between, least=-(10**6), most=10**6)
ARGUMENTS: dict[str, dict[str, Callable[[str], Any]]] = {
    "enqueue": {"overcommit-factor": parse_factor},
    "overcommit": {"overcommit-factor": parse_factor},
    "capacity": {"ancestorReclaimLevel": partial(units.parse_whole, least=0, most=10**6)},
    "sla": {"sla-waiting-time": _go_duration},
    "predicates": {
        f"predicate.{name}Enable": units.parse_boolean
        for name in ("NodeAffinity", "TaintToleration", "NodePorts", "PodAffinity")
    },
    "nodegroup": dict.fromkeys(("strict", "enablePreferredOrder"), units.parse_boolean),
    "nodeorder": {f"{score}.weight": parse_weight for score in _SCORES},
    "binpack": {
        "binpack.weight": parse_weight,
        "binpack.cpu": parse_weight,
        "binpack.memory": parse_weight,
        "binpack.resources": str,
    },
}


def _version_schema() -> json_schema.Schema:
    numbered = [version for version in (*VERSIONS, *VOLCANO_RELEASES) if version[0].isdigit()]
    prefixed = (prefix + version for prefix in ("v", "volcano-") for version in numbered)
    floats = (float(version) for version in numbered if version.count(".") == 1)
    return json_schema.one_of(dict.fromkeys([*VERSIONS, *numbered, *prefixed, *floats]).keys())


def _switch_schema(switch: Switch) -> tuple[str, json_schema.Schema]:
    truths = [truth for word, truth in (("yes", True), ("no", False)) if word in switch.words]
    numbers = [int(word) for word in switch.words if word.isdigit()]
    return describe_switch(switch.words), json_schema.one_of([*switch.words, *truths, *numbers])


def _entries_schema(what: str, names: tuple[str, ...], **flags: tuple[str, json_schema.Schema]) -> json_schema.Schema:
    """Volcano has many more arguments than are modelled, so any other is let through."""
    known = {key: {"description": f"Of {name}."} | json_schema.TEXT for name, keys in ARGUMENTS.items() for key in keys}
    arguments = ("Its arguments, as Volcano takes them.", {"type": "object", "properties": known})
    entry = json_schema.mapping({"name": (what, json_schema.one_of(names)), "arguments": arguments, **flags})
    return json_schema.list_of(entry | {"required": ["name"]})


_ALL_ACTIONS = (*ACTIONS, *LEFT_OUT_ACTIONS)
_ACTION = rf"\s*({'|'.join(_ALL_ACTIONS)})\s*"
_ACTIONS = json_schema.either(
    {"type": "string", "pattern": f"^{_ACTION}(,{_ACTION})*$"}, json_schema.list_of(json_schema.one_of(_ALL_ACTIONS))
)
_SWITCHES = json_schema.mapping({name: _switch_schema(switch) for name, switch in SWITCHES.items()})
_PLUGINS = _entries_schema(
    "The plugin.",
    (*PLUGINS, *LEFT_OUT_PLUGINS),
    **dict.fromkeys(FLAGS, ("Switches this part of the plugin on or off.", json_schema.BOOLEAN)),
    **dict.fromkeys(LEFT_OUT_FLAGS, ("The lab does not model this.", json_schema.BOOLEAN)),
)


class Tier(fields.Entry):
    plugins: Annotated[Any, read_later(_PLUGINS)] | None = optional("The plugins of this tier.")


class VolcanoKeys(fields.Entry):
    version: Annotated[Any, read_later(_version_schema())] | None = optional("The version to model.")
    switches: Annotated[Any, read_later(_SWITCHES)] | None = optional(
        "Single behaviours of other versions. They add to those of the policy that is extended."
    )
    actions: Annotated[Any, read_later(_ACTIONS)] | None = optional(
        "The actions of a cycle, like `enqueue, allocate, backfill`."
    )
    tiers: list[Tier] | None = optional("The plugins, tier by tier.")
    configurations: Annotated[Any, read_later(_entries_schema("The action.", _ALL_ACTIONS))] | None = optional(
        "Arguments for actions."
    )
    metrics: fields.KubernetesObject | None = optional("Its source of metrics, which the lab does not model.")
