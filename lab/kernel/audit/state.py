"""The auditor's own accounting. It takes nothing from the engine's state."""

from lab.kernel.audit.efficiency.state import Efficiency, NodeUse
from lab.kernel.containers.heap import Heap
from lab.kernel.containers.tally import Tally
from lab.kernel.events import Log
from lab.kernel.inputs import Inputs
from lab.kernel.jit import Grid, Int8, Int32, KernelEnum, Record, State, Table


class LedgerPosition(Record):
    revision: int
    quota_nodes: int
    grant: int  # the next row to read in the log's slice
    evictions: int
    upsets: int  # counts what may change `Ledger.evictions` or their jobs, other than a new eviction


class Admission(Record):
    pods: Int32  # 0 while it is not admitted
    previous: Int32  # among its queue's jobs that are admitted above their minimum
    next: Int32
    evictions: Int32  # for other jobs, at `evicted_at`
    evicted_at: int
    is_inactive: bool


class Execution(Record):
    admitted_at: int
    earlier: int  # the whole seconds of its earlier admissions that count against its limit, in milliseconds


class DueSuccesses(Record):
    """How many of a job's pods the changes of one instant still let succeed."""

    at: int
    pods: int


class QuotaEviction(Record):
    """An eviction in this instant, for a job that has not been admitted yet."""

    job: Int32
    for_job: Int32


class Losses(Record):
    """What a row of `Ledger.lost` holds: the first so many evictions, as far as they were for one job."""

    for_job: int
    evictions: int
    upsets: int


class Ledger(State):
    """The accounting of quotas by flavor. It is empty unless the scheduler admits by them."""

    place: LedgerPosition
    admissions: Table[Admission]  # by job
    executions: Table[Execution]  # by job, if any has a maximum execution time
    pods: Table[Int32]  # by task, as last admitted
    flavors: Grid[Int32]  # by task and resource, likewise
    flavor_sets: Table[Int32]  # by task, likewise; empty if no flavor adds anything to a pod
    quota: Grid[int]  # by quota node and FlavorResource, with what its children lend
    usage: Grid[int]  # with what its children borrow
    first_elastic: Table[Int32]  # by quota node
    depths: Table[Int32]
    evictions: Table[QuotaEviction]
    lost: Grid[int]  # by quota node and FlavorResource
    losses: Table[Losses]  # by quota node


class JobState(KernelEnum):
    WAITING = 0
    RUNNING = 1
    FINISHED = 2
    CANCELLED = 3
    REJECTED = 4


class ViolationKind(KernelEnum):
    """The ways in which an invariant breaks. `lab.replay.violations` puts each into words."""

    OVER_CAPABILITY = 0
    NODE_OVERFULL = 1
    DEVICE_OVERFULL = 2
    WRONG_DEVICES = 3
    NODE_IS_DOWN = 4
    LEFT_ON_LOST_NODE = 5
    NEGATIVE_PODS = 6
    STARTED_SHORT = 7
    CUT_BY_EVICTION = 8
    STRANDED = 9
    GUARANTEE_USED = 10
    EVICTED_BELOW_GUARANTEE = 11
    OUTSIDE_LIFETIME = 12
    TOO_MANY_PODS = 13
    STOPPED_ELSEWHERE = 14
    WRONG_WORK = 15
    ENDED_WITH_PODS = 16
    NEVER_ENDED = 17
    UNASKED_CANCEL = 18
    EVICTED_IN_CIRCLES = 19
    ROOM_IS_FREE = 20
    SURPLUS_RUNS = 21
    SHARE_IS_LENT = 22
    EVICTED_IN_VAIN = 23
    SPARE_VICTIM = 24
    WITHIN_SHARE = 25
    OUTRANKED = 26
    NEVER_PLACEABLE = 27
    REFUSED_BY_QUEUE = 28
    REFUSED_BY_CLUSTER = 29
    OVERDRAWN = 30
    WRONG_ALLOCATED = 31
    WRONG_REQUESTED = 32
    LEFT_UNDIVIDED = 33
    EVICTED_FOR_EVER = 34
    OVER_QUOTA = 35
    OVER_COHORT = 36
    WITHOUT_QUOTA = 37
    SPARE_IN_QUOTA = 38
    QUOTA_IS_FREE = 39
    SURPLUS_IS_ADMITTED = 40
    QUOTA_IS_LENT = 41
    PLANNED_NEGATIVE = 42
    PLANNED_FROM_NEGATIVE = 43
    PLANNED_TOO_FEW = 44
    PLANNED_TOO_MANY = 45
    COUNT_ADRIFT = 46
    COUNT_FORGOTTEN = 47
    UNCOUNTED_TRAINERS = 48
    PLAN_NEVER_ENDS = 49
    PLAN_SINKS_FOR_EVER = 50
    SCALED_IN_CIRCLES = 51
    CLUSTER_OVERFULL = 52
    INADMISSIBLE = 53
    UNASKED_SUCCESS = 54
    ADMITTED_INACTIVE = 55
    WRONG_EXECUTION_TIME = 56
    NODE_NOT_ALLOWED = 57
    LEFT_ON_TAINTED_NODE = 58
    BESIDE_AVOIDED_POD = 59
    PORT_IS_TAKEN = 60
    WITHOUT_PEERS = 61
    OVER_RESOURCE_QUOTA = 62
    UNSPECIFIED = 63
    EARLY_EXIT = 64
    LATE_EXIT = 65
    EXIT_WITHOUT_GRACE = 66


class Violation(Record):
    time: int
    amount: int
    limit: int
    before: int  # the count from which a plan came to `amount`
    trace: Int32
    job: Int32
    queue: Int32
    node: Int32
    resource: Int32
    device: Int32
    flavor: Int32
    quota_key: Int32  # a limit of the ResourceQuotas
    other_job: Int32
    other_queue: Int32
    nodes: Int32  # of a placement, which begins with `node`
    second_node: Int32
    third_node: Int32
    kind: Int32


class Position(Record):
    event: int  # the next one to read in the log's slice
    device: int  # where its devices begin
    share: int  # likewise
    account: int
    refusal: int
    plan: int
    trace: int
    in_trace: bool
    now: int
    began: int  # the trace's first submit
    unsettled_at: int  # the last instant at which the scheduler did not settle
    next_change: int
    limits_revision: int  # of the ResourceQuotas
    violations: int
    most_violations: int  # the call returns beyond this, so that Python can take them away
    short_gangs: int
    lost_nodes: int
    tainted_nodes: int
    runs_used: int
    free_run: int
    any_guarantee: bool  # in the whole batch
    guarantees_fit: bool
    admits: bool  # the scheduler logs admissions
    has_quotas: bool  # Kueue's, which take the place of the queues' capabilities
    pools_nodes: bool  # only their sum is judged, since the scheduler had to guess where pods ran
    divides_cluster: bool  # its shares are meant to add up to the cluster


class Outcome(Record):
    """What became of a job."""

    start: int
    end: int
    ran: int  # time at or above its minimum
    preemptions: Int32
    run: Int32  # its row of `Audit.runs`; 0 before it has started and after it has ended
    job_state: Int8
    reason: Int8  # of a rejection
    has_started: bool
    cancel_due: bool
    was_admitted: bool
    is_released: bool  # it was admitted, and waits for admission again
    was_falsely_refused: bool


class Run(Record):
    """A job between its first start and its end. Rows are reused, so a long trace touches little memory."""

    work: int  # speed times milliseconds
    since: int
    warm_up: int
    gpus: int
    invested: float  # GPU time behind `work`
    preempted_at: int
    reported_at: int  # the instant that its row of `Audit.run_violations` describes
    rounds: Int32  # how often it was evicted at `preempted_at`, with a start between
    has_restarted: bool
    pods: Int32
    succeeded: Int32  # workers that are done early; they go on counting in its speed
    last_speed: Int32  # when it last made progress
    next_free: Int32
    short_cause: Int32  # a ViolationKind, or NONE
    is_listed_short: bool
    short_reported: bool
    has_looped: bool


class TrainerCount(Record):
    """The number of trainers of a job under an autoscaler."""

    remembered: int  # as last planned
    turned_at: int
    trainers: Int32  # running and pending
    turns: Int32  # of its count at `turned_at`, from rising to falling or back
    was_rising: bool
    is_known: bool
    has_looped: bool


class NodeStatus(Record):
    tainted_for: int  # NONE unless it is among `Audit.tainted_nodes`
    due_to_leave: Int32  # pods that its taints evict in this instant, and that have not stopped yet
    up: bool
    pods: Int32


class QueueUsage(Record):
    spec: int
    parent: int
    capped_at: int
    free_by_then: float  # the trace's free GPU time, at `capped_at`
    is_capped: bool  # it uses all the GPUs that its capability allows


class LimitUse(Record):
    """What the running pods take of one limit of the ResourceQuotas."""

    used: int
    snapshot_at: int  # when a snapshot last added to it


class Gpus(Record):
    """Milli-GPUs on the nodes that are up."""

    available: int
    free: int
    fragmented: int  # free, on a node with some GPU in use


class TraceTally(Record):
    """GPU times are in milli-GPUs times milliseconds."""

    makespan: int
    available: float
    free: float
    fragmented: float
    guarantees_judged: bool
    guarantees_exceeded: bool


class QueueTally(Record):
    held: float
    lost: float
    capped: float  # in milliseconds
    free_while_capped: float


class Claims(State):
    """A queue claims its guarantee, or what is claimed below it if that is more. The last row is the cluster."""

    below: Grid[int]
    claim: Grid[int]


class ReportedState(State):
    """What the scheduler's reports are compared with, by queue and without the queue's descendants.

    It is kept only under a scheduler that logs admissions.
    """

    held: Grid[int]
    asked: Grid[int]
    optional: Grid[int]  # the part of `asked` whose pods need not exist yet, as they depend on other tasks
    deserved: Grid[int]  # as the scheduler reports it
    is_wrong: Grid[bool]  # the last account that the scheduler logged was wrong
    is_short: Table[bool]  # by resource: some was left undivided, when last logged


class Doubt(Record):
    """Pods that started without the peers that they need."""

    task: Int32
    node: Int32


class AffinityHead(Record):
    doubts: int


class Affinity(State):
    """What this instant has shown about pod affinity. See `pod_affinity.py`."""

    head: AffinityHead
    doubts: Table[Doubt]
    recent: Tally  # the peers that were evicted, and those that started without needing one


class TerminatingPods(Record):
    """The pods of one stop."""

    since: int
    task: Int32
    node: Int32
    pods: Int32
    next: Int32


class TerminatingTask(Record):
    first: Int32  # of its rows, the oldest first
    last: Int32


class EvictionRounds(Record):
    evicted_at: int
    ran: int  # by then
    rounds: Int32


class TerminatingHead(Record):
    pods: int
    used: int  # rows
    free: int
    exit_at: int
    stimulus_at: int  # see `stimuli.py`, as for the next two
    unsettled_since: int
    next_job: int


class Terminating(State):
    """Its tables are empty if no task has a grace."""

    head: TerminatingHead
    rows: Table[TerminatingPods]  # from 1
    exits: Heap  # of the rows
    tasks: Table[TerminatingTask]
    task_pods: Table[Int32]
    jobs: Table[EvictionRounds]
    removed_at: Table[int]  # by node


class Audit(State):
    inputs: Inputs
    log: Log
    position: Position
    violations: Table[Violation]
    outcomes: Table[Outcome]
    runs: Table[Run]
    run_violations: Grid[bool]  # by run and ViolationKind: already reported in this instant
    counts: Table[TrainerCount]  # by job; empty unless the scheduler is an autoscaler
    plan_violations: Grid[bool]  # by job and ViolationKind: reported, and not yet fixed by a later plan
    task_pods: Table[Int32]
    successes: Table[DueSuccesses]  # by job, if a change lets any pods succeed
    short_gangs: Table[Int32]  # jobs that were below their minimum at some point of this instant
    lost_nodes: Table[Int32]  # in this instant
    tainted_nodes: Table[Int32]  # those that a change in this instant may have tainted
    residents: Grid[Int32]  # pods, by node and constraint; empty unless some change brings a `NoExecute` taint
    nodes: Table[NodeStatus]
    use: NodeUse
    affinity: Affinity
    terminating: Terminating
    total: Table[int]
    in_use: Table[int]  # by resource; kept only if there are guarantees
    pooled: Table[int]  # by resource; kept only if the nodes are judged by their sum
    queues: Table[QueueUsage]
    queue_use: Grid[int]  # with its descendants'
    limits: Table[LimitUse]
    claims: Claims
    promises: Claims  # the claims of an empty cluster
    reported: ReportedState
    ledger: Ledger
    gpus: Gpus
    trace_tallies: Table[TraceTally]
    queue_tallies: Table[QueueTally]
    efficiency: Efficiency
