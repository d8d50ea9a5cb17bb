"""The trees that cohorts and ClusterQueues form."""

from collections import Counter
from functools import cached_property

from lab.model.kueue.objects import Cohort, Objects, Quota
from lab.model.kueue.table import CLUSTER_QUEUE, COHORT

Key = tuple[str, str]
"""A kind and a name."""
Cell = tuple[str, str]
"""A flavor and a resource."""


def quotas_of(node: Cohort) -> dict[Cell, Quota]:
    return {
        (flavor, resource): quota
        for group in node.groups
        for flavor, quotas in group.items()
        for resource, quota in quotas.items()
    }


class Tree:
    """The cohort tree, including cohorts that are only referred to. Cohorts that form a loop become roots."""

    def __init__(self, objects: Objects) -> None:
        self.nodes: dict[Key, Cohort] = {(CLUSTER_QUEUE, name): each for name, each in objects.cluster_queues.items()}
        self.nodes |= {(COHORT, name): each for name, each in objects.cohorts.items()}
        for node in list(self.nodes.values()):
            if node.parent:
                self.nodes.setdefault((COHORT, node.parent), Cohort())
        self.parents = {key: (COHORT, node.parent) for key, node in self.nodes.items() if node.parent}
        self.looped: list[Key] = []
        self.depths: dict[Key, int] = {}
        """Parents come before their children."""
        for key in self.nodes:
            self._climb(key)

    def _climb(self, start: Key) -> None:
        path: dict[Key, None] = {}
        key: Key | None = start
        while key and key not in self.depths and key not in path:
            path[key] = None
            key = self.parents.get(key)
        while key in path and key in self.parents:
            self.looped.append(key)
            key = self.parents.pop(key)
        for step in reversed(path):
            self.depths[step] = self.depths[self.parents[step]] + 1 if step in self.parents else 0

    @cached_property
    def totals(self) -> dict[Key, Counter[Cell]]:
        """The nominal quota of each node together with all below it."""
        totals = {
            key: Counter({cell: quota.nominal for cell, quota in quotas_of(node).items()})
            for key, node in self.nodes.items()
        }
        for key in reversed(self.depths):
            if key in self.parents:
                totals[self.parents[key]].update(totals[key])
        return totals

    def below(self, key: Key) -> dict[Cell, int]:
        """The nominal quota of a cohort's members."""
        own = quotas_of(self.nodes[key])
        return {cell: total - own.get(cell, Quota(0)).nominal for cell, total in self.totals[key].items()}
