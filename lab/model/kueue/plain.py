"""A plain queue, as the mappings to and from Kueue's objects see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lab.model.trace import QUOTAS
from lab.model.units import CPU, scale_of

COHORT_PREFIX = "cohort/"
"""Starts the plain name of a cohort that shares its own with a queue."""


@dataclass(frozen=True)
class PlainQueue:
    parent: str | None = None
    weight: int = 1
    closed: bool = False
    capability: Mapping[str, int] = field(default_factory=dict)
    guarantee: Mapping[str, int] = field(default_factory=dict)
    deserved: Mapping[str, int] = field(default_factory=dict)

    @property
    def amounts(self) -> dict[str, int]:
        """The queue's quotas, keyed by column name."""
        return {f"{quota}:{resource}": amount for quota in QUOTAS for resource, amount in getattr(self, quota).items()}


def amounts_in(row: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """By resource, the cells whose columns start with the prefix and a colon."""
    return {column.partition(":")[2]: cell for column, cell in row.items() if column.startswith(f"{prefix}:")}


def rounded_down(amount: int, resource: str) -> int:
    """Kueue counts millicores, and whole units of all else."""
    return amount if resource == CPU else amount - amount % scale_of(resource)


def rounded_up(amount: int, resource: str) -> int:
    return -rounded_down(-amount, resource)
