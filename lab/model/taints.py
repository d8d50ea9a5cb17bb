"""Taints and tolerations, by Kubernetes' rules."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

NO_SCHEDULE, PREFER_NO_SCHEDULE, NO_EXECUTE = EFFECTS = ("NoSchedule", "PreferNoSchedule", "NoExecute")
NOT_READY, UNREACHABLE, UNSCHEDULABLE = (
    f"node.kubernetes.io/{each}" for each in ("not-ready", "unreachable", "unschedulable")
)
EVERY_TAINT = '[{"operator": "Exists"}]'
"""A cell of tolerations that covers all taints."""
DEFAULT_TOLERATION_SECONDS = 300
"""The API server lets every pod stay so long on a node that is not ready, unless the pod says otherwise."""


@dataclass(frozen=True, order=True)
class Taint:
    key: str
    value: str
    effect: str

    def __str__(self) -> str:
        return f"{self.key}{'=' * bool(self.value)}{self.value}:{self.effect}"

    def as_written(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value}


@dataclass(frozen=True)
class Toleration:
    key: str = ""
    operator: str = "Equal"
    value: str = ""
    effect: str = ""
    seconds: int | None = None

    def tolerates(self, taint: Taint) -> bool:
        has_value = self.operator == "Exists" or self.value == taint.value
        return has_value and self.effect in ("", taint.effect) and self.key in ("", taint.key)

    def as_written(self) -> dict[str, Any]:
        written = {key: value for key, value in vars(self).items() if value and key != "seconds"}
        return written if self.seconds is None else written | {"tolerationSeconds": self.seconds}


@lru_cache(4096)
def tolerations_in(cell: str | None) -> tuple[Toleration, ...]:
    listed = json.loads(cell or "[]")
    return tuple(Toleration(seconds=each.pop("tolerationSeconds", None), **each) for each in listed)


@lru_cache(4096)
def taints_in(cell: str | None, ready: bool = True, unschedulable: bool = False) -> tuple[Taint, ...]:
    """With the taints that Kubernetes puts on a node that is cordoned or not ready."""
    taints = [Taint(**{"value": ""} | each) for each in json.loads(cell or "[]")]
    if unschedulable:
        taints.append(Taint(UNSCHEDULABLE, "", NO_SCHEDULE))
    if not ready and all(each.key != UNREACHABLE for each in taints):
        taints += [Taint(NOT_READY, "", NO_SCHEDULE), Taint(NOT_READY, "", NO_EXECUTE)]
    return tuple(sorted(set(taints)))


def untolerated(taints: Iterable[Taint], tolerations: Sequence[Toleration], *effects: str) -> list[Taint]:
    """Those of the taints that have one of the effects, and that no toleration covers."""
    return [
        taint for taint in taints if taint.effect in effects and not any(each.tolerates(taint) for each in tolerations)
    ]


def seconds_to_stay(taints: Iterable[Taint], tolerations: Sequence[Toleration]) -> float:
    """How long a running pod may stay on a node with these taints. For each, its first toleration that fits counts."""
    defaults = [
        Toleration(key, "Exists", "", NO_EXECUTE, DEFAULT_TOLERATION_SECONDS) for key in (NOT_READY, UNREACHABLE)
    ]
    least = float("inf")
    for taint in (each for each in taints if each.effect == NO_EXECUTE):
        used = next((each for each in (*tolerations, *defaults) if each.tolerates(taint)), Toleration(seconds=0))
        least = least if used.seconds is None else min(least, max(used.seconds, 0))
    return least
