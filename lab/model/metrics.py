"""The figures of a summary: what each is called, how it is shown, and which way is better."""

from dataclasses import dataclass
from typing import Literal

from lab.model.units import format_seconds

NO_VALUE = "-"
NO_END_TIMES = (
    "no job of the snapshot has an end time, so waits and GPU-hours mean nothing; `lab explain` says why jobs are "
    "pending, and `--set jobs.NAME.duration=2h` gives a forecast"
)


@dataclass(frozen=True)
class Metric:
    title: str
    unit: Literal["time", "share", "number"]
    better: Literal[-1, 0, 1] = -1
    """The sign of a change for the better; 0 if neither is."""
    by_queue: bool = True
    needs_end_times: bool = True
    """It means nothing for a snapshot in which no job ever ends."""

    def shown(self, value: float | None) -> str:
        if value is None:
            return NO_VALUE
        if self.unit == "time":
            return format_seconds(value)
        if self.unit == "share":
            return f"{value:.1%}"
        return f"{value:,.0f}" if abs(value) >= 100 or value == round(value) else f"{value:.3g}"

    def step(self, change: float) -> str:
        """A difference, with its sign."""
        decimals = 1 if abs(change) >= 0.0005 else 2
        size = f"{abs(change) * 100:.{decimals}f} pt" if self.unit == "share" else self.shown(abs(change))
        return f"{'-' if change < 0 else '+'}{size}"

    def change(self, before: float | None, after: float | None) -> str:
        """Formats a change, as a ratio where that is clearer. It is empty if the change is too small to show."""
        if before is None or after is None or before == after:
            return ""
        if abs(after - before) < 0.0005 * (1 if self.unit == "share" else before):
            return ""
        if self.unit == "share" or not before:
            return self.step(after - before)
        ratio = after / before
        if ratio >= 10:
            return f"{ratio:,.0f}x"
        return f"{ratio - 1:+.1%}" if abs(ratio - 1) < 0.01 or 0 < ratio < 0.01 else f"{ratio - 1:+.0%}"


METRICS = {
    "wait_mean": Metric("mean wait", "time"),
    "wait_p50": Metric("median wait", "time"),
    "wait_p95": Metric("p95 wait", "time"),
    "wait_p99": Metric("p99 wait", "time"),
    "jct_mean": Metric("mean time to finish", "time"),
    "slowdown_mean": Metric("slowdown", "number"),
    "makespan": Metric("makespan", "time", by_queue=False),
    "gpu_utilization": Metric("GPU use", "share", 1, by_queue=False),
    "gpu_hours": Metric("GPU-hours", "number", 0),
    "gpu_fragmentation": Metric("fragmentation", "share", by_queue=False),
    "fairness": Metric("fairness", "number", 1, by_queue=False),
    "preemptions": Metric("evictions", "number", needs_end_times=False),
    "lost_gpu_hours": Metric("lost GPU-hours", "number"),
    "never_started": Metric("never started", "number"),
    "rejected": Metric("rejected", "number", needs_end_times=False),
}


def is_same(one: float, other: float) -> bool:
    """Whether two numbers are equal, apart from rounding errors."""
    return abs(one - other) <= 1e-9 * max(abs(one), abs(other))
