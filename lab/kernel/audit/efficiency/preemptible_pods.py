"""Tracks where each preemptible pod runs, and ranks each queue's running jobs from the weakest up."""

from lab.kernel.audit.efficiency.first_fit import request_of, spec_of
from lab.kernel.audit.efficiency.state import RunningPod
from lab.kernel.audit.state import Audit
from lab.kernel.containers.linked_lists import clear_list, insert_after, unlink
from lab.kernel.events import Event, Kind, Reason
from lab.kernel.inputs import DEVICE, GPU
from lab.kernel.jit import NONE, kernel


@kernel
def follow_pods(a: Audit, event: Event) -> None:
    e, spec = a.efficiency, a.inputs.jobs[event.job]
    info, before = e.jobs[event.job], e.jobs[event.job].pods
    if before == 0:
        clear_list(e.pods_of_job, event.job)
    if event.kind == Kind.START:
        _add_pods(a, event)
    else:
        _remove_pods(a, event)
    e.queues[spec.queue].surplus += int(info.pods > spec.minimum) - int(before > spec.minimum)
    if before == 0 and info.pods > 0:
        _rank(a, event.job)
    elif before > 0 and info.pods == 0:
        unlink(e.ranking, spec.queue, event.job)


@kernel
def _add_pods(a: Audit, event: Event) -> None:
    e, info, gpu = a.efficiency, a.efficiency.jobs[event.job], request_of(a, event.task)[GPU]
    each, first_device = (gpu + DEVICE - 1) // DEVICE, spec_of(a, event.node).first_device
    for number in range(event.pods):
        index = _new_pod(a)
        pod = e.pods[index]
        pod.task, pod.node, pod.device = event.task, event.node, NONE
        insert_after(e.pods_of_job, event.job, NONE, index)
        insert_after(e.pods_on_node, event.node, NONE, index)
        for place in range(min((number + 1) * each, event.devices) - 1, number * each - 1, -1):
            device = a.log.devices[a.position.device + place]
            if 0 <= device < spec_of(a, event.node).devices:
                pod.device = device
                if gpu >= DEVICE:
                    e.device_pod[first_device + device] = index
    info.pods += event.pods


@kernel
def _new_pod(a: Audit) -> int:
    progress, index = a.efficiency.progress, a.efficiency.progress.free_pod
    if index != NONE:
        progress.free_pod = a.efficiency.pods[index].neighbour
        return index
    if progress.pods_used == len(a.efficiency.pods):
        raise OverflowError("pods running at once")
    progress.pods_used += 1
    return progress.pods_used - 1


@kernel
def _remove_pods(a: Audit, event: Event) -> None:
    """Among equal pods, the newest are removed. A job that ends loses all its pods at its first stop."""
    e, info = a.efficiency, a.efficiency.jobs[event.job]
    ends = event.reason == Reason.FINISHED or event.reason == Reason.CANCELLED
    lists, pods = (e.pods_of_job, info.pods) if ends else (e.pods_on_node, event.pods)
    index = lists.ends[event.job if ends else event.node].first
    while index != NONE and pods > 0:
        if ends or _is_stopped_by(a, event, e.pods[index]):
            unlink(e.pods_of_job, event.job, index)
            unlink(e.pods_on_node, e.pods[index].node, index)
            e.pods[index].neighbour, e.progress.free_pod = e.progress.free_pod, index
            info.pods, pods = info.pods - 1, pods - 1
        index = lists.neighbours[index].next
    spec = spec_of(a, event.node)
    for place in range(a.position.device, a.position.device + event.devices):
        if request_of(a, event.task)[GPU] >= DEVICE and 0 <= a.log.devices[place] < spec.devices:
            e.device_pod[spec.first_device + a.log.devices[place]] = NONE


@kernel
def _is_stopped_by(a: Audit, event: Event, pod: RunningPod) -> bool:
    if pod.task != event.task or pod.node != event.node:
        return False
    for place in range(a.position.device, a.position.device + event.devices):
        if a.log.devices[place] == pod.device:
            return True
    return pod.device == NONE and (event.devices == 0 or event.pods > 1)


@kernel
def _rank(a: Audit, job: int) -> None:
    spec, ranking = a.inputs.jobs[job], a.efficiency.ranking
    weaker, stronger = NONE, ranking.ends[spec.queue].first
    while stronger != NONE and (a.inputs.jobs[stronger].priority, -stronger) < (spec.priority, -job):
        weaker, stronger = stronger, ranking.neighbours[stronger].next
    insert_after(ranking, spec.queue, weaker, job)
