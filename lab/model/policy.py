"""A policy, with everything that it extends folded in."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from lab.model.units import MILLI, SECOND

DISCIPLINES = ("fifo", "greedy", "easy", "sjf", "srtf", "las", "drf")
PLACEMENTS = ("first-fit", "best-fit", "spread", "random", "dot-product", "gpu-packing", "gpu-clustering", "fgd")
DEFAULT_POLICY = "greedy"


@dataclass(frozen=True)
class PodClass:
    """Pods that `fgd` keeps room for. Amounts are milli-units."""

    cpu: int
    gpu: int
    gpu_models: str | None
    count: int


@dataclass(frozen=True)
class Policy:
    name: str
    discipline: str
    scheduler: str = "classic"
    placement: str = "first-fit"
    thresholds: tuple[int, ...] = (3600 * SECOND,)  # GPU-milliseconds
    promote_after: float = 0.0
    target: tuple[PodClass, ...] | None = None  # None: taken from the trace
    restart: str = "resume"
    restart_cost: int = 0
    waive: Mapping[str, str] = field(default_factory=dict, hash=False)

    def as_written(self) -> dict[str, Any]:
        """The keys of a policy file that gives this very policy."""
        keys = asdict(self) | {"restart_cost": self.restart_cost / SECOND}
        keys["thresholds"] = [threshold / SECOND for threshold in self.thresholds]
        keys["target"] = self.target and [
            {"cpu": pod.cpu / MILLI, "gpu": pod.gpu / MILLI, "gpu_models": pod.gpu_models, "count": pod.count}
            for pod in self.target
        ]
        unused = [] if self.discipline == "las" else ["thresholds", "promote_after"]
        unused += [] if self.placement == "fgd" else ["target"]
        return {key: value for key, value in keys.items() if key not in unused}
