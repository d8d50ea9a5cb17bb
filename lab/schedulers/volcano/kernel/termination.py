"""The exit of a terminating pod. `begin_termination` in `lifecycle.py` is where its grace begins.

A job that has ended keeps its rows until its last pod has gone.
"""

from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.controller import follow_losses, free_rows
from lab.schedulers.volcano.kernel.framework.job_lists import mark_dirty, track_refusals
from lab.schedulers.volcano.kernel.framework.statement import set_status
from lab.schedulers.volcano.kernel.lifecycle import note_loss
from lab.schedulers.volcano.kernel.session.nodes import count_on_node
from lab.schedulers.volcano.kernel.session.queues import update_accounts
from lab.schedulers.volcano.kernel.state import Pod, Status, Volcano


@kernel
def exit_pod(s: Volcano, allocation: int) -> None:
    """Only now does the job controller hear of the loss, and only now is the pod's name free for a replacement."""
    pod = _pod_of(s, allocation)
    job = s.jobs[pod.job]
    set_status(s, pod, Status.ABSENT, NONE)
    count_on_node(s, pod, NONE)
    s.cycle.room_generation += 1
    if job.is_live:
        mark_dirty(s, job)
        track_refusals(s, job, True)
        if not pod.is_out_of_sync:
            note_loss(s, job, pod)
        follow_losses(s, job)
        update_accounts(s, job)
    elif job.terminating == 0:
        free_rows(s, job)


@kernel
def _pod_of(s: Volcano, allocation: int) -> Pod:
    pod = s.pods[s.nodes[s.sim.allocations[allocation].node].first_pod]
    while pod.status != Status.TERMINATING or pod.allocation != allocation:
        pod = s.pods[pod.next_on_node]
    return pod
