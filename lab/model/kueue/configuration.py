"""What a policy says to Kueue."""

from dataclasses import dataclass, field
from typing import Any

from lab.model.kueue.objects import Rules
from lab.model.units import MINUTE, SECOND

VERSION = "0.19"
UNPROMISED = {
    "gang-atomic": "Kueue admits a job by quota, and Kubernetes then places its pods one at a time",
    "work-conserving": "Kueue does not look at nodes, and holds quota for a job whether or not its pods run",
    "elastic-floor-first": "Kueue admits a job as large as it can, and never resizes it",
}
STRATEGIES = ("LessThanOrEqualToFinalShare", "LessThanInitialShare")
_TAKING_BACK = Rules(within_cluster_queue="LowerPriority", reclaim_within_cohort="Any")
"""Under Kueue's own defaults, `deserved` could not be taken back."""


@dataclass(frozen=True)
class Configuration:
    strategies: tuple[str, ...] = ()
    """Fair sharing is on if there are any."""
    queue_defaults: Rules = _TAKING_BACK
    """For plain queues."""
    pods_ready_timeout: int | None = 30 * MINUTE
    recovery_timeout: int | None = 30 * MINUTE
    """For a job that has been ready, and loses a node."""
    backoff_base: int = 60 * SECOND
    backoff_max: int = 3600 * SECOND
    ages_from_eviction: bool = True
    unmodelled: tuple[str, ...] = field(default=(), compare=False)
    """The settings that the lab passes over."""

    def as_written(self) -> dict[str, Any]:
        waiting = {
            "enable": self.pods_ready_timeout is not None,
            "timeout": self.pods_ready_timeout and self.pods_ready_timeout / SECOND,
            "recoveryTimeout": (self.recovery_timeout or 0) / SECOND,
            "requeuingStrategy": {
                "timestamp": "Eviction" if self.ages_from_eviction else "Creation",
                "backoffBaseSeconds": self.backoff_base // SECOND,
                "backoffMaxSeconds": self.backoff_max // SECOND,
            },
        }
        return {
            "fairSharing": {"preemptionStrategies": list(self.strategies)} if self.strategies else None,
            "queue_defaults": self.queue_defaults.as_written(),
            "waitForPodsReady": waiting,
        }
