"""What the textbook disciplines keep beside the engine's state."""

from lab.kernel.containers.heap import Heap
from lab.kernel.containers.tally import Tally
from lab.kernel.engine.state import Sim
from lab.kernel.jit import Grid, Int32, KernelEnum, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.admission import Admission
from lab.kernel.queueing.availability_profile import AvailabilityProfile
from lab.kernel.queueing.backlog import Backlog
from lab.kernel.queueing.nominations import Nominations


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
    all_preempt: bool  # no job has `preempts` false
    promote_after: float  # las: Tiresias's factor K; 0 for never
    by_estimate: bool  # a policy in Python, if it has no `order`
    reorder_every: int


class Counters(Record):
    """Each only rises, so a stamp that equals its counter is up to date, and no stamp needs clearing."""

    releases: int  # ends of jobs, exits and changes: all that can make room
    passes: int
    tentative_changes: int  # changes to the tentative placements of a preemptive pass
    backfill_searches: int


class LastPass(Record):
    releases: int
    next_job: int
    head: int  # the job at which it stopped


class JobClassMemo(Record):
    failed_at: int  # in tentative changes


class QueueMemo(Record):
    set_aside_at: int  # in passes
    no_room_at: int  # for its oldest job, in releases
    contested_at: int


class Delay(Record):
    """So many pods of one shape, started now, leave the head no room at the shadow time."""

    pods: int
    found_at: int  # in backfill searches


class TentativePlacement(Record):
    """What the preemptive pass has decided for a job, but not yet done."""

    plan: Int32
    displaced_by: Int32


class Decisions(Record):
    placed: int
    evicted: int


class RetryFilter(Record):
    """See `retry_filter.py`."""

    is_on: bool  # in this pass
    is_valid: bool  # each job that has waited through a pass needs a vacated node
    has_met_quota: bool  # in the last pass
    vacated: int
    quota_refusals: int  # when the pass began


class VictimIndexHead(Record):
    is_on: bool
    may_be_overfull: bool  # a snapshot or a changed quota may have left more in use than there is
    leaves: int
    stale: int


class Victim(Record):
    key: int
    shape: Int32
    pods: Int32


class VictimIndex(State):
    """See `victim_index.py`."""

    head: VictimIndexHead
    least: Grid[int]  # by size and resource
    keys: Grid[int]  # by branch and size
    profiles: Table[Int32]  # by branch: that of all its nodes
    stale: Table[Int32]  # nodes
    is_stale: Table[bool]  # by node
    victims: Table[Victim]  # scratch, for one node


class PreemptionState(State):
    """The state of the preemptive pass of srtf and las."""

    running: Heap  # preemptible jobs, the last in the order on top
    dry_evicted: Heap  # those whose room the dry run has freed, the first on top
    displaced: Heap  # those whose place has gone to another, until their turn
    decisions: Decisions
    placements: Table[TentativePlacement]
    placed: Table[Int32]
    evicted: Table[Int32]
    aside: Table[Int32]
    contested_at: Table[int]  # by node, in passes
    limits_contested_at: Table[int]  # by limit of the ResourceQuotas
    promised: Tally  # see `promises.py`
    retry_filter: RetryFilter
    vacated: Table[Int32]  # nodes
    index: VictimIndex
    candidates: Heap  # see `victims.py`; the last in the order on top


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
    """The levels of las."""

    order: LevelOrder
    thresholds: Table[int]
    service: Table[Service]
    demotions: Heap
    promotions: Heap
    unsorted: Heap  # running jobs that still stand among the waiting


class RunningJobsSize(Record):
    running: int
    aside: int
    next_reorder: int


class RunningJob(Record):
    moved_in: int  # the last pass that started or evicted it
    place: int  # among the running


class RunningJobs(State):
    """The running jobs, under a policy in Python."""

    size: RunningJobsSize
    jobs: Table[RunningJob]
    running: Table[Int32]
    aside: Table[Int32]  # waiting jobs that are out of the backlog until the pass ends


class Classic(State):
    sim: Sim
    placer: Placer
    rules: Rules
    last_pass: LastPass
    counters: Counters
    keys: Table[int]  # by job: its place in the order; for easy, its expected end
    by_queue: Backlog  # waiting jobs, grouped by queue
    by_job_class: Backlog  # waiting jobs, grouped by job class
    below_minimum: Backlog  # jobs that a snapshot left below their minimum
    growing: Backlog  # tasks of running jobs that lack pods
    job_class_memos: Table[JobClassMemo]
    queue_memos: Table[QueueMemo]
    admission: Admission
    availability: AvailabilityProfile  # easy
    delays: Table[Delay]  # easy, by shape
    preemption: PreemptionState
    levels: Levels
    running_jobs: RunningJobs
    nominations: Nominations
    room: Table[int]  # scratch, by resource
