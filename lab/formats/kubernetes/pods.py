"""A pod's template: what it asks for, and where it may run."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from lab.formats.kubernetes.inventory import Pod
from lab.formats.kubernetes.manifests import Metadata
from lab.formats.kubernetes.node_rules import read_node_rules
from lab.formats.kubernetes.sections import Omission, Section, amounts, boolean, labels, parsed, whole
from lab.model import limits
from lab.model.errors import quoted
from lab.model.units import format_amount

GANG_SCHEDULERS = ("volcano", "kube-batch")
QUEUE_TAG = "scheduling.volcano.sh/queue-name"

_MOST_KNOWN = 20_000
_HARMLESS_IN_POD = frozenset(
    (
        *("restartPolicy", "imagePullSecrets", "serviceAccount", "serviceAccountName", "automountServiceAccountToken"),
        *("dnsPolicy", "dnsConfig", "hostAliases", "hostname", "hostnameOverride", "subdomain", "setHostnameAsFQDN"),
        *("securityContext", "hostIPC", "hostPID", "hostUsers", "shareProcessNamespace", "enableServiceLinks"),
        *("readinessGates", "ephemeralContainers", "os"),
    )
)
_USUAL_IN_POD = {"terminationGracePeriodSeconds": "30", "preemptionPolicy": "PreemptLowerPriority", "priority": "0"}
_HARMLESS_IN_CONTAINER = (
    *("name", "image", "imagePullPolicy", "command", "args", "workingDir", "env", "envFrom", "securityContext"),
    *("volumeMounts", "volumeDevices", "livenessProbe", "readinessProbe", "startupProbe", "lifecycle", "resizePolicy"),
    *("terminationMessagePath", "terminationMessagePolicy", "stdin", "stdinOnce", "tty"),
    *("restartPolicy", "restartPolicyRules"),
)
_ON_ANY_NODE = {"name", "emptyDir", "configMap", "secret", "projected", "downwardAPI", "hostPath", "nfs", "image"}
_UNREAD_IN_CONTAINER = frozenset(_HARMLESS_IN_CONTAINER) - {"restartPolicy"}


class _Spec(NamedTuple):
    requests: dict[str, int]
    node_selector: dict[str, str]
    priority_class: str | None
    scheduler: str | None
    node_rules: str | None
    omissions: list[Omission]


_known_specs: dict[str, _Spec] = {}
"""The pods of a dump are many, and differ in little that bears on scheduling."""


def read_pod(template: Section, metadata: Metadata | None = None, read_elsewhere: Sequence[str] = ()) -> Pod:
    """Reads a pod template. The other arguments are for a bare Pod, which is its own template."""
    metadata, section = metadata or Metadata(template), template.section("spec")
    harmless = _HARMLESS_IN_POD.union(read_elsewhere) if read_elsewhere else _HARMLESS_IN_POD
    if (spec := _known_specs.get(key := _essence(section.written, harmless))) is None:
        if len(_known_specs) > _MOST_KNOWN:
            _known_specs.clear()
        spec = _read_spec(Section(section.place, []), harmless)
        if not any(each.where for each in spec.omissions):  # the next pod stands elsewhere
            _known_specs[key] = spec
    pod = Pod(
        requests=spec.requests,
        node_selector=spec.node_selector,
        priority_class=spec.priority_class,
        preemptible=preemptible(metadata),
        scheduler=spec.scheduler,
        group=metadata.tag_text("scheduling.k8s.io/group-name", "scheduling.volcano.sh/group-name"),
        queue=metadata.tag_text(QUEUE_TAG),
        node_rules=spec.node_rules,
    )
    template.omissions += spec.omissions
    metadata.omit_unread_tags()
    template.omit_unread("template", ["metadata", "status"])
    return pod


def _essence(spec: dict[str, Any], harmless: frozenset[str]) -> str:
    """A cache key for a pod spec: every part of it that affects what is read."""
    kept = {key: value for key, value in spec.items() if key not in harmless}
    for key in ("containers", "initContainers"):
        if isinstance(kept.get(key), list):
            kept[key] = [
                {name: each[name] for name in each if name not in _UNREAD_IN_CONTAINER}
                if isinstance(each, dict)
                else each
                for each in kept[key]
            ]
    kept["volumes"] = _has_bound_volumes(kept)
    return repr(kept)


def _read_spec(spec: Section, harmless: frozenset[str]) -> _Spec:
    requests, selector = _requests(spec), spec.get("nodeSelector", labels) or {}
    names = spec.text("priorityClassName"), spec.text("schedulerName")
    read = _Spec(requests, selector, *names, read_node_rules(spec), spec.omissions)
    spec.omit_unread("pod", harmless if _has_bound_volumes(spec.written) else {*harmless, "volumes"}, _USUAL_IN_POD)
    return read


def _has_bound_volumes(spec: dict[str, Any]) -> bool:
    """Storage may tie a pod to a zone or a node."""
    volumes = spec.get("volumes") or []
    return not (isinstance(volumes, list) and all(isinstance(v, dict) and v.keys() <= _ON_ANY_NODE for v in volumes))


def preemptible(metadata: Metadata) -> bool | None:
    place = metadata.tag("volcano.sh/preemptable")
    return None if place is None else parsed(place, boolean)


def _requests(spec: Section) -> dict[str, int]:
    """A pod's requests. Containers and sidecars run together; other init containers run first, one at a time."""
    on_host = bool(spec.get("hostNetwork", boolean))
    together, alone = Counter[str](), Counter[str]()
    for container in spec.sections("containers", at_least_one=True):
        together += _container(container, on_host)
    for container in spec.sections("initContainers"):
        if container.text("restartPolicy") == "Always":
            together += _container(container, on_host)
        else:
            alone |= _container(container, on_host)
            spec.omit("pod field 'initContainers'", "; their requests count, and their running time does not")
    requests = Counter(_with_pod_level(together | alone, spec)) + Counter(spec.get("overhead", amounts))
    for resource in (resource for resource, amount in requests.items() if amount > limits.AMOUNT):
        most = format_amount(limits.AMOUNT, resource)
        raise spec.place.at("containers").error(
            f"together these ask for more {quoted(resource)} than the limit of {most}; ask for less"
        )
    return dict(requests)


def _with_pod_level(of_containers: Counter[str], spec: Section) -> dict[str, int]:
    """Applies pod-level resources. A request wins; a limit counts only for what no container asks for."""
    resources = spec.section("resources")
    asked = (resources.get("limits", amounts) or {}) | dict(of_containers) | (resources.get("requests", amounts) or {})
    resources.omit_unread("resources")
    return asked


def _container(container: Section, on_host: bool) -> Counter[str]:
    asked = asked_by(container)
    for port in container.sections("ports"):
        if port.get("hostPort", whole(0, 65_535)) or on_host:
            container.omit("container field 'hostPort'")
    container.omit_unread("container", _HARMLESS_IN_CONTAINER)
    return Counter(asked)


def asked_by(container: Section) -> dict[str, int]:
    """A limit stands in for a missing request."""
    resources = container.section("resources")
    asked = (resources.get("limits", amounts) or {}) | (resources.get("requests", amounts) or {})
    resources.omit_unread("resources")
    return asked
