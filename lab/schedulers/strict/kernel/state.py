"""What `strict` keeps beside the engine's state."""

from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.state import Sim
from lab.kernel.jit import Grid, Int32, Record, State, Table
from lab.kernel.placement.state import Placer
from lab.kernel.queueing.admission import Admission
from lab.kernel.queueing.backlog import Backlog, Bound


class Status(Record):
    version: int  # rises with every start, stop and change
    is_stale: bool  # a change has outdated the shares
    has_guarantees: bool  # some are given, and the cluster can keep them all
    borrowers: int  # queues
    elastic: int  # jobs with a surplus


class JobBook(Record):
    reclaimed_at: int  # the instant, plus 1
    barred_at: int  # likewise


class QueueBook(Record):
    load: float  # its dominant share of the cluster, over its weight
    excess: float  # the most that it uses of any of its shares; above 1 it borrows
    depth: Int32
    elastic: Int32  # its own jobs with a surplus
    is_borrowing: bool


class Family(Record):
    first_child: Int32
    next_sibling: Int32


class Quotas(State):
    """By queue and resource. The last row is the cluster's."""

    share: Grid[int]  # NEVER where the queue has none
    floor: Grid[int]  # what the operator has given to it, or to those below it
    promised: Grid[int]  # to those below it
    idle: Grid[int]  # guaranteed to it or below it, and not in use
    idle_below: Grid[int]
    used: Grid[int]


class Candidate(Record):
    """An allocation that might have to go."""

    allocation: Int32
    next_on_node: Int32  # the next candidate there


class Lender(Record):
    """A queue, and its rows of `Pool.candidates`."""

    queue: Int32
    first: Int32
    end: Int32


class PoolHead(Record):
    version: int
    owner: int  # the queue whose surplus this is; NONE for all that borrowers hold
    lenders: int
    has_surplus: bool


class Pool(State):
    """Candidates, in the order in which they are tried."""

    head: PoolHead
    lenders: Table[Lender]
    candidates: Table[Candidate]
    first_on_node: Table[Int32]


class Lift(Record):
    """Pods that are off the cluster on trial."""

    job: Int32
    allocation: Int32  # one surplus pod; NONE for all that the job has left
    is_spared: bool


class TrialHead(Record):
    lifts: int
    reach: int  # the want may reclaim from queues below this one


class Trial(State):
    head: TrialHead
    lifts: Table[Lift]
    lifted_by: Table[Int32]  # by holding: its row of `lifts`, plus 1
    job_pods: Table[Int32]  # lifted
    task_pods: Table[Int32]
    need: Table[int]  # by resource: what the want asks for
    before: Table[int]  # by resource: what a victim's queue used before the last lift


class Strict(State):
    sim: Sim
    placer: Placer
    first_fit: Placer  # decides whether a want fits; `placer` then says where
    admission: Admission
    status: Status
    jobs: Table[JobBook]
    queues: Table[QueueBook]
    families: Table[Family]  # by queue; the last row is the cluster's
    top_down: Table[Int32]  # the queues, parents first
    quotas: Quotas
    waiting: Backlog  # wants for a minimum, each named by its job's first task
    growing: Backlog  # wants for one more pod
    bounds: Table[Bound]
    running: Treaps  # preemptible jobs with pods, a job class for each queue
    own: Pool
    borrowed: Pool
    trial: Trial
