"""A policy, with everything that it extends folded in."""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from lab.model.kube_scheduler import PLACEMENT as KUBE_SCHEDULER
from lab.model.trace import amount
from lab.model.units import CPU, GPU, MILLI, SECOND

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


@dataclass(frozen=True)
class Speedup:
    """How speed grows with pods. It is linear unless one of the fields is set."""

    serial: float = 0.0
    """Amdahl's: the share of the work that more pods do not speed up."""
    table: tuple[tuple[int, float], ...] = ()
    """Pods and their speed, both rising. Between two the curve is straight, and after the last it is flat."""

    @property
    def is_linear(self) -> bool:
        return not (self.serial or self.table)

    def speeds(self, most: int) -> NDArray[np.float64]:
        """The speed on each number of pods from 0 to `most`."""
        pods = np.arange(most + 1, dtype=np.float64)
        if self.table:
            points = np.array([(0, 0.0), *self.table])
            return np.asarray(np.interp(pods, points[:, 0], points[:, 1]))
        return pods / np.maximum(1 + self.serial * (pods - 1), 1)


DISCIPLINES = ("fifo", "greedy", "easy", "sjf", "srtf", "las", "drf")
PLACEMENTS = {
    "first-fit": "The first node with room, in the order of the input.",
    "best-fit": "The node with the least CPU and GPU left over.",
    "spread": "The node with the most CPU and GPU left over.",
    "random": "Any node with room, by --seed.",
    "dot-product": "The node whose free CPU and GPU have the least product with the request.",
    "gpu-packing": "Devices in use first, then nodes in use, then idle nodes.",
    "gpu-clustering": "Beside pods that ask for as many GPUs.",
    "fgd": "Where the GPU fragmentation that the workload will meet grows least.",
    KUBE_SCHEDULER: "Kubernetes' own scores, by default the most CPU and memory left, and in balance.",
}
DEFAULT_SCHEDULER = "classic"
"""The scheduler of a policy that names none. Only this one takes a `discipline`."""
DEFAULT_POLICY = "strict"


@dataclass(frozen=True)
class PodClass:
    """Pods that `fgd` keeps room for. Amounts are milli-units."""

    cpu: int
    gpu: int
    gpu_models: str | None
    count: int


def commonest_pods(jobs: pl.DataFrame) -> pl.DataFrame:
    """For each trace, the classes that cover 95 % of its pods, with the fields of `PodClass`."""
    keys = ("trace", amount(CPU).alias("cpu"), amount(GPU).alias("gpu"), "gpu_models")
    classes = jobs.lazy().group_by(keys).agg(count=pl.col("replicas").cast(pl.Int64).sum())
    classes = classes.sort(
        "trace", "count", "cpu", "gpu", "gpu_models", descending=[False, *[True] * 4], nulls_last=True
    )
    count = pl.col("count")
    return classes.filter(((count.cum_sum() - count) * 100 < count.sum() * 95).over("trace")).collect()


def _as_written(speedup: Speedup) -> str | dict[str, Any]:
    if speedup.table:
        return {"table": {str(pods): speed for pods, speed in speedup.table}}
    return {"serial": speedup.serial} if speedup.serial else "linear"


@dataclass(frozen=True, kw_only=True)
class Traits:
    """What shared code asks about a scheduler, in place of its name. None has a default, so each must be answered."""

    admits: bool
    """It admits a job before it starts the job's pods, and logs both steps."""
    uses_placement: bool
    """It chooses nodes by the policy's `placement`, and not by scores of its own."""
    uses_quota_objects: bool
    """It admits by ClusterQueues and flavors, and so can run without nodes."""
    pools_nodes: bool
    """It does not know where a pod ran, so the audit judges the sums over all nodes."""
    repeats_record: bool
    """It decides nothing: each job runs when the history says that it did."""
    keeps_guarantees: bool
    """A report may put idle GPUs down to a queue's guarantee."""
    shares_by_weight: bool
    """It divides the cluster among the queues by their weights."""
    runs_undeclared_queues: bool
    """It obeys quotas, and yet runs a job whose queue is not declared."""
    rotates_namespaces: bool
    """It takes namespaces in turn, so a job's namespace affects its order."""
    autoscales: bool
    """It plans the size of each job's last task, and only that task's pods make progress."""
    reported_state: tuple[str, ...]
    """The invariants that can be judged only because it logs its own accounting."""
    job_class_keys: tuple[str, ...]
    """The columns, beyond the usual ones, in which two jobs must agree for it to treat them alike."""


class SchedulerConfig(ABC):
    """A scheduler's own settings. Each subclass is a frozen dataclass, so it can be hashed and pickled."""

    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @classmethod
    def of(cls, policy: "Policy") -> Self:
        """The config of a policy that is known to be of this scheduler."""
        assert isinstance(policy.config, cls)
        return policy.config

    def as_written(self) -> dict[str, Any]:
        """The keys of a policy file that give this config."""
        return {}

    def describe(self) -> dict[str, Any]:
        """What `lab show` adds to those keys."""
        return {}

    def is_release(self, version: str) -> bool:
        """Whether it models this release of the real scheduler."""
        return False

    @property
    def overruled(self) -> list[str]:
        """Warnings about settings that another setting makes void."""
        return []

    @property
    def all_warnings(self) -> list[str]:
        """Those, and the warnings about settings that the lab does not model."""
        return self.overruled

    @property
    def lost_in_writing(self) -> tuple[str, ...]:
        """The settings that the lab does not model, and that `as_written` leaves out."""
        return ()


@dataclass(frozen=True, kw_only=True)
class Policy:
    name: str
    discipline: str | None = None
    about: str | None = None
    scheduler: str = DEFAULT_SCHEDULER
    placement: str = "first-fit"
    thresholds: tuple[int, ...] = (3600 * SECOND,)  # GPU-milliseconds
    promote_after: float = 0.0
    target: tuple[PodClass, ...] | None = None  # None: taken from the trace
    kube_scheduler: Mapping[str, Any] = field(default_factory=dict, hash=False)  # some fields of `Scoring`
    restart: str = "resume"
    restart_cost: int = 0
    grace: int | None = None  # None: each job's own
    waive: Mapping[str, str] = field(default_factory=dict, hash=False)
    config: SchedulerConfig
    speedup: Speedup = field(default_factory=Speedup)
    code: Code | None = None
    reorder_every: int | None = None

    def as_written(self) -> dict[str, Any]:
        """The keys of a policy file that gives this very policy."""
        keys = asdict(self) | {"restart_cost": self.restart_cost / SECOND}
        del keys["config"]
        keys |= {key: None if keys[key] is None else keys[key] / SECOND for key in ("reorder_every", "grace")}
        if keys.pop("code") and self.code:
            parameters = {name: "inf" if value == math.inf else value for name, value in self.code.parameters.items()}
            keys |= {"extends": self.code.file, "parameters": parameters}
        keys["speedup"] = _as_written(self.speedup)
        keys["thresholds"] = [threshold / SECOND for threshold in self.thresholds]
        keys["target"] = self.target and [
            {"cpu": pod.cpu / MILLI, "gpu": pod.gpu / MILLI, "gpu_models": pod.gpu_models, "count": pod.count}
            for pod in self.target
        ]
        own = {key: value for key, value in keys.items() if key not in self._out_of_place}
        return own | self.config.as_written()

    @property
    def traits(self) -> Traits:
        return self.config.traits

    @property
    def places_as_kubernetes(self) -> bool:
        return self.placement == KUBE_SCHEDULER and self._follows_placement

    @property
    def _follows_placement(self) -> bool:
        return self.traits.uses_placement and not (self.code and "score" in self.code.hooks)

    def decides_as(self, other: "Policy") -> bool:
        return replace(self, name=other.name, about=other.about) == other

    @property
    def rules(self) -> str:
        """The discipline of a textbook policy, and otherwise the scheduler."""
        return self.discipline if self.discipline and self.scheduler == DEFAULT_SCHEDULER else self.scheduler

    @property
    def ignored(self) -> list[str]:
        """The keys that were given a value, yet mean nothing to this discipline or placement."""
        plain = Policy(name=self.name, config=self.config)
        return [key for key in self._out_of_place if getattr(self, key) != getattr(plain, key)]

    @property
    def _out_of_place(self) -> list[str]:
        applies = {
            "discipline": self.scheduler == DEFAULT_SCHEDULER,
            **dict.fromkeys(("thresholds", "promote_after"), self.rules == "las"),
            "placement": self._follows_placement,
            "kube_scheduler": self.places_as_kubernetes,
            "reorder_every": bool(self.code and not self.code.only_scores),
            "target": self.placement == "fgd" and self.traits.uses_placement,
        }
        return [key for key, does in applies.items() if not does]
