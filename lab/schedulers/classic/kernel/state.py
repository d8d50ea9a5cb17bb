"""What the textbook disciplines keep beside the engine's state."""

from lab.kernel.containers.heap import Heap
from lab.kernel.engine.state import Cluster, Sim
from lab.kernel.jit import Int32, KernelEnum, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.admission import Admission
from lab.kernel.queueing.backlog import Backlog, Bound


class Discipline(KernelEnum):
    FIFO = 0
    SJF = 1
    DRF = 2
    EASY = 3
    GREEDY = 4
    SRTF = 5
    LAS = 6
    HOOKED = 7


class Rules(Record):
    discipline: int
    by_queue: bool  # which of the two backlogs it keeps
    by_job_class: bool
    preemptive: bool
    promote_after: float  # las: Tiresias's factor K; 0 for never
    by_estimate: bool  # a policy in Python, if it has no `order`
    reorder_every: int


class Counters(Record):
    """Each only ever rises, so a stamp that equals one is fresh, and nothing needs clearing."""

    releases: int  # ends of jobs, and changes: all that can make room
    passes: int
    seatings: int


class LastPass(Record):
    releases: int
    next_job: int


class JobClassMemo(Record):
    unseated_at: int  # in seatings


class QueueMemo(Record):
    set_aside_at: int  # in passes
    no_room_at: int  # for its oldest job, in releases
    contested_at: int


class Reservation(Record):
    horizon: int
    searches: int


class Delay(Record):
    """So many pods of one shape, started now, leave the head no room at the shadow time."""

    pods: int
    found_at: int  # in searches


class Outlook(State):
    """easy: the cluster as it is expected to be at the horizon."""

    reservation: Reservation
    cluster: Cluster
    ending: Heap  # running jobs expected to end by the horizon, the last on top
    lasting: Heap  # the others, the first on top
    delays: Table[Delay]  # by shape


class Seat(Record):
    """What the preemptive pass has decided for a job, but not yet done."""

    plan: Int32
    displaced_by: Int32


class Decisions(Record):
    seated: int
    evicted: int


class Prospects(Record):
    """See `prospects.py`."""

    hold: bool
    loosened: int
    quota_refusals: int  # when the pass began


class Stayers(Record):
    """Of a node, until a job leaves it: running jobs with keys up to `last_key` leave no more GPUs than `spare`."""

    last_key: int
    spare: int


class Seating(State):
    """srtf and las."""

    running: Heap  # preemptible jobs, the last in the order on top
    lifted: Heap  # those taken off the cluster on trial, the first on top
    displaced: Heap  # those whose place has gone to another, until their turn
    decisions: Decisions
    seats: Table[Seat]
    seated: Table[Int32]
    evicted: Table[Int32]
    aside: Table[Int32]
    contested_at: Table[int]  # by node, in passes
    prospects: Prospects
    loosened: Table[Int32]  # nodes
    stayers: Table[Stayers]  # by node
    room: Table[int]  # by resource


class Service(Record):
    attained: int  # milli-GPUs times milliseconds, as of `since`
    since: int
    gpus: int
    ran: int
    clock_began: int  # its first start, or its last promotion
    done_when_promoted: int
    level: Int32
    has_started: bool


class LevelOrder(Record):
    last: int
    withheld_promotions: int


class Levels(State):
    """las."""

    order: LevelOrder
    thresholds: Table[int]
    service: Table[Service]
    demotions: Heap
    promotions: Heap
    unsorted: Heap  # running jobs that still stand among the waiting


class RosterSize(Record):
    running: int
    aside: int
    next_reorder: int


class Enrolment(Record):
    moved_in: int  # the last pass that started or evicted it
    place: int  # among the running


class Roster(State):
    """A policy in Python."""

    size: RosterSize
    jobs: Table[Enrolment]
    running: Table[Int32]
    aside: Table[Int32]  # waiting jobs that are out of the backlog until the pass ends


class Classic(State):
    sim: Sim
    placer: Placer
    rules: Rules
    last_pass: LastPass
    counters: Counters
    keys: Table[int]  # by job: its place in the order; for easy, its expected end
    by_queue: Backlog  # waiting jobs, a job class for each queue
    by_job_class: Backlog  # waiting jobs, in the job classes of the inputs
    stranded: Backlog  # one job class: jobs that a snapshot left below their minimum
    growing: Backlog  # tasks of running jobs that lack pods
    bounds: Table[Bound]
    job_class_memos: Table[JobClassMemo]
    queue_memos: Table[QueueMemo]
    admission: Admission
    outlook: Outlook
    seating: Seating
    levels: Levels
    roster: Roster
