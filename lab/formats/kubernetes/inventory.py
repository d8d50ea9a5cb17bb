"""What the readers of the kinds find in a set of manifests, before the objects are matched with each other.

Nothing here is changed once it is made. The classes of which a dump has many are not frozen, since that is slow.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lab.formats.documents import Place
from lab.formats.entries import NodeEntry, QueueEntry
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Omission
from lab.formats.raw_trace import WORKLOAD_CLASS, PriorityClass, Row
from lab.model.containers import Container, pod_resources
from lab.model.kueue import table
from lab.model.kueue.objects import CLUSTER_QUEUE, COHORT, LOCAL_QUEUE, Cohort, LocalQueue
from lab.model.node_matching import Constraint
from lab.model.pod_affinity import PodRules

Places = Mapping[str, Place]
"""Where the manifest says what becomes a column, or the columns with a prefix."""
_OF_KUEUE = (
    *("resourceGroups", "cohort", "cohortName", "parentName", "queueingStrategy", "namespaceSelector", "preemption"),
    *("flavorFungibility", "stopPolicy", "fairSharing", "admissionChecks", "admissionChecksStrategy", "admissionScope"),
    *("concurrentAdmissionPolicy", "clusterQueue", "nodeLabels", "nodeTaints", "tolerations", "topologyName"),
)
"""The fields of its specs. Any other may hold anything, so a table keeps only its name."""


@dataclass(frozen=True)
class Node:
    manifest: Manifest
    entry: NodeEntry
    places: Places
    other_pods: str | None = None
    """Its cell of that name."""


@dataclass(frozen=True)
class Queue:
    manifest: Manifest
    entry: QueueEntry
    places: Places


@dataclass(frozen=True)
class Address:
    """What a job's fields and tags say to one scheduler."""

    queue: str | None = None
    local_queue: str | None = None
    priority_class: str | None = None
    min_replicas: int | None = None
    is_pod_by_pod: bool = False
    """Whether each of its pods is a job of its own."""
    max_execution_time: int | None = None


@dataclass(slots=True)
class Pod:
    requests: dict[str, int]
    constraint: Constraint = field(default_factory=Constraint)
    priority_class: str | None = None
    preemptible: bool | None = None
    preempts: bool = True
    grace: int | None = None
    scheduler: str | None = None
    group: str | None = None
    queue: str | None = None
    rules: PodRules = field(default_factory=PodRules)
    labels: Mapping[str, str] = field(default_factory=dict)
    containers: Sequence[Container] = ()
    local_queue: str | None = None
    workload_class: str | None = None
    max_execution_time: int | None = None
    claims: Sequence[str] = ()
    """The names of its ResourceClaimTemplates."""
    ignored_group: str | None = None
    """A PodGroup that it names by a tag that Volcano does not read."""
    is_annotated_preemptible: bool = False
    """Whether `preemptible` comes from an annotation, which prevails over any label."""

    def with_containers(self, containers: Sequence[Container]) -> "Pod":
        return replace(self, requests=pod_resources(containers).requests, containers=containers)


@dataclass(slots=True)
class Task:
    name: str
    replicas: int
    pod: Pod
    places: Places
    min_replicas: int | None = None
    placed: Mapping[str, int] = field(default_factory=dict)
    """In a snapshot, its pods by node."""
    admission: str | None = None
    """Its cell of that name."""
    rules: Row = field(default_factory=dict)
    """Its cells `depends_on`, `partition_size` and `max_retry`."""

    def marked(self, preemptible: bool | None, by_annotation: bool) -> "Task":
        """A Volcano Job hands its annotation and its label down to its pods."""
        if preemptible is None or (self.pod.is_annotated_preemptible and not by_annotation):
            return self
        return replace(self, pod=replace(self.pod, preemptible=preemptible))


@dataclass(slots=True)
class Times:
    """What the cluster recorded, in milliseconds since 1970."""

    submit: int | None = None
    start: int | None = None
    end: int | None = None
    never_started: bool = False
    """And it is not waiting to, either."""
    has_vanished: bool = False
    """Whether `end` is only when it was found to be gone."""
    work: int | None = None
    """How long it ran, without the pauses between its runs."""

    @property
    def duration(self) -> int | None:
        if self.work is not None:
            return self.work
        start = self.submit if self.start is None else self.start
        return None if start is None or self.end is None else self.end - start

    @staticmethod
    def spanning(times: Sequence["Times"]) -> "Times":
        """The times that span several, from the earliest submit to the latest end."""
        if len(times) == 1:
            return times[0]
        ends = [each.end for each in times if each.end]
        return Times(
            submit=min((each.submit for each in times if each.submit), default=None),
            start=min((each.start for each in times if each.start), default=None),
            end=max(ends, default=None) if all(each.end or each.never_started for each in times) else None,
            never_started=all(each.never_started for each in times),
        )

    def gone_by(self, time: int) -> "Times":
        """The times of an object that was deleted at `time`."""
        never_started = self.never_started or not (self.start or self.end)
        return replace(self, end=self.end or time, never_started=never_started, has_vanished=not self.end)

    def moved_to(self, submit: int) -> "Times":
        """Shifts the times to the trace's clock. With clock skew, a job may seem to start before its submit."""
        shift = submit - min(filter(None, (self.submit, self.start)), default=0)
        return Times(submit, self.start and self.start + shift, self.end and self.end + shift, work=self.work)


@dataclass(slots=True)
class LivePod:
    manifest: Manifest
    pod: Pod
    times: Times
    node: str | None
    """The one on which it holds room now."""
    group: str | None
    task: str | None
    queue: str | None
    """Volcano's."""
    priority: int | None
    group_size: int | None = None
    """The pods that Kueue expects in its group."""


def is_job_kind(kind: str) -> bool:
    """Whether an owner's kind is a job. It may belong to an operator that the lab does not know."""
    return kind.endswith(("Job", "JobSet", "RayCluster", "RayService", "AppWrapper")) and not kind.endswith("CronJob")


@dataclass(slots=True)
class Job:
    manifest: Manifest
    name: str
    tasks: list[Task]
    places: Places
    omissions: list[Omission]
    times: Times
    min_replicas: int | None = None
    queue: str | None = None
    priority_class: str | None = None
    estimate: int | None = None
    local_queue: str | None = None
    priority: int | None = None
    """It prevails over the class."""
    pods: Sequence[LivePod] = ()
    missing_pods: int = 0
    """Those that its group still lacks, so that Kueue makes no Workload of it."""
    schedule: Callable[[int], Iterator[int]] | None = None
    """For the Job of a CronJob: its times from a given one on."""
    copies: int = 1
    """How many jobs like this one the object makes."""
    is_pod_by_pod: bool = False
    max_execution_time: int | None = None
    is_active: bool = True
    has_service: bool | None = None
    """Whether one Service selects all its pods, if that does not follow from its kind."""
    succeeded: Mapping[str, int] = field(default_factory=dict)
    """By task, the pods that have succeeded and are not replaced."""
    observed: str | None = None
    """Its cell of that name."""
    record: Row = field(default_factory=dict)
    """Its cells `recorded_runs`, `evicted_time` and `unseen_time`."""
    under_kueue: Address | None = None
    """None for a kind that Kueue does not know, or that only Kueue does."""

    def sent_to(self, address: Address) -> "Job":
        has_own_class = (address.priority_class or "").startswith(WORKLOAD_CLASS)
        return replace(self, **vars(address), priority=None if has_own_class else self.priority)

    @property
    def is_of_pods(self) -> bool:
        """Whether its pods are all that is known of it."""
        return self.manifest.kind == "Pod"

    @property
    def is_pod_group(self) -> bool:
        """Whether Kueue runs it as a group of plain pods."""
        if self.manifest.kind in ("StatefulSet", "LeaderWorkerSet"):
            return not (self.under_kueue or self).is_pod_by_pod
        if self.manifest.kind == "Workload":
            return self.manifest.metadata.annotations.get("kueue.x-k8s.io/is-group-workload") == "true"
        return any("kueue.x-k8s.io/pod-group-name" in pod.manifest.metadata.labels for pod in self.pods[:1])


@dataclass(slots=True)
class Workload:
    job: Job
    owner: str | None


@dataclass(frozen=True)
class KueueObject:
    manifest: Manifest
    name: str
    value: table.Object
    stored: Row | None = None
    """What a table keeps of an object that is not Kueue's."""

    @property
    def parent(self) -> str | None:
        if isinstance(self.value, LocalQueue):
            return self.value.cluster_queue
        return self.value.parent if isinstance(self.value, Cohort) else None

    @property
    def queue(self) -> str | None:
        """The queue whose jobs this object affects, if there is exactly one."""
        return {CLUSTER_QUEUE: self.name, LOCAL_QUEUE: self.parent}.get(self.manifest.kind)

    @property
    def part_of(self) -> str:
        """What a `--cluster` file must give to replace it."""
        kind = self.manifest.kind
        return "queues" if kind in (CLUSTER_QUEUE, COHORT) else f"{kind}/{self.name}"

    @property
    def cells(self) -> Row:
        kind = self.manifest.kind
        row = {"kind": kind, "name": self.name, "parent": self.parent, "spec": table.as_text(kind, self.value)}
        return row | {"manifest": json.dumps(self.stored or self._as_written())}

    def _as_written(self) -> Row:
        kind, written = self.manifest.kind, self.manifest.body.written.get("spec") or {}
        names = {"name": self.manifest.name} | ({"namespace": self.manifest.namespace} if "/" in self.name else {})
        spec = {key: value if key in _OF_KUEUE else value and "..." for key, value in written.items()}
        kept: Row = {"apiVersion": self.manifest.version, "kind": kind, "metadata": names, "spec": spec or None}
        if isinstance(self.value, LocalQueue) and self.value.consumed:
            usage = {"consumedResources": dict(self.value.consumed)}
            kept["status"] = {"fairSharing": {"admissionFairSharingStatus": usage}}
        return kept


@dataclass(frozen=True)
class PodGroup:
    manifest: Manifest
    min_member: int
    min_resources: dict[str, int]
    queue: str | None
    priority_class: str | None
    preemptible: bool | None
    owners: list[str]
    """The names of the Jobs that own it."""
    is_completed: bool


@dataclass
class Inventory:
    nodes: list[Node] = field(default_factory=list)
    queues: list[Queue] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    groups: list[PodGroup] = field(default_factory=list)
    workloads: list[Workload] = field(default_factory=list)
    pods: list[LivePod] = field(default_factory=list)
    objects: list[KueueObject] = field(default_factory=list)
    priority_classes: dict[str, PriorityClass] = field(default_factory=dict)
    configurations: list[Manifest] = field(default_factory=list)
    """The objects that configure a scheduler."""
    templates: dict[str, Place] = field(default_factory=dict)
    """The specs of the objects that jobs name, by `template_key`."""
    unknown: list[Manifest] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    """Those that belong to no job and no queue."""
    skipped: Counter[str] = field(default_factory=Counter)

    @property
    def kueue_objects(self) -> list[KueueObject]:
        return [each for each in self.objects if each.manifest.kind in table.KUEUE_KINDS]

    def add(self, other: "Inventory") -> None:
        for name, found in vars(other).items():
            own = getattr(self, name)
            (own.extend if isinstance(own, list) else own.update)(found)
