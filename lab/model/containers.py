"""What a pod asks for, as Kubernetes works it out from its containers.

The column `containers` keeps them, so that defaults from another file can be applied later. A pod without it is one
container that names only the amounts that are not zero.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lab.model.units import CPU, MEMORY

Amounts = Mapping[str, int]

MAIN, SIDECAR, INIT, POD, OVERHEAD, QUEUED = ROLES = ("main", "sidecar", "init", "pod", "overhead", "queued")
"""The last three are no containers. They stand for the pod's own `resources`, for its `overhead`, and for the CPU and
memory that Kueue counts in place of its first container's."""


@dataclass(frozen=True)
class Container:
    """Its amounts as they are written. A written 0 is not the same as none."""

    role: str = MAIN
    requests: Amounts = field(default_factory=dict)
    limits: Amounts = field(default_factory=dict)

    @property
    def is_real(self) -> bool:
        return self.role not in (POD, OVERHEAD, QUEUED)


@dataclass(frozen=True)
class PodResources:
    requests: dict[str, int]
    limits: dict[str, int]


def pod_resources(
    containers: Sequence[Container], default_requests: Amounts | None = None, default_limits: Amounts | None = None
) -> PodResources:
    """The pod's requests and limits, without those that are 0. Sidecars and init containers must be in their order."""
    filled = with_defaults(containers, default_requests or {}, default_limits or {})
    requests = _peak((each.role, each.requests) for each in filled)
    limits = _peak((each.role, each.limits) for each in filled)
    for own in (each for each in filled if each.role == POD):
        # The pod's limit stands in for its request only if no container names one. Huge pages are never overcommitted.
        named = _peak((each.role, {**each.limits, **each.requests}) for each in containers)
        implied = {name: most if _is_huge_pages(name) else named.get(name, most) for name, most in own.limits.items()}
        requests |= _at_pod_level({**implied, **own.requests})
        limits |= _at_pod_level(own.limits)
    for overhead in (each.requests for each in filled if each.role == OVERHEAD):
        requests = _sum(requests, overhead)
        limits = _sum(limits, {name: amount for name, amount in overhead.items() if limits.get(name)})
    return PodResources(_above_zero(requests), _above_zero(limits))


def with_defaults(containers: Sequence[Container], requests: Amounts, limits: Amounts) -> list[Container]:
    """As the API server fills in a pod: a container's own limit stands in for its request before any default does."""
    return [
        Container(each.role, {**requests, **each.limits, **each.requests}, {**limits, **each.limits})
        if each.is_real
        else each
        for each in containers
    ]


def as_kueue_fills(containers: Sequence[Container], requests: Amounts, limits: Amounts) -> list[Container]:
    """As Kueue fills in a Workload: the defaults come first, and then any limit stands in, even that of the pod."""

    def filled(each: Container) -> Container:
        if each.is_real:
            each = Container(each.role, {**requests, **each.requests}, {**limits, **each.limits})
        return replace(each, requests={**each.limits, **each.requests})

    return list(map(filled, containers))


def _peak(amounts: Iterable[tuple[str, Amounts]]) -> dict[str, int]:
    """Containers and sidecars run together. Each init container runs alone, beside the sidecars listed before it."""
    running: dict[str, int] = {}
    sidecars: dict[str, int] = {}
    stages = []
    for role, own in amounts:
        if role == MAIN:
            running = _sum(running, own)
        elif role == SIDECAR:
            sidecars = _sum(sidecars, own)
        elif role == INIT:
            stages.append(_sum(sidecars, own))
    peak = _sum(running, sidecars)
    for stage in stages:
        peak |= {name: max(amount, peak.get(name, 0)) for name, amount in stage.items()}
    return peak


def _sum(first: Amounts, second: Amounts) -> dict[str, int]:
    return {**first, **{name: first.get(name, 0) + amount for name, amount in second.items()}}


def _above_zero(amounts: Amounts) -> dict[str, int]:
    return {name: amount for name, amount in amounts.items() if amount}


def _is_huge_pages(resource: str) -> bool:
    return resource.startswith("hugepages-")


def _at_pod_level(amounts: Amounts) -> dict[str, int]:
    return {name: amount for name, amount in amounts.items() if name in (CPU, MEMORY) or _is_huge_pages(name)}


def containers_of(text: str | None, requests: Amounts) -> list[Container]:
    """A task's containers, from its cell of `containers` and its amounts."""
    if text is not None:
        return [Container(**each) for each in json.loads(text)]
    named = _above_zero(requests)
    # Kubernetes wants a limit for whatever cannot be overcommitted.
    return [Container(MAIN, named, {name: named[name] for name in named if "/" in name or _is_huge_pages(name)})]


def containers_as_text(containers: Sequence[Container]) -> str | None:
    """The cell of `containers`, which is empty if the amounts say it all."""
    plain = containers_of(None, containers[0].requests)[0]
    if list(containers) in ([plain], [replace(plain, limits={})]):
        return None
    return json.dumps(
        [{key: value for key, value in vars(each).items() if value} for each in containers], sort_keys=True
    )
