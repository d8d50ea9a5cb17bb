"""One scheduling cycle: open the session, run the actions in the order of the conf, and close the session.

Closing sets phases and nominations. Then pods start and stop in the order of the actions that decided so, and admitted
jobs get the pods that they lack.
"""

from lab.kernel.containers.heap import pop, push
from lab.kernel.engine.livelocks import may_preempt
from lab.kernel.engine.operations import admit, end_admission, start, stop_allocation
from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.actions.allocate import allocate
from lab.schedulers.volcano.kernel.actions.backfill import backfill
from lab.schedulers.volcano.kernel.actions.enqueue import enqueue
from lab.schedulers.volcano.kernel.actions.preempt import preempt
from lab.schedulers.volcano.kernel.actions.reclaim import reclaim
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.controller import create_pods, restart
from lab.schedulers.volcano.kernel.convergence import Fact, note_eviction, toggle_fact
from lab.schedulers.volcano.kernel.framework.job_lists import mark_dirty, relist, track_refusals
from lab.schedulers.volcano.kernel.framework.statement import set_status, unallocate
from lab.schedulers.volcano.kernel.indexes.blocked_jobs import unblock_all
from lab.schedulers.volcano.kernel.lifecycle import create_missing_pods, create_within_quotas, lose_pod
from lab.schedulers.volcano.kernel.plugins import capacity, overcommit, proportion, queue_tree, quotas
from lab.schedulers.volcano.kernel.plugins.water_filling import divide_cluster, invalidate_deserved
from lab.schedulers.volcano.kernel.session.jobs import end_pod, is_at_rest, ready_pods
from lab.schedulers.volcano.kernel.session.node_log import touch_all
from lab.schedulers.volcano.kernel.session.nodes import count_on_node, count_totals, count_unseen_pods
from lab.schedulers.volcano.kernel.session.queues import recount, update_accounts, update_shares
from lab.schedulers.volcano.kernel.session.refusals import note_lapse
from lab.schedulers.volcano.kernel.state import Job, Phase, Pod, Status, Volcano

ANY_ACTION = NONE
WORK_A_CYCLE = 8


@kernel
def run_cycle(s: Volcano) -> bool:
    """Returns whether it changed a phase, a pod or a nomination. A cycle that crashes decides nothing."""
    _open_cycle(s)
    s.sim.clock.work += WORK_A_CYCLE
    if s.crash.rule != Reason.NO_REASON:
        return False
    for index in range(len(s.conf.actions)):
        s.cycle.position, action = index, s.conf.actions[index]
        if action == Stage.ENQUEUE:
            enqueue(s)
        elif action == Stage.ALLOCATE:
            allocate(s)
        elif action == Stage.BACKFILL:
            backfill(s, False)
        elif action == Stage.PREEMPT and may_preempt(s.sim):
            preempt(s)
        elif may_preempt(s.sim):
            reclaim(s)
        if s.crash.rule != Reason.NO_REASON:
            abandon_cycle(s)
            return False
    return close_cycle(s)


@kernel
def _open_cycle(s: Volcano) -> None:
    cycle, listed = s.cycle, s.conf.listed
    cycle.number, cycle.has_evicted = cycle.number + 1, False
    if not s.sim.settings.fast_paths or s.crash.rule != Reason.NO_REASON:
        _invalidate_session(s)
    if cycle.has_enqueued:
        clear_admissions(s)
    if cycle.has_stale_capabilities:
        _set_real_capabilities(s)
    if cycle.unseen_nodes > 0:
        count_unseen_pods(s)
    if s.switches.remaining != Is.CLAMPED and cycle.jobs > 0:
        _assert_accounts(s)
    if cycle.has_stale_deserved:
        _set_deserved(s)
    if listed.tree:
        cycle.is_stuck = queue_tree.is_stuck(s)
        for queue in range(cycle.queues):
            if s.queues[queue].children > 0:
                update_shares(s, queue)


@kernel
def _assert_accounts(s: Volcano) -> None:
    listed = s.conf.listed
    if listed.tree:
        queue_tree.assert_guarantees(s)
    if listed.proportion or listed.capacity:
        quotas.assert_accounts(s)
    if listed.overcommit and s.switches.overcommit_room == Is.STRICT:
        overcommit.assert_room(s)


@kernel
def _invalidate_session(s: Volcano) -> None:
    """Has the quotas computed again. Without fast paths it also rebuilds all accounts, as upstream does."""
    s.crash.rule, s.cycle.has_stale_capabilities = Reason.NO_REASON, True
    if not s.sim.settings.fast_paths:
        recount(s)
        for row in range(s.job_rows.used[0]):
            if s.jobs[row].is_live:
                mark_dirty(s, s.jobs[row])


@kernel
def clear_admissions(s: Volcano) -> None:
    s.cycle.has_enqueued = False
    for limit in range(len(s.enqueued_by_limit)):
        s.enqueued_by_limit[limit] = 0
    for resource in range(len(s.units)):
        s.accounts.enqueued[resource] = 0
    for queue in range(s.cycle.queues):
        if s.queues[queue].has_enqueued:
            s.queues[queue].has_enqueued = False
            for resource in range(len(s.units)):
                s.proportion.enqueued[queue][resource] = s.capacity.enqueued[queue][resource] = 0


@kernel
def _set_real_capabilities(s: Volcano) -> None:
    s.cycle.has_stale_capabilities = False
    invalidate_deserved(s)
    unblock_all(s)
    touch_all(s)
    count_totals(s)
    proportion.set_bounds(s)
    if s.conf.listed.tree:
        queue_tree.measure_tree(s)
    else:
        quotas.set_flat_capabilities(s, s.capacity)


@kernel
def _set_deserved(s: Volcano) -> None:
    s.cycle.has_stale_deserved, s.fit_cache.head.has_new_quota = False, True
    if s.conf.listed.proportion:
        divide_cluster(s)
    if s.conf.listed.capacity and not s.conf.listed.tree:
        capacity.set_flat_deserved(s)
    if s.conf.listed.tree and s.switches.cut_to_request:
        queue_tree.measure_tree(s)
    for row in range(s.cycle.queues):
        queue = s.queues[row]
        if queue.has_new_deserved or s.conf.listed.capacity:
            queue.has_new_deserved, queue.has_unlogged_deserved = False, True
            update_shares(s, row)


@kernel
def close_cycle(s: Volcano) -> bool:
    """Applies the cycle's decisions to the dirty jobs. Returns whether any changed."""
    jobs, count, changes = s.scratch.jobs, s.dirty_jobs.head.size, s.convergence.changes
    for index in range(count):
        jobs[index] = pop(s.dirty_jobs)
    for index in range(count):
        _close_job(s, s.jobs[jobs[index]])
    for position in range(len(s.conf.actions) if s.cycle.has_evicted else 0):
        for index in range(count):
            _evict_pods(s, s.jobs[jobs[index]], position)
            _start_pods(s, s.jobs[jobs[index]], position)
    for index in range(count):
        _start_pods(s, s.jobs[jobs[index]], ANY_ACTION)
        _sync_job(s, s.jobs[jobs[index]])
    create_within_quotas(s)
    return s.convergence.changes != changes


@kernel
def _close_job(s: Volcano, job: Job) -> None:
    """Sets the phase and the nominations, and takes back the pods that are not bound."""
    job.phase = _phase(s, job)
    if job.phase != job.phase_at_open or not is_at_rest(job):
        push(s.dirty_jobs, job.row, job.number)
    if job.pipelined > 0 and job.number == s.sim.watch.head.job:
        note_lapse(s, job)
    if job.phase_at_open == Phase.PENDING and job.phase != Phase.PENDING:
        admit(s.sim, job.number, job.replicas, Reason.NO_REASON)
        track_refusals(s, job, True)
    for row in range(job.first_pod, end_pod(job)):
        pod = s.pods[row]
        if pod.proposed != NONE:
            _nominate(s, job, pod, pod.proposed)
            pod.proposed = NONE
        s.cycle.room_generation += pod.counted_on != pod.node or Status.RELEASING <= pod.status <= Status.PLACED
        if pod.status == Status.PIPELINED or pod.status == Status.PLACED:
            unallocate(s, pod)
        count_on_node(s, pod, pod.node)


@kernel
def _sync_job(s: Volcano, job: Job) -> None:
    """The job controller's answer to the cycle."""
    if job.retry_limit > 0:
        restart(s, job)
        if not job.is_live:
            return
    if job.phase != job.phase_at_open:
        toggle_fact(s, Fact.PHASE, job.number, 0, job.phase_at_open)
        toggle_fact(s, Fact.PHASE, job.number, 0, job.phase)
        if job.phase == Phase.PENDING:
            end_admission(s.sim, job.number, job.replicas, Reason.NO_REASON)
            track_refusals(s, job, True)
        elif job.first_pod == NONE:
            toggle_fact(s, Fact.PODS, job.number, 0, 0)
            create_pods(s, job)
    create_missing_pods(s, job)
    update_accounts(s, job)
    relist(s, job)


@kernel
def abandon_cycle(s: Volcano) -> None:
    """Undoes a cycle that crashed in one of its actions."""
    s.cycle.room_generation += 1
    for slot in range(1, s.dirty_jobs.head.size + 1):
        job = s.jobs[s.dirty_jobs.slots[slot].item]
        job.phase = job.phase_at_open
        relist(s, job)
        for row in range(job.first_pod, end_pod(job)):
            pod = s.pods[row]
            pod.proposed = NONE
            if pod.status == Status.RELEASING:
                set_status(s, pod, Status.RUNNING, pod.node)
            elif Status.PIPELINED <= pod.status <= Status.BOUND:
                unallocate(s, pod)
            count_on_node(s, pod, pod.node)


@kernel
def _phase(s: Volcano, job: Job) -> int:
    if s.switches.admission == Is.NONE:
        return Phase.INQUEUE
    if job.running > 0 and s.conf.listed.gang and ready_pods(s, job) < job.minimum:
        return Phase.UNKNOWN
    succeeded = job.succeeded if job.phase != Phase.PENDING else 0  # they do not spare a restarted job its admission
    if (job.held if s.switches.running_phase == Is.AT_ONCE else job.running) + succeeded >= job.minimum:
        return Phase.RUNNING
    return Phase.INQUEUE if job.phase == Phase.INQUEUE else Phase.PENDING


@kernel
def _evict_pods(s: Volcano, job: Job, position: int) -> None:
    for row in range(job.first_pod, end_pod(job) if job.releasing > 0 else NONE):
        pod = s.pods[row]
        if pod.status == Status.RELEASING and pod.decided_in == position:
            note_eviction(s, job, pod)
            stop_allocation(s.sim, job.number, pod.allocation, pod.reason, pod.evicted_for)
            lose_pod(s, job, pod, pod.reason)
            track_refusals(s, job, True)


@kernel
def _start_pods(s: Volcano, job: Job, position: int) -> None:
    plan = NONE
    for row in range(job.first_pod, end_pod(job) if job.held > job.running else NONE):
        pod = s.pods[row]
        if pod.status == Status.BOUND and (position == ANY_ACTION or pod.decided_in == position):
            s.sim.allocations[pod.allocation].next, plan = plan, pod.allocation
            set_status(s, pod, Status.RUNNING, pod.node)
            toggle_fact(s, Fact.RUNS, job.number, row - job.first_pod, pod.node)
            _nominate(s, job, pod, NONE)
    if plan != NONE:
        s.convergence.moves += 1
        start(s.sim, job.number, plan, Reason.NO_REASON)


@kernel
def _nominate(s: Volcano, job: Job, pod: Pod, node: int) -> None:
    if node != pod.nominated:
        toggle_fact(s, Fact.NOMINATION, job.number, pod.row - job.first_pod, pod.nominated)
        toggle_fact(s, Fact.NOMINATION, job.number, pod.row - job.first_pod, node)
        job.nominated += int(node != NONE) - int(pod.nominated != NONE)
        pod.nominated = node
