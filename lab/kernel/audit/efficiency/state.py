"""The accounting that only the efficiency invariants need."""

from lab.kernel.containers.heap import Heap
from lab.kernel.containers.linked_lists import LinkedLists
from lab.kernel.containers.tally import Tally
from lab.kernel.jit import Grid, Int8, Int32, KernelEnum, Record, State, Table


class Check(KernelEnum):
    """The first three are about jobs that wait."""

    WORK_CONSERVING = 0
    ELASTIC_FLOOR_FIRST = 1
    SHARE_RECLAIMABLE = 2
    NO_USELESS_EVICTION = 3
    VICTIM_WAS_BORROWING = 4
    NO_PRIORITY_INVERSION = 5
    ADMITTED_IS_PLACEABLE = 6


WAITING_CHECKS = 3
WORD = 62  # nodes in one word of a bit set
GPU_LEVELS = 6  # see `node_sets.py`


class Effort(Record):
    """A check's budget of steps. A step is one visit to a node or a pod."""

    allowance: int  # for one trace; 0 if it is not checked
    left: int
    gave_up: bool  # in some trace


class Progress(Record):
    fast_paths: bool
    may_sleep: bool
    by_weight: bool  # the policy gives shares to queues that name no `deserved`
    follows_waiting: bool
    follows_pods: bool
    shares_are_stale: bool
    stops_job: bool  # the evictions being read leave their victim below its minimum
    next_job: int  # to arrive
    steps: int  # not yet charged to a check
    round: int  # counts settled instants
    node_changes: int
    wait_lists: int
    listings: int  # of wait lists, so far
    freed: int
    evictions: int
    claimants: int
    pods_used: int
    free_pod: int


class NodeUseHead(Record):
    has_sets: bool
    edits: int  # of the profiles, so far


class NodeUse(State):
    head: NodeUseHead
    profiles: Table[Int32]
    amounts: Grid[int]
    devices: Table[Int32]
    tally: Tally  # of the groups in `Inputs.links`
    with_gpus: Grid[int]  # by word and level; see `node_sets.py`
    allowed: Grid[int]  # by constraint and word
    allowed_at: Table[int]  # by constraint, in edits


class JobInfo(Record):
    reclaimed_at: int  # the instant, plus 1
    excused_at: int  # the instant, plus 1, at which it was evicted after it had reclaimed
    ahead: Int32  # in its wait list
    behind: Int32
    wait_list: Int32
    pods: Int32
    removed: Int32
    reported: Int8  # a bit for each check, during this wait
    is_waiting: bool


class WaitList(Record):
    """The waiting jobs of a job class."""

    listed_at: int  # in listings
    last: Int32
    asleep: Int8  # a bit for each check
    is_listed: bool
    is_resting: bool  # it is left out of `Efficiency.listed`, since no check of it is due


class Placeable(Record):
    """Whether the jobs of a wait list fit the empty cluster. A list takes its row over from any other that had it."""

    tried_at: int  # in node changes
    flavors: int  # a digest of the flavor sets with which it was tried
    wait_list: Int32
    fits: bool


class RunningPod(Record):
    """A running pod of a preemptible job."""

    task: Int32
    node: Int32
    device: Int32  # its first, or NONE
    neighbour: Int32  # the next candidate on its node, or the next free row
    is_removed: bool


class QueueInfo(Record):
    excess: float
    surplus: Int32  # its running preemptible jobs that are above their minimum
    first_candidate: Int32
    end_candidate: Int32


class Eviction(Record):
    """An eviction for a job that has not started since."""

    event: Int32
    devices: Int32  # where the event's devices begin in the log
    job: Int32
    for_job: Int32
    next_of_victim: Int32  # for the same job, while that job's evictions are judged
    stops_job: bool


class Claim(Record):
    """A job for which pods were evicted, and that may be waiting for terminating pods to exit."""

    stimulus_at: int  # the last before the eviction
    victim: Int32  # NONE once the job has started pods, or has been evicted itself
    is_listed: bool


class Placement(Record):
    """Pods that a dry run has placed on one node."""

    task: Int32
    node: Int32
    pods: Int32
    device: Int32  # of a sharing pod


class DryRun(Record):
    """The state of a search that places and removes pods tentatively, and then undoes it all."""

    placements: int
    removed: int
    victim_queues: int
    listed_at: int  # in rounds; 0 unless the candidates are the borrowers' pods
    reach: int  # the waiting job may reclaim from queues within this one
    counted_task: int  # NONE, or the task whose `places` are kept up to date as pods come and go
    places: int


class Witness(Record):
    """The nodes of the last placement that succeeded."""

    nodes: Int32
    first: Int32
    second: Int32
    third: Int32


class Family(Record):
    """A queue's children, while one resource is divided among them."""

    has: int
    assigned: int
    weights: int  # of those whose share is not known yet
    adjustment: int  # what their bounds add to their shares by weight


class Shares(State):
    """By queue and resource. The last row is the cluster's."""

    share: Grid[int]  # NEVER where there is none
    least: Grid[int]
    families: Table[Family]
    unfinished: Table[Int32]  # children not yet ordered
    order: Table[Int32]  # children before parents


class Sleepers(State):
    """See `sleeping.py`. A sleeper's number is `wait list * WAITING_CHECKS + check`."""

    groups: LinkedLists
    group_of: Table[Int32]
    needs: Grid[int]  # by sleeper and resource
    least: Grid[int]  # by group and resource: no need in the group is less
    occupied: LinkedLists  # one list: the groups that have sleepers
    recalled: Heap  # wait lists that have rested, and are not back in `Efficiency.listed` yet
    offer: Table[int]  # by resource


class Efficiency(State):
    progress: Progress
    efforts: Table[Effort]  # by check
    jobs: Table[JobInfo]
    wait_lists: Table[WaitList]
    unreported: Grid[Int32]  # by wait list and check
    listed: Table[Int32]  # wait lists that may hold a job and do not rest, the oldest first
    sleepers: Sleepers
    placeable: Table[Placeable]  # a power of 2
    freed: Table[Int32]  # nodes that gained room in this round
    freed_at: Table[int]  # by node
    queues: Table[QueueInfo]
    shares: Shares
    pods: Table[RunningPod]
    pods_of_job: LinkedLists  # the newest first, as in the next
    pods_on_node: LinkedLists
    ranking: LinkedLists  # by queue, its running preemptible jobs: the lowest priority first, then the youngest
    device_pod: Table[Int32]  # of a whole device
    evictions: Table[Eviction]
    first_eviction: Table[Int32]  # by victim, while the evictions for one job are judged
    claims: Table[Claim]  # by job; empty if no task has a grace
    claimants: Table[Int32]
    dry_run: DryRun
    placements: Table[Placement]
    witness: Witness
    is_counted: Table[bool]  # by node, while a witness is taken
    need: Table[int]  # by resource
    held: Table[int]  # by resource: what removing the victim at hand would free
    victim_queues: Table[Int32]
    candidates: Table[Int32]  # rows of `pods` that a dry run may remove
    first_on_node: Table[Int32]
    removed: Table[Int32]  # rows of `pods` that it has removed
    task_removed: Table[Int32]
    empty: NodeUse
