"""Turns any choices into a case that the schedulers accept, with 0 for each choice that has no effect."""

from lab.kernel.generator.choices import (
    AMOUNTS,
    EDITS,
    FLAVOR_RESOURCES,
    JOBS,
    NODES,
    OTHER,
    QUEUES,
    SPARE,
    TASKS_A_JOB,
    ZONES,
    Apart,
    EditChoice,
    Feature,
    JobChoice,
    NodeChoice,
    QueueChoice,
    ResourceQuotaChoice,
    TaskChoice,
)
from lab.kernel.generator.state import (
    CaseGenerator,
    clear,
    copy,
    edit_at,
    is_alike,
    is_leaf,
    job_at,
    node_at,
    queue_at,
    resource_quota_of,
    task_at,
)
from lab.kernel.inputs import GPU
from lab.kernel.jit import Grid, Table, kernel
from lab.kernel.quotas import Stop


@kernel
def normalise_cluster(s: CaseGenerator) -> None:
    _normalise_nodes(s)
    _normalise_queues(s, s.queues, s.batch.row * QUEUES)
    _normalise_edits(s)
    _normalise_resource_quota(resource_quota_of(s))


@kernel
def _normalise_resource_quota(quota: Table[int]) -> None:
    if not quota[ResourceQuotaChoice.PRESENT]:
        clear(quota)
    quota[ResourceQuotaChoice.EDITED_AT] *= quota[ResourceQuotaChoice.EDITED_HARD] != quota[ResourceQuotaChoice.HARD]
    quota[ResourceQuotaChoice.EDITED_HARD] *= quota[ResourceQuotaChoice.EDITED_AT] > 0


@kernel
def _normalise_nodes(s: CaseGenerator) -> None:
    others = 0
    for slot in range(NODES):
        node = node_at(s, slot)
        if not node[NodeChoice.PRESENT]:
            clear(node)
        if slot != SPARE or others == 0:
            node[NodeChoice.ADDED_AT] = 0
        if node[NodeChoice.ADDED_AT] or node[NodeChoice.REMOVED_AFTER] or not node[NodeChoice.TAINT]:
            node[NodeChoice.TAINTED_AT] = node[NodeChoice.TAINTED_FOR] = 0
        others += node[NodeChoice.PRESENT]
    if others == 0 and s.rules.features >> Feature.NO_NODES & 1 == 0:
        node_at(s, 0)[NodeChoice.PRESENT] = 1


@kernel
def _normalise_queues(s: CaseGenerator, queues: Grid[int], first: int) -> None:
    """A parent must come before its children."""
    present = 0
    for slot in range(QUEUES):
        queue = queues[first + slot]
        if not queue[QueueChoice.PRESENT]:
            clear(queue)
        parent = queue[QueueChoice.PARENT] - 1
        if parent >= slot or (parent >= 0 and not queues[first + parent][QueueChoice.PRESENT]):
            queue[QueueChoice.PARENT] = 0
        present += queue[QueueChoice.PRESENT]
    queues[first][QueueChoice.PRESENT] |= present == 0
    for slot in range(QUEUES):
        queue = queues[first + slot]
        if queue[QueueChoice.PRESENT]:
            if s.rules.has_objects:
                _normalise_object(queue, is_leaf(queues, first, slot))
            else:
                queue[QueueChoice.STOPPED] = min(queue[QueueChoice.STOPPED], Stop.HOLD)
            quotas = FLAVOR_RESOURCES if queue[QueueChoice.FLAVORS] else AMOUNTS
            for fr in range(quotas):
                if s.rules.nests_quotas and queue[QueueChoice.PARENT] and not s.rules.has_objects:
                    _nest(queues, first, slot, fr)
                if s.rules.nests_quotas and fr != GPU and fr != OTHER and queue[QueueChoice.CAPABILITY + fr] == 1:
                    queue[QueueChoice.CAPABILITY + fr] = 0  # to Volcano, 0 CPUs or no memory is no limit
                _order_quotas(queue, fr, s.rules.nests_quotas)


@kernel
def _order_quotas(queue: Table[int], fr: int, needs_deserved: bool) -> None:
    capability, deserved = queue[QueueChoice.CAPABILITY + fr], queue[QueueChoice.DESERVED + fr]
    if capability > 0:
        deserved = queue[QueueChoice.DESERVED + fr] = min(deserved, capability)
    most = deserved if deserved > 0 or needs_deserved else capability
    if most > 0 or needs_deserved:
        queue[QueueChoice.GUARANTEE + fr] = min(queue[QueueChoice.GUARANTEE + fr], most)


@kernel
def _nest(queues: Grid[int], first: int, slot: int, fr: int) -> None:
    """Lowers a queue's capability to its ancestors', and its guarantee and `deserved` to what its parent has left."""
    queue = queues[first + slot]
    above = queue[QueueChoice.PARENT]
    while above > 0:
        ancestor = queues[first + above - 1]
        if ancestor[QueueChoice.CAPABILITY + fr] > 0:
            queue[QueueChoice.CAPABILITY + fr] = min(
                queue[QueueChoice.CAPABILITY + fr], ancestor[QueueChoice.CAPABILITY + fr]
            )
        above = ancestor[QueueChoice.PARENT]
    for quota in (QueueChoice.GUARANTEE + fr, QueueChoice.DESERVED + fr):
        left = max(queues[first + queue[QueueChoice.PARENT] - 1][quota] - 1, 0)
        for sibling in range(slot):
            if queues[first + sibling][QueueChoice.PARENT] == queue[QueueChoice.PARENT]:
                left -= max(queues[first + sibling][quota] - 1, 0)
        queue[quota] = min(queue[quota], left + 1)


@kernel
def _normalise_object(queue: Table[int], is_queue: bool) -> None:
    """Every flavor must cover the same resources, and only a member of a cohort may have limits."""
    covered = 0
    for fr in range(FLAVOR_RESOURCES):
        is_covered = queue[QueueChoice.DESERVED + fr % AMOUNTS] > 0 and (fr < AMOUNTS or queue[QueueChoice.FLAVORS] > 0)
        queue[QueueChoice.DESERVED + fr] = max(queue[QueueChoice.DESERVED + fr], 1) if is_covered else 0
        covered += is_covered
        if not (is_covered and queue[QueueChoice.PARENT]):
            queue[QueueChoice.CAPABILITY + fr] = queue[QueueChoice.GUARANTEE + fr] = 0
    queue[QueueChoice.FLAVORS] *= covered > 0
    queue[QueueChoice.WHILE_BORROWING] *= queue[QueueChoice.WITHIN_COHORT] > 0
    if not is_queue:
        queue[QueueChoice.STOPPED] = 0
        for choice in range(QueueChoice.STRICT_FIFO, QueueChoice.FUNGIBILITY + 1):
            queue[choice] = 0


@kernel
def _normalise_edits(s: CaseGenerator) -> None:
    """Drops the edits that change nothing, or that would leave a queue invalid."""
    is_begun = False
    for slot in range(EDITS):
        edit = edit_at(s, slot)
        if edit[EditChoice.AFTER] > 0 and not is_begun:
            is_begun = True
            for queue in range(QUEUES):
                copy(queue_at(s, queue), s.edited[queue])
        if edit[EditChoice.AFTER] == 0 or not _try_edit(s, edit):
            clear(edit)


@kernel
def _try_edit(s: CaseGenerator, edit: Table[int]) -> bool:
    queue, choice = s.edited[edit[EditChoice.QUEUE]], edit[EditChoice.CHOICE]
    before, queue[choice] = queue[choice], edit[EditChoice.VALUE]
    for slot in range(QUEUES):
        copy(s.edited[slot], s.edited[QUEUES + slot])
    _normalise_queues(s, s.edited, QUEUES)
    is_sound = before != queue[choice] and (
        choice == QueueChoice.WEIGHT or choice == QueueChoice.STOPPED or choice >= QueueChoice.CAPABILITY
    )
    if s.rules.has_objects and choice >= QueueChoice.DESERVED:
        is_sound &= before > 0 and queue[choice] > 0
    for slot in range(QUEUES):
        is_sound &= is_alike(s.edited[slot], s.edited[QUEUES + slot])
    if not is_sound:
        queue[choice] = before
    return is_sound


@kernel
def normalise_jobs(s: CaseGenerator) -> None:
    present = 0
    for slot in range(JOBS):
        present += job_at(s, slot)[JobChoice.PRESENT]
    job_at(s, 0)[JobChoice.PRESENT] |= present == 0
    for slot in range(JOBS):
        job = job_at(s, slot)
        if job[JobChoice.PRESENT]:
            _normalise_job(s, slot)
        elif not s.batch.draws:
            clear(job)
            for task in range(TASKS_A_JOB):
                clear(task_at(s, slot, task))


@kernel
def _normalise_job(s: CaseGenerator, slot: int) -> None:
    job, first, last = job_at(s, slot), task_at(s, slot, 0), task_at(s, slot, 1)
    while not s.rules.has_cluster and not is_leaf(s.queues, s.batch.row * QUEUES, job[JobChoice.QUEUE]):
        job[JobChoice.QUEUE] = (job[JobChoice.QUEUE] + 1) % QUEUES
    job[JobChoice.GUEST] *= s.rules.has_objects and not s.rules.has_cluster
    job[JobChoice.BOUNDED] *= resource_quota_of(s)[ResourceQuotaChoice.PRESENT] > 0 and not job[JobChoice.GUEST]
    if not first[TaskChoice.PRESENT]:
        copy(last, first)
        first[TaskChoice.PRESENT], last[TaskChoice.PRESENT] = 1, 0
    if not last[TaskChoice.PRESENT]:
        clear(last)
    elif s.rules.one_elastic_task:
        first[TaskChoice.SLACK] = 0
    least = 0
    for task in (first, last):
        task[TaskChoice.SLACK] = min(task[TaskChoice.SLACK], task[TaskChoice.MORE])
        task[TaskChoice.AMOUNTS + GPU] *= task[TaskChoice.QUARTERS] == 0
        task[TaskChoice.AMOUNTS + OTHER] *= (
            len(s.units) > OTHER and task[TaskChoice.OTHER_KIND] + OTHER != s.packing.pods_column
        )
        task[TaskChoice.APART] = 0 if s.rules.has_cluster else min(task[TaskChoice.APART], Apart.END - 1)
        task[TaskChoice.ZONE_RULE] *= task[TaskChoice.SELECTOR] % ZONES > 0 and not s.rules.has_cluster
        task[TaskChoice.OTHER_KIND] *= task[TaskChoice.AMOUNTS + OTHER] > 0
        least += task[TaskChoice.PRESENT] + task[TaskChoice.MORE] - task[TaskChoice.SLACK]
    job[JobChoice.LOOSE] = min(job[JobChoice.LOOSE], least - 1) * last[TaskChoice.PRESENT]
