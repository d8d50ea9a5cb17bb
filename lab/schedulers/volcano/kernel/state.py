"""The scheduler's state.

A live job, its roles and its pods have rows here, which are reused when it ends. Amounts are in Volcano's units: as the
engine's, but with `pods` in whole units. In a grid of whole numbers, a scalar of 0 is absent; floats have `ABSENT`.
"""

from lab.kernel.containers.heap import Heap
from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.state import Sim
from lab.kernel.jit import Grid, Int8, Int32, KernelEnum, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.schedulers.volcano.kernel.conf import Conf, Switches


class Phase(KernelEnum):
    PENDING = 0
    INQUEUE = 1
    RUNNING = 2
    UNKNOWN = 3


class Status(KernelEnum):
    ABSENT = 0
    PENDING = 1
    RELEASING = 2
    PIPELINED = 3  # from here on, a pod counts in the accounts of its job and queue
    PLACED = 4  # from here on, it is held. This one is in a transaction still
    BOUND = 5
    RUNNING = 6  # since before this cycle


class File(KernelEnum):
    """Where an action looks for a job."""

    PENDING = 0
    WANTING = 1  # admitted, and it may have a pending pod
    FULL = 2


class Vote(KernelEnum):
    ABSTAIN = 0
    PERMIT = 1
    REJECT = 2


class Job(Record):
    row: Int32
    number: Int32  # the engine's; the lower was created earlier
    queue: Int32
    job_class: Int32
    priority: Int32
    minimum: Int32
    replicas: Int32
    first_role: Int32
    end_role: Int32
    first_pod: Int32  # NONE until the controller creates them; they are in pod order
    shape: Int32  # if it has one role, and that asks for something; else NONE
    next_pod: Int32  # an action's place in them
    # Pods, by status:
    held: Int32
    running: Int32
    pipelined: Int32
    releasing: Int32
    pending: Int32
    best_effort: Int32  # of the pending
    nominated: Int32
    taken: Int32  # by a plugin that is choosing victims
    previous: Int32  # in its file
    next: Int32
    left: Int32  # on an agenda
    right: Int32
    claims_in: int  # the action, by `Cycle.action`, at whose start it was a claimant
    submit: int
    share: float  # this and `is_ready` are as of `tiers.rank`
    is_ready: bool
    phase: Int8
    phase_at_open: Int8
    has_minimum_at_open: bool
    file: Int8
    is_live: bool
    preemptible: bool
    role_minima_apply: bool
    is_in_job_class: bool
    is_news: bool  # it came, was admitted or released, or lost a pod, in this instant
    has_stray_refusal: bool  # one over a resource that it does not ask for is in the log


class Role(Record):
    task: Int32
    shape: Int32
    replicas: Int32
    minimum: Int32  # 0 where role minima do not apply
    held: Int32
    held_at_open: Int32
    pipelined: Int32
    releasing: Int32
    pending: Int32
    taken: Int32
    failed_in: int  # the cycle in which one of its pods found no node
    is_best_effort: bool


class Pod(Record):
    row: Int32
    job: Int32
    role: Int32
    shape: Int32
    index: Int32
    node: Int32
    allocation: Int32
    seen_on: Int32  # the node on which nodeorder and predicates count it
    previous_on_node: Int32
    next_on_node: Int32
    nominated: Int32
    proposed: Int32  # the nomination that this cycle would give it
    evicted_for: Int32  # the engine's number
    evictions: Int32  # in the instant `evicted_in`
    evicted_in: int
    examined_in: int  # a cycle
    status: Int8
    reason: Int8  # of its eviction


class Node(Record):
    first_pod: Int32
    in_motion: Int32  # pods that are releasing or pipelined
    # Over the pods that are seen on it:
    pods: int
    cpu: int
    memory: int
    gpu: int
    padded_cpu: int  # with a default for each pod that asks for none
    padded_memory: int


class Queue(Record):
    weight: int
    spent_as_of: int  # `Cycle.gains`; see `places.py`
    priority: Int32
    parent: Int32  # NONE unless the conf has a tree
    depth: Int32
    children: Int32
    jobs: Int32  # its own, in any phase
    agenda: Int32  # the job on top
    is_open: bool
    reclaimable: bool
    has_capability: bool
    caps_a_scalar: bool
    is_met_at_once: bool  # by the first round of the division
    has_new_request: bool  # since the cluster was divided
    has_new_deserved: bool  # its share is not worked out yet
    is_untold: bool  # what it deserves may not be in the log yet
    is_disordered: bool  # a job on its agenda may have a new place
    loners: Int32  # pending jobs that are in no job class
    is_changed: bool  # its accounts are not in the log yet
    has_stale_least: bool
    has_enqueued: bool


class Written(State):
    """By queue, what the operator wrote."""

    capability: Grid[float]
    guarantee: Grid[int]
    floor: Grid[float]  # the same, where 0 and absent differ
    deserved: Grid[float]


class Accounts(State):
    """By queue, with its descendants' if there is a tree; and then by resource alone."""

    allocated: Grid[int]
    request: Grid[int]
    inqueue: Grid[int]
    elastic: Grid[int]
    touched_in: Grid[int]  # a cycle. A scalar that was added and taken away again stays present until that ends
    total: Table[int]
    used: Table[int]
    queued: Table[int]  # overcommit's
    enqueued: Table[int]  # overcommit's, in this cycle
    overdrawn: Table[int]  # what the all-above `elastic` would take from jobs that hold none


class Quota(State):
    """What proportion or capacity has worked out, by queue."""

    ceiling: Grid[float]
    deserved: Grid[float]
    enqueued: Grid[int]  # added to `inqueue` in this cycle
    share: Table[float]


class DivisionHead(Record):
    listed: int  # portions
    weights: int  # of the queues in this round
    is_stale: bool


class Portion(Record):
    """A queue in a round."""

    part: float  # of what remains
    queue: Int32
    is_enough: bool
    is_same: bool
    is_met: bool
    is_capped: bool  # so it will never have enough


class Division(State):
    """See `plugins/division.py`. Tables of amounts are by resource, and grids by queue."""

    head: DivisionHead
    portions: Table[Portion]
    remaining: Table[float]
    increases: Table[float]
    decreases: Table[float]
    offer: Table[float]
    is_closed: Table[bool]  # no later round can change it
    limits: Grid[float]
    first: Grid[float]  # what the first round gives
    before: Grid[float]  # what the last division came to


class Scratch(State):
    held: Table[int]  # tables of amounts are by resource
    freed: Table[int]
    copies: Grid[int]  # by queue
    guarantees: Grid[int]  # by queue, of its children; and last, of all queues
    capabilities: Table[float]  # by queue, in one resource
    top_down: Table[Int32]  # queues
    jobs: Table[Int32]
    nodes: Table[Int32]
    scores: Table[float]  # of those nodes


class JobClass(Record):
    claims_in: int  # as a job's, for all of them
    head: Int32
    unrecorded: Int32  # jobs with no stray refusal


class Files(State):
    first: Grid[Int32]  # by File and queue
    heads: Table[JobClass]  # for each job class, the pending jobs and then the admitted ones
    job_classes: Treaps
    least: Grid[int]  # by queue, and last for all: no pending job in a job class needs less


class AgendaHead(Record):
    queues: int
    parked: int
    follower: int  # behind the job whose turn it is, in its job class
    marks: int  # when that turn began
    by_creation: bool  # and then the jobs of all queues are on the agenda of `agenda.POOL`
    skips: bool  # jobs that are sure to change nothing


class Agenda(State):
    head: AgendaHead
    queues: Table[Int32]
    parked: Table[Int32]  # of each parked job class, the job whose turn was next


class Step(Record):
    pod: Int32
    nominates: bool


class Candidate(Record):
    pod: Int32
    is_offered: bool
    is_victim: bool


class Places(Record):
    """At most so many pods of a shape fit the cluster, until room is freed."""

    pods: int
    as_of: int  # `Cycle.freed`
    is_awaited: bool


class Objection(Record):
    cycle: int
    asked: int
    available: int
    queue: Int32
    resource: Int32
    rule: Int8


class Blocks(State):
    """Hands out runs of rows, and reuses each for a run of the same length."""

    used: Table[int]  # one number
    first_free: Table[Int32]  # by length
    next_free: Table[Int32]  # by row


class Cycle(Record):
    number: int
    instant: int
    action: int
    steps: int
    candidates: int
    marks: int  # rises with each step that leaves a trace
    freed: int  # rises whenever a node gains room, but by a discard
    changes: int  # rises with each change to a phase, a pod or a nomination
    digest: int  # of those changes, in this instant
    spent_as_of: int  # as a queue's, for all of them
    gains: int
    awaited: int  # shapes
    reviewed_as_of: int  # `freed`
    jobs: int
    loners: int
    best_effort: int  # pods
    next_overdue: int  # a job's number
    root: int
    queues: int  # with the root, if there is a tree
    victim: int  # the pod that was evicted most often in this instant
    claimant: int  # the engine's number of the job for which it was
    evicted_in: int  # the last cycle with an eviction
    lapsed_in: int  # the last cycle at whose close the watched job had pods that were only pipelined
    moves: int  # rises when pods are created, started or evicted
    boards_from: int  # nodes; on fewer, a scan beats the tournament
    skips: bool
    skips_gangs: bool  # one that falls short leaves no trace
    has_stale_least: bool  # some queue has
    has_sharing: bool
    has_enqueued: bool
    has_evicted: bool
    has_stale_ceilings: bool
    has_stale_deserved: bool
    has_faulty_tree: bool
    is_stuck: bool  # by the tree, or by a job in a queue that has children
    has_crashed: bool


class Volcano(State):
    sim: Sim
    placer: Placer
    conf: Conf
    switches: Switches
    cycle: Cycle
    units: Table[int]  # by resource: the engine's amount for one of Volcano's; 0 if it is in no vector
    epsilon: Table[float]
    slack: Table[int]  # a pod fits a node that lacks less than this
    pod_limit: Table[int]  # one number: the resource `pods`
    requests: Grid[int]  # by shape
    is_best_effort: Table[bool]  # by shape
    row_of: Table[Int32]  # by the engine's job
    job_rows: Blocks
    role_rows: Blocks
    pod_rows: Blocks
    jobs: Table[Job]
    min_resources: Grid[int]
    whole_request: Grid[int]
    roles: Table[Role]
    pods: Table[Pod]
    nodes: Table[Node]
    coming: Grid[int]  # by node, in the engine's units: releasing less pipelined
    queues: Table[Queue]
    written: Written
    accounts: Accounts
    proportion: Quota
    capacity: Quota
    division: Division
    files: Files
    agenda: Agenda
    restless: Heap  # jobs that the next close must look at
    watched: Heap  # jobs whose refusals are recorded in this instant
    steps: Table[Step]
    candidates: Table[Candidate]
    places: Table[Places]  # by shape
    awaited: Table[Int32]  # shapes
    objection: Objection  # the last one
    crash: Objection
    refusals: Grid[Objection]  # by job and Stage
    told: Grid[int]  # by queue: the share that is in the log
    digests: Table[int]  # a ring, of this instant's cycles
    scratch: Scratch
