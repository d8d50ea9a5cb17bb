"""The records of the caches that preempt and reclaim use. Their tables are empty unless the conf has one of the two."""

from lab.kernel.jit import Grid, Int8, Int32, KernelEnum, Record, State, Table


class Scope(KernelEnum):
    """Whose pods a preemptor may evict."""

    JOB = 0  # its own
    QUEUE = 1  # those of its queue's other jobs
    OTHER_QUEUES = 2


class NodeChange(Record):
    changed_at: int  # its latest place in the ring
    lasting_at: int  # that of its latest change other than a pipelined pod's coming or going
    is_touched: bool  # since it was measured
    is_lasting: bool  # so was one of those touches
    is_unsettled: bool  # the close of the cycle will change it
    has_pipelined: bool
    has_decisions: bool  # of this cycle, beside pipelined pods


class NodeLogHead(Record):
    changes: int
    cleared_at: int  # in changes
    touched: int
    unsettled: int
    with_pipelined: int  # nodes
    cycle: int  # in which the unsettled nodes were measured
    last_job: int  # whose nodes are all touched already


class NodeLog(State):
    """See `session/node_log.py`."""

    head: NodeLogHead
    nodes: Table[NodeChange]
    touched: Table[Int32]
    unsettled: Table[Int32]
    ring: Table[Int32]  # of nodes, a power of 2


class Offers(Record):
    """The plugins offer no victim beyond the union of these."""

    any_pod: bool
    lower_priority: bool
    surplus: bool
    borrowed: bool


class VictimIndex(State):
    """See `caches/victim_index.py`. Tables are by node, and grids by queue and node."""

    preempt: Offers
    reclaim: Offers
    future_gpus: Table[int]
    reclaimable_gpus: Table[int]  # those, and all that reclaim could free
    gpus: Grid[int]  # of the pods that can be candidates. The last row stays 0
    exposure: Grid[int]  # the highest of those pods'


class Borrowing(KernelEnum):
    NO = 0
    ABOVE = 1  # what it deserves
    LACKING = 2  # a scalar that it deserves, which older versions of capacity take for being above


class Borrower(Record):
    kind: Int8  # a Borrowing
    watched_in: int  # the epoch for which its margins hold


class Margin(Record):
    """One resource of a borrower. The victims that it has offered stay the same within these bounds."""

    limit: int  # it is above what it deserves with more than this
    allocated: int  # when the turn began
    least_excess: int  # over the limit
    most_excess: int
    least_allocated: int


class BorrowersHead(Record):
    epoch: int  # rises when a queue begins to borrow, or leaves its margins
    cycle: int  # this and the next say when the queues were last looked at
    changes: int
    plugin: int  # that offers borrowed pods; END if none does, or both do
    is_stuck: bool


class Borrowers(State):
    """See `caches/borrowers.py`."""

    head: BorrowersHead
    queues: Table[Borrower]
    margins: Grid[Margin]  # by queue and resource


class Shortlist(Record):
    """See `caches/shortlist.py`. Its nodes and scores are in `Scratch`."""

    role: int  # whose next pod may use the list again, or NONE
    nodes: int
    first_node: int  # in reclaim, which keeps no list: the nodes before it are ruled out
    has_idle_node: bool  # some node has room with no victim
    skips_idle_nodes: bool


class Turn(Record):
    seen: int  # how many of the changes to nodes it has been checked against
    epoch: int  # of the borrowers
    used_nodes: int  # a bit for each node that it pipelined on, modulo the bits of a word
    first_pod: Int32  # that it tried
    end_pod: Int32
    has_searched: bool  # for a node
    nominates: bool
    saw_pipelined: bool  # some node had a pipelined pod as of `seen`


class Try(Record):
    """What a turn did with one pod, and with the role that has the same place in the job."""

    node: Int32  # on which the pod was pipelined, or NONE
    nominates: bool
    is_examined: bool
    was_allowed: bool  # the role, by its queue, at some point
    was_refused: bool


class Recording(Record):
    job: int  # whose turn is being recorded, or NONE
    scope: int
    is_on: bool  # turns are remembered at all
    has_simple_reclaim: bool  # what reclaim does on a node depends on nothing that `Borrowers` misses
    sees_presence: bool  # reclaim can tell that a queue has had a scalar in this cycle
    reclaims_last: bool  # no preempt follows a reclaim


class FailedTurns(State):
    """See `caches/failed_turns.py`. A row is that of a pod, times the number of scopes, plus the scope."""

    recording: Recording
    allocated: Table[int]  # by the job's queue, when the turn began
    turns: Table[Turn]  # at the job's first pod
    tries: Table[Try]
    most_allowed: Grid[int]  # by row and resource: how far `allocated` had moved when the role was allowed
    least_refused: Grid[int]


class EvictionCaches(State):
    node_log: NodeLog
    victim_index: VictimIndex
    borrowers: Borrowers
    shortlist: Shortlist
    failed_turns: FailedTurns
