"""From admission to pods. The ordinary scheduler places them one at a time, and knows nothing of gangs or queues."""

from lab.kernel.containers.heap import discard, pop, push, top
from lab.kernel.engine.allocations import job_on
from lab.kernel.engine.node_index import next_fit
from lab.kernel.engine.operations import EVERY_NODE, run_anywhere, start, stop
from lab.kernel.engine.progress import require
from lab.kernel.events import Reason
from lab.kernel.jit import NEVER, NONE, kernel
from lab.kernel.placement.pods import place_pods
from lab.schedulers.kueue.kernel.lines import drop_empty_lines, join_line, leave_line
from lab.schedulers.kueue.kernel.state import Kueue


@kernel
def admitted_pods(s: Kueue, job: int) -> int:
    pods = 0
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        pods += s.pod_sets.counts[task]
    return pods


@kernel
def await_pods(s: Kueue, job: int, timeout: int) -> None:
    """Its clock runs only while it has all its admitted pods."""
    require(s.sim, job, admitted_pods(s, job))
    if not s.jobs[job].is_unplaced and s.sim.jobs[job].pods < admitted_pods(s, job):
        join_line(s, job)
        if timeout != NEVER:
            push(s.timers, job, s.sim.clock.now + timeout)


@kernel
def stop_awaiting(s: Kueue, job: int) -> None:
    if s.jobs[job].is_unplaced:
        leave_line(s, job)
        discard(s.timers, job)


@kernel
def place_waiting_pods(s: Kueue) -> None:
    unplaced = s.unplaced
    drop_empty_lines(s)
    for index in range(s.status.lines):
        _call_up(s, unplaced.listed[index], unplaced.lines[unplaced.listed[index]].first)
    while top(unplaced.turns) != NONE:
        job_class = pop(unplaced.turns)
        job = unplaced.lines[job_class].cursor
        following = s.jobs[job].next
        if _place(s, job):
            stop_awaiting(s, job)
        _call_up(s, job_class, following)


@kernel
def _call_up(s: Kueue, job_class: int, job: int) -> None:
    if job != NONE and not _finds_all_full(s, job):
        s.unplaced.lines[job_class].cursor = job
        push(s.unplaced.turns, job_class, s.jobs[job].turn)


@kernel
def _finds_all_full(s: Kueue, job: int) -> bool:
    """No node has room for any of its pods, and so for none of its job class's."""
    sim = s.sim
    if not sim.settings.fast_paths or sim.clock.nodes == 0:
        return False
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        shape = sim.inputs.tasks[task].shape
        if s.full_as_of[shape] != s.status.freed:
            _lift_bars(s)
            if next_fit(sim, sim.cluster, shape, 0) != NONE:
                return False
            s.full_as_of[shape] = s.status.freed
    return True


@kernel
def _lift_bars(s: Kueue) -> None:
    for profile in range(len(s.sim.excluded_profiles) if s.sim.clock.excludes_profiles else 0):
        s.sim.excluded_profiles[profile] = False
    s.sim.clock.excludes_profiles = False


@kernel
def _place(s: Kueue, job: int) -> bool:
    """Whether it now has all its pods."""
    sim, plan, is_whole = s.sim, NONE, True
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        missing, shape = s.pod_sets.counts[task] - sim.task_pods[task], sim.inputs.tasks[task].shape
        if missing > 0 and sim.clock.nodes == 0:
            run_anywhere(sim, task, missing, Reason.NO_REASON, NONE)
        elif missing > 0 and s.full_as_of[shape] == s.status.freed and sim.settings.fast_paths:
            is_whole = False
        elif missing > 0:
            bars_any, s.placer.placement.pods_planned = bar_nodes(s, task), 0
            plan = place_pods(s.placer, sim.cluster, plan, task, missing)
            if s.placer.placement.pods_planned < missing:
                is_whole, s.full_as_of[shape] = False, NONE if bars_any else s.status.freed
    if plan != NONE:
        start(sim, job, plan, Reason.NO_REASON)
        sim.cluster.head.plans += 1
    return is_whole


@kernel
def bar_nodes(s: Kueue, task: int) -> bool:
    """Those that lack the labels of the pod set's flavors. False if there are none."""
    inputs, barred, bars_any = s.sim.inputs, s.sim.excluded_profiles, False
    first_flavor = inputs.quotas.revisions[s.status.revision].first_flavor
    for profile in range(len(barred)):
        barred[profile] = False
        for resource in range(len(s.sim.total)):
            flavor = s.pod_sets.flavors[task][resource]
            if flavor != NONE and not inputs.allowed[inputs.quotas.flavors[first_flavor + flavor].constraint][profile]:
                barred[profile] = bars_any = True
    s.sim.clock.excludes_profiles = bars_any
    return bars_any


@kernel
def stop_pods(s: Kueue, job: int, reason: int, for_job: int) -> None:
    sim = s.sim
    stop_awaiting(s, job)
    s.status.freed += sim.jobs[job].pods > 0
    if sim.clock.nodes > 0:
        stop(sim, job, EVERY_NODE, reason, for_job)
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        if sim.task_pods[task] > 0:
            run_anywhere(sim, task, -sim.task_pods[task], reason, for_job)


@kernel
def lose_node(s: Kueue, node: int) -> None:
    """Its pods wait for another, and their jobs keep their quota."""
    sim = s.sim
    while job_on(sim, node) != NONE:
        job = job_on(sim, node)
        stop(sim, job, node, Reason.NODE_REMOVED, NONE)
        await_pods(s, job, s.configuration.recovery_timeout)
