"""ClusterQueues and cohorts as plain queues, for the other schedulers."""

from collections import Counter
from collections.abc import Iterator, Mapping

from lab.model import limits
from lab.model.kueue.objects import ClusterQueue, Objects, Quota, Rules
from lab.model.kueue.plain import PlainQueue
from lab.model.kueue.tree import Key, Tree, quotas_of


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
    if any(node.weight % 1 for node in tree.nodes.values()):
        yield "weights that are not whole", "they are rounded, to at least 1"
    if tree.looped:
        yield "cohorts that form a loop", "each stands at the top"
