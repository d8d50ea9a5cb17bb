"""The scheduler's configuration and the switches of its version, as numbers."""

from lab.kernel.jit import Grid, Int8, KernelEnum, Record, State, Table
from lab.kernel.placement.pod_scores import PodWeights


class Is(KernelEnum):
    """The values of switches. `lab/schedulers/volcano/versions.py` says what each means."""

    # NO and YES are 0 and 1, so that they can be stored in a bool.
    (
        NO, YES, COARSE, FINE, NO_SCALARS, SMALL_SCALARS, PLAIN, NONE, BUILTIN, VOTE, FIRST, FIRST_NO_GPU, BY_ROLE,
        AT_ONCE, NEXT_CYCLE, RAW, MIN_ZERO, MIN_INF, WHOLE, UNMET, WHOLE_CPU, WHOLE_SCALARS, EXACT, ALL_ABOVE, PER_DIM,
        ALL, ASKED, ANY_ABOVE, LATE_FLOOR, FLOOR, DROPPED, KEPT, STRICT, CLAMPED, REACHED, EXCEEDED, FREE, HEAP,
        SCAN_STOP, SCAN, LAGGED, DISCARD, UNCOUNTED, HELD, READY, STOP, GO_ON, PREFER, BIND, CREATED, INDEX, TEN, DIFF,
        STD, PARTIAL, ZERO, ALWAYS, PREDICATES, SCORED, STALE_POD, CLEAN, STICKY, FRESH, PARTLY, SPARED, ALIKE,
        ROLES_MET, ROLE_SHORT, BELOW_MIN, ROOM, NOT_OVERUSED, ALLOCATABLE, ANY, LAST, POD, JOB, QUEUE, QUEUE_POD,
        LISTED, BY_POD, BY_JOB, PENDING, STARVING, BOTH, PREEMPTIVE, GUARDED, ABOVE, WHOLE_EXACT, PRIORITY, UNORDERED,
        ORDERED, EVICT_FIRST, CHECKED, CUT, WRITTEN, LEAF, CLUSTER, CEILING, RELEASING, FUTURE,
    ) = range(100)  # fmt: skip


class Switches(Record):
    """The switches that kernels read. A yes-or-no switch is a bool, and any other holds a value of `Is`."""

    epsilon: Int8
    comparisons: Int8
    pods_scalar: bool
    admission: Int8
    enqueue_optional: bool
    min_resources: Int8
    role_minima: bool
    running_phase: Int8
    ceiling: Int8
    count_inqueue: Int8
    shortfall: Int8
    elastic: Int8
    surplus_scalars: Int8
    admit_dims: Int8
    deserved_loop: Int8
    zero_scalars: Int8
    remaining: Int8
    overcommit_room: Int8
    overused: Int8
    allocatable: Int8
    queue_priority_state: Int8
    queue_pick: Int8
    failed_gang: Int8
    best_effort: Int8
    no_node: Int8
    pipelining: Int8
    idle_first: bool
    nomination: Int8
    pod_order: Int8
    scores: Int8
    binpack: Int8
    scores_follow: Int8
    balanced_empty: Int8
    undo: Int8
    backfill: Int8
    backfill_no_node: Int8
    victim_tiers: Int8
    preemptible_flag: Int8
    best_effort_victims: Int8
    starving: Int8
    preempt_until: Int8
    node_undo: Int8
    preempt_return: Int8
    needs_victim: bool
    affinity_resolvable: bool
    ports_resolvable: bool
    eviction_order: Int8
    reclaim_order: Int8
    reclaim: Int8
    reclaim_claimants: Int8
    reclaim_gate: Int8
    share_victims: Int8
    guard_scalars: Int8
    queue_tree: Int8
    cut_to_request: bool
    tree_deserved: Int8
    tree_admission: Int8
    inherit_scalars: bool
    root_quota: Int8
    capacity_gate: Int8
    capacity_victims: Int8
    no_deserved: Int8
    zero_ceiling: bool
    root_guarantees: bool
    unused_guarantees: bool
    victims_ignore_pods: bool
    nominated_first: bool
    empty_ends_tier: bool
    victims_keep_guarantee: bool
    rechecks_predicates: bool
    claims_within_deserved: bool
    promises_not_held: bool
    nominates_gang: bool
    victims_still_count: bool
    awaits_victims: bool
    discard_forgets: bool
    reclaims_until_allocatable: bool


class Plugin(KernelEnum):
    END = 0  # of a chain
    END_OF_TIER = 1
    PRIORITY = 2
    GANG = 3
    CONFORMANCE = 4
    OVERCOMMIT = 5
    DRF = 6
    PREDICATES = 7
    PROPORTION = 8
    CAPACITY = 9
    NODEORDER = 10
    BINPACK = 11
    SLA = 12
    NODEGROUP = 13
    RESOURCEQUOTA = 14


class ExtensionPoint(KernelEnum):
    """The functions that a plugin can register with the session, such as JobOrderFn."""

    JOB_ORDER = 0
    QUEUE_ORDER = 1
    TASK_ORDER = 2
    JOB_READY = 3
    ALLOCATABLE = 4
    PREEMPTIVE = 5
    OVERUSED = 6
    PREDICATE = 7
    NODE_ORDER = 8
    JOB_ENQUEUEABLE = 9
    JOB_PIPELINED = 10
    JOB_STARVING = 11
    PREEMPTABLE = 12
    RECLAIMABLE = 13


class Listed(Record):
    """Which actions and plugins the conf names, whatever their flags."""

    enqueue: bool
    gang: bool
    predicates: bool
    nodegroup: bool
    resourcequota: bool
    proportion: bool
    capacity: bool
    overcommit: bool  # or the enqueue action's own test of room
    tree: bool


class Arguments(Record):
    overcommit_factor: float
    ancestor_levels: int
    waiting_time: int  # NEVER without sla
    least_weight: int
    most_weight: int
    balanced_weight: int
    binpack_weight: int
    taint_weight: int
    preference_weight: int
    scales_preference: bool
    selectors: bool
    heeded: int  # the sum of the `Obstacle`s that keep a pod off a node
    heeds_as_usual: bool  # so `Inputs.allowed` has the answer
    drops_unready: bool
    pod_affinity: bool
    host_ports: bool


class Conf(State):
    listed: Listed
    arguments: Arguments
    pod_weights: PodWeights
    actions: Table[Int8]  # each a Stage
    chains: Grid[Int8]  # by ExtensionPoint: its enabled plugins in order, with END_OF_TIER after each tier
    binpack_weights: Table[int]  # by resource
