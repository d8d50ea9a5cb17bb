"""A job's way from submission, through admission and eviction, to its end."""

from lab.kernel.containers.heap import discard
from lab.kernel.engine.cluster import GIVE, TAKE
from lab.kernel.engine.operations import admit, end_admission, start
from lab.kernel.events import Kind, Reason, log_assignment, log_event
from lab.kernel.jit import NONE, kernel
from lab.kernel.placement.snapshot import plan_snapshot
from lab.kernel.quotas import Stop
from lab.schedulers.kueue.kernel.candidates import enlist, strike
from lab.schedulers.kueue.kernel.demands import hold, request_of
from lab.schedulers.kueue.kernel.fair import note_lightest
from lab.schedulers.kueue.kernel.flavors import suits
from lab.schedulers.kueue.kernel.lines import next_turn
from lab.schedulers.kueue.kernel.nomination import erase_memory
from lab.schedulers.kueue.kernel.pods import admitted_pods, await_pods, stop_awaiting, stop_pods
from lab.schedulers.kueue.kernel.quota_tree import queue_of
from lab.schedulers.kueue.kernel.state import Kueue, WorkloadState
from lab.schedulers.kueue.kernel.waiting import dequeue, enqueue, owe_wake, tick

MOST_EVICTIONS = 20  # of one job in one instant


@kernel
def receive(s: Kueue, job: int) -> None:
    own = s.jobs[job]
    own.age, own.taken_for = tick(s), NONE
    if s.sim.inputs.jobs[job].in_snapshot and queue_of(s, job) != NONE:
        _admit_snapshot(s, job)
    else:
        requeue(s, job)


@kernel
def local_stop(s: Kueue, job: int) -> int:
    quotas = s.sim.inputs.quotas
    if not quotas.layouts[s.sim.clock.trace].holds_jobs or quotas.local_of[job] == NONE:
        return Stop.NONE
    return quotas.local_stops[quotas.revisions[s.status.revision].first_local + quotas.local_of[job]]


@kernel
def requeue(s: Kueue, job: int) -> None:
    if queue_of(s, job) == NONE or local_stop(s, job) != Stop.NONE:
        s.jobs[job].state = WorkloadState.HELD
    else:
        enqueue(s, job)
    note_news(s, job)


@kernel
def note_news(s: Kueue, job: int) -> None:
    if not s.jobs[job].is_news:
        s.jobs[job].is_news, s.news[s.status.news] = True, job
        s.status.news += 1


@kernel
def admit_job(s: Kueue, job: int, reason: int) -> None:
    own, log = s.jobs[job], s.sim.log
    own.state, own.turn = WorkloadState.ADMITTED, next_turn(s, job)
    if s.timeouts[job].created_at != 0:
        own.age = s.timeouts[job].created_at
    _note_usage(s, job, TAKE)
    note_lightest(s, job)
    enlist(s, job)
    event = admit(s.sim, job, admitted_pods(s, job), reason)
    for task in range(s.sim.inputs.jobs[job].first_task, s.sim.inputs.jobs[job].end_task):
        for resource in range(len(s.sim.total)):
            if s.pod_sets.flavors[task][resource] != NONE:
                log_assignment(log, event, task, s.pod_sets.counts[task], resource, s.pod_sets.flavors[task][resource])
    await_pods(s, job, s.configuration.timeout)
    note_news(s, job)


@kernel
def _note_usage(s: Kueue, job: int, sign: int) -> None:
    hold(s, job, sign)
    queue = s.quota_nodes[queue_of(s, job)]
    queue.changed_in, queue.has_next_share = s.status.cycle, False
    s.status.version += 1


@kernel
def release(s: Kueue, job: int, reason: int, for_job: int) -> None:
    stop_pods(s, job, reason, for_job)
    end_admission(s.sim, job, admitted_pods(s, job), reason).for_job = for_job
    s.jobs[job].state = WorkloadState.ABSENT
    _note_usage(s, job, GIVE)
    strike(s, job)
    erase_memory(s, job)
    owe_wake(s, queue_of(s, job))


@kernel
def preempt_job(s: Kueue, job: int, reason: int, for_job: int) -> None:
    own = s.jobs[job]
    release(s, job, reason, for_job)
    requeue(s, job)
    own.evictions = own.evictions + 1 if own.evicted_in == s.status.instant else 1
    own.evicted_in = s.status.instant
    if own.evictions >= MOST_EVICTIONS and not s.status.is_looping:
        s.status.is_looping = True
        log_event(s.sim.log, s.sim.clock.now, Kind.LIVELOCK, job, Reason.NO_REASON).for_job = for_job


@kernel
def retire(s: Kueue, job: int, reason: int) -> None:
    """For a job that is about to finish or be cancelled."""
    if s.jobs[job].state == WorkloadState.ADMITTED:
        release(s, job, reason, NONE)
    elif s.jobs[job].state == WorkloadState.QUEUED:
        dequeue(s, job)
    discard(s.timers, job)
    s.jobs[job].state = WorkloadState.ABSENT
    if queue_of(s, job) != NONE:
        owe_wake(s, queue_of(s, job))


@kernel
def _admit_snapshot(s: Kueue, job: int) -> None:
    """Whatever the quotas say. Each pod set gets the first flavors that suit it and its first node."""
    sim, plan = s.sim, plan_snapshot(s.placer, job)
    for task in range(sim.inputs.jobs[job].first_task, sim.inputs.jobs[job].end_task):
        pods, node, allocation = 0, NONE, plan
        while allocation != NONE:
            if sim.allocations[allocation].task == task:
                pods, node = pods + sim.allocations[allocation].pods, sim.allocations[allocation].node
            allocation = sim.allocations[allocation].next
        s.pod_sets.counts[task] = max(pods, sim.inputs.tasks[task].own_minimum)
        for resource in range(len(sim.total)):
            is_asked = s.pod_sets.counts[task] * request_of(s, task)[resource] > 0
            s.pod_sets.flavors[task][resource] = _flavor_on(s, job, task, resource, node) if is_asked else NONE
    admit_job(s, job, Reason.SNAPSHOT)
    start(sim, job, plan, Reason.SNAPSHOT)
    if sim.jobs[job].pods == admitted_pods(s, job):
        stop_awaiting(s, job)


@kernel
def _flavor_on(s: Kueue, job: int, task: int, resource: int, node: int) -> int:
    inputs, spec = s.sim.inputs, s.quota_nodes[queue_of(s, job)].spec
    leader, first_flavor = (
        inputs.quotas.leaders[spec][resource],
        inputs.quotas.revisions[s.status.revision].first_flavor,
    )
    if leader == NONE:
        return NONE
    choices, place = inputs.quotas.choices[spec * len(s.sim.total) + leader], 0
    while choices[place] != NONE:
        allowed = inputs.allowed[inputs.quotas.flavors[first_flavor + choices[place]].constraint]
        if suits(s, choices[place], task) and (node == NONE or allowed[s.sim.cluster.nodes[node].profile]):
            return choices[place]
        place += 1
    return choices[0]
