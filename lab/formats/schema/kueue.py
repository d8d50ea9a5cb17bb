"""The schemas of the keys that a policy has for Kueue, under Kueue's own names."""

from lab.formats.schema.shapes import BOOLEAN, DURATION, either, list_of, mapping, one_of, whole
from lab.schedulers.kueue.settings import STRATEGIES, VERSION

SPELT_VERSIONS = [
    *(prefix + version for prefix in ("", "v", "kueue-") for version in (VERSION, f"{VERSION}.2")),
    float(VERSION),
]

_ENABLE = ("Default: true, if this section is there.", BOOLEAN)
_COUNT = whole(0, 2**31 - 1)
_SEARCH = ["MayStopSearch", "TryNextFlavor"]

_FAIR_SHARING = {
    "enable": _ENABLE,
    "preemptionStrategies": (
        "When a queue may preempt for its share.",
        either(list_of(one_of(STRATEGIES)), one_of(STRATEGIES)),
    ),
}
_REQUEUING = {
    "timestamp": ("From when an evicted job's age counts.", one_of(["Eviction", "Creation"])),
    "backoffBaseSeconds": ("The first pause before a job is queued again. It doubles each time.", _COUNT),
    "backoffMaxSeconds": ("The longest pause.", _COUNT),
    "backoffLimitCount": ("The lab does not model this.", _COUNT),
}
_PODS_READY = {
    "enable": _ENABLE,
    "timeout": ("How long an admitted job's pods have to start.", DURATION),
    "recoveryTimeout": ("The same, for a job that has been ready and loses a node.", DURATION),
    "blockAdmission": ("The lab does not model this.", BOOLEAN),
    "requeuingStrategy": ("How a job comes back after a timeout.", mapping(_REQUEUING)),
}
_BORROWING = {
    "policy": ("Whom it may preempt.", one_of(["Never", "LowerPriority"])),
    "maxPriorityThreshold": ("The highest priority of a victim.", whole(-(2**31), 2**31 - 1)),
}
_PREEMPTION = {
    "withinClusterQueue": (
        "Whom a job may preempt in its own queue.",
        one_of(["Never", "LowerPriority", "LowerOrNewerEqualPriority"]),
    ),
    "reclaimWithinCohort": (
        "Which borrowers a job within its quota may preempt.",
        one_of(["Never", "LowerPriority", "Any"]),
    ),
    "borrowWithinCohort": ("For a job that has to borrow.", mapping(_BORROWING)),
}
_FUNGIBILITY = {
    "whenCanBorrow": ("At a flavor that fits by borrowing.", one_of([*_SEARCH, "Borrow"])),
    "whenCanPreempt": ("At a flavor that fits by preempting.", one_of([*_SEARCH, "Preempt"])),
    "preference": ("Between the two.", one_of(["BorrowingOverPreemption", "PreemptionOverBorrowing"])),
}
_QUEUE_DEFAULTS = {
    "queueingStrategy": (
        "Under StrictFIFO, a job that does not fit blocks its queue.",
        one_of(["BestEffortFIFO", "StrictFIFO"]),
    ),
    "preemption": ("Whom a job may preempt.", mapping(_PREEMPTION)),
    "flavorFungibility": ("When the search for a flavor ends.", mapping(_FUNGIBILITY)),
    "stopPolicy": ("Hold admits nothing, and HoldAndDrain evicts too.", one_of(["None", "Hold", "HoldAndDrain"])),
}

KEYS = {
    "fairSharing": (
        "Of Kueue: queues that borrow least for their weight go first.",
        either(mapping(_FAIR_SHARING), BOOLEAN),
    ),
    "waitForPodsReady": (
        "Of Kueue: evicts a job whose pods do not start in time.",
        either(mapping(_PODS_READY), BOOLEAN),
    ),
    "queue_defaults": (
        "Of Kueue: the fields of a ClusterQueue's spec that plain queues get.",
        mapping(_QUEUE_DEFAULTS),
    ),
}
