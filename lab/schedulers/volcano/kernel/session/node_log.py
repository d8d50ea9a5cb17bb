"""Notes which nodes have changed, for the caches of preempt and reclaim. Its record is `NodeLog`.

An operation counts only once its statement stands, so a discarded turn changes no node. Whether a pod is a victim
depends on its job's other pods, so a change to a job touches all of its nodes.
"""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.session.jobs import end_pod
from lab.schedulers.volcano.kernel.state import Job, Pod, Status, Volcano


@kernel
def is_logged(s: Volcano) -> bool:
    return len(s.evictions.node_log.nodes) > 0


@kernel
def note_status(s: Volcano, pod: Pod, status: int, node: int) -> None:
    """Call this before the pod gets the status."""
    is_eviction = min(pod.status, status) == Status.RELEASING and max(pod.status, status) == Status.RUNNING
    if is_eviction or _is_tentative(status) or _is_tentative(pod.status):
        return
    job, index = s.jobs[pod.job], s.evictions.victim_index
    job.failed_turns = 0
    _touch_job(s, job)
    if pod.node != NONE:
        index.gpus[job.queue][pod.node] = index.exposure[job.queue][pod.node] = 0  # the pod may be the queue's last
    if max(node, pod.node) != NONE:
        touch(s, max(node, pod.node), True)


@kernel
def _is_tentative(status: int) -> bool:
    return status == Status.PIPELINED or status == Status.PLACED


@kernel
def note_operation(s: Volcano, pod: Pod) -> None:
    """An operation on the pod stands until the cycle closes."""
    if is_logged(s):
        _touch_job(s, s.jobs[pod.job])
        touch(s, pod.node, pod.status != Status.PIPELINED)


@kernel
def _touch_job(s: Volcano, job: Job) -> None:
    head = s.evictions.node_log.head
    if job.running > 0 and job.replicas > 1 and head.last_job != job.row:
        head.last_job = job.row
        for row in range(job.first_pod, end_pod(job)):
            if s.pods[row].status == Status.RUNNING:
                touch(s, s.pods[row].node, True)


@kernel
def touch(s: Volcano, node: int, is_lasting: bool) -> None:
    log = s.evictions.node_log
    entry = log.nodes[node]
    entry.is_lasting |= is_lasting
    if not entry.is_touched:
        entry.is_touched, log.touched[log.head.touched] = True, node
        log.head.touched += 1


@kernel
def touch_all(s: Volcano) -> None:
    """The nodes or the queues are no longer the same, so nothing that was learnt holds."""
    head = s.evictions.node_log.head
    head.changes += 1
    head.cleared_at = head.changes
    for node in range(s.sim.clock.nodes if is_logged(s) else 0):
        touch(s, node, True)


@kernel
def touch_unsettled(s: Volcano) -> None:
    """A cycle has closed, which has made its decisions real and taken its pipelined pods back."""
    log = s.evictions.node_log
    for index in range(log.head.unsettled):
        entry = log.nodes[log.unsettled[index]]
        entry.is_unsettled = False
        touch(s, log.unsettled[index], entry.has_decisions)
    log.head.unsettled, log.head.cycle = 0, s.cycle.number


@kernel
def log_change(s: Volcano, node: int, has_pipelined: bool, has_decisions: bool) -> None:
    """Moves a touched node to the ring of changes."""
    log = s.evictions.node_log
    head, entry = log.head, log.nodes[node]
    log.ring[head.changes & (len(log.ring) - 1)], entry.changed_at = node, head.changes
    entry.lasting_at = head.changes if entry.is_lasting else entry.lasting_at
    head.changes += 1
    head.with_pipelined += int(has_pipelined) - int(entry.has_pipelined)
    entry.is_touched = entry.is_lasting = False
    entry.has_pipelined, entry.has_decisions = has_pipelined, has_decisions
    if (has_pipelined or has_decisions) and not entry.is_unsettled:
        entry.is_unsettled, log.unsettled[head.unsettled] = True, node
        head.unsettled += 1
