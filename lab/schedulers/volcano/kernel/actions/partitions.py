"""The part of allocate for a task with partitions, each of which is a gang of its own."""

from lab.kernel.events import Reason, Stage
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.conf import ExtensionPoint
from lab.schedulers.volcano.kernel.framework.statement import pipeline, place, undo_from
from lab.schedulers.volcano.kernel.node_search import best_node_for
from lab.schedulers.volcano.kernel.session.jobs import end_pod
from lab.schedulers.volcano.kernel.session.nodes import fits_idle
from lab.schedulers.volcano.kernel.session.refusals import deny_pods, keep_refusal
from lab.schedulers.volcano.kernel.state import Job, Pod, Status, Volcano


@kernel
def is_partitioned(s: Volcano, job: Job, pod: Pod) -> bool:
    """Without the plugin gang, nothing holds a partition together."""
    return job.has_task_rules and _size(s, pod) > 1 and tiers.has_plugins(s, ExtensionPoint.JOB_READY)


@kernel
def allocate_partition(s: Volcano, job: Job, first: Pod) -> None:
    """Finds nodes for all the pending pods of this pod's partition, or for none."""
    size, operations = _size(s, first), s.cycle.operations
    if first.partition_tried_in == s.cycle.number:
        return  # its partition has been tried
    fits = True
    for row in range(first.row, end_pod(job)):
        pod = s.pods[row]
        if pod.index // size > first.index // size and pod.role == first.role:
            break
        if pod.role == first.role and pod.status == Status.PENDING:
            pod.partition_tried_in = pod.examined_in = s.cycle.number
            fits = fits and _allocate_pod(s, job, pod)
    if not fits:
        keep_refusal(s, job, Stage.ALLOCATE)
        undo_from(s, operations)


@kernel
def _allocate_pod(s: Volcano, job: Job, pod: Pod) -> bool:
    if not tiers.is_allocatable(s, job.queue, pod.shape):
        return False
    node = best_node_for(s, pod)
    if node == NONE:
        deny_pods(s, Reason.NO_NODE, job)
    elif fits_idle(s, pod.shape, node):
        place(s, pod, node)
    else:
        pipeline(s, pod, node, False)
    return node != NONE


@kernel
def _size(s: Volcano, pod: Pod) -> int:
    return s.sim.inputs.tasks[s.roles[pod.role].task].partition_size
