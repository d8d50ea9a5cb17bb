"""The scheduler's state. A queue is a member that is a ClusterQueue; a pod set is a task; a shape is a job class."""

from lab.kernel.containers.heap import Heap
from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.state import Sim
from lab.kernel.jit import Grid, Int8, Int16, Int32, KernelEnum, Record, State, Table
from lab.kernel.placement.state import Placer


class Strategy(KernelEnum):
    NONE = 0
    FINAL_SHARE = 1
    INITIAL_SHARE = 2


class Configuration(Record):
    strategy: int  # the first; NONE without fair sharing
    has_second_round: bool
    timeout: int  # these two may be NEVER
    recovery_timeout: int
    backoff_base: int
    backoff_max: int
    ages_from_eviction: bool


class WorkloadState(KernelEnum):
    ABSENT = 0
    QUEUED = 1
    HELD = 2  # by its LocalQueue, or for want of a ClusterQueue
    BACKING_OFF = 3
    ADMITTED = 4


class Job(Record):
    age: int  # the tick of its creation, or of its last timeout
    turn: int  # for its pods: by priority, and then by admission
    evicted_in: Int32  # an instant
    evictions: Int32  # in that instant
    previous: Int32  # among the jobs with pods to place, or those given up
    next: Int32
    taken_for: Int32  # while it is a victim of this cycle, that job; else NONE
    state: Int8
    is_unplaced: bool
    is_news: bool


class Timeouts(Record):
    """Apart from `Job`, so that they take memory only where pods are late."""

    created_at: int  # its `Job.age` before a timeout changed that; else 0
    count: Int32
    fruitless: Int32  # since `fruitless_at`
    fruitless_at: Int32  # in jobs that have finished


class PodSets(State):
    """By task. A nomination fills these, and they hold while the job is admitted."""

    counts: Table[Int32]
    flavors: Grid[Int16]  # by resource; NONE for what it takes none of
    memory: Grid[Int32]  # by the leader of a resource group: where the next scan starts. Unwritten pages cost nothing
    next_memory: Grid[Int32]


class JobClass(Record):
    """The waiting jobs of one shape in one queue. The job classes that have any are listed in the order of their heads."""

    head: Int32
    previous: Int32
    next: Int32
    parked_at: int  # these two are ticks
    listed_at: int


class Line(Record):
    """The jobs of one job class that have pods to place, in turn."""

    first: Int32
    last: Int32
    cursor: Int32
    is_listed: bool


class Unplaced(State):
    lines: Table[Line]  # by job class
    listed: Table[Int32]  # the lines that may have jobs
    turns: Heap  # lines, by the turn of their cursors


class QuotaNode(Record):
    spec: Int32
    parent: Int32
    root: Int32
    depth: Int32
    height: Int32
    first_child: Int32
    next_sibling: Int32
    owes_wake: bool  # of a root
    is_measured: bool
    borrows: bool  # this and `share`, if `is_measured`
    share: float
    next_share: float  # without any one of its jobs it has no more, if `has_next_share`
    has_next_share: bool
    changed_in: int  # the last cycle since whose start its jobs or its tree's quotas have changed
    weakest: Int32  # of its admitted jobs, if it has any
    # Of a queue's waiting jobs:
    first_job_class: Int32
    last_job_class: Int32
    cursor: Int32  # no job class before this one is ready
    job_classes: Int32
    ready: Int32  # job classes
    sticky: Int32
    woken_at: int
    all_parked_at: int
    hope_at: int  # the `Status.version` of `has_hope`
    has_hope: bool
    richest_at: int  # likewise, of the next two
    richest: float  # the highest share of a rival's side
    richest_after: float  # the highest that such a side can have without one of its jobs
    has_stale_least: bool


class Tree(State):
    """By member and cell."""

    subtree_quota: Grid[int]
    local_quota: Grid[int]
    usage: Grid[int]
    potential_available: Grid[int]
    lendable: Grid[int]  # by member and resource: `most`, over all flavors
    lightest: Grid[int]  # of a queue with admitted jobs, under fair sharing: none of them holds less
    top_down: Table[Int32]


class Mode(KernelEnum):
    NO_FIT = 0
    PREEMPT = 1
    FIT = 2


class Claim(Record):
    """One cell of a demand."""

    amount: int
    fr: Int32
    flavor: Int32
    resource: Int32
    is_short: bool
    is_searched: bool  # the victim search sees its amount


class Head(Record):
    """A nomination."""

    queue: Int32
    job: Int32
    claims: Int32
    level: Int32
    first_victim: Int32
    end_victim: Int32
    mode: Int8
    is_skipped: bool  # it is sure to be parked, and has not been nominated
    is_decided: bool


class Grade(Record):
    kind: Int8
    level: Int32


class Search(Record):
    """By member, in a victim search or a tournament."""

    cursor: Int32  # its next candidate
    first: Int32  # where that began, or the first that was set aside
    rank: Int8
    is_open: bool
    winner: Int32  # a queue
    winner_is_over: bool
    winner_share: float


class Booking(Record):
    amount: int
    queue: Int32
    fr: Int32


class Objection(Record):
    asked: int
    available: int
    resource: Int32
    rule: Int8


class Status(Record):
    revision: int
    quota_nodes: int
    instant: int
    cycle: int
    tick: int
    version: int  # rises when a job is admitted, released or queued, and with each revision
    freed: int
    finished: int  # jobs
    heads: int
    victims: int
    evicted: int  # in this cycle
    admitted: int
    bookings: int
    news: int
    admissions: int
    lines: int  # in `Unplaced.listed`
    given_up: int  # the first of a list
    pods: int  # that resource, or NONE
    owes_wake: bool  # some tree does
    is_hasty: bool  # cells are graded with no search
    is_looping: bool  # no search finds anything for the rest of this instant
    has_given_up: bool  # in the whole batch


class Kueue(State):
    sim: Sim
    placer: Placer
    configuration: Configuration
    status: Status
    jobs: Table[Job]
    timeouts: Table[Timeouts]  # by job
    remembered_in: Table[int]  # by job: the cycle that wrote its scan memory; 0 if that holds no position
    pod_sets: PodSets
    job_classes: Table[JobClass]
    needs: Grid[int]  # by job class and resource: the least that one of its jobs can be admitted with
    least: Grid[int]  # by queue and resource, over its job classes
    waiting: Treaps  # by job class
    admitted: Treaps  # by queue, with the first to be evicted last
    quota_nodes: Table[QuotaNode]
    tree: Tree
    heads: Table[Head]  # by queue; and last, one for the search in a single cell
    claims: Grid[Claim]  # likewise
    grades: Grid[Grade]  # by resource: of the flavor under trial, and of the best so far
    order: Table[Int32]  # the queues that have a head
    searches: Table[Search]
    victims: Table[Int32]
    evicted: Table[Int32]
    admissions: Table[Int32]
    bookings: Table[Booking]
    objection: Objection
    news: Table[Int32]
    timers: Heap
    unplaced: Unplaced
    full_as_of: Table[int]  # by shape: the `Status.freed` at which no node had room for one
    memories: Table[int]  # digests, of a run of idle cycles
