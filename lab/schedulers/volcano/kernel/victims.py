"""Which of a node's pods may be evicted for a claimant, and in which order."""

from lab.kernel.events import Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.conf import Is, Plugin
from lab.schedulers.volcano.kernel.plugins import capacity, conformance, drf, gang, priority, proportion
from lab.schedulers.volcano.kernel.session.nodes import fits_future_with
from lab.schedulers.volcano.kernel.session.queues import common_depth
from lab.schedulers.volcano.kernel.state import Pod, Status, Volcano
from lab.schedulers.volcano.kernel.tiers import job_order, job_precedes, pod_precedes, queue_precedes, rank

WITHIN_JOB = NONE
"""Beside Stage.PREEMPT and Stage.RECLAIM, whose pods a claimant may take."""


@kernel
def list_candidates(s: Volcano, claimant: Pod, node: int, scope: int) -> int:
    """Returns how many there are. All count as victims until `choose_victims`."""
    count, row = 0, s.nodes[node].first_pod
    while row != NONE:
        pod = s.pods[row]
        if pod.status == Status.RUNNING and _is_candidate(s, claimant, pod, scope):
            s.candidates[count].pod, s.candidates[count].is_victim = row, True
            count += 1
        row = pod.next_on_node
    s.cycle.candidates = count
    return count


@kernel
def _is_candidate(s: Volcano, claimant: Pod, pod: Pod, scope: int) -> bool:
    job, flag = s.jobs[pod.job], s.switches.preemptible_flag
    if not (job.preemptible or flag == Is.NO or (flag == Is.PARTLY and scope == WITHIN_JOB)):
        return False
    is_same_queue = job.queue == s.jobs[claimant.job].queue
    if scope == Stage.RECLAIM:
        return not is_same_queue and s.queues[job.queue].reclaimable
    if not is_same_queue or (pod.job == claimant.job) != (scope == WITHIN_JOB):
        return False
    if s.switches.best_effort_victims == Is.SPARED:
        return not s.roles[pod.role].is_best_effort
    return s.roles[pod.role].is_best_effort or not s.roles[claimant.role].is_best_effort


@kernel
def victims_suffice(s: Volcano, claimant: Pod, node: int) -> bool:
    freed, victims = s.scratch.freed, 0
    for resource in range(len(freed)):
        freed[resource] = 0
    for index in range(s.cycle.candidates):
        if s.candidates[index].is_victim:
            victims += 1
            for resource in range(len(freed)):
                freed[resource] += s.sim.requests[s.pods[s.candidates[index].pod].shape][resource]
    return (victims > 0 or s.switches.needs_victim == Is.NO) and fits_future_with(s, claimant.shape, node, freed)


@kernel
def choose_victims(s: Volcano, claimant: Pod, question: int) -> None:
    _sort_candidates(s, claimant)
    panel, seat, is_sticky = s.conf.panels[question], 0, s.switches.victim_tiers == Is.STICKY
    has_set = _keep(s, False, False) > 0
    while panel[seat] != Plugin.END and not (panel[seat] == Plugin.END_OF_TIER and has_set):
        if panel[seat] != Plugin.END_OF_TIER:
            is_first = not has_set
            offered = _ask(s, panel[seat], claimant)
            has_set = _keep(s, not is_first, offered > 0) > 0 or (is_sticky and not is_first)
            while offered == 0 and panel[seat + 1] != Plugin.END_OF_TIER:
                seat += 1
        seat += 1


@kernel
def _keep(s: Volcano, intersects: bool, takes_offer: bool) -> int:
    """Makes the last offer the set of victims, or its intersection with the set; or clears the set."""
    victims = 0
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        candidate.is_victim = takes_offer and candidate.is_offered and (candidate.is_victim or not intersects)
        victims += candidate.is_victim
    return victims


@kernel
def _ask(s: Volcano, plugin: int, claimant: Pod) -> int:
    job, claimed = s.jobs[claimant.job], s.requests[claimant.shape]
    if plugin == Plugin.PRIORITY:
        priority.offer_to_preempt(s, job)
    elif plugin == Plugin.GANG:
        gang.offer_surplus(s)
    elif plugin == Plugin.DRF:
        drf.offer_to_preempt(s, claimant)
    elif plugin == Plugin.PROPORTION:
        proportion.offer_to_reclaim(s, claimed)
    elif plugin == Plugin.CAPACITY:
        capacity.offer_to_reclaim(s, job.queue, claimed)
    else:
        conformance.offer_all(s)
    offered = 0
    for index in range(s.cycle.candidates):
        offered += s.candidates[index].is_offered
    return offered


@kernel
def _sort_candidates(s: Volcano, claimant: Pod) -> None:
    for index in range(s.cycle.candidates):
        pod, place = s.pods[s.candidates[index].pod], index
        rank(s, s.jobs[pod.job])
        while place > 0 and _goes_first(s, claimant, pod, s.pods[s.candidates[place - 1].pod]):
            s.candidates[place].pod = s.candidates[place - 1].pod
            place -= 1
        s.candidates[place].pod = pod.row


@kernel
def take_victim(s: Volcano, claimant: Pod, afresh: bool) -> int:
    """The next pod to go, or NONE."""
    best = NONE
    for index in range(s.cycle.candidates):
        pod = s.pods[s.candidates[index].pod]
        if s.candidates[index].is_victim and (afresh or best == NONE):
            rank(s, s.jobs[pod.job])
            if best == NONE or _goes_first(s, claimant, pod, s.pods[s.candidates[best].pod]):
                best = index
    if best == NONE:
        return NONE
    s.candidates[best].is_victim = False
    return s.candidates[best].pod


@kernel
def _goes_first(s: Volcano, claimant: Pod, one: Pod, other: Pod) -> bool:
    job, other_job, order = s.jobs[one.job], s.jobs[other.job], s.switches.eviction_order
    if one.job == other.job or order == Is.POD:
        return pod_precedes(s, other, one)
    if job.queue != other_job.queue and order != Is.JOB:
        if s.conf.listed.tree:
            depth = common_depth(s, job.queue, s.jobs[claimant.job].queue)
            other_depth = common_depth(s, other_job.queue, s.jobs[claimant.job].queue)
            if depth != other_depth:
                return depth > other_depth
        return queue_precedes(s, other_job.queue, job.queue)
    if order == Is.QUEUE_POD and job_order(s, job, other_job) == 0:
        return pod_precedes(s, other, one)
    return job_precedes(s, other_job, job)
