"""What a scheduler tells the fuzzer about itself."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field

import numpy as np

from lab.formats.written import Entry
from lab.kernel.generator.choices import Feature, QueueChoice
from lab.kernel.inputs import Inputs
from lab.model.kueue.objects import Flavor
from lab.model.trace import QUOTAS
from lab.model.units import CPU, GPU, MEMORY

Row = list[int]
"""The choices of one node, queue, job or task."""

Sign = Callable[[Inputs, np.void], bool]
"""Whether a `Violation` in a batch has what a known cause needs."""

RESOURCES = (CPU, GPU, MEMORY, "example.com/nic")
ZONES: Sequence[dict[str, str]] = ({}, {"zone": "a"}, {"zone": "b"})
TAINTS: Sequence[Entry] = (
    {},
    {"taints": [{"key": "reserved", "effect": "NoSchedule"}]},
    {"unschedulable": True},
    {"taints": [{"key": "reserved", "effect": "NoExecute"}]},
    {"taints": [{"key": "reserved", "effect": "PreferNoSchedule"}]},
)
"""A node's keys, by `Taint`."""
GUESTS = "guests"
"""The namespace of `JobChoice.GUEST`."""
FIRST_QUOTA_CHOICES = dict(
    zip(QUOTAS, (QueueChoice.CAPABILITY, QueueChoice.GUARANTEE, QueueChoice.DESERVED), strict=True)
)

COMMON_FEATURES = frozenset(Feature) - {
    Feature.ESTIMATES,
    Feature.NO_NODES,
    Feature.FLAVORS,
    Feature.PREEMPTION,
    Feature.STRICT_FIFO,
    Feature.NAMESPACES,
}
"""The features that matter to any scheduler that places pods from plain queues."""


@dataclass(frozen=True, kw_only=True)
class QueueObjects:
    """How to write a case's queues for a scheduler that reads Kubernetes objects in place of plain queues."""

    manifests: Callable[[list[Row], Sequence[str], bool, bool], list[Entry]]
    """Takes the queues' choices, their names, whether any node has a zone, and whether any job is a guest."""
    flavors: Sequence[Flavor]
    """Those that generated queues refer to."""


@dataclass(frozen=True, kw_only=True)
class Fuzzing:
    """Which cases to generate for a policy. A search under several policies obeys the rules of them all."""

    reads: Set[Feature]
    """The features that can change its decisions."""
    refuses: Set[Feature]
    """The features that it cannot run."""
    nests_quotas: bool
    """Whether a child queue's quotas must fit within its parent's."""
    one_elastic_task: bool
    """Whether only a job's last task may be elastic."""
    queue_objects: QueueObjects | None
    is_model: bool
    """Whether it models a real scheduler, on which a finding still has to be confirmed."""
    without_cluster: Sequence[str] = ()
    """Warnings about settings that have no effect on generated nodes and queues."""
    signs: Mapping[str, Sign] = field(default_factory=dict)
    """For known causes that no change to the policy ends. One without a sign explains all violations of its kinds."""
    threads: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Upstream's threads about bugs that a later version mends, by the invariant and the switch that mends it."""


PLAIN_FUZZING = Fuzzing(
    reads=COMMON_FEATURES,
    refuses={Feature.NO_NODES},
    nests_quotas=False,
    one_elastic_task=False,
    queue_objects=None,
    is_model=False,
)
"""The answer of one of the lab's own schedulers that runs any job on nodes."""


@dataclass(frozen=True)
class NotFuzzable:
    reason: str
