"""The scheduler's state.

A live job, its roles and its pods have rows here, which are reused when the job ends. Amounts are in Volcano's units,
which differ from the engine's only for `pods`. An absent scalar is 0 in a grid of integers, and `ABSENT` in floats.
"""

from lab.kernel.containers.heap import Heap
from lab.kernel.containers.tally import Tally
from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.state import Sim
from lab.kernel.jit import Grid, Int8, Int32, KernelEnum, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.schedulers.volcano.kernel.conf import Conf, Switches
from lab.schedulers.volcano.kernel.eviction_state import EvictionCaches


class Phase(KernelEnum):
    PENDING = 0
    INQUEUE = 1
    RUNNING = 2
    UNKNOWN = 3


class Status(KernelEnum):
    SUCCEEDED = -1
    ABSENT = 0
    PENDING = 1
    TERMINATING = 2  # releasing since before this cycle
    RELEASING = 3  # evicted in this cycle
    PIPELINED = 4  # from here on, a pod counts in the accounts of its job and queue
    PLACED = 5  # from here on, it is held. A placed pod's statement is not committed yet
    BOUND = 6
    RUNNING = 7  # since before this cycle


class JobList(KernelEnum):
    """The lists in which each queue keeps its jobs."""

    PENDING = 0
    SCHEDULABLE = 1  # admitted, and it may have a pending pod
    SATISFIED = 2


class Blocker(KernelEnum):
    """What keeps a schedulable job from getting pods, as far as is known."""

    NOTHING = 0
    NODES = 1
    DESERVED = 2
    CEILING = 3


class Vote(KernelEnum):
    ABSTAIN = 0
    PERMIT = 1
    REJECT = 2


class Job(Record):
    row: Int32
    number: Int32  # the engine's
    created: Int32  # the lower has the older PodGroup; a restart makes a new one
    queue: Int32
    job_class: Int32
    priority: Int32
    minimum: Int32
    replicas: Int32
    first_role: Int32
    end_role: Int32
    first_pod: Int32  # NONE until the controller creates them; they are in pod order
    shape: Int32  # if it has one role, and that asks for something; else NONE
    next_pod: Int32  # the next pod that the current action tries
    # Pods, by status:
    held: Int32
    running: Int32
    pipelined: Int32
    releasing: Int32
    pending: Int32
    absent: Int32  # not created or not replaced yet, though the job has its rows
    terminating: Int32  # of the absent
    best_effort: Int32  # of the pending
    succeeded: Int32
    nominated: Int32
    taken: Int32  # by a plugin that is choosing victims
    retries: Int32  # its restarts so far
    retries_at_once: Int32  # those in the instant `restarted_in`
    retry_limit: Int32  # if a loss calls for a restart, the `max_retry` of the pod's task; else 0
    restarted_in: int
    previous: Int32  # in its job list
    next: Int32
    place: Int32  # among the jobs with its `blocker`
    left: Int32  # in its priority queue
    right: Int32
    preemptor_in: int  # the action, by `Cycle.action`, at whose start it was a preemptor
    submit: int
    share: float  # this and `is_ready` are as of `update_order_keys`
    is_ready: bool
    phase: Int8
    phase_at_open: Int8
    has_minimum_at_open: bool
    job_list: Int8
    blocker: Int8
    is_live: bool
    preemptible: bool
    preempts: bool
    has_task_rules: bool  # some task has dependencies, partitions or a `max_retry`
    role_minima_apply: bool
    is_in_job_class: bool
    changed_this_instant: bool  # it was submitted, admitted or released, or lost a pod
    has_logged_unrequested: bool  # a refusal for a resource that it does not ask for is in the log
    failed_turns: Int8  # a bit for each Scope in which its last turn is remembered


class Role(Record):
    task: Int32
    shape: Int32
    replicas: Int32
    minimum: Int32  # 0 where role minima do not apply
    in_min_resources: Int32  # pods
    held: Int32
    held_at_open: Int32
    pipelined: Int32
    releasing: Int32
    pending: Int32
    absent: Int32
    terminating: Int32
    succeeded: Int32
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
    counted_on: Int32  # the node on which nodeorder and predicates count it
    previous_on_node: Int32
    next_on_node: Int32
    nominated: Int32
    proposed: Int32  # the nomination that this cycle would give it
    evicted_for: Int32  # the engine's number
    evictions: Int32  # in the instant `evicted_in`
    evicted_in: int
    examined_in: int  # a cycle
    partition_tried_in: int
    status: Int8
    reason: Int8  # of its eviction or its termination
    is_out_of_sync: bool  # it is terminating, and its job has restarted since it was created
    decided_in: Int32  # the action that bound or evicted it, by `Cycle.position`


class Shape(Record):
    """What the score of a node depends on, beside the pod's requests, and how `node_search.py` best finds one."""

    asked_at: int  # by `ScoreCacheHead.changes`
    scan_cost: Int32  # of its last scan, in nodes scored
    saving: Int32  # how many fewer nodes the cache of scores would have scored of late
    queue: Int32  # under nodegroup
    most_taints: Int32  # among the nodes that were last compared for it
    most_preference: Int32
    has_soft_taints: bool  # on some node, and nodeorder heeds them
    has_preference: bool


class Node(Record):
    first_pod: Int32
    in_transition: Int32  # pods that are terminating, releasing or pipelined
    has_gained_room: bool  # it is in `FitCache.vacated`
    # Over the pods that are counted on it:
    pods: int
    cpu: int
    memory: int
    gpu: int
    non_zero_cpu: int  # with a default for each pod that asks for none
    non_zero_memory: int


class Queue(Record):
    weight: int
    priority: Int32
    parent: Int32  # NONE unless the conf has a tree
    depth: Int32
    children: Int32
    jobs: Int32  # its own, in any phase
    top_job: Int32  # of its priority queue
    is_open: bool
    reclaimable: bool
    has_capability: bool
    caps_a_scalar: bool
    is_met_at_once: bool  # by the first round of water-filling
    has_new_request: bool  # since the cluster was divided
    has_new_deserved: bool  # its share is not worked out yet
    has_unlogged_deserved: bool  # what it deserves may not be in the log yet
    is_disordered: bool  # an eviction may have changed the order of the jobs in its priority queue
    pushed_in: int  # the last cycle in which allocate gave it a job that nothing blocks
    is_changed: bool  # its accounts are not in the log yet
    has_enqueued: bool


class Written(State):
    """The quotas as the operator wrote them, by queue."""

    capability: Grid[float]
    guarantee: Grid[int]
    floor: Grid[float]  # the guarantee, with 0 and absent told apart
    deserved: Grid[float]
    root_deserved: Table[float]  # by resource, where the scheduler writes it back to the queue root


class Accounts(State):
    """Grids are by queue, and include its descendants in a tree. Tables are for the whole cluster."""

    allocated: Grid[int]
    request: Grid[int]
    inqueue: Grid[int]
    elastic: Grid[int]
    touched_in: Grid[int]  # a cycle. A scalar that was added and taken away again stays present until that ends
    total: Table[int]
    used: Table[int]
    terminating: Table[int]  # the part of `used` that no job holds
    unseen: Table[int]  # the part of `used` that is on nodes which the version leaves out
    queued: Table[int]  # overcommit's
    enqueued: Table[int]  # overcommit's, in this cycle
    overdrawn: Table[int]  # what the all-above `elastic` would take from jobs that hold none


class Quota(State):
    """What proportion or capacity has worked out, by queue."""

    real_capability: Grid[float]
    deserved: Grid[float]
    enqueued: Grid[int]  # added to `inqueue` in this cycle
    share: Table[float]


class WaterFillingHead(Record):
    listed: int  # portions
    weights: int  # of the queues in this round
    is_stale: bool


class Portion(Record):
    """One queue's state in a round of water-filling."""

    part: float  # of what remains
    queue: Int32
    is_enough: bool
    is_same: bool
    is_met: bool
    is_capped: bool  # it is at its limit, and will never get all that it asks for


class WaterFilling(State):
    """See `plugins/water_filling.py`. Tables of amounts are by resource, and grids by queue."""

    head: WaterFillingHead
    portions: Table[Portion]
    remaining: Table[float]
    increases: Table[float]
    decreases: Table[float]
    offer: Table[float]
    is_closed: Table[bool]  # no later round can change it
    limits: Grid[float]
    first: Grid[float]  # what the first round gives
    before: Grid[float]  # what the last water-filling gave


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
    preemptor_in: int  # like `Job.preemptor_in`, for all its jobs
    head: Int32
    unrecorded: Int32  # its jobs without `has_logged_unrequested`


class JobLists(State):
    first: Grid[Int32]  # by JobList and queue
    heads: Table[JobClass]  # for each job class, the pending jobs and then the admitted ones
    job_classes: Treaps


class PriorityQueuesHead(Record):
    queues: int
    suspended: int
    next_of_class: int  # the job behind the one whose turn it is
    effects: int  # `Cycle.effects` when that turn began
    by_creation: bool  # all jobs are in one priority queue, that of `ALL_QUEUES`, oldest first
    skips_jobs: bool  # this action may skip jobs whose turn would change nothing


class PriorityQueues(State):
    head: PriorityQueuesHead
    queues: Table[Int32]
    suspended: Table[Int32]  # for each suspended job class, the job whose turn was next


class Operation(Record):
    pod: Int32
    nominates: bool


class Candidate(Record):
    pod: Int32
    is_offered: bool
    is_victim: bool


class Refusal(Record):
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


class Blocked(Record):
    """A job, and what it lacks: room on the nodes for so many `pods` of a shape, or an `amount` in a queue."""

    amount: int  # for the nodes, the GPUs of one pod
    job: Int32
    shape: Int32
    pods: Int32
    fitting: Int32  # no more of those pods fit
    queue: Int32
    resource: Int32


class FitCacheHead(Record):
    vacated: int  # nodes
    effects: int  # `Cycle.effects` when allocate began
    has_new_quota: bool  # some queue may have gained room
    covers_gangs: bool  # a gang that falls short leaves no trace
    covers_nominated: bool  # pods can be nominated, and allocate's turns in one queue affect no other's quota


class FitCache(State):
    """See `caches/fit_cache.py`."""

    head: FitCacheHead
    jobs: Grid[Blocked]  # by Blocker
    counts: Table[int]  # of those
    vacated: Table[Int32]  # the nodes that may have gained room
    request: Table[int]


class AdmissionCacheHead(Record):
    classes: int  # of pending jobs
    ungrouped: int  # pending jobs that are in no job class


class AdmissionCache(State):
    """See `caches/admission_cache.py`. Tables are by resource."""

    head: AdmissionCacheHead
    trees: Treaps  # by queue
    least: Grid[int]  # by job
    least_of_all: Table[int]  # or less than that
    cluster_room: Table[int]
    room: Table[int]


class NodeParts(Record):
    """The parts of a node that its pods use, and the parts that one more unit would use."""

    cpu: float
    memory: float
    gpu: float
    per_cpu: float
    per_memory: float
    per_gpu: float


class ScoreBound(Record):
    """A pod's requests, and the factors of the bound on its scores."""

    cpu: float
    memory: float
    gpu: float
    base: float
    for_cpu: float
    for_memory: float
    for_gpu: float
    for_skew: float  # the square of the difference between the parts of CPU and memory
    for_gpu_skew: float
    applies: bool  # to this conf


class BestNode(Record):
    """Of a scan, so far."""

    node: int
    grade: int
    score: float
    to_beat: float  # for a node with idle room
    empty_node: int  # the last that was scored
    scored: int


class BoundedNode(Record):
    node: int
    score: float  # at most


class ScoreBounds(State):
    """See `indexes/score_bounds.py`."""

    bound: ScoreBound
    best: BestNode
    nodes: Table[BoundedNode]
    parts: Table[NodeParts]  # by node


class Convergence(Record):
    """See `convergence.py`."""

    instant: int
    changes: int  # rises with each change to a phase, a pod or a nomination
    digest: int  # of those changes, in this instant
    moves: int  # rises when pods are created, started or evicted
    victim: int  # the pod that was evicted most often in this instant
    preemptor: int  # the engine's number of the job that evicted it last
    evicted_in: int  # the last cycle with an eviction


class Cycle(Record):
    number: int
    position: int  # of the running action, in the conf
    action: int  # rises with each preempt and reclaim
    operations: int  # in the open statement
    candidates: int
    effects: int  # rises with each operation whose effect outlasts its turn
    room_generation: int  # rises whenever a node gains room, except by a discard
    jobs: int
    best_effort: int  # pods
    created: int  # PodGroups
    unseen_nodes: int  # not ready, in a version that leaves those out
    has_restarted: bool  # some job of the trace
    next_overdue: int  # the number of the job whose sla runs out next
    root: int
    queues: int  # with the root, if there is a tree
    lapsed_in: int  # the last cycle at whose close the watched job had pods that were only pipelined
    awaited_node: int  # NONE, or a node whose terminating pods held the room of one of those
    tournament_from: int  # on fewer nodes than this, a scan is faster than the tournament tree
    skips_jobs: bool  # fast paths may skip jobs whose turn would change nothing
    has_sharing: bool  # some pod of the trace asks for a fraction of a GPU
    has_enqueued: bool
    has_evicted: bool
    has_stale_capabilities: bool  # nodes or queues have changed since the real capabilities were computed
    has_stale_deserved: bool  # those, or a queue's request, have changed since the deserved amounts were computed
    has_faulty_tree: bool
    is_stuck: bool  # the tree is faulty, or a job is in a queue that has children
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
    shapes: Table[Shape]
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
    nodes_in_transition: Table[int]  # a bit for each, as in the engine's index
    tally: Tally  # the pods that affinity and host ports heed, where `Pod.counted_on` says
    future_gain: Grid[int]  # by node, in the engine's units: terminating and releasing, less pipelined
    queues: Table[Queue]
    written: Written
    accounts: Accounts
    proportion: Quota
    capacity: Quota
    water_filling: WaterFilling
    enqueued_by_limit: Table[int]  # of the ResourceQuotas: what the plugin resourcequota has permitted in this cycle
    job_lists: JobLists
    priority_queues: PriorityQueues
    dirty_jobs: Heap  # jobs that the next close must look at
    tracked_jobs: Heap  # jobs whose refusals are kept in this instant
    operations: Table[Operation]
    candidates: Table[Candidate]
    fit_cache: FitCache
    admission_cache: AdmissionCache
    score_bounds: ScoreBounds
    last_refusal: Refusal
    crash: Refusal
    refusals: Grid[Refusal]  # by job and Stage
    logged_deserved: Grid[int]  # by queue
    convergence: Convergence
    digests: Table[int]  # a ring, of this instant's cycles
    scratch: Scratch
    evictions: EvictionCaches
