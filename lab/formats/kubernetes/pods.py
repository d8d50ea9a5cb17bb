"""A pod's template: what it asks for, its priority, and where it may run."""

from collections.abc import Sequence
from typing import Any

from lab.formats.entries import pairs_as_text
from lab.formats.kubernetes.inventory import Job, Places, Pod
from lab.formats.kubernetes.manifests import KUEUE_CLASS, KUEUE_QUEUE, MIN_MEMBER, VOLCANO_QUEUE, Metadata
from lab.formats.kubernetes.pod_rules import read_pod_rules
from lab.formats.kubernetes.sections import Omission, Section, amounts, choice, duration, labels
from lab.formats.node_rules import PREFERRED_TERMS, REQUIRED_TERMS, TOLERATIONS
from lab.formats.raw_trace import WORKLOAD_CLASS, PriorityClass, PriorityClasses
from lab.model import limits
from lab.model.containers import INIT, MAIN, OVERHEAD, POD, SIDECAR, Container, pod_resources
from lab.model.errors import nearest, quoted
from lab.model.node_matching import Constraint
from lab.model.units import format_amount


def read_constraint(pod: Section, affinity: Section, is_template: bool) -> Constraint:
    """The `nodeName` of a Pod that is no template is where it was bound, and not what it asked for."""
    of_nodes = affinity.section("nodeAffinity")
    required = of_nodes.section("requiredDuringSchedulingIgnoredDuringExecution")
    terms = required.get("nodeSelectorTerms", REQUIRED_TERMS.parse)
    if required.written and not terms:
        raise required.place.at("nodeSelectorTerms").error("this is required; list at least one term")
    constraint = Constraint(
        node_selector=pairs_as_text(dict(sorted((pod.get("nodeSelector", labels) or {}).items()))),
        tolerations=pod.get("tolerations", TOLERATIONS.parse) or None,
        node_affinity=terms,
        preferred_node_affinity=of_nodes.get("preferredDuringSchedulingIgnoredDuringExecution", PREFERRED_TERMS.parse)
        or None,
        node_name=pod.text("nodeName") if is_template else None,
    )
    for section in (of_nodes, required):
        section.omit_unread("affinity")
    return constraint


_BUILT_IN = {
    "system-cluster-critical": PriorityClass(2_000_000_000),
    "system-node-critical": PriorityClass(2_000_001_000),
}


def priority_of(job: Job, given: PriorityClasses) -> tuple[int, list[Omission]]:
    """A job's priority. As in Volcano, a job gets the default if it names no class or an unknown one."""
    classes = {**_BUILT_IN, **given}
    if job.priority is not None:
        return job.priority, []
    if (name := job.priority_class or "").startswith(WORKLOAD_CLASS):
        return (classes[name].value, []) if name in classes else (0, [_unknown_to_kueue(name, classes)])
    defaults = (each for each in classes.values() if each.is_default)
    own = classes.get(job.priority_class or "") or min(defaults, key=lambda each: each.value, default=PriorityClass(0))
    names = dict.fromkeys(filter(None, (job.priority_class, *(task.pod.priority_class for task in job.tasks))))
    used = [own, *(classes[name] for name in names if name in classes)]
    omissions = [_unknown(name, classes) for name in names if name not in classes]
    if any(each.value != own.value for each in used):
        omissions.append(Omission("a priority per task", "; pods have the priority of their job"))
    if job.manifest.namespace == "kube-system" or not names.keys().isdisjoint(_BUILT_IN):
        omissions.append(Omission("the protection of system pods from eviction"))
    return own.value, omissions


def _unknown(name: str, classes: PriorityClasses) -> Omission:
    like = nearest(name, (each for each in classes if not each.startswith(WORKLOAD_CLASS)))
    fix = f"did you mean {quoted(like)}?" if like else "give it with --cluster"
    return Omission(f"priorityClassName {quoted(name)}", f"; there is no such PriorityClass; {fix}", part_of=name)


def _unknown_to_kueue(key: str, classes: PriorityClasses) -> Omission:
    name = key.removeprefix(WORKLOAD_CLASS)
    like = nearest(name, (each.removeprefix(WORKLOAD_CLASS) for each in classes if each.startswith(WORKLOAD_CLASS)))
    fix = f"did you mean {quoted(like)}?" if like else "give it with --cluster"
    return Omission(f"priority class {quoted(name)}", f"; there is no such WorkloadPriorityClass; {fix}", part_of=key)


GANG_SCHEDULERS = ("volcano", "kube-batch")
PREEMPTABLE = "volcano.sh/preemptable"
_GROUP, _OTHER_GROUP = "scheduling.k8s.io/group-name", "scheduling.volcano.sh/group-name"

_MOST_KNOWN = 20_000
HARMLESS_IN_POD = frozenset(
    (
        *("restartPolicy", "imagePullSecrets", "serviceAccount", "serviceAccountName", "automountServiceAccountToken"),
        *("dnsPolicy", "dnsConfig", "hostAliases", "hostname", "hostnameOverride", "subdomain", "setHostnameAsFQDN"),
        *("securityContext", "hostIPC", "hostPID", "hostUsers", "shareProcessNamespace", "enableServiceLinks"),
        *("readinessGates", "ephemeralContainers", "os"),
    )
)
_USUAL_IN_POD = {"priority": "0"}
_HARMLESS_IN_CONTAINER = (
    *("name", "image", "imagePullPolicy", "command", "args", "workingDir", "env", "envFrom", "securityContext"),
    *("volumeMounts", "volumeDevices", "livenessProbe", "readinessProbe", "startupProbe", "lifecycle", "resizePolicy"),
    *("terminationMessagePath", "terminationMessagePolicy", "stdin", "stdinOnce", "tty"),
    *("restartPolicy", "restartPolicyRules", "ports"),
)
ON_ANY_NODE = {"name", "emptyDir", "configMap", "secret", "projected", "downwardAPI", "hostPath", "nfs", "image"}
UNREAD_IN_CONTAINER = frozenset(_HARMLESS_IN_CONTAINER) - {"restartPolicy", "ports"}


_known_specs: dict[str, tuple[Pod, list[Omission]]] = {}
"""The pods of a dump are many, and differ in little that bears on scheduling."""


def read_pod(template: Section, metadata: Metadata | None = None, read_elsewhere: Sequence[str] = ()) -> Pod:
    """Reads a pod template. The other arguments are for a bare Pod, which is its own template."""
    metadata, section = metadata or Metadata(template), template.section("spec")
    harmless = HARMLESS_IN_POD.union(read_elsewhere) if read_elsewhere else HARMLESS_IN_POD
    if (known := _known_specs.get(key := _essence(section.written, harmless))) is None:
        if len(_known_specs) > _MOST_KNOWN:
            _known_specs.clear()
        omissions: list[Omission] = []
        known = _read_spec(Section(section.place, omissions), harmless), omissions
        if not any(each.where for each in omissions):  # the next pod stands elsewhere
            _known_specs[key] = known
    spec, omissions = known
    group = metadata.annotation(_GROUP)
    misplaced = None if group else metadata.tag_text(_GROUP, _OTHER_GROUP)
    metadata.ignore(_OTHER_GROUP, f"; Volcano reads the annotation {_GROUP}", unless=group)
    metadata.ignore(MIN_MEMBER, "; Volcano reads it from the object that owns the pods")
    pod = Pod(
        requests=spec.requests,
        containers=spec.containers,
        claims=spec.claims,
        local_queue=metadata.label(KUEUE_QUEUE),
        workload_class=metadata.label(KUEUE_CLASS),
        max_execution_time=metadata.time_limit(),
        is_annotated_preemptible=PREEMPTABLE in metadata.annotations,
        constraint=spec.constraint,
        rules=spec.rules,
        labels=metadata.labels,
        priority_class=spec.priority_class,
        preemptible=preemptible(metadata),
        preempts=spec.preempts,
        grace=spec.grace,
        scheduler=spec.scheduler,
        group=group,
        ignored_group=misplaced,
        queue=metadata.annotation(VOLCANO_QUEUE),
    )
    template.omissions += omissions
    metadata.omit_unread_tags()
    template.omit_unread("template", ["metadata", "status"])
    return pod


def task_places(task: Section, replicas: str, least: str) -> Places:
    """Where a task's columns are written, given the keys of its two counts."""
    containers = ["template", "spec", "containers"]
    return task.places({"task": ["name"], "replicas": [replicas], "task_min_replicas": [least], "resource": containers})


def _essence(spec: dict[str, Any], harmless: frozenset[str]) -> str:
    """A cache key for a pod spec: every part of it that affects what is read."""
    kept = {key: value for key, value in spec.items() if key not in harmless}
    for key in ("containers", "initContainers"):
        if isinstance(kept.get(key), list):
            kept[key] = [
                {name: each[name] for name in each if name not in UNREAD_IN_CONTAINER}
                if isinstance(each, dict)
                else each
                for each in kept[key]
            ]
    kept["volumes"] = _has_bound_volumes(kept)
    return repr(kept)


def _read_spec(spec: Section, harmless: frozenset[str]) -> Pod:
    """The pod without what its metadata says."""
    containers, affinity = _containers(spec), spec.section("affinity")
    constraint = read_constraint(spec, affinity, "nodeName" not in harmless)
    priority_class, scheduler = spec.text("priorityClassName"), spec.text("schedulerName")
    pod = Pod(_requests(spec, containers), constraint, priority_class, containers=containers, scheduler=scheduler)
    pod.preempts, pod.claims = preemption_policy(spec), _claims(spec)
    pod.grace = spec.get("terminationGracePeriodSeconds", duration)
    if spec.text("priorityClass"):  # a common slip, which Volcano's own examples make
        hint = "; a pod has no such field; did you mean 'priorityClassName'?"
        spec.note_no_effect("the pod field 'priorityClass'", hint, ("priorityClass",))
    pod.rules = read_pod_rules(spec, affinity)
    affinity.omit_unread("affinity")
    spec.omit_unread("pod", harmless if _has_bound_volumes(spec.written) else {*harmless, "volumes"}, _USUAL_IN_POD)
    return pod


def _claims(spec: Section) -> list[str]:
    names = [each.text("resourceClaimTemplateName") for each in spec.sections("resourceClaims")]
    if None in names:
        spec.omit("a ResourceClaim that pods share")
    return list(filter(None, names))


def _has_bound_volumes(spec: dict[str, Any]) -> bool:
    """Storage may tie a pod to a zone or a node."""
    volumes = spec.get("volumes") or []
    return not (isinstance(volumes, list) and all(isinstance(v, dict) and v.keys() <= ON_ANY_NODE for v in volumes))


def preemption_policy(owner: Section) -> bool:
    """Whether a pod or a PriorityClass lets others be evicted for it."""
    parse = choice("PreemptLowerPriority", "Never")
    return not owner.text("preemptionPolicy") or owner.get("preemptionPolicy", parse) != "Never"


def preemptible(metadata: Metadata) -> bool | None:
    """Volcano takes anything but Go's six spellings of true for false."""
    metadata.tag(PREEMPTABLE)
    written = metadata.annotations.get(PREEMPTABLE, metadata.labels.get(PREEMPTABLE))
    return None if written is None else written in ("1", "t", "T", "true", "True", "TRUE")


def _containers(spec: Section) -> list[Container]:
    """The time that init containers take is part of a job's duration, since their pod holds its room meanwhile."""
    containers = [_container(each, MAIN) for each in spec.sections("containers", at_least_one=True)]
    for each in spec.sections("initContainers"):
        containers.append(_container(each, SIDECAR if each.text("restartPolicy") == "Always" else INIT))
    of_the_pod = (read_resources(spec, POD), Container(OVERHEAD, spec.get("overhead", amounts) or {}))
    return containers + [each for each in of_the_pod if each.requests or each.limits]


def _requests(spec: Section, containers: Sequence[Container]) -> dict[str, int]:
    requests = pod_resources(containers).requests
    for resource in (resource for resource, amount in requests.items() if amount > limits.AMOUNT):
        most = format_amount(limits.AMOUNT, resource)
        raise spec.place.at("containers").error(
            f"together these ask for more {quoted(resource)} than the limit of {most}; ask for less"
        )
    return requests


def _container(container: Section, role: str) -> Container:
    asked = read_resources(container, role)
    container.omit_unread("container", _HARMLESS_IN_CONTAINER)
    return asked


def read_resources(owner: Section, role: str, key: str = "resources") -> Container:
    resources = owner.section(key)
    most, requests = (resources.get(each, amounts) or {} for each in ("limits", "requests"))
    resources.omit_unread("resources", ["claims"])  # the pod holds its devices, whichever container uses them
    return Container(role, requests, most)
