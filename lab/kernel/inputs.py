"""A batch of traces as kernels read it. Schedulers and the auditor share this, and none of them writes to it.
Where jobs shrink, each has its own copy of the jobs and tasks.

Jobs, tasks and shapes are numbered through the batch; nodes and queues from 0 in each trace.
Times are milliseconds. Amounts are milli-units or bytes, with one column for each resource.
"""

from dataclasses import dataclass

from lab.kernel.jit import Grid, Int8, Int32, KernelEnum, Record, State, Table
from lab.kernel.jit.tables import fields_of
from lab.kernel.links import Link, LinkSpan
from lab.kernel.quotas import Quotas
from lab.kernel.resource_quotas import ResourceQuotas

CPU, GPU, MEMORY = 0, 1, 2
"""Every batch has these columns first, and then any others."""
DEVICE = 1000
"""One whole GPU. A pod that asks for less shares a device; one that asks for more takes whole ones."""
FULL_SPEED = 2**20
"""Under a speed-up curve, a job's speed is a whole number of these parts of its speed with all replicas."""


class TraceSpec(Record):
    """Where one trace's rows are in each table."""

    id: int
    first_job: Int32
    end_job: Int32
    first_node: Int32
    nodes: Int32  # with those that are added later
    first_queue: Int32
    queues: Int32
    first_change: Int32
    end_change: Int32
    first_placed: Int32
    end_placed: Int32
    first_job_class: Int32
    job_classes: Int32


class InDump(KernelEnum):
    """Whether a snapshot has the job among those that have not ended, and whether this scheduler has admitted it."""

    NO = 0
    PENDING = 1
    ADMITTED = 2


class JobSpec(Record):
    """Jobs are in arrival order, so the lower index is the older job."""

    submit: int
    duration: int  # NEVER: until cancelled
    estimate: int
    queue: Int32
    first_task: Int32
    end_task: Int32
    replicas: Int32
    minimum: Int32
    priority: Int32
    job_class: Int32  # that of its leading task
    preemptible: bool
    preempts: bool
    in_snapshot: bool  # some of its pods are placed
    in_dump: Int8


class TaskSpec(Record):
    depends_on: int  # a bit for each task of its job that it waits for
    job: Int32
    shape: Int32
    replicas: Int32
    minimum: Int32  # without these the job does not start; 0 where the gang is smaller than its tasks' own minima
    own_minimum: Int32  # as written
    job_class: Int32
    partition_size: Int32  # 0 if it has none, as for the next
    max_retry: Int32
    depends_on_any: bool  # one of those tasks will do


class Shape(Record):
    """What one pod asks for; the amounts are in `Inputs.requests`."""

    constraint: Int32  # its rules for nodes, as a row of `Inputs.allowed`
    gpu_kind: Int32  # numbers the distinct counts of devices; 0 is sharing
    kube_profile: Int32  # by which kube-scheduler scores nodes for it
    stand_in_cpu: int  # what kube-scheduler counts beyond the request, for containers that name none
    stand_in_memory: int


class JobClassSpec(Record):
    """Tasks that no scheduler can tell apart but by their job's times: the same queue, pods and sibling tasks."""

    shape: Int32
    queue: Int32
    minimum: Int32  # no job of the job class starts with fewer pods of the shape


class NodeSpec(Record):
    profile: Int32  # its GPU model, labels and taints, as a column of `Inputs.allowed`
    any_profile: Int32  # one that lets in each pod that the node lets in at some time
    first_device: Int32
    devices: Int32
    from_start: bool


class QueueSpec(Record):
    weight: int
    parent: Int32
    priority: Int32
    constraint: Int32  # the nodes that its pods may use and like, as a row of `Inputs.allowed`; 0 if it has no say
    inherits_nodes: bool  # it goes by its parent's constraint, if it has a parent
    closed: bool
    missing: bool  # jobs use it, and it is not among the queues that were declared
    reclaimable: bool
    names_deserved: bool
    is_root: bool  # it is called `root`, and has no parent


class Obstacle(KernelEnum):
    """Bits that say what is between a pod and a node, for a scheduler whose filters can be switched off one by one."""

    SELECTOR = 1  # or its affinity, or its GPU models
    TAINT = 2
    CORDON = 4
    TOLERATED_CORDON = 8
    NOT_READY = 16
    OTHER_NAME = 32


class ChangeKind(KernelEnum):
    QUEUE = 0
    CANCEL = 1
    REMOVE_NODE = 2
    ADD_NODE = 3
    COMPLETE = 4
    DEACTIVATE = 5  # this and the next reach only a scheduler that has quotas
    ACTIVATE = 6
    SET_NODE = 7
    RESOURCE_QUOTA = 8  # its target is a revision of `Inputs.resource_quotas`


class Change(Record):
    at: int
    tainted_for: int  # how long the node has had some `NoExecute` taint
    target: Int32  # the queue, job or node
    spec: Int32  # from now on, the row that describes the queue, or the node's profile
    task: Int32  # whose pods succeed; NONE if it may be any
    pods: Int32  # how many
    kind: Int8


class Placed(Record):
    """Pods that a snapshot finds running."""

    task: Int32
    node: Int32
    pods: Int32


class Restart(Record):
    """What an eviction costs a job that it leaves below its minimum."""

    from_scratch: bool
    cost: int


class ProgressModel(Record):
    trainers_only: bool  # as under EDL: only the last task does work, while the others have all their pods


class Inputs(State):
    traces: Table[TraceSpec]
    jobs: Table[JobSpec]
    tasks: Table[TaskSpec]
    graces: Table[int]  # by task; empty if none has one
    job_classes: Table[JobClassSpec]
    shapes: Table[Shape]
    requests: Grid[int]  # by shape
    allowed: Grid[bool]  # by constraint and profile, as are the next three, which have no rows where nothing needs them
    soft_taints: Grid[Int32]  # the `PreferNoSchedule` taints that the pod does not tolerate
    preference: Grid[Int32]  # the summed weights of the pod's preferred terms that the node meets
    links: Table[Link]  # this and the next two have no rows unless some pod has a term of affinity or a host port
    link_spans: Table[LinkSpan]  # by task
    domains: Grid[Int32]  # by topology key and node; NONE where the node lacks the key
    obstacles: Grid[Int8]  # likewise, each a sum of `Obstacle`; it has no rows if there are only selectors
    tolerated_for: Grid[int]  # how long the node's `NoExecute` taints let a pod run on
    nodes: Table[NodeSpec]
    capacity: Grid[int]  # by node
    queues: Table[QueueSpec]
    capability: Grid[int]  # by queue; NEVER where there is none
    guarantee: Grid[int]
    states_guarantee: Grid[bool]
    deserved: Grid[int]  # NEVER where it is not given
    changes: Table[Change]
    placed: Table[Placed]
    divisible: Table[bool]  # by resource; false for `pods`, which is a limit and nobody's share
    restart: Restart
    progress_model: ProgressModel
    speeds: Table[float]  # by workers; empty if speed-up is linear
    quotas: Quotas
    resource_quotas: ResourceQuotas


def has_successes(inputs: Inputs) -> bool:
    return bool((inputs.arrays["changes"]["kind"] == ChangeKind.COMPLETE).any())


def with_own_jobs(inputs: Inputs) -> Inputs:
    """A job shrinks when some of its pods succeed. If any do, this copies the tables that then change."""
    if not has_successes(inputs):
        return inputs
    parts = {
        name: inputs.arrays[name] if name in inputs.arrays else getattr(inputs, name) for name in fields_of(Inputs)
    }
    return Inputs(**parts | {name: inputs.arrays[name].copy() for name in ("jobs", "tasks")})


@dataclass(frozen=True)
class Sizes:
    """Jobs and tasks are counted over the batch. The rest is the most that one trace has."""

    jobs: int
    tasks: int
    resources: int
    nodes: int
    devices: int
    queues: int
    job_classes: int

    @classmethod
    def of(cls, inputs: Inputs) -> "Sizes":
        traces, nodes = inputs.arrays["traces"], inputs.arrays["nodes"]
        return cls(
            jobs=len(inputs.arrays["jobs"]),
            tasks=len(inputs.arrays["tasks"]),
            resources=len(inputs.arrays["divisible"]),
            nodes=int(traces["nodes"].max()),
            devices=int((nodes["first_device"] + nodes["devices"]).max(initial=0)),
            queues=int(traces["queues"].max()),
            job_classes=int(traces["job_classes"].max()),
        )
