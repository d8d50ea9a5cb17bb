"""Makes Kueue's state for a batch."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from lab.kernel.containers.heap import new_heap
from lab.kernel.containers.linked_lists import LinkedLists
from lab.kernel.containers.treap import Treaps
from lab.kernel.engine.setup import Tuning, new_sim
from lab.kernel.engine.state import Sim
from lab.kernel.inputs import Inputs, Sizes
from lab.kernel.jit import NONE
from lab.kernel.jit.entry_point import EntryPoint
from lab.kernel.placement.state import PlacementChoice, Rule, new_placer
from lab.schedulers.kueue.kernel.class_trees import new_class_trees
from lab.schedulers.kueue.kernel.controllers import MOST_EVICTIONS
from lab.schedulers.kueue.kernel.evictable import band_floors
from lab.schedulers.kueue.kernel.freed_room import REMEMBERED_NODES
from lab.schedulers.kueue.kernel.loop import simulate_kueue
from lab.schedulers.kueue.kernel.state import Kueue, PendingPods, PodSets, Snapshot, Tree

KUEUE = EntryPoint(simulate_kueue, Kueue)
MOST_VICTIMS = 2**28  # over all heads of a cycle
MOST_IDLE_CYCLES = 4096


def new_kueue(
    inputs: Inputs,
    tuning: Tuning,
    placement: PlacementChoice,
    configuration: Mapping[str, int],
    resource_weights: Sequence[float],
    snapshot: Snapshot,
) -> Kueue:
    sizes, quotas = Sizes.of(inputs), inputs.quotas.arrays
    quota_nodes, flavor_resources = int(quotas["layouts"]["quota_nodes"].max()), quotas["nominal"].shape[1]
    by_fr, by_task = (quota_nodes, flavor_resources), (sizes.tasks, sizes.resources)
    clustering = placement.rule == Rule.GPU_CLUSTERING
    sim = new_sim(inputs, tuning, spare_shapes=0, count_gpu_kinds=clustering, moves=MOST_EVICTIONS + 8, events_a_job=3)
    waiting = Treaps(roots=sizes.job_classes, entries=sizes.jobs)
    members = quotas["memberships"][np.unique(quotas["memberships"]["account"], return_index=True)[1]]  # one an account
    limited_jobs, accounts = len(quotas["time_limits"]), len(members)
    floors = band_floors(inputs.arrays["jobs"]["priority"])
    return Kueue(
        sim=sim,
        placer=new_placer(sim, placement),
        configuration=configuration,
        status={"pods": next(iter(np.flatnonzero(~inputs.arrays["divisible"])), NONE)},
        pod_sets=PodSets(counts=sizes.tasks, flavors=by_task, scan_start=by_task, next_scan_start=by_task),
        snapshot=snapshot,
        classes=new_class_trees(quota_nodes, sizes.job_classes, sizes.resources),
        **dict.fromkeys(("class_slots", "emptied_inadmissible_at"), sizes.job_classes),
        waiting=waiting,
        admitted=Treaps(roots=quota_nodes, entries=waiting.arrays["entries"]),  # no job is in both
        quota_nodes=quota_nodes,
        tree=Tree(
            **dict.fromkeys(("subtree_quota", "local_quota", "usage", "potential_available", "min_job_usage"), by_fr),
            lendable=(quota_nodes, sizes.resources),
            top_down=quota_nodes,
        ),
        heads=quota_nodes + 1,
        demands=(quota_nodes + 1, flavor_resources + 1),
        granular_modes=(2, sizes.resources),
        **dict.fromkeys(("order", "contenders", "searches", "sources", "admissions"), quota_nodes),
        **dict.fromkeys(("outlooks", "top_shares"), quota_nodes),
        victims=min(sizes.jobs * (quota_nodes + 1), MOST_VICTIMS),
        **dict.fromkeys(("jobs", "timeouts", "last_assignment_cycle", "evicted", "changed_jobs"), sizes.jobs),
        was_stopped=sizes.jobs,
        assumed=quota_nodes * flavor_resources,
        pending_pods=PendingPods(
            jobs=LinkedLists(ends=sizes.job_classes, neighbours=sizes.jobs),
            lists=sizes.job_classes,
            list_of=_shared_lists(sim),
            listed=sizes.job_classes,
            heap=new_heap(sizes.job_classes),
        ),
        timers=new_heap(sizes.jobs),
        executions=limited_jobs,
        deadlines=new_heap(limited_jobs),
        local_usages={"consumed": members["consumed"], "sampled_at": members["consumed_at"]},
        local_amounts=(accounts, sizes.resources),
        resource_weights=list(resource_weights),
        no_room_at=len(inputs.arrays["requests"]),
        freed_nodes=REMEMBERED_NODES,
        blocking_usage=by_fr,
        limits=sizes.resources,
        band_floors=floors,
        evictable=(quota_nodes * (len(floors) + 2), flavor_resources),
        idle_digests=MOST_IDLE_CYCLES,
    )


def _shared_lists(sim: Sim) -> ArrayLike:
    """Fast path: jobs of one task, shape and priority share a list of pending pods, whatever their queues."""
    inputs, settings = sim.inputs.arrays, sim.record("settings")
    if not settings["fast_paths"] or settings["has_pod_affinity"] or len(inputs["traces"]) > 1:
        return []
    jobs, shapes = inputs["jobs"], inputs["job_classes"]["shape"]
    keys, is_uniform = -1 - np.arange(len(shapes)), jobs["end_task"] - jobs["first_task"] == 1
    classes = jobs["job_class"][is_uniform]
    keys[classes] = (jobs["priority"][is_uniform].astype(np.int64) + 2**31) * len(inputs["shapes"]) + shapes[classes]
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[groups]
