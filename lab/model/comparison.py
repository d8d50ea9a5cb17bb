"""What `lab compare` returns, and what a report draws."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from lab.model.display import USUAL_METRICS, Displayed, View
from lab.model.metrics import METRICS

HARMS = {
    "rejected": "newly rejected",
    "never_started": "newly left waiting for good",
    "evicted": "newly evicted",
    "delayed": "newly delayed",
    "slowed": "newly slowed",
}
"""The gravest first."""

IDLE_CAUSES = {
    "order": "policy's order",
    "quota": "quota",
    "fragmentation": "fragmentation",
    "gang": "waiting for a gang",
    "no_demand": "no demand",
}


@dataclass(frozen=True, kw_only=True)
class Profile:
    """One trace under one variant, in a size that does not grow with the trace. Times are seconds."""

    trace: int
    began: float
    ended: float
    levels: pl.DataFrame
    """Means over equal steps of that time: GPUs `available` and `used`, and jobs `waiting`."""
    queues: dict[str, pl.DataFrame]
    """Likewise for the busiest queues: GPUs `used`, `deserved`, and `capability`."""
    idle: dict[str, float]
    """GPU-hours by cause."""
    timelines: list[dict[str, Any]]
    """For the first violation of each invariant, what led up to it."""
    gantt: pl.DataFrame | None
    """Of a small run."""


@dataclass(frozen=True)
class CompareResult(Displayed):
    summary: dict[str, Any]
    """What `--format json` prints."""

    def _view(self) -> View:
        headline, table = f"Variants of {self.summary['trace']}", self.variants.select("name", *USUAL_METRICS)
        return View(headline, [table], self.summary["conclusion"], self.summary["warnings"])

    @property
    def conclusion(self) -> str:
        return " ".join(self.summary["conclusion"])

    @property
    def variants(self) -> pl.DataFrame:
        """A row for each variant, with its metrics."""
        names: dict[str, Any] = {"name": str, "policy": str, "set": pl.List(pl.String), "baseline": str}
        rows = [{key: each[key] for key in names} | each["metrics"] for each in self.summary["variants"]]
        return pl.DataFrame(rows, names | dict.fromkeys(METRICS, pl.Float64))

    @property
    def queues(self) -> pl.DataFrame:
        """A row for each variant and queue."""
        rows = [
            {"variant": each["name"], "queue": name, **figures}
            for each in self.summary["variants"]
            for name, figures in each["queues"].items()
        ]
        return pl.DataFrame(rows, infer_schema_length=None)

    @property
    def differences(self) -> pl.DataFrame:
        """A row for each variant that has a baseline, and each metric."""
        rows = [
            {"variant": each["name"], "baseline": each["baseline"], "metric": name} | found | (found["interval"] or {})
            for each in self.summary["variants"]
            for name, found in each["differences"].items()
        ]
        texts, numbers = ("variant", "baseline", "metric", "verdict"), ("before", "after", "mean", "low", "high")
        return pl.DataFrame(
            rows, dict.fromkeys(texts, pl.String) | dict.fromkeys(numbers, pl.Float64) | {"samples": pl.Int64}
        )
