"""The engine's state. It is made once for a batch, and serves one trace after another."""

from lab.kernel.containers.heap import Heap
from lab.kernel.containers.linked_lists import LinkedLists
from lab.kernel.containers.tally import Tally
from lab.kernel.engine.hooks import Hooks
from lab.kernel.engine.score_cache import ScoreCache
from lab.kernel.events import Log
from lab.kernel.inputs import Inputs
from lab.kernel.jit import Grid, Int8, Int32, KernelEnum, Record, State, Table


class Clock(Record):
    now: int
    trace: int
    in_trace: bool
    next_job: int
    next_change: int
    next_placed: int
    nodes: int
    queues: int
    quota_refusals: int  # so far, dry runs included
    affine_task: int  # NONE, or the task whose links `pod_fits` heeds while one of its pods is placed
    first_node: int  # NONE, or the only node that the next pod to be placed may take
    domain_searches: int  # so far; see `Sim.tried_domains`
    steps_left: int  # the call returns when this reaches 0, or when the log has `slice_size` rows
    work: int  # that logs no event, in units of very roughly 100 ns; `explain` spends a budget of it
    slice_size: int


class Settings(Record):
    fast_paths: bool
    index_from: int  # nodes; on fewer, a scan beats the index
    count_gpu_kinds: bool
    has_pod_affinity: bool  # so a pod may find a node because another has started
    pod_by_pod: bool  # each pod of an elastic job has its own allocation, so that it can be stopped alone


class Phase(KernelEnum):
    NOT_SUBMITTED = 0
    CANCELLED_EARLY = 1
    ALIVE = 2
    ENDED = 3


class Job(Record):
    done: int  # work, as of `since`
    since: int
    warm_up: int  # the part of the restart cost that is still to pay
    pods: Int32
    extra: Int32  # pods that it needs beyond its minimum, to make progress
    succeeded: Int32  # workers that are done early; they go on counting in its speed
    allocations: Int32  # the first of a list
    phase: Int8
    is_working: bool
    is_paused: bool


class Allocation(Record):
    """Pods of one task on one node. Until they start, a list of these is a *plan*."""

    task: Int32
    node: Int32
    pods: Int32
    shared_device: Int32  # a sharing pod has an allocation to itself
    first_device: Int32  # whole devices, chained through `Sim.next_device`
    unbound: Int32  # whole devices that are counted but not chosen yet
    next: Int32
    previous: Int32  # kept only while it runs
    previous_on_node: Int32
    next_on_node: Int32


class AllocationPool(Record):
    used: int
    first_free: int


class NodeRoom(Record):
    up: bool
    profile: Int32
    first_device: Int32
    devices: Int32
    idle: Int32  # devices that are wholly free and promised to nobody
    unbound: Int32
    sharing: Int32  # pods
    gpu_pods: Int32


class StandIns(Record):
    """The stand-in requests of a node's pods. See `Shape`."""

    cpu: int
    memory: int


class ClusterHead(Record):
    indexed: bool
    has_any_profiles: bool  # each node has its `any_profile` throughout
    expects_peers: bool  # it is empty, and stands for any later state in which other jobs run
    has_score_cache: bool  # each change to a node is passed on to `Sim.score_cache`
    plans: int  # accepted so far; the `random` placement draws anew after each
    search_end: int  # the node at which kube-scheduler's next search begins
    accepted_search_end: int  # that node before the plan under way
    searched_at: int  # `plans` when that plan began


class Cluster(State):
    """What is free on each node, and what each queue uses. A scheduler may keep others beside the real one."""

    head: ClusterHead
    nodes: Table[NodeRoom]
    free: Grid[int]
    room: Grid[int]  # the largest request that fits: as `free`, but for GPUs, whose free parts do not add up
    device_free: Table[Int32]
    gpu_kinds: Grid[Int32]  # pods, by node and `Shape.gpu_kind`
    stand_ins: Table[StandIns]  # by node; empty if no shape has any
    tally: Tally  # of the groups in `Inputs.links`
    usage: Grid[int]  # by queue, with its descendants'
    limit_usage: Table[int]  # by limit of the ResourceQuotas
    reached: Grid[Int32]  # by node and resource: the highest threshold that its room reaches
    eligible: Grid[int]  # by constraint and word: a bit for each node that satisfies it
    nodes_reaching: Grid[int]  # by word and threshold: a bit for each node that reaches it


class RequestThresholds(State):
    """For each resource, the sorted amounts that pods ask for. See `node_index.py`."""

    amounts: Table[int]  # the thresholds of all resources, end to end
    first: Table[Int32]  # by resource: where its thresholds begin
    by_shape: Grid[Int32]  # by shape and resource: the highest threshold that is not above the request


class Queue(Record):
    spec: int  # its current row of `Inputs.queues`
    parent: int


class WatchedRefusal(Record):
    """A rule refused a job: it `asked` for more than was `available`, with `used` already taken."""

    asked: int
    available: int
    used: int
    job: Int32  # the watched one, or one that it waits behind
    other: Int32
    task: Int32
    queue: Int32
    resource: Int32
    flavor: Int32
    limit: Int32  # of a ResourceQuota
    stage: Int8
    rule: Int8


class WatchHead(Record):
    job: int
    subject: int  # the job or queue whose refusals are being recorded
    refusals: int
    steps: int  # of the scheduler's loop, so far
    until: int  # a time
    last_step: int  # the last step that is not after `until`
    state_digest: int  # of the job's phase and refusals, without their amounts
    is_on: bool
    is_diagnosing: bool
    is_recording: bool  # the checks that run now must record what they refuse
    is_midway: bool  # the instant needs more steps
    is_past: bool  # the clock has passed `until`


class Watch(State):
    head: WatchHead
    refusals: Table[WatchedRefusal]  # of the last instant
    request: Table[int]  # scratch, by resource


class TaskPods(Record):
    existing: Int32  # running or pending
    refused: Int32  # it should have these too


class ResourceQuotaHead(Record):
    revision: int
    refusals: int  # of the lab's own policies so far, dry runs included
    untried: int  # the tasks that lack pods before this one were refused, or all if it is NONE
    has_more_room: bool  # since then


class ResourceQuotaState(State):
    """Its tables are empty if there are no ResourceQuotas. See `pod_creation.py`."""

    head: ResourceQuotaHead
    created: Table[int]  # by limit: what the existing pods take
    saved: Table[int]  # scratch, by limit
    tasks: Table[TaskPods]
    lacking: LinkedLists  # one list: the tasks that lack pods, the longest waiting first


class Exit(Record):
    """When a terminating allocation frees its room, and why it stopped."""

    at: int
    for_job: Int32
    reason: Int8


class TerminationHead(Record):
    is_looking_ahead: bool


class Termination(State):
    """Its tables are empty if no task has a grace. See `termination.py`."""

    head: TerminationHead
    exits: Table[Exit]  # by allocation
    order: LinkedLists  # one list: the allocations, in the order of their exits
    task_pods: Table[Int32]  # that are terminating
    on_node: Table[Int32]  # the first terminating allocation, of a list through `Allocation.next_on_node`
    removed_at: Table[int]  # by node


class Rounds(Record):
    """A job's evictions in a row, each of which followed from exits alone."""

    began_at: int
    evicted_at: int
    started_at: int
    rounds: Int32
    has_restarted: bool


class LivelockHead(Record):
    stimulus_at: int
    exit_at: int
    caught_at: int
    is_caught: bool  # since the last stimulus


class Livelocks(State):
    """See `livelocks.py`."""

    head: LivelockHead
    jobs: Table[Rounds]  # empty if no task has a grace


class Sim(State):
    inputs: Inputs
    log: Log
    hooks: Hooks
    watch: Watch
    settings: Settings
    clock: Clock
    jobs: Table[Job]
    task_pods: Table[Int32]
    completions: Heap
    pool: AllocationPool
    allocations: Table[Allocation]
    node_allocations: Table[Int32]
    next_device: Table[Int32]
    tried_domains: Table[int]  # by domain: the last search that tried to begin a gang there
    lowest_idle: Table[Int32]  # by node: no device before this one is idle
    total: Table[int]  # by resource, over the nodes that are up
    queues: Table[Queue]
    cluster: Cluster
    thresholds: RequestThresholds
    score_cache: ScoreCache
    resource_quotas: ResourceQuotaState
    termination: Termination
    livelocks: Livelocks
    requests: Grid[int]  # those of the inputs, then spare rows in which a scheduler may make up shapes
    constraints: Table[Int32]  # likewise
    flavor_sets: Table[Int32]  # by task, as it was last admitted; empty if no flavor adds anything to a pod
