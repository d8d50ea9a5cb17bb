"""A policy, with everything that it extends folded in."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import polars as pl

from lab.model.edl import Edl
from lab.model.hooks import Code
from lab.model.kueue.configuration import Configuration
from lab.model.speedup import Speedup
from lab.model.trace import amount
from lab.model.units import CPU, GPU, MILLI, SECOND
from lab.model.volcano.conf import Conf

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
}
SCHEDULERS = ("strict", "classic", "volcano", "kueue", "edl", "recorded")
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


@dataclass(frozen=True)
class Policy:
    name: str
    discipline: str | None = None
    about: str | None = None
    scheduler: str = "classic"
    placement: str = "first-fit"
    thresholds: tuple[int, ...] = (3600 * SECOND,)  # GPU-milliseconds
    promote_after: float = 0.0
    target: tuple[PodClass, ...] | None = None  # None: taken from the trace
    restart: str = "resume"
    restart_cost: int = 0
    waive: Mapping[str, str] = field(default_factory=dict, hash=False)
    volcano: Conf | None = None
    kueue: Configuration | None = None
    edl: Edl | None = None
    speedup: Speedup = field(default_factory=Speedup)
    code: Code | None = None
    reorder_every: int | None = None

    def as_written(self) -> dict[str, Any]:
        """The keys of a policy file that gives this very policy."""
        keys = asdict(replace(self, volcano=None, kueue=None)) | {"restart_cost": self.restart_cost / SECOND}
        del keys["volcano"], keys["kueue"], keys["edl"]
        if self.edl:
            switches = asdict(self.edl)
            keys |= {"max_load": switches.pop("max_load"), "switches": switches}
        keys["reorder_every"] = None if self.reorder_every is None else self.reorder_every / SECOND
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
        conf = self.volcano or self.kueue
        return own | (conf.as_written() if conf else {})

    def decides_as(self, other: "Policy") -> bool:
        return replace(self, name=other.name, about=other.about) == other

    @property
    def rules(self) -> str:
        """The discipline of a textbook policy, and otherwise the scheduler."""
        return self.discipline if self.discipline and self.scheduler == "classic" else self.scheduler

    @property
    def ignored(self) -> list[str]:
        """The keys that were given a value, yet mean nothing to this discipline or placement."""
        plain = Policy(self.name)
        return [key for key in self._out_of_place if getattr(self, key) != getattr(plain, key)]

    @property
    def overruled(self) -> list[str]:
        """Warnings about switches that another switch makes void."""
        if self.edl and self.edl.one_way_sweeps and not self.edl.floor:
            return ["`floor: off` has no effect while `one_way_sweeps` is on; switch that off too"]
        return []

    @property
    def _out_of_place(self) -> list[str]:
        applies = {
            "discipline": self.scheduler == "classic",
            **dict.fromkeys(("thresholds", "promote_after"), self.rules == "las"),
            "placement": self.volcano is None and not (self.code and "score" in self.code.hooks),
            "reorder_every": bool(self.code and not self.code.only_scores),
            "target": self.placement == "fgd" and self.volcano is None,
        }
        return [key for key, does in applies.items() if not does]
