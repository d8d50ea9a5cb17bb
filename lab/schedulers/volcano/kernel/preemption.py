"""What preempt and reclaim share: which jobs may evict, which of a node's pods are victims, and in which order."""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.caches import failed_turns, recording
from lab.schedulers.volcano.kernel.conf import Is, Plugin
from lab.schedulers.volcano.kernel.eviction_rules import is_in_scope
from lab.schedulers.volcano.kernel.eviction_state import Scope
from lab.schedulers.volcano.kernel.framework import priority_queues
from lab.schedulers.volcano.kernel.framework.statement import commit, discard
from lab.schedulers.volcano.kernel.plugins import capacity, job_plugins, proportion
from lab.schedulers.volcano.kernel.session.jobs import job_class_of
from lab.schedulers.volcano.kernel.session.nodes import fits_future_with
from lab.schedulers.volcano.kernel.session.queues import common_depth
from lab.schedulers.volcano.kernel.state import Job, JobList, Pod, Status, Volcano

WORK_A_JOB = 2


@kernel
def list_preemptors(s: Volcano, must_starve: bool, with_idle_queues: bool) -> None:
    """Marks the jobs that may evict in this action, and pushes their queues.

    With `with_idle_queues`, it pushes every queue that has a valid admitted job.
    """
    priority_queues.reset_priority_queues(s)
    s.cycle.action += 1
    for queue in range(s.cycle.queues):
        takes_part = with_idle_queues and s.job_lists.first[JobList.SATISFIED][queue] != NONE
        row = s.job_lists.first[JobList.SCHEDULABLE][queue]
        while row != NONE:
            job = s.jobs[row]
            s.sim.clock.work += WORK_A_JOB
            if tiers.is_valid(s, job):
                qualifies = tiers.is_starving(s, job) if must_starve else job.pending > 0
                takes_part |= qualifies or with_idle_queues
                if qualifies:
                    job.preemptor_in, job.next_pod = s.cycle.action, job.first_pod
                    if job.is_in_job_class:
                        s.job_lists.heads[job_class_of(job)].preemptor_in = s.cycle.action
            row = job.next
        if takes_part:
            priority_queues.push_queue(s, queue)


@kernel
def reload_preemptors(s: Volcano, queue: int) -> None:
    priority_queues.clear_jobs(s, queue)
    push_preemptors(s, queue)


@kernel
def push_preemptors(s: Volcano, queue: int) -> None:
    row = first_preemptor(s, queue)
    while row != NONE:
        priority_queues.push_job(s, s.jobs[row])
        row = next_preemptor(s, row)


@kernel
def first_preemptor(s: Volcano, queue: int) -> int:
    """The queue's preemptors come in no order, and one job stands for its job class."""
    return _preemptor_from(s, s.job_lists.first[JobList.SCHEDULABLE][queue])


@kernel
def next_preemptor(s: Volcano, row: int) -> int:
    return _preemptor_from(s, s.jobs[row].next)


@kernel
def _preemptor_from(s: Volcano, row: int) -> int:
    while row != NONE:
        job = s.jobs[row]
        marked_in = s.job_lists.heads[job_class_of(job)].preemptor_in if job.is_in_job_class else job.preemptor_in
        if marked_in == s.cycle.action:
            break
        row = job.next
    return row


@kernel
def all_fail_again(s: Volcano, queue: int, scope: int, lost: int) -> bool:
    """Fast path: whether all the queue's preemptors would repeat a failed turn, so that their order does not matter.

    A job in its class skips `lost` pods.
    """
    row = first_preemptor(s, queue)
    while row != NONE:
        job = s.jobs[row]
        first_pod = job.first_pod + lost if job.is_in_job_class else job.next_pod
        if not failed_turns.can_repeat(s, job, scope, first_pod):
            return False
        row = next_preemptor(s, row)
    return True


@kernel
def repeat_turns(s: Volcano, queue: int, scope: int) -> None:
    row = first_preemptor(s, queue)
    while row != NONE:
        failed_turns.repeat(s, s.jobs[row], scope)
        row = next_preemptor(s, row)


@kernel
def take_preemptor(s: Volcano, queue: int) -> Job:
    job = priority_queues.take_job(s, queue)
    job.preemptor_in = s.cycle.action  # in case it now leaves its job class
    return job


@kernel
def end_statement(s: Volcano, job: Job) -> bool:
    """Commits the job's statement if enough of its pods are pipelined, or else discards it. Returns which."""
    is_pipelined = tiers.is_pipelined(s, job)
    recording.end(s, not is_pipelined or s.cycle.operations == 0)
    if is_pipelined:
        commit(s)
    else:
        discard(s)
    return is_pipelined


@kernel
def list_candidates(s: Volcano, preemptor: Pod, node: int, scope: int) -> int:
    """Lists the node's pods that are in scope, and returns their number. All are victims until `choose_victims`."""
    count, row = 0, s.nodes[node].first_pod
    while row != NONE:
        pod = s.pods[row]
        if pod.status == Status.RUNNING and _is_candidate(s, preemptor, pod, scope):
            s.candidates[count].pod, s.candidates[count].is_victim = row, True
            count += 1
        row = pod.next_on_node
    s.cycle.candidates = count
    return count


@kernel
def _is_candidate(s: Volcano, preemptor: Pod, pod: Pod, scope: int) -> bool:
    if not is_in_scope(s, s.jobs[preemptor.job], s.jobs[pod.job], scope):
        return False
    if scope == Scope.OTHER_QUEUES:
        return True
    if s.switches.best_effort_victims == Is.SPARED:
        return not s.roles[pod.role].is_best_effort
    return s.roles[pod.role].is_best_effort or not s.roles[preemptor.role].is_best_effort


@kernel
def victims_suffice(s: Volcano, preemptor: Pod, node: int) -> bool:
    freed, victims = s.scratch.freed, 0
    for resource in range(len(freed)):
        freed[resource] = 0
    for index in range(s.cycle.candidates):
        if s.candidates[index].is_victim:
            victims += 1
            for resource in range(len(freed)):
                freed[resource] += s.sim.requests[s.pods[s.candidates[index].pod].shape][resource]
    return (victims > 0 or not s.switches.needs_victim) and fits_future_with(s, preemptor.shape, node, freed)


@kernel
def choose_victims(s: Volcano, preemptor: Pod, point: int) -> None:
    """Intersects the offers of a tier's plugins. The first tier that ends with a set of victims decides."""
    _sort_candidates(s, preemptor)
    chain, index, is_sticky = s.conf.chains[point], 0, s.switches.victim_tiers == Is.STICKY
    has_set = _keep(s, False, False) > 0
    while chain[index] != Plugin.END and not (chain[index] == Plugin.END_OF_TIER and has_set):
        if chain[index] != Plugin.END_OF_TIER:
            is_first = not has_set
            offered = _ask(s, chain[index], preemptor)
            has_set = _keep(s, not is_first, offered > 0) > 0 or (is_sticky and not is_first)
            ends_tier = offered == 0 or (s.switches.empty_ends_tier and not has_set)
            while ends_tier and chain[index + 1] != Plugin.END_OF_TIER:
                index += 1
        index += 1


@kernel
def _keep(s: Volcano, intersects: bool, takes_offer: bool) -> int:
    """Sets the victims to the last plugin's offer, to its intersection with them, or to none. Returns their number."""
    victims = 0
    for index in range(s.cycle.candidates):
        candidate = s.candidates[index]
        candidate.is_victim = takes_offer and candidate.is_offered and (candidate.is_victim or not intersects)
        victims += candidate.is_victim
    return victims


@kernel
def _ask(s: Volcano, plugin: int, preemptor: Pod) -> int:
    job, wanted = s.jobs[preemptor.job], s.requests[preemptor.shape]
    if plugin == Plugin.PRIORITY:
        job_plugins.priority_victims(s, job)
    elif plugin == Plugin.GANG:
        job_plugins.gang_victims(s)
    elif plugin == Plugin.DRF:
        job_plugins.drf_victims(s, preemptor)
    elif plugin == Plugin.PROPORTION:
        proportion.reclaim_victims(s, wanted)
    elif plugin == Plugin.CAPACITY:
        capacity.reclaim_victims(s, job.queue, wanted)
    else:
        job_plugins.conformance_victims(s)
    recording.note_offers(s, plugin, wanted)
    offered = 0
    for index in range(s.cycle.candidates):
        offered += s.candidates[index].is_offered
    return offered


@kernel
def _sort_candidates(s: Volcano, preemptor: Pod) -> None:
    for index in range(s.cycle.candidates):
        pod, place = s.pods[s.candidates[index].pod], index
        tiers.update_order_keys(s, s.jobs[pod.job])
        while place > 0 and _goes_first(s, preemptor, pod, s.pods[s.candidates[place - 1].pod]):
            s.candidates[place].pod = s.candidates[place - 1].pod
            place -= 1
        s.candidates[place].pod = pod.row


@kernel
def queue_victims(s: Volcano, preemptor: Pod, as_heap: bool) -> None:
    """Drops the candidates that are no victims, and readies the rest for `take_victim`: as a binary heap, or a list."""
    count = 0
    for index in range(s.cycle.candidates):
        if s.candidates[index].is_victim:
            s.candidates[count].pod, place = s.candidates[index].pod, count
            count += 1
            while as_heap and place > 0 and _is_ahead(s, preemptor, place, (place - 1) // 2):
                _swap(s, place, (place - 1) // 2)
                place = (place - 1) // 2
    s.cycle.candidates = count
    for index in range(0 if as_heap else count // 2):
        _swap(s, index, count - 1 - index)


@kernel
def take_victim(s: Volcano, preemptor: Pod, from_heap: bool) -> int:
    """Removes and returns the next victim, or NONE.

    The heap is put in order before that victim is evicted, so the next one is chosen on shares that still count it.
    """
    if s.cycle.candidates == 0:
        return NONE
    s.cycle.candidates -= 1
    if from_heap:
        _swap(s, 0, s.cycle.candidates)
        _sift_down(s, preemptor)
    return s.candidates[s.cycle.candidates].pod


@kernel
def _sift_down(s: Volcano, preemptor: Pod) -> None:
    place, child = 0, 1
    while child < s.cycle.candidates:
        if child + 1 < s.cycle.candidates and _is_ahead(s, preemptor, child + 1, child):
            child += 1
        if not _is_ahead(s, preemptor, child, place):
            return
        _swap(s, place, child)
        place, child = child, 2 * child + 1


@kernel
def _swap(s: Volcano, one: int, other: int) -> None:
    s.candidates[one].pod, s.candidates[other].pod = s.candidates[other].pod, s.candidates[one].pod


@kernel
def _is_ahead(s: Volcano, preemptor: Pod, index: int, other_index: int) -> bool:
    one, other = s.pods[s.candidates[index].pod], s.pods[s.candidates[other_index].pod]
    tiers.update_order_keys(s, s.jobs[one.job])
    tiers.update_order_keys(s, s.jobs[other.job])
    return _goes_first(s, preemptor, one, other)


@kernel
def _goes_first(s: Volcano, preemptor: Pod, one: Pod, other: Pod) -> bool:
    job, other_job, order = s.jobs[one.job], s.jobs[other.job], s.switches.eviction_order
    if one.job == other.job or order == Is.POD:
        return tiers.pod_precedes(s, other, one)
    if job.queue != other_job.queue and order != Is.JOB:
        if s.conf.listed.tree:
            depth = common_depth(s, job.queue, s.jobs[preemptor.job].queue)
            other_depth = common_depth(s, other_job.queue, s.jobs[preemptor.job].queue)
            if depth != other_depth:
                return depth > other_depth
        return tiers.queue_precedes(s, other_job.queue, job.queue)
    if order == Is.QUEUE_POD and tiers.job_order(s, job, other_job) == 0:
        return tiers.pod_precedes(s, other, one)
    return tiers.job_precedes(s, other_job, job)
