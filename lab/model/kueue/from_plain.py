"""Plain queues as Kueue's objects: `capability` and `guarantee` hold exactly, and `deserved` can be taken back."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from lab.model.errors import quoted
from lab.model.kueue.objects import UNLIMITED, ClusterQueue, Cohort, Flavor, Objects, Quota, Rules
from lab.model.kueue.plain import PlainQueue, rounded_down, rounded_up
from lab.model.kueue.tree import Tree
from lab.model.units import format_amount, short_name

FLAVOR, ROOT = "default", "cluster"


def with_plain_queues(
    given: Objects, queues: Mapping[str, PlainQueue], cluster: Mapping[str, int | None], rules: Rules
) -> tuple[Objects, list[str]]:
    """Adds the plain queues as one tree, and returns warnings. `cluster` has the nodes' total of each resource."""
    if not queues:
        return given, []
    tree = Tree(given)
    named = {flavor for node in tree.nodes.values() for group in node.groups for flavor in group}
    flavor = _unused(FLAVOR, {*given.flavors, *named})
    root = _unused(ROOT, {*queues, *(name for _, name in tree.nodes)})
    children: dict[str, list[str]] = {}
    for name, queue in queues.items():
        children.setdefault(queue.parent or root, []).append(name)
    tops = [queues[name] for name in children[root]]
    amounts = {root: {resource: _of_the_root(resource, offered, tops) for resource, offered in cluster.items()}}
    cohorts, cluster_queues, warnings = dict(given.cohorts), dict(given.cluster_queues), []
    top_down = [(root, PlainQueue())]
    for name, queue in top_down:
        below = {child: queues[child] for child in children.get(name, ())}
        quotas = {}
        for resource, amount in amounts[name].items():
            shares = _shares(amount, list(below.values()), resource)
            for child, share in zip(below, shares, strict=True):
                amounts.setdefault(child, {})[resource] = share
            quotas[resource] = _quota(queue, resource, amount, sum(shares))
            if sum(shares) > amount:
                warnings.append(_overbooked(None if name == root else name, resource, sum(shares), amount))
        groups = [{flavor: quotas}] if quotas else []
        if below or name == root:
            cohorts[name] = Cohort(queue.parent, groups, float(queue.weight))
        else:
            own = replace(rules, stop_policy="Hold") if queue.closed else rules
            cluster_queues[name] = ClusterQueue(queue.parent, groups, float(queue.weight), own)
        for child, each in below.items():
            amounts.setdefault(child, {})
            top_down.append((child, replace(each, parent=name, closed=each.closed or queue.closed)))
    flavors = {**given.flavors, flavor: Flavor()}
    return replace(given, flavors=flavors, cohorts=cohorts, cluster_queues=cluster_queues), warnings


def _unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name = f"plain-{name}"
    return name


def _of_the_root(resource: str, offered: int | None, tops: Sequence[PlainQueue]) -> int:
    deserved = [queue.deserved[resource] for queue in tops if resource in queue.deserved]
    return rounded_down(offered if offered is not None else sum(deserved) if deserved else UNLIMITED, resource)


def _bounds(queue: PlainQueue, resource: str) -> tuple[int, int]:
    """The capability prevails over a larger guarantee."""
    most = rounded_down(queue.capability.get(resource, UNLIMITED), resource)
    return min(rounded_up(queue.guarantee.get(resource, 0), resource), most), most


def _shares(amount: int, queues: Sequence[PlainQueue], resource: str) -> list[int]:
    claims = []
    for queue in queues:
        least, most = _bounds(queue, resource)
        if resource in queue.deserved:
            least = most = min(max(rounded_down(queue.deserved[resource], resource), least), most)
        claims.append((queue.weight, least, most))
    level = _level(amount, claims)
    return [rounded_down(min(max(int(level * weight), least), most), resource) for weight, least, most in claims]


def _level(amount: int, claims: Sequence[tuple[int, int, int]]) -> Fraction:
    """The largest share per unit of weight at which the claims, each kept within its bounds, fit the amount."""
    bends = [
        bend
        for weight, least, most in claims
        if weight and least < most
        for bend in ((Fraction(least, weight), weight), (Fraction(most, weight), -weight))
    ]
    level, slope, left = Fraction(0), 0, Fraction(amount - sum(least for _, least, _ in claims))
    for bend, weight in sorted(bends) if left > 0 else ():
        if slope * (bend - level) > left:
            return level + left / slope
        level, slope, left = bend, slope + weight, left - slope * (bend - level)
    return level


def _quota(queue: PlainQueue, resource: str, amount: int, handed_down: int) -> Quota:
    least, most = _bounds(queue, resource)
    return Quota(
        nominal=max(amount - handed_down, 0),
        borrowing_limit=most - amount if resource in queue.capability else None,
        lending_limit=amount - least if least else None,
    )


def _overbooked(parent: str | None, resource: str, total: int, amount: int) -> str:
    whose = "the cluster" if parent is None else f"queue {quoted(parent)}"
    return (
        f"under Kueue, the queues of {whose} get {format_amount(total, resource)} {short_name(resource)} in all, and "
        f"it has {format_amount(amount, resource)}; more than that can be admitted"
    )
