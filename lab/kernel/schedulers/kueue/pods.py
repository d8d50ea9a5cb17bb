"""From admission to pods. The ordinary scheduler places them one at a time, and knows nothing of gangs or queues."""

from lab.kernel.engine.heap import discard, push
from lab.kernel.engine.progress import require
from lab.kernel.engine.verbs import EVERY_NODE, run_anywhere, start, stop
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.pods import place_pods
from lab.kernel.schedulers.kueue.state import Kueue


@kernel
def admitted_pods(s: Kueue, job: int) -> int:
    pods = 0
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        pods += s.pod_sets.counts[task]
    return pods


@kernel
def await_pods(s: Kueue, job: int, timeout: int) -> None:
    """Lines the job up behind those of its priority. Its clock runs only while it has all its admitted pods."""
    clock, own, priority = s.clock, s.jobs[job], s.sim.inputs.jobs[job].priority
    require(s.sim, job, admitted_pods(s, job))
    if own.is_unplaced:
        return
    previous, following, own.is_unplaced, own.timeout = clock.last_unplaced, NONE, True, timeout
    while previous != NONE and _is_placed_first(s, job, priority, previous):
        previous, following = s.jobs[previous].previous, previous
    _join(s, previous, job)
    _join(s, job, following)


@kernel
def _is_placed_first(s: Kueue, job: int, priority: int, other: int) -> bool:
    other_priority = s.sim.inputs.jobs[other].priority
    return priority > other_priority or (
        priority == other_priority and s.jobs[job].admitted_at < s.jobs[other].admitted_at
    )


@kernel
def _join(s: Kueue, previous: int, following: int) -> None:
    if previous == NONE:
        s.clock.first_unplaced = following
    else:
        s.jobs[previous].next = following
    if following == NONE:
        s.clock.last_unplaced = previous
    else:
        s.jobs[following].previous = previous


@kernel
def _leave_line(s: Kueue, job: int) -> None:
    if s.jobs[job].is_unplaced:
        s.jobs[job].is_unplaced = False
        _join(s, s.jobs[job].previous, s.jobs[job].next)
        discard(s.timers, job)


@kernel
def place_waiting_pods(s: Kueue) -> None:
    job = s.clock.first_unplaced
    while job != NONE:
        own, following = s.jobs[job], s.jobs[job].next
        if _place(s, job):
            _leave_line(s, job)
        elif own.timeout != NEVER:
            push(s.timers, job, s.sim.clock.now + own.timeout)
            own.timeout = NEVER
        job = following


@kernel
def _place(s: Kueue, job: int) -> bool:
    """Whether it now has all its pods."""
    sim, plan, is_whole = s.sim, NONE, True
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        missing, shape = s.pod_sets.counts[task] - sim.task_pods[task], sim.inputs.tasks[task].shape
        if missing > 0 and sim.clock.nodes == 0:
            run_anywhere(sim, task, missing, Reason.NO_REASON, NONE)
        elif missing > 0 and s.full_as_of[shape] == s.clock.freed and sim.settings.shortcuts:
            is_whole = False
        elif missing > 0:
            bars_any, s.placer.placement.pods_planned = _bar_nodes(s, task), 0
            plan = place_pods(s.placer, sim.cluster, plan, task, missing)
            if s.placer.placement.pods_planned < missing:
                is_whole, s.full_as_of[shape] = False, NONE if bars_any else s.clock.freed
    if plan != NONE:
        start(sim, job, plan, Reason.NO_REASON)
        sim.cluster.head.plans += 1
    return is_whole


@kernel
def _bar_nodes(s: Kueue, task: int) -> bool:
    """Those that lack the labels of the pod set's flavors. False if there are none."""
    inputs, barred, bars_any = s.sim.inputs, s.sim.barred, False
    first_flavor = inputs.quotas.epochs[s.clock.epoch].first_flavor
    for profile in range(len(barred)):
        barred[profile] = False
        for resource in range(len(s.sim.total)):
            flavor = s.pod_sets.flavors[task][resource]
            if flavor != NONE and not inputs.allowed[inputs.quotas.flavors[first_flavor + flavor].constraint][profile]:
                barred[profile] = bars_any = True
    return bars_any


@kernel
def stop_pods(s: Kueue, job: int, reason: int, for_job: int) -> None:
    sim = s.sim
    _leave_line(s, job)
    s.clock.freed += sim.jobs[job].pods > 0
    if sim.clock.nodes > 0:
        stop(sim, job, EVERY_NODE, reason, for_job)
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        if sim.task_pods[task] > 0:
            run_anywhere(sim, task, -sim.task_pods[task], reason, for_job)


@kernel
def lose_node(s: Kueue, node: int) -> None:
    """Its pods wait for another, and their jobs keep their quota."""
    sim = s.sim
    while sim.node_holdings[node] != NONE:
        job = sim.inputs.tasks[sim.holdings[sim.node_holdings[node]].task].job
        stop(sim, job, node, Reason.NODE_REMOVED, NONE)
        await_pods(s, job, s.configuration.recovery_timeout)
