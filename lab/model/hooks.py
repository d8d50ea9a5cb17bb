"""A policy that is written in Python, as plain data that can go to another process."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field

_OF_THE_JOB = ("job", "queue", "user", "cluster")
ARGUMENTS = {
    "order": _OF_THE_JOB,
    "admit": _OF_THE_JOB,
    "score": ("pod", "node", "job", "queue"),
    "victim": (*_OF_THE_JOB, "other", "other_queue", "other_user"),
    "account": _OF_THE_JOB,
}
"""The hooks, and the views that each may take."""
BASES = ("fifo", "sjf", "greedy")
"""The disciplines that take every hook. Any policy with a `placement` takes `score`."""

_JOB = (
    *("number", "submit", "estimate", "duration", "priority", "pods", "min_pods", "gpus", "cpus", "memory"),
    *("waited", "ran", "evictions", "held_gpus", "held_for", "is_done"),
)
_QUEUE = ("number", "weight", "priority", "held_gpus", "held_cpus", "gpu_capability", "gpu_guarantee", "gpu_deserved")
_USER = ("number", "held_gpus", "running_jobs")
FIELDS = {
    **dict.fromkeys(("job", "other"), _JOB),
    **dict.fromkeys(("queue", "other_queue"), _QUEUE),
    **dict.fromkeys(("user", "other_user"), _USER),
    "cluster": ("now", "gpus", "cpus", "held_gpus", "running_jobs"),
    "pod": ("gpus", "cpus", "memory"),
    "node": ("number", "gpus", "cpus", "memory", "free_gpus", "free_cpus", "free_memory"),
}
"""By view, in the order of the kernel's columns."""
LASTING = ("queue", "other_queue", "user", "other_user", "cluster")
"""The views that also have the fields which the policy remembers."""
OF_A_STINT = _JOB[_JOB.index("waited") :]


@dataclass(frozen=True)
class Code:
    file: str
    source: str = field(repr=False)
    hooks: Mapping[str, tuple[str, ...]] = field(hash=False)
    """Each with the names of its arguments: views and parameters."""
    parameters: Mapping[str, float] = field(hash=False)
    remembered: tuple[str, ...] = ()

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.source.encode(errors="replace")).hexdigest()[:16]

    @property
    def only_scores(self) -> bool:
        return set(self.hooks) == {"score"}

    def fields_of(self, view: str) -> tuple[str, ...]:
        return FIELDS[view] + (self.remembered if view in LASTING else ())
