"""Kueue's books, by name: the tree of quotas, and who is admitted in it."""

from collections.abc import Iterator

import numpy as np

from lab.commands.explain.scene import Held, Scene, in_words
from lab.kernel.jit import NEVER, NONE
from lab.model.kueue.objects import Objects, Rules
from lab.schedulers.kueue.kernel.state import WorkloadState


class Books:
    def __init__(self, scene: Scene) -> None:
        layouts = scene.run.loaded.layouts
        assert layouts is not None
        self.scene, self.names, self.tree = scene, layouts.quota_node_names, scene.state.tree.arrays
        self.objects: Objects = layouts.histories[0][scene.state.record("status")["revision"]]
        self.members, self.quotas = scene.state.arrays["quota_nodes"], scene.batch.inputs.quotas.arrays

    def member(self, queue: int) -> int:
        return int(self.quotas["quota_node_of"][queue])

    def is_plain(self, queue: int) -> bool:
        return self.scene.queues[queue] not in self.scene.batch.trace.objects["queue"]

    def rules(self, queue: int) -> Rules:
        found = self.objects.cluster_queues.get(self.scene.queues[queue])
        return found.rules if found else Rules()

    def cell(self, flavor: int, resource: int) -> int:
        return flavor * len(self.scene.resources) + resource

    def written(self, field: str, member: int, cell: int) -> int:
        return int(self.quotas[field][self.members["spec"][member], cell])

    def lineage(self, member: int) -> Iterator[int]:
        while member != NONE:
            yield member
            member = int(self.members["parent"][member])

    def keepers(self, member: int, cell: int) -> dict[int, int]:
        """Beside the way up from it: those whose lendingLimit keeps idle quota, and how much."""
        above, idle = list(self.lineage(member)), self.tree["local_quota"][:, cell] - self.tree["usage"][:, cell]
        beside = np.flatnonzero(np.isin(self.members["parent"], above) & (idle > 0)).tolist()
        return {each: int(idle[each]) for each in beside if each not in above}

    def levels(self, member: int, cell: int) -> str:
        scene, resource, parts = self.scene, cell % len(self.scene.resources), []
        for each in self.lineage(member):
            usage, quota = (scene.amount(self.tree[name][each, cell], resource) for name in ("usage", "subtree_quota"))
            limit = self.written("borrowing_limit", each, cell)
            if self.quotas["quota_nodes"]["is_queue"][self.members["spec"][each]]:
                text = f"{self.names[each]} uses {usage} of its nominalQuota of {quota}"
                text += ", and has no cohort" if self.members["parent"][each] == NONE else ""
            else:
                text = f"cohort {self.names[each]} uses {usage} of {quota}"
            parts.append(
                text + (f", with a borrowingLimit of {scene.amount(limit, resource)}" if limit < NEVER else "")
            )
        kept = (
            f"{scene.amount(idle, resource)} at {self.names[each]}" for each, idle in self.keepers(member, cell).items()
        )
        return "; ".join(parts + [f"a lendingLimit keeps idle {text}" for text in [in_words(kept)] if text])

    def held(self, member: int, flavor: int, resource: int) -> Held:
        """By the admitted jobs under the lowest level that is at its limit, or else of the whole tree."""
        scene, cell, pod_sets = self.scene, self.cell(flavor, resource), self.scene.state.pod_sets.arrays
        room = {
            each: self.tree["subtree_quota"][each, cell]
            - self.tree["usage"][each, cell]
            + (0 if self.members["parent"][each] == NONE else self.written("borrowing_limit", each, cell))
            for each in self.lineage(member)
        }
        top = min(room, key=room.__getitem__)
        queues = [each for each in range(len(scene.queues)) if top in self.lineage(self.member(each))]
        is_admitted = scene.state.arrays["jobs"]["state"][scene.inputs["tasks"]["job"]] == WorkloadState.ADMITTED
        tasks = np.flatnonzero(is_admitted & (pod_sets["flavors"][:, resource] == flavor))
        return scene.by_job(tasks, pod_sets["counts"][tasks], resource, queues)
