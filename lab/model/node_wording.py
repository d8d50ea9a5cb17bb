"""A pod's rules for nodes, and what keeps it off them, in words."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lab.model.errors import quoted
from lab.model.kueue.objects import Flavor
from lab.model.node_matching import Constraint, Mask, NodeIndex, tolerations_of
from lab.model.taints import UNSCHEDULABLE, taints_in, untolerated
from lab.model.units import counted

_MOST_CAUSES = 3
_SIGNS = {"In": "in", "NotIn": "notin", "Gt": ">", "Lt": "<"}


def affinity_text(pod: Constraint) -> str:
    """The required terms, in the notation of `kubectl --selector`."""
    terms = ([*term.get("matchExpressions", ()), *term.get("matchFields", ())] for term in pod.required_terms)
    return " or ".join(", ".join(map(_requirement_text, each)) or "an empty term" for each in terms)


def _requirement_text(requirement: Mapping[str, Any]) -> str:
    key, operator, values = requirement["key"], requirement["operator"], ",".join(requirement.get("values", ()))
    if operator not in _SIGNS:
        return key if operator == "Exists" else f"!{key}"
    return f"{key} {_SIGNS[operator]} " + (f"({values})" if operator.endswith("In") else values)


def wishes_text(pod: Constraint) -> str:
    """All that the pod selects nodes by. It is empty if any node will do."""
    wishes = [f"{key}={value}" for key, value in json.loads(pod.node_selector or "{}").items()]
    wishes += [f"a GPU model of {pod.gpu_models}"] if pod.gpu_models else []
    wishes += [f"the name {quoted(pod.node_name)}"] if pod.node_name else []
    return ", ".join(wishes + ([affinity_text(pod)] if pod.node_affinity else []))


def state_text(node: Mapping[str, Any]) -> str:
    """What follows a node's name, to say how a change has left it."""
    states = ["not ready"] * (not node["ready"]) + ["cordoned"] * node["unschedulable"]
    states += [f"tainted with {each}" for each in taints_in(node["taints"])]
    return f"is {' and '.join(states)}" if states else "is changed, and takes pods"


def why_closed(nodes: NodeIndex, among: Mask, pod: Constraint, flavors: Sequence[Flavor] = ()) -> str:
    """What keeps the pod off some of these nodes, whatever it selects. It is empty if nothing does."""
    return "; ".join(cause for cause, _ in _closing(nodes, among, pod, flavors).most_common(_MOST_CAUSES))


def closed_counts(nodes: NodeIndex, among: Mask, pod: Constraint, flavors: Sequence[Flavor] = ()) -> list[str]:
    """The same causes, each with its number of nodes."""
    causes = _closing(nodes, among, pod, flavors).most_common(_MOST_CAUSES)
    return [f"{counted(count, 'node')} ({cause})" for cause, count in causes]


def _closing(nodes: NodeIndex, among: Mask, pod: Constraint, flavors: Sequence[Flavor]) -> Counter[str]:
    ready = among.copy()
    ready[list(nodes.unready)] = False
    causes = Counter({"not ready": int(np.count_nonzero(among & ~ready))})
    for taints, positions in nodes.taints.items():
        for taint in untolerated(taints, tolerations_of(pod, flavors), *pod.repelling_effects)[:1]:
            cause = "cordoned" if taint.key == UNSCHEDULABLE else f"the taint {quoted(taint)} is not tolerated"
            causes[cause] += int(np.count_nonzero(ready[positions]))
    return +causes
