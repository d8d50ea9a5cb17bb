"""Kueue's quotas as arithmetic, and small copies of its objects, for the rules about them."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from lab.diagnosis.candidates import Pool
from lab.diagnosis.lint_context import LintContext
from lab.formats.documents import Key as Step
from lab.model.kueue.objects import (
    CLUSTER_QUEUE,
    COHORT,
    Cell,
    ClusterQueue,
    Cohort,
    Flavor,
    Group,
    Key,
    Objects,
    Quota,
    Tree,
    quotas_of,
)
from lab.model.labels import EVERYTHING
from lab.model.units import GPU, PODS, is_boundless

_NONE = Quota(0)


class Quotas(Tree):
    def __init__(self, objects: Objects) -> None:
        super().__init__(objects)
        self.objects = objects
        self.own = {key: quotas_of(node) for key, node in self.nodes.items()}

    def lineage(self, key: Key) -> list[Key]:
        """The node and those above it."""
        keys = [key]
        while keys[-1] in self.parents:
            keys.append(self.parents[keys[-1]])
        return keys

    @cached_property
    def children(self) -> dict[Key, list[Key]]:
        children: dict[Key, list[Key]] = {key: [] for key in self.nodes}
        for key, parent in self.parents.items():
            children[parent].append(key)
        return children

    @cached_property
    def held(self) -> dict[Key, Counter[Cell]]:
        """Each node's nominal quota, with what those below it lend."""
        held = {key: Counter({cell: each.nominal for cell, each in own.items()}) for key, own in self.own.items()}
        for key in (key for key in reversed(self.depths) if key in self.parents):
            held[self.parents[key]].update({cell: self._lent(key, cell, each) for cell, each in held[key].items()})
        return held

    def _lent(self, key: Key, cell: Cell, held: int) -> int:
        limit = self.own[key].get(cell, _NONE).lending_limit
        return held if limit is None else min(held, limit)

    def lent(self, key: Key, cell: Cell) -> int:
        return self._lent(key, cell, self.held[key][cell])

    def kept(self, key: Key, cell: Cell) -> int:
        return self.held[key][cell] - self.lent(key, cell)

    def bounded(self, key: Key) -> list[Cell]:
        """A queue's cells in which quota can run out, with GPUs first."""
        cells = (cell for cell in self.own[key] if cell[1] != PODS and not is_boundless(self.most(key, cell), cell[1]))
        return sorted(cells, key=lambda cell: cell[1] != GPU)

    def unlent(self, key: Key) -> list[Cell]:
        return [cell for cell in self.bounded(key) if self.kept(key, cell)]

    def most(self, key: Key, cell: Cell) -> int:
        """What a node could have if nothing else ran."""
        held, limit = self.held[key][cell], self.own[key].get(cell, _NONE).borrowing_limit
        if key not in self.parents:
            return held
        most = self.kept(key, cell) + self.most(self.parents[key], cell)
        return most if limit is None else min(most, held + limit)

    @cached_property
    def active(self) -> dict[str, ClusterQueue]:
        looped = set(self.looped)
        return {
            name: queue
            for name, queue in self.objects.cluster_queues.items()
            if queue.rules.stop_policy == "None" and self.lineage((CLUSTER_QUEUE, name))[-1] not in looped
        }

    def path_to(self, key: Key, cell: Cell) -> tuple[Step, ...]:
        """The keys that lead to a nominalQuota in the node's spec."""
        for number, group in enumerate(self.nodes[key].groups):
            if cell[1] in group.get(cell[0], ()):
                flavor, resource = list(group).index(cell[0]), list(group[cell[0]]).index(cell[1])
                return "resourceGroups", number, "flavors", flavor, "resources", resource, "nominalQuota"
        return ("resourceGroups",)

    def excerpt(self, names: Collection[str]) -> Objects:
        """Those queues and the cohorts above them. What the other members lend becomes their cohort's own quota."""
        kept = dict.fromkeys(key for name in names for key in self.lineage((CLUSTER_QUEUE, name)))
        queues = {name: replace(self.objects.cluster_queues[name], admission_checks=()) for name in names}
        cells = dict.fromkeys(cell for name in names for cell in self.own[CLUSTER_QUEUE, name])
        cohorts = {}
        for key in (key for key in kept if key[0] == COHORT):
            dropped = [child for child in self.children[key] if child not in kept]
            quotas = {cell: self.own[key].get(cell, _NONE) for cell in cells}
            quotas = {
                cell: replace(each, nominal=each.nominal + sum(self.lent(child, cell) for child in dropped))
                for cell, each in quotas.items()
            }
            cohorts[key[1]] = replace(
                self.nodes[key], groups=groups_of({c: q for c, q in quotas.items() if q != _NONE})
            )
        flavors = {flavor: self.objects.flavors.get(flavor, Flavor()) for flavor, _ in cells}
        return Objects(0, flavors, cohorts, queues)


@lru_cache(maxsize=1)  # the rules take one context at a time
def quota_tree(context: LintContext) -> Quotas:
    return Quotas(context.objects)


def groups_of(quotas: dict[Cell, Quota]) -> list[Group]:
    """Builds resource groups. Flavors that share a resource go in one group, and each lists all its resources."""
    groups: list[tuple[dict[str, None], dict[str, None]]] = []
    for flavor, resource in quotas:
        touched = [each for each in groups if flavor in each[0] or resource in each[1]]
        flavors, resources = ({key: None for each in touched for key in each[side]} for side in (0, 1))
        groups = [each for each in groups if each not in touched] + [
            (flavors | {flavor: None}, resources | {resource: None})
        ]
    return [
        {flavor: {resource: quotas.get((flavor, resource), _NONE) for resource in resources} for flavor in flavors}
        for flavors, resources in groups
    ]


def pooled(objects: Objects, pools: Mapping[Cell, Pool]) -> Objects:
    """With plain flavors, and only these cells, in resources that one pod can ask for all of."""

    def groups(node: Cohort) -> list[Group]:
        quotas = {}
        for cell, quota in quotas_of(node).items():
            if pool := pools.get(cell):
                limits = (each and pool.amount(each) for each in (quota.borrowing_limit, quota.lending_limit))
                quotas[cell[0], pool.name] = Quota(pool.amount(quota.nominal), *limits)
        return groups_of(quotas)

    return Objects(
        0,
        dict.fromkeys(objects.flavors, Flavor()),
        {name: replace(each, groups=groups(each)) for name, each in objects.cohorts.items()},
        {
            name: replace(each, groups=groups(each), namespace_selector=EVERYTHING)
            for name, each in objects.cluster_queues.items()
        },
    )


def with_rules(objects: Objects, name: str, **rules: Any) -> Objects:
    queue = objects.cluster_queues[name]
    changed = replace(queue, rules=replace(queue.rules, **rules))
    return replace(objects, cluster_queues={**objects.cluster_queues, name: changed})


def untainted(objects: Objects) -> Objects:
    """Removes the flavors' taints, since a made-up job lacks the tolerations that real ones would have."""
    return replace(objects, flavors={name: replace(each, taints=()) for name, each in objects.flavors.items()})
