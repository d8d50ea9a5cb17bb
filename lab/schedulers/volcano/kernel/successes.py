"""Pods that succeed before the rest of their job. They free their room, and go on counting toward its gang."""

from lab.kernel.engine.successes import succeed_allocation
from lab.kernel.jit import NONE, kernel
from lab.schedulers.volcano.kernel.framework.job_lists import mark_dirty
from lab.schedulers.volcano.kernel.framework.statement import set_status
from lab.schedulers.volcano.kernel.session.jobs import end_pod
from lab.schedulers.volcano.kernel.session.nodes import count_on_node
from lab.schedulers.volcano.kernel.session.queues import account_request, update_accounts
from lab.schedulers.volcano.kernel.state import Status, Volcano


@kernel
def succeed_pods(s: Volcano, task: int, pods: int) -> None:
    """The pods with the highest indices succeed. The PodGroup's `minResources` stay as they were."""
    job = s.jobs[s.row_of[s.sim.inputs.tasks[task].job]]
    mark_dirty(s, job)
    account_request(s, job.queue, s.whole_request[job.row], -1)
    whole = s.whole_request[job.row]
    for row in range(end_pod(job) - 1, job.first_pod - 1, -1):
        pod = s.pods[row]
        if pods > 0 and pod.status == Status.RUNNING and s.roles[pod.role].task == task:
            pods -= 1
            set_status(s, pod, Status.SUCCEEDED, NONE)
            count_on_node(s, pod, NONE)
            succeed_allocation(s.sim, pod.allocation)
            for resource in range(len(whole)):
                whole[resource] -= s.requests[pod.shape][resource]
    account_request(s, job.queue, whole, 1)
    s.cycle.room_generation += 1
    update_accounts(s, job)
