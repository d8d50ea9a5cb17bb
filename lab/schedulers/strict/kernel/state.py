"""What `strict` keeps beside the engine's state."""

from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.state import Sim
from lab.kernel.jit import Grid, Int32, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.admission import Admission
from lab.kernel.queueing.backlog import Backlog
from lab.kernel.queueing.nominations import Nominations


class Status(Record):
    version: int  # rises with every start, stop and change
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
    elastic: Int32  # its own jobs with a surplus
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


class Candidate(Record):
    """An allocation that might be evicted."""

    allocation: Int32
    next_on_node: Int32  # the next candidate there


class VictimQueue(Record):
    """A queue, and its rows of `CandidatePool.candidates`."""

    queue: Int32
    first: Int32
    end: Int32


class PoolHead(Record):
    version: int
    owner: int  # the queue whose surplus this is; NONE for all that borrowers hold
    queues: int
    has_surplus: bool


class CandidatePool(State):
    """Candidates for eviction, in the order in which they are tried."""

    head: PoolHead
    queues: Table[VictimQueue]
    candidates: Table[Candidate]
    first_on_node: Table[Int32]


class Eviction(Record):
    """Pods whose room the dry run has freed."""

    job: Int32
    allocation: Int32  # one surplus pod; NONE for all that the job has left
    is_spared: bool


class DryRunHead(Record):
    evictions: int
    reclaim_root: int  # the request may reclaim from queues below this one


class DryRun(State):
    head: DryRunHead
    evictions: Table[Eviction]
    evicted_by: Table[Int32]  # by allocation: its row of `evictions`, plus 1
    job_pods: Table[Int32]  # evicted in the dry run
    task_pods: Table[Int32]
    need: Table[int]  # by resource: what the request asks for
    before: Table[int]  # by resource: what a victim's queue used before the last eviction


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
    waiting: Backlog  # requests for a minimum, each identified by its job's first task
    growing: Backlog  # requests for one more pod
    running: Treaps  # preemptible jobs with pods, a treap for each queue
    own: CandidatePool
    borrowed: CandidatePool
    dry_run: DryRun
    nominations: Nominations
