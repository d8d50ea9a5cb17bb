"""Puts a question to the plugins that take part in it, and combines their answers. An order is below 0 for "first"."""

from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.conf import Is, Plugin, Question
from lab.schedulers.volcano.kernel.plugins import (
    binpack,
    capacity,
    drf,
    gang,
    nodeorder,
    overcommit,
    predicates,
    priority,
    proportion,
    quotas,
    sla,
)
from lab.schedulers.volcano.kernel.session.jobs import ready_pods
from lab.schedulers.volcano.kernel.state import Job, Pod, Volcano, Vote


@kernel
def is_asked(s: Volcano, question: int) -> bool:
    return s.conf.panels[question][0] != Plugin.END


@kernel
def rank(s: Volcano, job: Job) -> None:
    """Works out what job order goes by."""
    job.is_ready = ready_pods(s, job) >= job.minimum
    job.share = drf.share_of(s, job) if job.held + job.pipelined > 0 else 0.0


@kernel
def job_order(s: Volcano, one: Job, other: Job) -> float:
    """By the plugins alone."""
    panel, seat, order = s.conf.panels[Question.JOB_ORDER], 0, 0.0
    while order == 0 and panel[seat] != Plugin.END:
        if panel[seat] == Plugin.PRIORITY:
            order = priority.job_order(one, other)
        elif panel[seat] == Plugin.GANG:
            order = gang.job_order(one, other)
        elif panel[seat] == Plugin.DRF:
            order = drf.job_order(one, other)
        elif panel[seat] == Plugin.SLA:
            order = sla.job_order(one, other)
        seat += 1
    return order


@kernel
def job_precedes(s: Volcano, one: Job, other: Job) -> bool:
    order = job_order(s, one, other)
    return order < 0 if order != 0 else one.number < other.number


@kernel
def queue_precedes(s: Volcano, one: int, other: int) -> bool:
    if s.conf.listed.capacity:
        return _queue_precedes(s, one, other)
    order = proportion.queue_order(s, one, other) if is_asked(s, Question.QUEUE_ORDER) else 0.0
    return (order < 0) | ((order == 0) & (one < other))  # small enough to be inlined, and with no branch


@kernel
def _queue_precedes(s: Volcano, one: int, other: int) -> bool:
    panel, seat, order = s.conf.panels[Question.QUEUE_ORDER], 0, 0.0
    while order == 0 and panel[seat] != Plugin.END:
        if panel[seat] == Plugin.PROPORTION:
            order = proportion.queue_order(s, one, other)
        elif panel[seat] == Plugin.CAPACITY:
            order = capacity.queue_order(s, one, other)
        seat += 1
    return order < 0 if order != 0 else one < other


@kernel
def pod_precedes(s: Volcano, one: Pod, other: Pod) -> bool:
    job, other_job = s.jobs[one.job], s.jobs[other.job]
    if is_asked(s, Question.POD_ORDER) and job.priority != other_job.priority:
        return priority.job_order(job, other_job) < 0
    if s.switches.pod_order == Is.INDEX and one.index != other.index:
        return one.index < other.index
    return job.number < other_job.number if one.job != other.job else one.row < other.row


@kernel
def is_valid(s: Volcano, job: Job) -> bool:
    return not s.conf.listed.gang or gang.is_valid(s, job)


@kernel
def is_ready(s: Volcano, job: Job) -> bool:
    return not is_asked(s, Question.READY) or gang.is_ready(s, job)


@kernel
def is_overused(s: Volcano, queue: int) -> bool:
    return is_asked(s, Question.OVERUSED) and proportion.is_overused(s, queue)


@kernel
def is_allocatable(s: Volcano, queue: int, shape: int) -> bool:
    panel, seat, agree = s.conf.panels[Question.ALLOCATABLE], 0, True
    while agree and panel[seat] != Plugin.END:
        if panel[seat] == Plugin.PROPORTION:
            agree = proportion.is_allocatable(s, queue, s.requests[shape])
        elif panel[seat] == Plugin.CAPACITY:
            agree = capacity.is_allocatable(s, queue, s.requests[shape])
        seat += 1
    return agree


@kernel
def may_reclaim(s: Volcano, queue: int, shape: int) -> bool:
    gate = s.switches.reclaim_gate
    panel, seat, agree = (
        s.conf.panels[Question.MAY_RECLAIM],
        0,
        gate == Is.PREEMPTIVE or is_allocatable(s, queue, shape),
    )
    while agree and gate != Is.ALLOCATABLE and panel[seat] != Plugin.END:
        if panel[seat] == Plugin.PROPORTION and gate == Is.PREEMPTIVE:
            agree = proportion.is_allocatable(s, queue, s.requests[shape])
        elif panel[seat] == Plugin.CAPACITY:
            agree = capacity.may_reclaim(s, queue, s.requests[shape])
        seat += 1
    return agree


@kernel
def passes(s: Volcano, shape: int, node: int, counts_pods: bool) -> bool:
    if not s.sim.cluster.nodes[node].up:
        return False
    return not is_asked(s, Question.PREDICATE) or (
        predicates.matches(s, shape, node) and (not counts_pods or predicates.takes_a_pod(s, shape, node))
    )


@kernel
def node_score(s: Volcano, shape: int, node: int) -> float:
    panel, seat, score = s.conf.panels[Question.NODE_SCORE], 0, 0.0
    while panel[seat] != Plugin.END:
        if panel[seat] == Plugin.NODEORDER:
            score += nodeorder.score(s, shape, node)
        elif panel[seat] == Plugin.BINPACK:
            score += binpack.score(s, shape, node)
        seat += 1
    return score


@kernel
def is_starving(s: Volcano, job: Job) -> bool:
    panel, seat, agree = s.conf.panels[Question.STARVING], 0, is_asked(s, Question.STARVING)
    while agree and panel[seat] != Plugin.END_OF_TIER:
        agree = gang.is_starving(s, job) if panel[seat] == Plugin.GANG else priority.is_starving(s, job)
        seat += 1
    return agree


@kernel
def is_pipelined(s: Volcano, job: Job) -> bool:
    panel, seat, is_permitted = s.conf.panels[Question.PIPELINED], 0, False
    while panel[seat] != Plugin.END and not (is_permitted and panel[seat] == Plugin.END_OF_TIER):
        if panel[seat] == Plugin.GANG and not gang.is_pipelined(s, job):
            return False
        is_permitted |= panel[seat] == Plugin.GANG or (panel[seat] == Plugin.SLA and sla.vote(s, job) == Vote.PERMIT)
        seat += 1
    return True


@kernel
def is_enqueueable(s: Volcano, job: Job, minimum: Table[int], whole: Table[int], is_dry: bool) -> bool:
    """A queue's plugin counts the job as soon as it permits. A dry vote stops there, and gives it the benefit."""
    panel, seat, is_permitted = s.conf.panels[Question.ENQUEUEABLE], 0, False
    while panel[seat] != Plugin.END and not (is_permitted and panel[seat] == Plugin.END_OF_TIER):
        plugin, seat = panel[seat], seat + 1
        if plugin == Plugin.END_OF_TIER:
            continue
        vote = _admission_vote(s, plugin, job, minimum, whole)
        if vote == Vote.REJECT:
            return False
        is_permitted |= vote == Vote.PERMIT
        if (plugin == Plugin.PROPORTION or plugin == Plugin.CAPACITY) and quotas.counts_admissions(s, job.queue):
            if is_dry:
                return True
            _count_admission(s, plugin, job.queue, minimum)
    return True


@kernel
def _admission_vote(s: Volcano, plugin: int, job: Job, minimum: Table[int], whole: Table[int]) -> int:
    if plugin == Plugin.SLA:
        return sla.vote(s, job)
    if plugin == Plugin.OVERCOMMIT:
        permits = overcommit.is_enqueueable(s, minimum, whole)
    elif plugin == Plugin.PROPORTION:
        permits = proportion.is_enqueueable(s, job.queue, minimum, whole)
    else:
        permits = capacity.is_enqueueable(s, job.queue, minimum, whole)
    return Vote.PERMIT if permits else Vote.REJECT


@kernel
def _count_admission(s: Volcano, plugin: int, queue: int, minimum: Table[int]) -> None:
    if plugin == Plugin.PROPORTION:
        quotas.count_admission(s, s.proportion, queue, minimum)
    while plugin == Plugin.CAPACITY and queue != NONE:
        quotas.count_admission(s, s.capacity, queue, minimum)
        queue = s.queues[queue].parent
