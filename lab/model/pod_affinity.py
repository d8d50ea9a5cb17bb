"""The terms of pod affinity and anti-affinity, and the labels by which they choose pods."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lab.model.labels import Requirement, Selector

JOB_LABELS = ("job-name", "batch.kubernetes.io/job-name", "volcano.sh/job-name")
TASK_LABEL = "volcano.sh/task-spec"
"""These hold the names of a pod's job and task, unless `pod_labels` says otherwise."""
TERM_COLUMNS = ("pod_affinity", "pod_anti_affinity")
PREFERENCE_COLUMNS = ("preferred_pod_affinity", "preferred_pod_anti_affinity", "topology_spread")
"""Their terms rule out no node, and only give scores."""
SELECTING_COLUMNS = (*TERM_COLUMNS, *PREFERENCE_COLUMNS)
RULE_COLUMNS = (*TERM_COLUMNS, "host_ports")
OWN_JOB, OWN_TASK = "job", "task"
"""Values of `spread_with`. Any other is a name that the jobs of a namespace can share."""
DEFAULT_SKEWS = {None: 3, "topology.kubernetes.io/zone": 5}
"""The `maxSkew` of Kubernetes' default constraints, by their keys. None stands for the node itself."""
ANY_ADDRESS = "0.0.0.0"


class PodRules(NamedTuple):
    """The cells of a task that say which pods it may run beside."""

    pod_affinity: str | None = None
    pod_anti_affinity: str | None = None
    host_ports: str | None = None
    preferred_pod_affinity: str | None = None
    preferred_pod_anti_affinity: str | None = None
    topology_spread: str | None = None


@dataclass(frozen=True)
class Term:
    """A term of one pod, with its label keys merged into the selector as the API server does it."""

    topology_key: str
    selector: Selector | None
    """None matches no pod."""
    namespaces: tuple[str, ...]
    namespace_selector: Selector | None

    def matches(self, labels: Mapping[str, str], namespace: str, namespace_labels: Mapping[str, str]) -> bool:
        chosen = self.namespace_selector
        is_in_scope = namespace in self.namespaces or (chosen is not None and chosen.matches(namespace_labels))
        return is_in_scope and self.selector is not None and self.selector.matches(labels)

    def requiring(self, requirements: tuple[Requirement, ...]) -> "Term":
        return replace(self, selector=Selector(requirements))

    @property
    def requirements(self) -> tuple[Requirement, ...]:
        return self.selector.requirements if self.selector else ()

    def __str__(self) -> str:
        return f"{'no pod' if self.selector is None else str(self.selector) or 'any pod'} by {self.topology_key}"


@dataclass(frozen=True)
class HostPort:
    port: int
    protocol: str
    address: str

    def conflicts_with(self, other: "HostPort") -> bool:
        shares_address = self.address == other.address or ANY_ADDRESS in (self.address, other.address)
        return (self.port, self.protocol) == (other.port, other.protocol) and shares_address

    def __str__(self) -> str:
        return f"{'' if self.address == ANY_ADDRESS else self.address + ':'}{self.port}/{self.protocol}"


def pod_labels(cell: str | None, job: str | None, task: str | None) -> dict[str, str]:
    labels = dict.fromkeys(JOB_LABELS, job) | {TASK_LABEL: task} | _parsed(cell or "{}")
    return {key: value for key, value in labels.items() if value is not None}


def terms_in(cell: str | None, namespace: str, labels: Mapping[str, str]) -> list[Term]:
    return [_term(each, namespace, labels) for each in _parsed(cell or "[]")]


def weighted_terms_in(cell: str | None, namespace: str, labels: Mapping[str, str]) -> list[tuple[Term, int]]:
    """Preferred terms with their weights, or constraints of spread with their `maxSkew`."""
    return [
        (_term(each.get("podAffinityTerm", each), namespace, labels), each.get("weight") or each["maxSkew"])
        for each in _parsed(cell or "[]")
    ]


def ports_in(cell: str | None) -> list[HostPort]:
    written = _parsed(cell or "[]")
    return [
        HostPort(each["hostPort"], each.get("protocol", "TCP"), each.get("hostIP", ANY_ADDRESS)) for each in written
    ]


def written_terms(cell: str | None) -> list[Any]:
    """Those of any of `SELECTING_COLUMNS`, without their weights."""
    return [each.get("podAffinityTerm", each) for each in _parsed(cell or "[]")]


def selected_keys(cell: str | None) -> set[str]:
    """The keys of the labels that decide what these terms match."""
    keys: set[str] = set()
    for term in written_terms(cell):
        keys.update(each.key for each in _requirements(term.get("labelSelector", {})))
        keys.update(term.get("matchLabelKeys", ()), term.get("mismatchLabelKeys", ()))
    return keys


@functools.lru_cache(4096)
def _parsed(cell: str) -> Any:
    return json.loads(cell)


def _term(written: Mapping[str, Any], namespace: str, labels: Mapping[str, str]) -> Term:
    merged = [
        Requirement(key, operator, (labels[key],))
        for name, operator in (("matchLabelKeys", "In"), ("mismatchLabelKeys", "NotIn"))
        for key in written.get(name, ())
        if key in labels
    ]
    of_pods, of_namespaces = written.get("labelSelector"), written.get("namespaceSelector")
    return Term(
        topology_key=written["topologyKey"],
        selector=None if of_pods is None else Selector(tuple(dict.fromkeys([*_requirements(of_pods), *merged]))),
        namespaces=tuple(written.get("namespaces") or ([namespace] if of_namespaces is None else ())),
        namespace_selector=None if of_namespaces is None else Selector(tuple(_requirements(of_namespaces))),
    )


def _requirements(selector: Mapping[str, Any]) -> list[Requirement]:
    pairs = [Requirement(key, "In", (value,)) for key, value in sorted(selector.get("matchLabels", {}).items())]
    written = selector.get("matchExpressions", ())
    return pairs + [Requirement(each["key"], each["operator"], tuple(each.get("values", ()))) for each in written]
