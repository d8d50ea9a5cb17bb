"""Logs the scheduler's own accounts, shares and refusals when an instant ends, for the auditor to check."""

from lab.kernel.containers.heap import pop
from lab.kernel.events import Kind, Reason, Stage, log_account, log_event, log_refusal, log_share
from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.framework.job_lists import relist
from lab.schedulers.volcano.kernel.session.refusals import is_unrequested
from lab.schedulers.volcano.kernel.session.resources import higher, is_pods
from lab.schedulers.volcano.kernel.state import Job, Refusal, Volcano


@kernel
def log_refusals(s: Volcano, has_settled: bool) -> None:
    """Logs the last cycle's refusals of the jobs that changed, and any new one for an unrequested resource."""
    while s.tracked_jobs.head.size > 0:
        job = s.jobs[pop(s.tracked_jobs)]
        if job.held + job.succeeded < job.replicas:
            for stage in range(len(s.refusals[job.row])):
                if s.refusals[job.row][stage].cycle == s.cycle.number:
                    _log_refusal(s, job, stage, has_settled)
        job.changed_this_instant = False
        relist(s, job)


@kernel
def _log_refusal(s: Volcano, job: Job, stage: int, has_settled: bool) -> None:
    refusal = s.refusals[job.row][stage]
    unrequested = stage == Stage.ENQUEUE and is_unrequested(s, job, refusal)
    if (has_settled and not job.has_logged_unrequested) if unrequested else job.changed_this_instant:
        job.has_logged_unrequested |= unrequested
        _log(s, Kind.REFUSE, job.number, stage, refusal)


@kernel
def log_crash(s: Volcano) -> None:
    """Logs a crash once, and not again until a cycle has succeeded."""
    has_crashed = s.crash.rule != Reason.NO_REASON
    if has_crashed and not s.cycle.has_crashed:
        _log(s, Kind.CRASH, NONE, Stage.OPEN, s.crash)
    s.cycle.has_crashed = has_crashed


@kernel
def _log(s: Volcano, kind: int, job: int, stage: int, refusal: Refusal) -> None:
    row = log_refusal(s.sim.log, s.sim.clock.now, kind, job, refusal.rule)
    row.stage, row.queue, row.resource = stage, refusal.queue, refusal.resource
    row.asked, row.available = refusal.asked, refusal.available
    if row.queue >= s.sim.clock.queues:  # a root queue that the operator did not define
        row.queue = NONE


@kernel
def log_accounts(s: Volcano) -> bool:
    """Logs the accounts of the queues whose jobs have changed. Returns False if there are none."""
    log, first = s.sim.log, s.sim.log.size.accounts
    for row in range(s.sim.clock.queues):
        queue = s.queues[row]
        if queue.is_changed and not (s.conf.listed.tree and queue.children > 0):
            for resource in range(len(s.units)):
                if not is_pods(s, resource):
                    allocated, request = s.accounts.allocated[row][resource], s.accounts.request[row][resource]
                    log_account(log, row, resource, allocated, request)
        queue.is_changed = False
    if log.size.accounts > first:
        log_event(log, s.sim.clock.now, Kind.ACCOUNT, NONE, Reason.NO_REASON).rows = log.size.accounts - first
    return log.size.accounts > first


@kernel
def log_shares(s: Volcano, has_new_accounts: bool) -> None:
    """Logs the deserved amounts that have changed. After new accounts it logs an event even if none has."""
    sim, cycle, listed = s.sim, s.cycle, s.conf.listed
    if cycle.has_crashed or cycle.has_stale_deserved or not (listed.proportion or listed.capacity):
        return
    deserved, first = s.proportion.deserved if listed.proportion else s.capacity.deserved, sim.log.size.shares
    for queue in range(sim.clock.queues):
        if s.queues[queue].has_unlogged_deserved:
            _log_deserved(s, queue, deserved[queue])
    if has_new_accounts or sim.log.size.shares > first:
        log_event(sim.log, sim.clock.now, Kind.SHARE, NONE, Reason.NO_REASON).rows = sim.log.size.shares - first


@kernel
def _log_deserved(s: Volcano, queue: int, deserved: Table[float]) -> None:
    sim = s.sim
    s.queues[queue].has_unlogged_deserved = False
    for resource in range(len(deserved)):
        amount = int(higher(deserved[resource], 0.0) + 0.5)
        if amount != s.logged_deserved[queue][resource] and not is_pods(s, resource):
            s.logged_deserved[queue][resource] = amount
            log_share(sim.log, sim.clock.now, sim.clock.trace, queue, resource, amount)


@kernel
def log_livelock(s: Volcano) -> None:
    job = s.jobs[s.pods[s.convergence.victim].job]
    log_event(s.sim.log, s.sim.clock.now, Kind.LIVELOCK, job.number, Reason.NO_REASON).for_job = s.convergence.preemptor
