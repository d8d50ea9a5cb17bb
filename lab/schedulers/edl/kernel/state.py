"""The autoscaler's state, and that of the Kubernetes beneath it."""

from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.jit import Int32, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.backlog import Backlog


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
    minimum: int
    maximum: int
    remembered: int
    planned: int
    cpu: int
    memory: int
    gpu: int
    memory_bytes: int
    fulfilment: float
    before_round: int
    at_mark: int


class NodeResources(Record):
    """What the autoscaler believes that a node has free."""

    cpu: int
    memory: int
    is_up: bool
    credited_in: int  # the plan in which `planner._claim_node` added the next two
    cpu_credit: int
    memory_credit: int


class Plan(Record):
    """The plan under way."""

    number: int
    fast_paths: bool
    may_grow: bool
    candidates: int
    nodes: int
    cpu_limit: int
    gpu_limit: int
    culprit: int  # if it never ends: a job that it would scale for ever
    irreducible_resource: int  # a resource over its limit that no candidate requests, or NONE


class Mark(Record):
    """The state after an earlier round, with which later rounds are compared. See `convergence.py`."""

    rounds: int  # since the mark
    interval: int  # rounds until the next mark
    cpu: int  # requested at the mark
    memory: int
    gpu: int
    cpu_decided: bool  # this resource has decided a step since the mark
    memory_decided: bool
    gpu_decided: bool


class Planner(State):
    switches: Switches
    plan: Plan
    total: Amounts
    requested: Amounts  # a scratch copy
    mark: Mark
    candidates: Table[Candidate]
    order: Table[Int32]  # of the candidates
    nodes: Table[NodeResources]


class Status(Record):
    has_next_cycle: bool  # in this instant
    next_cycle_at: int  # if pods are terminating; or NEVER
    is_seesawing: bool  # no plan is made until the next stimulus
    instant: int  # counts the stimuli
    creations: int  # counts the occasions on which pods were created
    batches_used: int
    free_batch: int
    active: int  # the first in the list of active jobs
    dormant: int  # how many jobs are dormant
    wholly_pending: int  # jobs with no running trainer
    below_minimum: int  # tasks with too few pods, counting only pods that an empty node could hold


class Scale(Record):
    """A job's count of trainers."""

    remembered: int  # the autoscaler's own copy, which may be negative
    counted_in: int  # the instant in which `reversals` were counted
    wanted: Int32  # Kubernetes' `parallelism`
    reversals: Int32  # from rising to falling, or back
    previous: Int32  # in its list of active or dormant jobs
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
    dormant: Int32  # the first in the list of its dormant jobs
    below_minimum: Int32  # tasks with too few pods
    fits_empty_node: bool


class Edl(State):
    sim: Sim
    placer: Placer
    planner: Planner
    status: Status
    requested: Amounts  # by all pods, running and pending, with memory in bytes
    scales: Table[Scale]
    pending: Table[Pending]
    batches: Table[Batch]
    backlog: Backlog  # of batches
    job_classes: Table[JobClass]
    empty: Cluster  # the same nodes, with no pods
