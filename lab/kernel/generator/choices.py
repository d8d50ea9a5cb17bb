"""A fuzz case is a small trace, stored as six fixed-size tables of integers. Each integer is one choice.

0 is always the simplest choice, and a row of zeros is absent, so a case is shrunk by lowering its integers. Times are
in steps. Amounts are in cores, GPUs, GiB and pieces.
"""

from lab.kernel.jit import KernelEnum

NODES, QUEUES, EDITS, JOBS, TASKS_A_JOB = 4, 5, 3, 12, 2
OTHER = 3
"""Amounts are those of CPU, GPU and memory, and then of one other resource."""
AMOUNTS = OTHER + 1
POD_COUNT = AMOUNTS
FLAVORS = 2
FLAVOR_RESOURCES = FLAVORS * AMOUNTS
ZONES = 3
"""A profile is a zone plus this many times a taint. A selector is a zone, plus this if the task tolerates taints."""
SPARE = NODES - 1
"""The slot of the only node that may be added during a run."""


class NodeChoice(KernelEnum):
    PRESENT = 0
    ZONE = 1  # its label: none, a or b
    POD_LIMIT = 2
    ADDED_AT = 3
    REMOVED_AFTER = 4
    TAINT = 5  # a `Taint`
    TAINTED_AT = 6  # 0 is from the start
    TAINTED_FOR = 7  # 0 is to the end
    AMOUNTS = 8
    END = 8 + 4


class Taint(KernelEnum):
    NONE = 0
    NO_SCHEDULE = 1
    CORDON = 2
    NO_EXECUTE = 3
    PREFER_NO_SCHEDULE = 4
    END = 5


class QueueChoice(KernelEnum):
    """A quota is its amount plus 1, for each FlavorResource: `flavor * AMOUNTS + resource`.
    Only Kueue has a second flavor.

    Under Kueue, a queue with children is a cohort; `deserved` is the nominal quota, and the limits on borrowing and
    lending are how far the capability and the guarantee are from it.
    """

    PRESENT = 0
    PARENT = 1  # an earlier row, plus 1
    WEIGHT = 2  # minus 1
    PRIORITY = 3
    UNRECLAIMABLE = 4
    STOPPED = 5  # a `Stop`
    FLAVORS = 6  # 0: the first only; 1: both; 2: both, in reverse order
    STRICT_FIFO = 7
    WITHIN_QUEUE = 8  # `Victims`
    WITHIN_COHORT = 9  # never, lower priority, any
    WHILE_BORROWING = 10
    FUNGIBILITY = 11  # a `Fungibility`
    CAPABILITY = 12
    GUARANTEE = 12 + FLAVOR_RESOURCES
    DESERVED = 12 + 2 * FLAVOR_RESOURCES
    END = 12 + 3 * FLAVOR_RESOURCES


class Fungibility(KernelEnum):
    USUAL = 0
    STOPS_AT_EITHER = 1
    TRIES_ALL = 2
    PREFERS_PREEMPTION = 3


class EditChoice(KernelEnum):
    """An edit gives one choice of one queue a new value."""

    AFTER = 0  # steps after the previous edit, or the start
    QUEUE = 1
    CHOICE = 2
    VALUE = 3
    END = 4


class ResourceQuotaChoice(KernelEnum):
    """The one ResourceQuota, which has one key."""

    PRESENT = 0
    KEY = 1  # a resource, or `POD_COUNT`
    HARD = 2
    EDITED_AT = 3
    EDITED_HARD = 4
    END = 5


class JobChoice(KernelEnum):
    PRESENT = 0
    QUEUE = 1
    SUBMIT = 2
    DURATION = 3  # 0 is until cancelled
    ESTIMATE = 4
    PRIORITY = 5
    PINNED = 6
    CANCELLED_AFTER = 7
    LOOSE = 8  # how far its minimum is below the sum of its tasks'
    GUEST = 9  # it is in a namespace that every ClusterQueue refuses
    BOUNDED = 10  # it is in the namespace of the ResourceQuota
    GRACE = 11  # in half steps, so that pods exit both at other events and between them
    END = 12


class TaskChoice(KernelEnum):
    PRESENT = 0
    MORE = 1  # replicas, minus 1
    SLACK = 2  # replicas above its minimum
    SELECTOR = 3
    QUARTERS = 4  # of one GPU
    OTHER_KIND = 5  # which resource the other is, counted from the first after memory
    APART = 6  # an `Apart`
    ZONE_RULE = 7  # a `ZoneRule`
    AMOUNTS = 8
    END = 8 + 4


class ZoneRule(KernelEnum):
    """What a task says of the zone in its selector."""

    SELECTS = 0
    AVOIDS = 1  # by a required node affinity
    PREFERS = 2
    END = 3


class Apart(KernelEnum):
    """What keeps a task's pods from sharing a node."""

    NOTHING = 0
    ANTI_AFFINITY = 1  # with each other
    HOST_PORT = 2  # with any pod that has it too
    END = 3


class Feature(KernelEnum):
    """Each case uses a random subset of these. They are the bits of one random number, so there can be 62."""

    GANGS = 0
    ELASTIC = 1
    TASKS = 2
    LOOSE_GANGS = 3
    SIDE_REQUESTS = 4
    CPU_ONLY = 5
    EXTENDED = 6
    SHARING = 7
    SELECTORS = 8
    PRIORITIES = 9
    PINNED = 10
    DURATIONS = 11
    ESTIMATES = 12
    LATE_JOBS = 13
    CANCELS = 14
    CAPABILITY = 15
    GUARANTEE = 16
    DESERVED = 17
    WIDE_QUOTAS = 18
    WEIGHTS = 19
    QUEUE_PRIORITIES = 20
    UNRECLAIMABLE = 21
    TREE = 22
    QUEUE_CHANGES = 23
    UNLIKE_NODES = 24
    POD_LIMITS = 25
    NODE_CHANGES = 26
    NO_NODES = 27
    FLAVORS = 28
    PREEMPTION = 29
    STRICT_FIFO = 30
    TAINTS = 31
    NAMESPACES = 32
    APART = 33
    NODE_AFFINITY = 34
    GRACES = 35
    RESOURCE_QUOTA = 36
    BEST_EFFORT = 37
