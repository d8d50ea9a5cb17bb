"""What the readers of the kinds find in a set of manifests, before the objects are matched with each other."""

from dataclasses import dataclass, field, replace

from lab.formats.documents import Place
from lab.formats.draft import PriorityClass, Row
from lab.formats.entries import NodeEntry, QueueEntry
from lab.formats.kubernetes.manifests import Manifest
from lab.formats.kubernetes.sections import Omission
from lab.model.kueue import table
from lab.model.kueue.objects import Cohort, LocalQueue

Places = dict[str, Place]
"""Where the manifest says what becomes a column, or the columns with a prefix."""


@dataclass(frozen=True)
class Node:
    manifest: Manifest
    entry: NodeEntry
    places: Places
    cordoned: bool


@dataclass(frozen=True)
class Queue:
    manifest: Manifest
    entry: QueueEntry
    places: Places


@dataclass(frozen=True)
class Pod:
    requests: dict[str, int]
    node_selector: dict[str, str] = field(default_factory=dict)
    priority_class: str | None = None
    preemptible: bool | None = None
    scheduler: str | None = None
    group: str | None = None
    queue: str | None = None
    node_rules: str | None = None


@dataclass(frozen=True)
class Task:
    name: str
    replicas: int
    pod: Pod
    places: Places
    min_replicas: int | None = None

    def marked(self, preemptible: bool | None) -> "Task":
        """What a job or a PodGroup says holds for all its pods."""
        return self if preemptible is None else replace(self, pod=replace(self.pod, preemptible=preemptible))


@dataclass(frozen=True)
class Times:
    """What the cluster recorded, in milliseconds since 1970."""

    submit: int | None = None
    start: int | None = None
    end: int | None = None
    never_started: bool = False
    """And it is not waiting to, either."""

    @property
    def duration(self) -> int | None:
        start = self.submit if self.start is None else self.start
        return None if start is None or self.end is None else self.end - start

    def moved_to(self, submit: int) -> "Times":
        """Onto the trace's clock. Clocks in a cluster differ, so a job may seem to start before it is there."""
        shift = submit - min(filter(None, (self.submit, self.start)), default=0)
        return Times(submit, self.start and self.start + shift, self.end and self.end + shift)


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Workload:
    job: Job
    owner: str | None


@dataclass(frozen=True)
class KueueObject:
    manifest: Manifest
    name: str
    value: table.Object

    @property
    def parent(self) -> str | None:
        if isinstance(self.value, LocalQueue):
            return self.value.cluster_queue
        return self.value.parent if isinstance(self.value, Cohort) else None

    @property
    def queue(self) -> str | None:
        """The one whose jobs it concerns, if it is only one."""
        return {table.CLUSTER_QUEUE: self.name, table.LOCAL_QUEUE: self.parent}.get(self.manifest.kind)

    @property
    def cells(self) -> Row:
        kind = self.manifest.kind
        return {"kind": kind, "name": self.name, "parent": self.parent, "spec": table.as_text(kind, self.value)}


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
    objects: list[KueueObject] = field(default_factory=list)
    priority_classes: dict[str, PriorityClass] = field(default_factory=dict)
    configurations: list[Manifest] = field(default_factory=list)
    """The objects that configure a scheduler."""
    unknown: list[Manifest] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    """Those that belong to no job and no queue."""
