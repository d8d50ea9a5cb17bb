"""The state of the Kueue model.

A job is Kueue's Workload, and a task is its PodSet. A job class holds the jobs of one queue that Kueue treats as
equivalent. A `queue` is the number of a quota node that is a ClusterQueue, and a `row` is an index of `Kueue.heads`.
"""

from lab.kernel.containers.heap import Heap
from lab.kernel.containers.linked_lists import LinkedLists
from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.state import Sim
from lab.kernel.jit import Grid, Int8, Int16, Int32, KernelEnum, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.schedulers.kueue.kernel.class_trees import ClassTrees


class Strategy(KernelEnum):
    NONE = 0
    FINAL_SHARE = 1
    INITIAL_SHARE = 2


class Configuration(Record):
    strategy: int  # the first Strategy; NONE without fair sharing
    has_second_round: bool
    timeout: int  # or NEVER
    recovery_timeout: int  # or NEVER
    backoff_base: int
    backoff_max: int
    ages_from_eviction: bool
    prioritizes_preemptors: bool
    keeps_assignment: bool  # this and the next three are proposed fixes
    rechecks_shares: bool
    spares_equal_shares: bool
    spares_nominal: bool
    preempts_within_nominal: bool
    longest_grace: int
    half_life: int  # these two are of admission fair sharing
    sampling_interval: int


class WorkloadState(KernelEnum):
    ABSENT = 0
    QUEUED = 1
    HELD = 2  # its LocalQueue is stopped, or it has no ClusterQueue
    BACKING_OFF = 3
    ADMITTED = 4


class Job(Record):
    timestamp: int  # the tick of its creation or its last timeout, which orders its queue
    pod_order: int  # pods are placed by priority, and then in the order of admission
    evicted_in: Int32  # the last instant in which it was preempted
    evictions: Int32  # in that instant
    next_given_up: Int32
    preemptor: Int32  # the job that preempts it in this cycle, or NONE
    state: Int8
    has_pending_pods: bool
    is_inactive: bool
    is_changed: bool  # it is in `Kueue.changed_jobs`


class Timeouts(Record):
    """A job's timeouts. They are kept apart from `Job`, so that they take memory only where pods are late."""

    created_at: int  # its timestamp before a timeout changed that, or 0
    vain_since: int  # when the first of `in_vain` was
    count: Int32
    in_vain: Int32  # timeouts in a row, after the last input, with no job finishing between them
    finished_before: Int32  # `Status.finished` at its last timeout


class Execution(Record):
    """How much of its maximum execution time a job has used."""

    accumulated: int  # in earlier admissions
    admitted_at: int
    activations: int  # changes still to come that activate it


class LocalUsage(Record):
    """A LocalQueue's usage, summed over the resources by their weights."""

    consumed: float  # as of `sampled_at`
    admitted: float  # what its jobs hold now
    sampled_at: int


class PodSets(State):
    """The assignment of each task. A nomination writes it, and it holds while the job is admitted."""

    counts: Table[Int32]
    flavors: Grid[Int16]  # by resource; NONE for one that it does not request
    scan_start: Grid[Int32]  # by a resource group's leader: the place in the group's flavors that is tried first
    next_scan_start: Grid[Int32]  # what the nomination under way will leave in `scan_start`


class RecordedJob(Record):
    requeue_in: int  # above 0 if it is backing off
    requeues: Int32
    awaits_checks: bool  # it holds quota, and gets no pods


class RecordedPodSet(Record):
    pods: Int32  # for which it holds quota; NONE if the snapshot does not say
    succeeded: Int32  # those of them that do not run again


class Snapshot(State):
    """What a snapshot says of the Workloads. Without one, the tables are empty."""

    jobs: Table[RecordedJob]
    pod_sets: Table[RecordedPodSet]
    flavors: Grid[Int16]  # by task and resource, or NONE


class PendingList(Record):
    cursor: Int32
    is_listed: bool


class PendingPods(State):
    """Lists of the admitted jobs with pending pods, by `Job.pod_order`. Each is of one job class, or of like pods."""

    jobs: LinkedLists  # by job class
    lists: Table[PendingList]
    list_of: Table[Int32]  # by job class: the one whose list it shares; empty if each has its own
    listed: Table[Int32]  # the lists that may have jobs
    heap: Heap  # the lists, by the `Job.pod_order` of their cursors


class QuotaNode(Record):
    """A ClusterQueue or a cohort."""

    spec: Int32  # its row in the inputs, in this revision
    parent: Int32
    root: Int32
    depth: Int32
    height: Int32
    first_child: Int32
    next_sibling: Int32
    needs_requeue: bool  # set on a root, for its whole tree
    is_in_edited_tree: bool
    has_share: bool  # `borrows` and `share` are up to date
    borrows: bool
    share: float
    changed_in: int  # the last cycle in or after which its admitted jobs or its tree's quotas changed
    first_evicted: Int32  # of its admitted jobs, if it has any
    # A queue's waiting jobs:
    ready: Int32  # how many of its job classes are not inadmissible
    sticky: Int32  # a job that has preempted others and so stays the head, or NONE
    preemptor: Int32  # under `prioritizes_preemptors`, the last that has preempted and still waits, or NONE
    requeued_at: int  # a tick
    # What `fast_paths.may_keep_share` keeps:
    may_keep_share: bool
    knows_if_share_is_kept: bool


class Outlook(Record):
    """What the prefilter has found out about a queue's waiting jobs. See `outlook.py`."""

    found_at: int  # the `Status.version` at which `ready_then` was found, or NONE
    ready_then: int  # how many classes will be ready when the head is one that may act; 0 if none may
    due_in: int  # cycles
    lowest_share: float  # the least that one of its jobs could give it
    is_blocked: bool
    awaits_requeue: bool  # an inadmissible job may act


class Limit(Record):
    """What bounds the request of a job that acts, in one resource. See `prefilter.py`."""

    ceiling: int
    available: int
    assured: int  # available, or its queue's to take back whatever the shares
    by_preemption: int  # the most for which Kueue looks for victims
    with_borrowers: int  # without fair sharing, the most for which it may preempt in other queues
    fr: int  # NONE if only the ceiling counts


class TopShare(Record):
    """The highest share among a cohort's children that borrow."""

    found_at: int  # a `Status.version`
    share: float
    may_stay: bool  # such a child might lose a job and keep that share


class Tree(State):
    """Amounts by quota node and FlavorResource."""

    subtree_quota: Grid[int]  # its nominal quota, plus what its children lend
    local_quota: Grid[int]  # the part of that which it does not lend to its parent
    usage: Grid[int]  # for a cohort, what its children use beyond their local quotas
    potential_available: Grid[int]  # what it could use if nothing were admitted
    lendable: Grid[int]  # by quota node and resource: `potential_available`, summed over the flavors
    min_job_usage: Grid[int]  # under fair sharing, no admitted job of the queue uses less
    top_down: Table[Int32]  # the quota nodes, parents first


class Mode(KernelEnum):
    NO_FIT = 0
    PREEMPT = 1
    FIT = 2


class Demand(Record):
    """What a head asks for of one FlavorResource."""

    amount: int
    fr: Int32
    flavor: Int32
    resource: Int32
    needs_preemption: bool
    counts_in_preemption: bool  # the victim search makes room for this amount


class Head(Record):
    """The job that a queue puts forward in a cycle, and its nomination."""

    queue: Int32
    job: Int32
    demands: Int32  # how many
    borrowing_level: Int32  # the height of the subtree that it borrows from; 0 if it does not borrow
    first_victim: Int32  # in `Kueue.victims`
    end_victim: Int32
    child_share: float  # these two order it under fair sharing
    child_borrows: bool
    mode: Int8
    lacks_level: bool  # the oracle was skipped, so `borrowing_level` may be too high
    is_skipped: bool  # the prefilter has found that it cannot act
    is_decided: bool


class GranularMode(Record):
    """How well a request suits one FlavorResource."""

    mode: Int8  # a PreemptionMode
    borrowing_level: Int32


class Search(Record):
    """What a victim search or a tournament keeps for each quota node."""

    cursor: Int32  # its next candidate
    first: Int32  # its first candidate; under fair sharing, the first that the first round refused
    rank: Int8
    winner: Int32  # the queue whose head leads the tournament in its subtree


class AssumedUsage(Record):
    amount: int
    queue: Int32
    fr: Int32


class NoFitReason(Record):
    asked: int
    available: int
    resource: Int32
    rule: Int8


class Status(Record):
    revision: int
    quota_nodes: int
    instant: int
    cycle: int
    tick: int  # a counter that orders what happens within an instant
    version: int  # rises when a job is admitted or released, with each revision, and when `is_livelocked` changes
    freed: int  # rises when a node gains room
    finished: int  # jobs
    next_sample: int  # see `sampling.py`, for the next one too
    admissions_in_vain: int
    heads: int  # this and the next seven say how much of a table of `Kueue` is filled
    contenders: int
    sources: int
    victims: int
    evicted: int
    admitted: int
    assumed: int
    changed_jobs: int
    admissions: int  # in the whole trace
    lists: int  # in `PendingPods.listed`
    given_up: int  # the first of the jobs whose timeouts are no longer retried
    pods: int  # the number of the resource `pods`, or NONE
    needs_requeue: bool  # some tree does
    keeps_flavors: bool  # each scan of flavors stops where it begins
    is_flat: bool  # there is one tree, with no cohort but its root
    has_prefilter: bool  # fast paths are on, and no resource has a choice of flavors
    skips_oracle: bool  # see `fast_paths.may_skip_oracle`
    is_livelocked: bool  # no victim search finds anything for the rest of this instant
    has_given_up: bool  # on any job of the batch


class Kueue(State):
    sim: Sim
    placer: Placer
    configuration: Configuration
    status: Status
    jobs: Table[Job]
    timeouts: Table[Timeouts]  # by job
    last_assignment_cycle: Table[int]  # by job: the cycle that wrote its `scan_start`; 0 if all scans start at 0
    was_stopped: Table[bool]  # by job: whether it has ever lost its admission with pods running
    pod_sets: PodSets
    snapshot: Snapshot
    classes: ClassTrees  # by queue
    class_slots: Table[Int32]  # by job class; EMPTY if none of its jobs waits
    emptied_inadmissible_at: Table[int]  # by job class, a tick. Until a requeue, a new job is inadmissible too
    waiting: Treaps  # by job class
    admitted: Treaps  # by queue, with the first to be evicted last
    quota_nodes: Table[QuotaNode]
    tree: Tree
    heads: Table[Head]  # by queue; the last row is the preemption oracle's
    demands: Grid[Demand]  # by row of `heads`
    granular_modes: Grid[GranularMode]  # by resource: of the flavor being tried, and of the best so far
    order: Table[Int32]  # the queues that have a head
    contenders: Table[Int32]  # those whose heads act or reserve
    searches: Table[Search]
    sources: Table[Int32]  # the queues that have candidates, in the victim search under way
    victims: Table[Int32]
    evicted: Table[Int32]
    admissions: Table[Int32]
    assumed: Table[AssumedUsage]
    no_fit: NoFitReason
    changed_jobs: Table[Int32]  # those that were queued or admitted in this instant
    timers: Heap
    executions: Table[Execution]  # by job, if any has a maximum execution time
    deadlines: Heap
    local_usages: Table[LocalUsage]  # by `Membership.account`; empty without admission fair sharing
    local_amounts: Grid[int]  # likewise, and by resource: what is admitted
    resource_weights: Table[float]
    pending_pods: PendingPods
    no_room_at: Table[int]  # by shape: the `Status.freed` at which no node had room for one
    freed_nodes: Table[Int32]  # a ring, by `Status.freed`: the last nodes that gained room
    outlooks: Table[Outlook]  # by queue
    blocking_usage: Grid[int]  # by queue and FlavorResource: it stays blocked only while its root uses more
    limits: Table[Limit]  # by resource, of the queue that is being searched
    top_shares: Table[TopShare]  # by cohort
    band_floors: Table[Int32]  # see `evictable.py`, for the next one too
    evictable: Grid[int]
    idle_digests: Table[int]  # one for each idle cycle in a row
