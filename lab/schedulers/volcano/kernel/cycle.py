"""One cycle: open, the actions in the order of the conf, close."""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import kernel
from lab.schedulers.volcano.kernel.actions.allocate import allocate
from lab.schedulers.volcano.kernel.actions.backfill import backfill
from lab.schedulers.volcano.kernel.actions.enqueue import enqueue
from lab.schedulers.volcano.kernel.actions.preempt import preempt
from lab.schedulers.volcano.kernel.actions.reclaim import reclaim
from lab.schedulers.volcano.kernel.closing import abandon_cycle, close_cycle
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.plugins import capacity, capacity_tree, division, overcommit, proportion, quotas
from lab.schedulers.volcano.kernel.session.accounts import recount, update_shares
from lab.schedulers.volcano.kernel.session.files import stir
from lab.schedulers.volcano.kernel.state import Volcano


@kernel
def run_cycle(s: Volcano) -> bool:
    """Whether it changed a phase, a pod or a nomination. A cycle that crashes decides nothing."""
    _open(s)
    if s.crash.rule != Reason.NO_REASON:
        return False
    for index in range(len(s.conf.actions)):
        action = s.conf.actions[index]
        if action == Stage.ENQUEUE:
            enqueue(s)
        elif action == Stage.ALLOCATE:
            allocate(s)
        elif action == Stage.BACKFILL:
            backfill(s)
        elif action == Stage.PREEMPT:
            preempt(s)
        else:
            reclaim(s)
        if s.crash.rule != Reason.NO_REASON:
            abandon_cycle(s)
            return False
    return close_cycle(s)


@kernel
def _open(s: Volcano) -> None:
    cycle, listed = s.cycle, s.conf.listed
    cycle.number, cycle.has_evicted = cycle.number + 1, False
    if not s.sim.settings.fast_paths or s.crash.rule != Reason.NO_REASON:
        _forget(s)
    if cycle.has_enqueued:
        clear_admissions(s)
    if cycle.has_stale_ceilings:
        _set_ceilings(s)
    if s.switches.remaining == Is.STRICT and cycle.jobs > 0:
        if listed.proportion or listed.capacity:
            quotas.assert_accounts(s)
        if listed.overcommit:
            overcommit.assert_room(s)
    if cycle.has_stale_deserved:
        _set_deserved(s)
    if listed.tree:
        cycle.is_stuck = capacity_tree.is_stuck(s)
        for queue in range(cycle.queues):
            if s.queues[queue].children > 0:
                update_shares(s, queue)


@kernel
def _forget(s: Volcano) -> None:
    """As upstream does, builds everything from nothing and looks at every job."""
    s.crash.rule, s.cycle.has_stale_ceilings = Reason.NO_REASON, True
    if not s.sim.settings.fast_paths:
        recount(s)
        for row in range(s.job_rows.used[0]):
            if s.jobs[row].is_live:
                stir(s, s.jobs[row])


@kernel
def clear_admissions(s: Volcano) -> None:
    s.cycle.has_enqueued = False
    for resource in range(len(s.units)):
        s.accounts.enqueued[resource] = 0
    for queue in range(s.cycle.queues):
        if s.queues[queue].has_enqueued:
            s.queues[queue].has_enqueued = False
            for resource in range(len(s.units)):
                s.proportion.enqueued[queue][resource] = s.capacity.enqueued[queue][resource] = 0


@kernel
def _set_ceilings(s: Volcano) -> None:
    s.cycle.has_stale_ceilings = False
    division.forget_division(s)
    for resource in range(len(s.units)):
        s.accounts.total[resource] = s.sim.total[resource] // s.units[resource] if s.units[resource] > 0 else 0
    proportion.set_bounds(s)
    if s.conf.listed.tree:
        capacity_tree.measure_tree(s)
    else:
        quotas.set_flat_ceilings(s, s.capacity)


@kernel
def _set_deserved(s: Volcano) -> None:
    s.cycle.has_stale_deserved = False
    if s.conf.listed.proportion:
        division.divide_cluster(s)
    if s.conf.listed.capacity and not s.conf.listed.tree:
        capacity.set_flat_deserved(s)
    for row in range(s.cycle.queues):
        queue = s.queues[row]
        if queue.has_new_deserved or s.conf.listed.capacity:
            queue.has_new_deserved, queue.is_untold = False, True
            update_shares(s, row)
