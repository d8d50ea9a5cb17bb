"""What `strict` keeps beside the engine's state."""

from lab.kernel.containers.heap import Heap
from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.state import Sim
from lab.kernel.jit import Grid, Int32, KernelEnum, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.admission import Admission
from lab.kernel.queueing.backlog import Backlog
from lab.kernel.queueing.nominations import Nominations
from lab.kernel.queueing.vacated_nodes import VacatedNodes
from lab.schedulers.strict.kernel.queue_order import QueueOrder


class Status(Record):
    is_stale: bool  # a change has outdated the shares
    has_guarantees: bool  # some are given, and the cluster can keep them all
    borrowers: int  # queues that are above their share
    elastic: int  # jobs with a surplus


class ReclaimTimes(Record):
    reclaimed_at: int  # the time of the last stimulus, plus 1
    barred_at: int  # likewise


class QueueUsage(Record):
    load: float  # its dominant share of the cluster, over its weight
    excess: float  # the most that it uses of any of its shares; above 1 it borrows
    depth: Int32
    is_borrowing: bool


class TreeLinks(Record):
    first_child: Int32
    next_sibling: Int32


class QueueQuotas(State):
    """By queue and resource. The last row is the cluster's."""

    share: Grid[int]  # NEVER where the queue has none
    floor: Grid[int]  # what the operator has given to it, or to those below it
    promised: Grid[int]  # to those below it
    idle: Grid[int]  # guaranteed to it or below it, and not in use
    idle_below: Grid[int]
    used: Grid[int]


class RequestKind(KernelEnum):
    """A request has this as its length in a backlog, so each branch knows the least below it."""

    MIXED = 0
    UNIFORM = 1
    NEVER_PREEMPTS = 2  # and is uniform


class Requests(State):
    backlog: Backlog  # with a tree for each queue
    queues: QueueOrder  # those that have any
    had_room: Table[bool]  # by queue: the nodes may have had room for some, but for `Strict.vacated`


class Sweep(Record):
    """The search of one queue's requests that is under way."""

    owed: bool  # it looks for those that are owed, or else for the others
    had_room: bool  # see `Requests`
    finds_room: bool  # on the nodes, for some request


class Eviction(Record):
    """Pods whose room the dry run has freed."""

    job: Int32
    allocation: Int32  # one surplus pod; NONE for all that the job has left
    is_spared: bool


class DryRunHead(Record):
    evictions: int
    pending: int  # the request that can be met with these, or NONE
    reclaim_root: int  # the request may reclaim from queues below this one
    owner: int  # the queue whose surplus the search takes; NONE if it takes from borrowers
    whole_jobs: bool  # or else it takes only surplus pods


class DryRun(State):
    head: DryRunHead
    evictions: Table[Eviction]
    evicted_by: Table[Int32]  # by allocation: its row of `evictions`, plus 1
    job_pods: Table[Int32]  # evicted in the dry run
    task_pods: Table[Int32]
    need: Table[int]  # by resource: what the request asks for
    taken: Table[int]  # by resource: what an eviction would take from its queue
    later_jobs: Heap  # on the node that is being cleared


class PodCount(Record):
    shape: int
    needed: int  # 0 while nothing is counted
    pods: int  # that have room


class Room(State):
    """See `room.py`."""

    count: PodCount
    free: Table[int]  # scratch, by resource


class Failure(Record):
    shape: Int32
    pods: Int32
    owner: Int32
    priority: Int32
    view: Int32
    reclaim_root: Int32


class FailuresHead(Record):
    count: int
    is_narrowing: bool  # the row after the last, for the search under way


class Failures(State):
    """See `failures.py`."""

    head: FailuresHead
    rows: Table[Failure]
    least: Grid[int]  # by row and resource: the range of requests
    most: Grid[int]


class Strict(State):
    sim: Sim
    placer: Placer
    first_fit: Placer  # decides whether a request fits; `placer` then says where
    admission: Admission
    status: Status
    jobs: Table[ReclaimTimes]
    queues: Table[QueueUsage]
    tree: Table[TreeLinks]  # by queue; the last row is the cluster's
    top_down: Table[Int32]  # the queues, parents first
    quotas: QueueQuotas
    waiting: Requests  # for a minimum, each identified by its job's first task
    growing: Requests  # for one more pod
    running: Treaps  # preemptible jobs with pods, a treap for each queue
    with_surplus: Treaps  # those of them that have more than their minimum
    borrowers: QueueOrder
    dry_run: DryRun
    room: Room
    failures: Failures
    vacated: VacatedNodes  # since the last turn
    sweep: Sweep
    nominations: Nominations
