"""What a policy says to Kueue."""

from dataclasses import dataclass

from lab.model.kueue.objects import Rules
from lab.model.units import MINUTE, SECOND

STRATEGIES = ("LessThanOrEqualToFinalShare", "LessThanInitialShare")


@dataclass(frozen=True)
class Configuration:
    strategies: tuple[str, ...] = ()
    """Fair sharing is on if there are any."""
    queue_defaults: Rules = Rules(within_cluster_queue="LowerPriority", reclaim_within_cohort="Any")
    """For plain queues."""
    pods_ready_timeout: int | None = 30 * MINUTE
    recovery_timeout: int | None = 30 * MINUTE
    """For a job that has been ready, and loses a node."""
    backoff_base: int = 60 * SECOND
    backoff_max: int = 3600 * SECOND
    ages_from_eviction: bool = True
