"""Gives the jobs of a snapshot the pod sets and flavors that they hold, whatever the quotas say."""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.kueue.kernel.flavor_assigner import suits
from lab.schedulers.kueue.kernel.quota_tree import queue_of, request_of
from lab.schedulers.kueue.kernel.state import Kueue


@kernel
def assign_as_recorded(s: Kueue, job: int, plan: int) -> None:
    """Where the snapshot names no flavor, a pod set gets the first that suits both it and its first node."""
    sim, is_recorded = s.sim, len(s.snapshot.jobs) > 0
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        pods, node, allocation = 0, NONE, plan
        while allocation != NONE:
            if sim.allocations[allocation].task == task:
                pods, node = pods + sim.allocations[allocation].pods, sim.allocations[allocation].node
            allocation = sim.allocations[allocation].next
        booked = s.snapshot.pod_sets[task].pods if is_recorded else NONE
        wanted = sim.inputs.tasks[task].own_minimum if booked == NONE else min(booked, sim.inputs.tasks[task].replicas)
        s.pod_sets.counts[task] = max(pods, wanted)
        if booked != NONE:
            s.snapshot.pod_sets[task].succeeded = max(booked - s.pod_sets.counts[task], 0)
        for resource in range(len(sim.total)):
            flavor = s.snapshot.flavors[task][resource] if is_recorded else NONE
            if s.pod_sets.counts[task] * request_of(s, task)[resource] == 0:
                flavor = NONE
            elif flavor == NONE:
                flavor = _flavor_on(s, job, task, resource, node)
            s.pod_sets.flavors[task][resource] = flavor


@kernel
def _flavor_on(s: Kueue, job: int, task: int, resource: int, node: int) -> int:
    inputs, spec = s.sim.inputs, s.quota_nodes[queue_of(s, job)].spec
    leader = inputs.quotas.leaders[spec][resource]
    first_flavor = inputs.quotas.revisions[s.status.revision].first_flavor
    if leader == NONE:
        return NONE
    choices, place = inputs.quotas.choices[spec * len(s.sim.total) + leader], 0
    while choices[place] != NONE:
        covered = inputs.quotas.covers[inputs.quotas.flavors[first_flavor + choices[place]].kind]
        if suits(s, choices[place], task) and (node == NONE or covered[s.sim.cluster.nodes[node].profile]):
            return choices[place]
        place += 1
    return choices[0]


@kernel
def forget_admission(s: Kueue, job: int) -> None:
    """A later admission is the model's own."""
    if len(s.snapshot.jobs) > 0:
        s.snapshot.jobs[job].awaits_checks = False
        for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
            s.snapshot.pod_sets[task].succeeded = 0
