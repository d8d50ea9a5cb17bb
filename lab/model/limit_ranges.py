"""What the LimitRanges of a namespace make of a pod. The API server and Kueue each have their own rules."""

from collections.abc import Iterable, Iterator, Sequence

from lab.model.containers import Container, as_kueue_fills, pod_resources, with_defaults
from lab.model.namespaces import Amounts, Limits
from lab.model.units import format_amount, short_name


def as_created(containers: Sequence[Container], limits: Sequence[Limits]) -> list[Container]:
    return with_defaults(containers, *_defaults(limits))


def as_kueue_counts(containers: Sequence[Container], limits: Sequence[Limits]) -> list[Container]:
    return as_kueue_fills(containers, *_defaults(limits))


def _defaults(limits: Sequence[Limits]) -> tuple[Amounts, Amounts]:
    """Of requests, and of limits. The first that names a resource prevails."""
    return (
        {resource: amount for each in reversed(limits) for resource, amount in each.default_request.items()},
        {resource: amount for each in reversed(limits) for resource, amount in each.default.items()},
    )


def api_server_refusal(containers: Sequence[Container], limits: Sequence[Limits]) -> str | None:
    """Why the API server refuses to create the pod. The containers have their defaults."""
    pod, real = pod_resources(containers), [each for each in containers if each.is_real]
    problems = list(_above_own_limits(real))
    for item in limits:
        for own in real if item.type == "Container" else [Container(requests=pod.requests, limits=pod.limits)]:
            problems += [*_out_of_bounds(own, item), *_left_out(own, item), *_above_ratio(own, item)]
    return next(iter(problems), None)


def kueue_refusal(containers: Sequence[Container], limits: Sequence[Limits]) -> str | None:
    """Why Kueue refuses to admit the pod. It checks no ratio, and of a whole pod only the requests."""
    pod, real = pod_resources(containers), [each for each in containers if each.is_real]
    problems = list(_above_own_limits(real))
    for item in limits:
        for own in real if item.type == "Container" else [Container(requests=pod.requests)]:
            problems += _out_of_bounds(own, item)
    return next(iter(problems), None)


def _above_own_limits(containers: Iterable[Container]) -> Iterator[str]:
    for own in containers:
        for resource, amount in own.requests.items():
            if amount > own.limits.get(resource, amount):
                limit = format_amount(own.limits[resource], resource)
                yield f"a container's request of {_words(amount, resource)} is above its limit of {limit}"


def _out_of_bounds(own: Container, item: Limits) -> Iterator[str]:
    for what, amounts in (("request", own.requests), ("limit", own.limits)):
        for resource, amount in amounts.items():
            start = f"a {item.type.lower()}'s {what} of {_words(amount, resource)} is"
            if amount > item.max.get(resource, amount):
                yield f"{start} above the max of {format_amount(item.max[resource], resource)}"
            if amount < item.min.get(resource, amount):
                yield f"{start} below the min of {format_amount(item.min[resource], resource)}"


def _left_out(own: Container, item: Limits) -> Iterator[str]:
    floors = {resource for resource, amount in item.min.items() if amount}
    for resource in sorted(floors - own.requests.keys()):
        yield f"a {item.type.lower()} has no request for {short_name(resource)}, which has a min"
    for resource in sorted(item.max.keys() - own.limits.keys()):
        yield f"a {item.type.lower()} has no limit for {short_name(resource)}, which has a max"


def _above_ratio(own: Container, item: Limits) -> Iterator[str]:
    for resource, ratio in item.max_ratio.items():
        if not 0 < own.limits.get(resource, 0) <= own.requests.get(resource, 0) * ratio:
            name = short_name(resource)
            yield f"a {item.type.lower()} needs a limit for {name} of at most {ratio:g} times its request"


def _words(amount: int, resource: str) -> str:
    return f"{format_amount(amount, resource)} {short_name(resource)}"
