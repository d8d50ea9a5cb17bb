"""Writes a case's jobs as a scheduler's inputs, just as loading its scenario would."""

from lab.kernel.generator.choices import JOBS, OTHER, TASKS_A_JOB, ZONES, Apart, JobChoice, TaskChoice
from lab.kernel.generator.state import CaseGenerator, is_alike, job_at, task_at
from lab.kernel.inputs import DEVICE, GPU, Change, ChangeKind, JobSpec, TraceSpec
from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.kernel.links import LinkSpan

ONE_POD = 1000


@kernel
def add_change(s: CaseGenerator, trace: TraceSpec, step: int, kind: int, target: int, spec: int) -> None:
    _insert_change(s, trace, step * s.rules.step, kind, target, spec).tainted_for = 0


@kernel
def pack_given_changes(s: CaseGenerator, trace: TraceSpec, of_queues: bool) -> None:
    for index in range(len(s.summary.changes)):
        change = s.summary.changes[index]
        if (change.kind == ChangeKind.QUEUE) == of_queues:
            _insert_change(
                s, trace, change.at, change.kind, change.target, change.spec
            ).tainted_for = change.tainted_for


@kernel
def _insert_change(s: CaseGenerator, trace: TraceSpec, at: int, kind: int, target: int, spec: int) -> Change:
    """Inserts a change in order of time, after the others of the same instant."""
    changes, index = s.inputs.changes, s.packing.changes
    while index > trace.first_change and changes[index - 1].at > at:
        later, place = changes[index - 1], changes[index]
        place.at, place.kind, place.target, place.spec = later.at, later.kind, later.target, later.spec
        place.tainted_for, index = later.tainted_for, index - 1
    change = changes[index]
    change.at, change.kind, change.target, change.spec = at, kind, target, spec
    s.packing.changes += 1
    return change


@kernel
def pack_jobs(s: CaseGenerator, trace: TraceSpec) -> None:
    trace.first_job, trace.first_job_class = s.packing.jobs, s.packing.job_classes
    for rank in range(_sort_by_arrival(s)):
        slot, spec = s.order[rank], s.inputs.jobs[s.packing.jobs]
        job = job_at(s, slot)
        spec.submit, spec.queue = job[JobChoice.SUBMIT] * s.rules.step, s.queue_numbers[job[JobChoice.QUEUE]]
        spec.duration = job[JobChoice.DURATION] * s.rules.step if job[JobChoice.DURATION] else NEVER
        spec.estimate = job[JobChoice.ESTIMATE] * s.rules.step if job[JobChoice.ESTIMATE] else spec.duration
        spec.priority, spec.preemptible = job[JobChoice.PRIORITY], not job[JobChoice.PINNED]
        if len(s.inputs.quotas.verdicts_of) > 0:
            s.inputs.quotas.verdicts_of[s.packing.jobs] = job[JobChoice.GUEST]
        _pack_tasks(s, slot, spec, _earlier_like_job(s, trace, rank))
        if job[JobChoice.CANCELLED_AFTER]:
            step = job[JobChoice.SUBMIT] + job[JobChoice.CANCELLED_AFTER]
            add_change(s, trace, step, ChangeKind.CANCEL, s.packing.jobs, 0)
        s.packing.jobs += 1
    trace.end_job, trace.job_classes = s.packing.jobs, s.packing.job_classes - trace.first_job_class


@kernel
def _sort_by_arrival(s: CaseGenerator) -> int:
    """Returns how many jobs there are."""
    jobs = 0
    for slot in range(JOBS):
        if job_at(s, slot)[JobChoice.PRESENT]:
            place, submit = jobs, job_at(s, slot)[JobChoice.SUBMIT]
            while place > 0 and job_at(s, s.order[place - 1])[JobChoice.SUBMIT] > submit:
                s.order[place], place = s.order[place - 1], place - 1
            s.order[place], jobs = slot, jobs + 1
    return jobs


@kernel
def _earlier_like_job(s: CaseGenerator, trace: TraceSpec, rank: int) -> int:
    """Returns the first task of an earlier job whose job classes this one shares, or NONE."""
    slot = s.order[rank]
    for earlier in range(rank):
        other, is_like = s.order[earlier], True
        for choice in (JobChoice.QUEUE, JobChoice.PRIORITY, JobChoice.GUEST, JobChoice.BOUNDED, JobChoice.LOOSE):
            is_like &= job_at(s, slot)[choice] == job_at(s, other)[choice]
        for task in range(TASKS_A_JOB):
            is_like = is_like and is_alike(task_at(s, slot, task), task_at(s, other, task))
        if is_like:
            return s.inputs.jobs[trace.first_job + earlier].first_task
    return NONE


@kernel
def _pack_tasks(s: CaseGenerator, slot: int, job: JobSpec, like_task: int) -> None:
    packing, loose = s.packing, job_at(s, slot)[JobChoice.LOOSE]
    tasks = 1 + task_at(s, slot, 1)[TaskChoice.PRESENT]
    job.first_task, job.end_task, job.replicas, job.minimum = packing.tasks, packing.tasks + tasks, 0, -loose
    for index in range(tasks):
        task, spec = task_at(s, slot, index), s.inputs.tasks[packing.tasks]
        spec.job, spec.replicas = packing.jobs, task[TaskChoice.MORE] + 1
        least = spec.replicas - task[TaskChoice.SLACK]
        spec.minimum = 0 if loose else least
        spec.own_minimum = least if tasks > 1 or packing.lone_task_shrinks else spec.replicas
        spec.job_class = (
            _new_job_class(s, task, job.queue, spec.minimum)
            if like_task == NONE
            else s.inputs.tasks[like_task + index].job_class
        )
        spec.shape = job.job_class = spec.job_class
        s.inputs.graces[packing.tasks] = job_at(s, slot)[JobChoice.GRACE] * s.rules.step // 2
        _link(s.inputs.link_spans[packing.tasks], packing.tasks, task[TaskChoice.APART])
        job.replicas, job.minimum = job.replicas + spec.replicas, job.minimum + least
        packing.tasks += 1


@kernel
def _link(span: LinkSpan, task: int, apart: int) -> None:
    """Each group has two links. The first group is that of the host port, and then each task has its own."""
    if apart != Apart.NOTHING:
        span.first = 0 if apart == Apart.HOST_PORT else 2 * (task + 1)
        span.end = span.first + 2


@kernel
def _new_job_class(s: CaseGenerator, task: Table[int], queue: int, minimum: int) -> int:
    """Adds a job class, and a shape with the same number."""
    number = s.packing.job_classes
    job_class, shape, request = s.inputs.job_classes[number], s.inputs.shapes[number], s.inputs.requests[number]
    job_class.shape, job_class.queue, job_class.minimum = number, queue, minimum
    shape.constraint = s.constraints[task[TaskChoice.ZONE_RULE] * 2 * ZONES + task[TaskChoice.SELECTOR]]
    shape.gpu_kind = task[TaskChoice.AMOUNTS + GPU]
    for slot in range(OTHER + 1):
        if task[TaskChoice.AMOUNTS + slot] > 0:
            resource = slot + task[TaskChoice.OTHER_KIND] * (slot == OTHER)
            request[resource] = task[TaskChoice.AMOUNTS + slot] * s.units[resource]
    request[GPU] += task[TaskChoice.QUARTERS] * DEVICE // 4
    if s.packing.pods_column != NONE:
        request[s.packing.pods_column] = ONE_POD
    s.packing.job_classes += 1
    return number
