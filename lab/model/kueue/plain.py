"""Maps plain queues to Kueue's objects, and Kueue's objects to plain queues for the other schedulers."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from lab.model import limits
from lab.model.errors import quoted
from lab.model.kueue.objects import UNLIMITED, ClusterQueue, Cohort, Flavor, Key, Objects, Quota, Rules, Tree, quotas_of
from lab.model.trace import QUOTAS
from lab.model.units import CPU, format_amount, scale_of, short_name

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


def plain_queue(tree: Tree, key: Key, names: Mapping[Key, str]) -> PlainQueue:
    """Converts to a plain queue by summing over flavors. A cohort's nominal quota includes its members'."""
    node, parent = tree.nodes[key], tree.parents.get(key)
    quotas = quotas_of(node)
    deserved, guarantee, capability = Counter[str](), Counter[str](), Counter[str]()
    uncapped = set()
    for (flavor, resource), nominal in tree.totals[key].items():
        quota = quotas.get((flavor, resource), Quota(0))
        deserved[resource] += nominal
        capability[resource] += nominal + (quota.borrowing_limit or 0)
        if quota.lending_limit is not None:
            guarantee[resource] += max(nominal - quota.lending_limit, 0)
        if parent and quota.borrowing_limit is None:
            uncapped.add(resource)
    return PlainQueue(
        parent=names[parent] if parent else None,
        weight=max(round(node.weight), 1) if node.weight else 0,
        closed=isinstance(node, ClusterQueue) and node.rules.stop_policy != "None",
        capability=_bounded({resource: most for resource, most in capability.items() if resource not in uncapped}),
        guarantee=_bounded(+guarantee),
        deserved=_bounded(deserved),
    )


def _bounded(amounts: Mapping[str, int]) -> dict[str, int]:
    return {resource: min(amount, limits.AMOUNT) for resource, amount in amounts.items()}


def lost(objects: Objects, tree: Tree) -> Iterator[tuple[str, str]]:
    """Yields each feature that plain queues cannot express, with what happens instead."""
    rules, usual = [queue.rules for queue in objects.cluster_queues.values()], Rules()
    groups = [group for node in tree.nodes.values() for group in node.groups]
    cells = {(flavor, resource) for group in groups for flavor in group for resource in group[flavor]}

    def differ(*fields: str) -> bool:
        return any(getattr(each, field) != getattr(usual, field) for each in rules for field in fields)

    if len(cells) > len({resource for _, resource in cells}) or any(
        flavor.labels or flavor.taints for flavor in objects.flavors.values()
    ):
        yield "Kueue's flavors", "their quotas are added up, and their labels and taints bind no pod"
    if any(flavor not in objects.flavors for flavor, _ in cells):
        yield "flavors that are not defined", "their quotas count like any other"
    for name, fields in {
        "queueingStrategy": ["queueing_strategy"],
        "preemption": ["within_cluster_queue", "reclaim_within_cohort"],
        "flavorFungibility": ["when_can_borrow", "when_can_preempt"],
    }.items():
        if differ(*fields):
            yield f"ClusterQueue field '{name}'", "only Kueue reads it"
    if any(each.stop_policy == "HoldAndDrain" for each in rules):
        yield "stopPolicy 'HoldAndDrain'", "the queue is closed, and its jobs run on"
    if any(each.stop_policy != "None" for each in objects.local_queues.values()):
        yield "LocalQueue field 'stopPolicy'", "only Kueue reads it"
    if any(queue.admission_checks for queue in objects.cluster_queues.values()):
        yield "admission checks", "only Kueue reads them"
    if any(node.weight % 1 for node in tree.nodes.values()):
        yield "weights that are not whole", "they are rounded, to at least 1"
    if tree.looped:
        yield "cohorts that form a loop", "each stands at the top"
