"""The event log: all that the engine tells the auditor."""

from lab.kernel.jit import NONE, Int8, Int32, KernelEnum, Record, State, Table, kernel


class Kind(KernelEnum):
    START = 0
    STOP = 1
    FINISH = 2
    CANCEL = 3
    REJECT = 4
    END_OF_TRACE = 5
    ADMIT = 6  # under Kueue, with rows of `Log.assignments`
    RELEASE = 7
    EXIT = 8  # of terminating pods, with the reason of their stop
    # What a scheduler reports of its own state:
    REFUSE = 9  # with a row of `Log.refusals`
    CRASH = 10  # likewise
    ACCOUNT = 11  # with rows of `Log.accounts`
    SHARE = 12  # with rows of `Log.shares`
    LIVELOCK = 13  # perhaps with a row of `Log.refusals`
    PLAN = 14  # with a row of `Log.plans`


class Reason(KernelEnum):
    NO_REASON = 0
    SNAPSHOT = 1
    FINISHED = 2
    CANCELLED = 3
    PREEMPTED = 4
    RECLAIMED = 5
    SCALED_DOWN = 6
    NODE_REMOVED = 7
    QUEUE_CLOSED = 8
    OVER_CAPABILITY = 9
    TOO_BIG = 10
    QUEUE_NOT_LEAF = 11
    QUEUE_TREE = 12
    CEILING = 13
    DESERVED = 14
    OVERUSED = 15
    QUEUE_AHEAD = 16
    OVERCOMMIT = 17
    NO_NODE = 18
    NO_VICTIMS = 19
    GUARANTEES = 20
    ELASTIC = 21
    QUEUE_MISSING = 22
    DRAINED = 23
    TIMED_OUT = 24
    QUOTA = 25
    UNCOVERED = 26
    NO_FLAVOR = 27
    NOT_ITS_TURN = 28
    ENDLESS_PLAN = 29
    SEESAW = 30
    NAMESPACE = 31
    LIMIT_RANGE = 32
    UNMANAGED = 33  # Kueue does not manage the job, so it takes no quota
    SUSPENDED = 34  # nor this one, which therefore never starts
    SUCCEEDED = 35  # of pods, before the rest of their job
    DEACTIVATED = 36
    OUT_OF_TIME = 37
    TAINTED = 38
    RESTARTED = 39
    OUT_OF_RETRIES = 40
    RESOURCE_QUOTA = 41
    ENDLESS_GRACES = 42  # a livelock in which each round waits for terminating pods


class Stage(KernelEnum):
    ENQUEUE = 0
    ALLOCATE = 1
    BACKFILL = 2
    PREEMPT = 3
    RECLAIM = 4
    OPEN = 5
    # Kueue's:
    ADMISSION = 6
    PLACEMENT = 7
    # EDL's:
    PLANNING = 8
    CREATION = 9  # of pods, by Kubernetes


class Event(Record):
    time: int
    job: Int32
    task: Int32
    node: Int32
    pods: Int32
    devices: Int32  # how many of `Log.devices` are this event's
    for_job: Int32
    rows: Int32  # how many of its kind's table are this event's
    kind: Int8
    reason: Int8


class Share(Record):
    """What a scheduler has computed that a queue deserves, from now on."""

    time: int
    amount: int  # NEVER if it sets no share of the resource
    trace: Int32
    queue: Int32
    resource: Int32


class Account(Record):
    """What a scheduler reports that a queue's own pods hold and ask for."""

    allocated: int
    requested: int
    queue: Int32
    resource: Int32


class Refusal(Record):
    """The figures behind a decision against a job, or behind a crash. The rule is the event's reason."""

    asked: int
    available: int
    queue: Int32
    resource: Int32
    stage: Int8


class FlavorAssignment(Record):
    """The flavor from which an admitted task takes one resource."""

    task: Int32
    pods: Int32
    resource: Int32
    flavor: Int32


class Plan(Record):
    """An autoscaler's count of a job's trainers. A job's first plan is from 0."""

    before: int
    after: int


class LogSize(Record):
    events: int
    devices: int
    shares: int
    accounts: int
    refusals: int
    assignments: int
    plans: int


class Log(State):
    """One slice of the log, with whole passes of the scheduler. Python empties it between calls."""

    size: LogSize
    events: Table[Event]
    devices: Table[Int32]
    shares: Table[Share]
    accounts: Table[Account]
    refusals: Table[Refusal]
    assignments: Table[FlavorAssignment]
    plans: Table[Plan]


@kernel
def log_event(log: Log, time: int, kind: int, job: int, reason: int) -> Event:
    if log.size.events == len(log.events):
        raise OverflowError("events in one instant")
    event = log.events[log.size.events]
    log.size.events += 1
    event.time, event.kind, event.job, event.reason = time, kind, job, reason
    event.task = event.node = event.for_job = NONE
    event.pods = event.devices = event.rows = 0
    return event


@kernel
def log_share(log: Log, time: int, trace: int, queue: int, resource: int, amount: int) -> None:
    share = log.shares[log.size.shares]
    log.size.shares += 1
    share.time, share.trace, share.queue, share.resource, share.amount = time, trace, queue, resource, amount


@kernel
def log_account(log: Log, queue: int, resource: int, allocated: int, requested: int) -> None:
    account = log.accounts[log.size.accounts]
    log.size.accounts += 1
    account.queue, account.resource, account.allocated, account.requested = queue, resource, allocated, requested


@kernel
def log_refusal(log: Log, time: int, kind: int, job: int, rule: int) -> Refusal:
    """The caller fills in the row."""
    log_event(log, time, kind, job, rule).rows = 1
    log.size.refusals += 1
    return log.refusals[log.size.refusals - 1]


@kernel
def log_assignment(log: Log, event: Event, task: int, pods: int, resource: int, flavor: int) -> None:
    if log.size.assignments == len(log.assignments):
        raise OverflowError("events in one instant")
    assignment = log.assignments[log.size.assignments]
    assignment.task, assignment.pods, assignment.resource, assignment.flavor = task, pods, resource, flavor
    log.size.assignments += 1
    event.rows += 1


@kernel
def log_plan(log: Log, time: int, job: int, before: int, after: int) -> None:
    log_event(log, time, Kind.PLAN, job, Reason.NO_REASON).rows = 1
    plan = log.plans[log.size.plans]
    plan.before, plan.after = before, after
    log.size.plans += 1


@kernel
def log_device(log: Log, event: Event, device: int) -> None:
    if log.size.devices == len(log.devices):
        raise OverflowError("events in one instant")
    log.devices[log.size.devices] = device
    log.size.devices += 1
    event.devices += 1
