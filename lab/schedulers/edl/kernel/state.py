"""The autoscaler's state, and that of the Kubernetes beneath it."""

from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.jit import Int32, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.backlog import Backlog, Bound


class Switches(Record):
    """See `lab.schedulers.edl.settings`."""

    floor: bool
    one_way_sweeps: bool
    max_load: float
    node_check: bool
    pending_unlocks: bool
    stays_within: bool
    makes_way: bool


class Amounts(Record):
    """Milli-cores, MB and milli-GPUs."""

    cpu: int
    memory: int
    gpu: int


class Candidate(Record):
    """A job in a plan. The amounts are those of one trainer."""

    job: int
    least: int
    most: int
    remembered: int
    planned: int
    cpu: int
    memory: int
    gpu: int
    memory_bytes: int
    fulfilment: float
    before_round: int
    at_mark: int


class Vacancy(Record):
    """What the autoscaler believes that a node has free."""

    cpu: int
    memory: int
    is_up: bool
    credited_in: int  # the plan in which the sign error added the next two
    cpu_credit: int
    memory_credit: int


class RawTrace(Record):
    """The plan under way."""

    number: int
    fast_paths: bool
    may_grow: bool
    candidates: int
    nodes: int
    cpu_limit: int
    gpu_limit: int
    culprit: int  # if it never ends: a job that it would scale for ever
    hopeless_resource: int  # and what the cluster is over in, if no job of the plan asks for that


class Watch(Record):
    """Looks for a stretch of rounds that will repeat. See `endless.py`."""

    rounds: int  # since the mark
    patience: int
    cpu: int  # requested at the mark
    memory: int
    gpu: int
    cpu_decided: bool  # since the mark
    memory_decided: bool
    gpu_decided: bool


class Planner(State):
    switches: Switches
    draft: RawTrace
    total: Amounts
    requested: Amounts  # a scratch copy
    watch: Watch
    candidates: Table[Candidate]
    order: Table[Int32]  # of the candidates
    nodes: Table[Vacancy]


class Status(Record):
    is_unsettled: bool  # another cycle follows
    passes: int  # counts the times that the clock was advanced
    creations: int  # counts the occasions on which pods were created
    batches_used: int
    free_batch: int
    active: int  # the first of a list of jobs
    dormant: int  # how many jobs are
    starved: int  # jobs with no running trainer
    short: int  # tasks below their minimum, of pods that some node could hold


class Scale(Record):
    """A job's count of trainers."""

    remembered: int
    turned_in: int  # the pass in which `turns` were counted
    wanted: Int32
    turns: Int32  # from rising to falling, or back
    previous: Int32  # in its list
    next: Int32
    was_rising: bool


class Pending(Record):
    """A task's pods that have no node."""

    pods: Int32
    newest: Int32  # of its batches


class Batch(Record):
    """Pending pods of one task that were created together."""

    task: Int32
    pods: Int32
    older: Int32
    newer: Int32


class JobClass(Record):
    dormant: Int32  # the first of a list of jobs
    short: Int32  # tasks below their minimum
    has_home: bool  # its pod fits some empty node


class Edl(State):
    sim: Sim
    placer: Placer
    planner: Planner
    status: Status
    requested: Amounts  # by all pods, running and pending, with memory in bytes
    scales: Table[Scale]
    pending: Table[Pending]
    batches: Table[Batch]
    line: Backlog  # of batches
    bounds: Table[Bound]
    job_classes: Table[JobClass]
    empty: Cluster
