"""What keeps a task's pods from starting although there is room: its dependencies, and its queue's nodes."""

from lab.kernel.audit.state import Audit
from lab.kernel.jit import NONE, kernel


@kernel
def awaits_others(a: Audit, task: int) -> bool:
    spec = a.inputs.tasks[task]
    if spec.depends_on == 0:
        return False
    job, unmet = a.inputs.jobs[spec.job], 0
    for other in range(job.first_task, job.end_task):
        if a.task_pods[other] < a.inputs.tasks[other].own_minimum:
            unmet |= 1 << (other - job.first_task)
    return spec.depends_on & unmet == spec.depends_on if spec.depends_on_any else spec.depends_on & unmet != 0


@kernel
def queue_may_use(a: Audit, task: int, profile: int) -> bool:
    queue = a.inputs.jobs[a.inputs.tasks[task].job].queue
    while a.inputs.queues[a.queues[queue].spec].inherits_nodes and a.queues[queue].parent != NONE:
        queue = a.queues[queue].parent
    constraint = a.inputs.queues[a.queues[queue].spec].constraint
    return constraint == 0 or a.inputs.allowed[constraint][profile]
