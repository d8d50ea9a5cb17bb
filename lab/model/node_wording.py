"""A pod's rules for nodes, and what keeps it off them, in words."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from lab.model.errors import quoted
from lab.model.kueue.objects import Flavor
from lab.model.node_matching import Constraint, Mask, NodeIndex, selects, tolerations_of, with_labels
from lab.model.taints import UNSCHEDULABLE, taints_in, untolerated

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
    """Like `is cordoned`, for those of the nodes that keep the pod off. It is empty if none does."""
    causes = [cause for cause, _ in _closing(nodes, among.astype(int), pod, flavors).most_common(_MOST_CAUSES)]
    return " or ".join(f"{'has' if each.startswith('the') else 'is'} {each}" for each in causes)


def exclusions(nodes: NodeIndex, counts: NDArray[Any], pod: Constraint, flavors: Sequence[Flavor]) -> list[str]:
    """Phrases like `2 are cordoned`, for nodes that the pod may not use. Each stands for `counts` of them."""
    own = selects(nodes, Constraint(gpu_models=pod.gpu_models, node_selector=pod.node_selector))
    tests = {
        "its selector or GPU models": own,
        f"its nodeName {quoted(pod.node_name)}": selects(nodes, Constraint(node_name=pod.node_name)),
        f"its node affinity, {affinity_text(pod)}": selects(nodes, Constraint(node_affinity=pod.node_affinity)),
    }
    for labels in (dict(each.labels) for each in flavors):
        tests[f"its flavor's {', '.join(map('='.join, labels.items()))}"] = with_labels(nodes, labels)
    phrases = []
    for what, matching in tests.items():
        if count := int(counts[~matching].sum()):
            phrases.append(f"{count:,} {'does' if count == 1 else 'do'} not match {what}")
        counts = counts * matching
    for cause, count in _closing(nodes, counts, pod, flavors).most_common(_MOST_CAUSES):
        verbs = ("has", "have") if cause.startswith("the") else ("is", "are")
        phrases.append(f"{count:,} {verbs[count != 1]} {cause}")
    return phrases


def _closing(nodes: NodeIndex, counts: NDArray[Any], pod: Constraint, flavors: Sequence[Flavor]) -> Counter[str]:
    ready = counts.copy()
    ready[list(nodes.unready)] = 0
    causes = Counter({"not ready": int(counts.sum() - ready.sum())})
    for taints, positions in nodes.taints.items():
        for taint in untolerated(taints, tolerations_of(pod, flavors), *pod.repelling_effects)[:1]:
            cause = "cordoned" if taint.key == UNSCHEDULABLE else f"the untolerated taint {taint}"
            causes[cause] += int(ready[positions].sum())
    return +causes
