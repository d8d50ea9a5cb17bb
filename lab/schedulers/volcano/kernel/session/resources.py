"""Volcano's resource arithmetic, one dimension at a time. CPU and memory are always present; a scalar may be absent."""

import math

from lab.kernel.inputs import CPU, MEMORY
from lab.kernel.jit import Table, kernel
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.state import Volcano

ABSENT = -math.inf
UNLIMITED = 1e300
SMALL_SCALAR = 10


@kernel
def is_scalar(resource: int) -> bool:
    return resource != CPU and resource != MEMORY


@kernel
def is_pods(s: Volcano, resource: int) -> bool:
    return resource == s.pod_limit[0]


@kernel
def lower(one: float, other: float) -> float:
    """Unlike min and max, which must handle NaN, this and `higher` compile to one instruction."""
    return one if one < other else other


@kernel
def higher(one: float, other: float) -> float:
    return one if one > other else other


@kernel
def or_zero(amount: float) -> float:
    return higher(amount, 0.0)


@kernel
def as_stated(resource: int, amount: float) -> float:
    """Turns a scalar of 0 into `ABSENT`."""
    return ABSENT if amount <= 0 and is_scalar(resource) else float(amount)


@kernel
def plus(one: float, other: float) -> float:
    return other if one == ABSENT else one + or_zero(other)


@kernel
def excess(resource: int, one: float, other: float) -> float:
    return as_stated(resource, or_zero(or_zero(one) - or_zero(other)))


@kernel
def capped(amount: float, limit: float) -> float:
    """An absent limit does not limit."""
    return amount if limit == ABSENT else min(amount, limit)


@kernel
def raised(s: Volcano, resource: int, amount: float, floor: float) -> float:
    amount = max(amount, floor)
    return as_stated(resource, amount) if s.switches.zero_scalars == Is.DROPPED else amount


@kernel
def at_most(s: Volcano, resource: int, amount: float, limit: float) -> bool:
    """Compares within the tolerance. An absent amount is at most anything, and an absent limit counts as 0."""
    if s.switches.comparisons == Is.SMALL_SCALARS and is_scalar(resource) and amount <= SMALL_SCALAR:
        return True
    return amount - or_zero(limit) < s.epsilon[resource]


@kernel
def is_named(s: Volcano, resource: int, amount: float) -> bool:
    return amount != ABSENT if s.switches.epsilon == Is.COARSE else amount >= s.epsilon[resource]


@kernel
def is_empty(s: Volcano, amounts: Table[float]) -> bool:
    for resource in range(len(amounts)):
        if amounts[resource] >= s.epsilon[resource] and not is_pods(s, resource):
            return False
    return True


@kernel
def states_a_scalar(amounts: Table[float]) -> bool:
    for resource in range(len(amounts)):
        if is_scalar(resource) and amounts[resource] != ABSENT:
            return True
    return False


@kernel
def has_a_scalar(amounts: Table[int]) -> bool:
    for resource in range(len(amounts)):
        if is_scalar(resource) and amounts[resource] > 0:
            return True
    return False


@kernel
def is_within(s: Volcano, amounts: Table[int], limits: Table[float]) -> bool:
    """Volcano's `amounts.LessEqual(limits)`."""
    for resource in range(len(amounts)):
        if not at_most(s, resource, as_stated(resource, float(amounts[resource])), limits[resource]):
            return False
    return True


@kernel
def is_reached(s: Volcano, limits: Table[float], amounts: Table[int]) -> bool:
    """Volcano's `limits.LessEqual(amounts)`."""
    for resource in range(len(amounts)):
        if not at_most(s, resource, limits[resource], float(amounts[resource])):
            return False
    return s.switches.comparisons != Is.NO_SCALARS or has_a_scalar(amounts) or not states_a_scalar(limits)


@kernel
def ratio(part: float, whole: float) -> float:
    return part / whole if whole != 0 else 1.0 if part != 0 else 0.0
