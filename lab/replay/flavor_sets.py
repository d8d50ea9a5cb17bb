"""The sets of flavors that a pod can get. Kueue adds their labels and tolerations to the pod when it admits it."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lab.model import limits
from lab.model.errors import InputError
from lab.model.kueue.objects import Flavor
from lab.model.node_matching import index_flavors, may_use, with_labels
from lab.replay.selectors import Selectors

Groups = Sequence[Sequence[Flavor]]
"""The flavors of each resource group of one ClusterQueue."""

_PLAIN = Flavor()


@dataclass(frozen=True)
class FlavorSets:
    flavors: Sequence[Flavor]
    """In the order of `Quotas.flavors`."""
    queues: Sequence[Groups]

    @cached_property
    def _kinds(self) -> dict[Flavor, int]:
        return {flavor: kind for kind, flavor in enumerate(dict.fromkeys(self.flavors))}

    @cached_property
    def _combinations(self) -> list[frozenset[Flavor]]:
        found = dict.fromkeys(_added([each]) for each in self._kinds)
        for groups in dict.fromkeys(tuple(tuple(group) for group in each) for each in self.queues):
            for flavors in itertools.product(*([_PLAIN, *self._in_order(_added(group))] for group in groups)):
                found[_added(flavors)] = None
                if len(found) > limits.FLAVOR_SETS:
                    raise InputError(
                        f"the flavors with labels or tolerations combine in more than the limit of "
                        f"{limits.FLAVOR_SETS:,} ways; merge some resource groups"
                    )
        return [each for each in found if each]

    def _in_order(self, flavors: Iterable[Flavor]) -> list[Flavor]:
        return sorted(flavors, key=repr)

    @cached_property
    def sets(self) -> list[Sequence[Flavor]]:
        """The empty set, and then, if any flavor adds anything, `WIDEST_FLAVOR_SET` and those that can occur."""
        if not self._combinations:
            return [()]
        widest = Flavor(tolerations=tuple(dict.fromkeys(one for each in self._kinds for one in each.tolerations)))
        return [(), (widest,), *map(self._in_order, self._combinations)]

    def tables(self, selectors: Selectors) -> dict[str, Any]:
        """The members of `Quotas` that describe flavors. `selectors` must have been made with `sets`."""
        index, kinds = index_flavors(list(self._kinds)), self._kinds
        covers = [with_labels(selectors.index, dict(each.labels)) for each in kinds]
        return {
            "flavors": {"kind": [kinds[flavor] for flavor in self.flavors]},
            "suits": np.stack([may_use(index, each) for each in selectors.pods], axis=1),
            "covers": np.array(covers, bool).reshape(len(kinds), selectors.index.size),
            "joined": self._joined() if self._combinations else (0, 0),
        }

    def _joined(self) -> list[list[int]]:
        listed = [frozenset[Flavor]()] * 2 + self._combinations
        numbers = {flavors: number for number, flavors in enumerate(listed) if flavors}
        additions = [_added([each]) for each in self._kinds]
        return [[numbers.get(own | more, number) for more in additions] for number, own in enumerate(listed)]


def _added(flavors: Iterable[Flavor]) -> frozenset[Flavor]:
    """What the flavors add to a pod. Their own taints play no part once it is admitted."""
    return frozenset(replace(each, taints=()) for each in flavors) - {_PLAIN}
