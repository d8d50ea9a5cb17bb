"""A head's nomination: flavors at full size, victims if they are needed, and else a bisection for a smaller size."""

from lab.kernel.jit import NONE, kernel
from lab.kernel.quotas import Victims
from lab.schedulers.kueue.kernel.candidates import put_back
from lab.schedulers.kueue.kernel.flavors import assign_flavors, search_victims
from lab.schedulers.kueue.kernel.quota_tree import spec_of
from lab.schedulers.kueue.kernel.state import Kueue, Mode


@kernel
def nominate(s: Kueue, queue: int) -> None:
    job = s.heads[queue].job
    written_in = s.remembered_in[job]
    if 0 < written_in < s.status.cycle - 1 and s.quota_nodes[queue].changed_in >= written_in:
        erase_memory(s, job)
    find_nomination(s, queue)
    _remember(s, job)


@kernel
def find_nomination(s: Kueue, queue: int) -> None:
    """It changes nothing but the head and its pod sets' counts and flavors."""
    inputs, first, shrinks = s.sim.inputs, s.status.victims, NONE
    for task in range(inputs.jobs[s.heads[queue].job].first_task, inputs.jobs[s.heads[queue].job].end_task):
        s.pod_sets.counts[task] = inputs.tasks[task].replicas
        shrinks = task if inputs.tasks[task].own_minimum < inputs.tasks[task].replicas else shrinks
    if _attempt(s, queue, first) or shrinks == NONE:
        return
    full, slack = inputs.tasks[shrinks].replicas, inputs.tasks[shrinks].replicas - inputs.tasks[shrinks].own_minimum
    low, high = 0, slack + 1
    while low < high:
        fewer = (low + high) // 2
        s.pod_sets.counts[shrinks] = full - fewer
        if _attempt(s, queue, first):
            high = fewer
        else:
            low = fewer + 1
    s.pod_sets.counts[shrinks] = full - high if high <= slack else full
    _attempt(s, queue, first)


@kernel
def _attempt(s: Kueue, queue: int, first: int) -> bool:
    """With no flavor to choose, the searches in single cells give only a level, which few heads have a use for."""
    head, spec, has_choice = (
        s.heads[queue],
        spec_of(s, queue),
        s.sim.inputs.quotas.layouts[s.sim.clock.trace].has_choice,
    )
    may_hurry = not (has_choice or spec.prefers_preemption) and spec.within_cohort == Victims.ANY
    s.status.victims = head.first_victim = first
    s.status.is_hasty = may_hurry and s.sim.settings.fast_paths
    assign_flavors(s, queue)
    if head.mode == Mode.PREEMPT and search_victims(s, queue):
        put_back(s, first)
        if s.status.is_hasty:
            s.status.is_hasty = False
            assign_flavors(s, queue)
    head.end_victim = s.status.victims
    return head.mode == Mode.FIT or head.end_victim > first


@kernel
def _remember(s: Kueue, job: int) -> None:
    erase_memory(s, job)
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        for leader in range(len(s.sim.total)):
            if s.pod_sets.next_memory[task][leader] != 0:
                s.pod_sets.memory[task][leader] = s.pod_sets.next_memory[task][leader]
                s.remembered_in[job] = s.status.cycle


@kernel
def erase_memory(s: Kueue, job: int) -> None:
    if s.remembered_in[job] == 0:
        return
    s.remembered_in[job] = 0
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        for leader in range(len(s.sim.total)):
            s.pod_sets.memory[task][leader] = 0
