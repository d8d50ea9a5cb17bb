"""Makes any genes a sketch that the schedulers' own validation accepts, with 0 in each gene that has no meaning."""

from lab.kernel.generator.genes import (
    AMOUNTS,
    EDITS,
    FLAVOR_RESOURCES,
    JOBS,
    NODES,
    OTHER,
    QUEUES,
    SPARE,
    TASKS_A_JOB,
    EditGene,
    Feature,
    JobGene,
    NodeGene,
    QueueGene,
    TaskGene,
)
from lab.kernel.generator.rows import clear, copy, edit_at, is_alike, is_leaf, job_at, node_at, queue_at, task_at
from lab.kernel.generator.state import Sketcher
from lab.kernel.inputs import GPU
from lab.kernel.jit import Grid, Table, kernel
from lab.kernel.quotas import Stop


@kernel
def mend_cluster(s: Sketcher) -> None:
    _mend_nodes(s)
    _mend_queues(s, s.queues, s.task.row * QUEUES)
    _mend_edits(s)


@kernel
def _mend_nodes(s: Sketcher) -> None:
    others = 0
    for slot in range(NODES):
        node = node_at(s, slot)
        if not node[NodeGene.PRESENT]:
            clear(node)
        if slot != SPARE or others == 0:
            node[NodeGene.ADDED_AT] = 0
        others += node[NodeGene.PRESENT]
    if others == 0 and s.rules.features >> Feature.NO_NODES & 1 == 0:
        node_at(s, 0)[NodeGene.PRESENT] = 1


@kernel
def _mend_queues(s: Sketcher, queues: Grid[int], first: int) -> None:
    """Parents come before their children."""
    present = 0
    for slot in range(QUEUES):
        queue = queues[first + slot]
        if not queue[QueueGene.PRESENT]:
            clear(queue)
        parent = queue[QueueGene.PARENT] - 1
        if parent >= slot or (parent >= 0 and not queues[first + parent][QueueGene.PRESENT]):
            queue[QueueGene.PARENT] = 0
        present += queue[QueueGene.PRESENT]
    queues[first][QueueGene.PRESENT] |= present == 0
    for slot in range(QUEUES):
        queue = queues[first + slot]
        if queue[QueueGene.PRESENT]:
            if s.rules.has_objects:
                _mend_object(queue, is_leaf(queues, first, slot))
            else:
                queue[QueueGene.STOPPED] = min(queue[QueueGene.STOPPED], Stop.HOLD)
            for fr in range(FLAVOR_RESOURCES if queue[QueueGene.FLAVORS] else AMOUNTS):
                if s.rules.nests_quotas and queue[QueueGene.PARENT] and not s.rules.has_objects:
                    _nest(queues, first, slot, fr)
                if s.rules.nests_quotas and fr != GPU and fr != OTHER and queue[QueueGene.CAPABILITY + fr] == 1:
                    queue[QueueGene.CAPABILITY + fr] = 0  # to Volcano, 0 CPUs or no memory is no limit
                _order_quotas(queue, fr, s.rules.nests_quotas)


@kernel
def _order_quotas(queue: Table[int], fr: int, needs_deserved: bool) -> None:
    capability, deserved = queue[QueueGene.CAPABILITY + fr], queue[QueueGene.DESERVED + fr]
    if capability > 0:
        deserved = queue[QueueGene.DESERVED + fr] = min(deserved, capability)
    most = deserved if deserved > 0 or needs_deserved else capability
    if most > 0 or needs_deserved:
        queue[QueueGene.GUARANTEE + fr] = min(queue[QueueGene.GUARANTEE + fr], most)


@kernel
def _nest(queues: Grid[int], first: int, slot: int, fr: int) -> None:
    """No capability is above an ancestor's, and children are guaranteed and deserve no more than their parent."""
    queue = queues[first + slot]
    above = queue[QueueGene.PARENT]
    while above > 0:
        ancestor = queues[first + above - 1]
        if ancestor[QueueGene.CAPABILITY + fr] > 0:
            queue[QueueGene.CAPABILITY + fr] = min(
                queue[QueueGene.CAPABILITY + fr], ancestor[QueueGene.CAPABILITY + fr]
            )
        above = ancestor[QueueGene.PARENT]
    for quota in (QueueGene.GUARANTEE + fr, QueueGene.DESERVED + fr):
        left = max(queues[first + queue[QueueGene.PARENT] - 1][quota] - 1, 0)
        for sibling in range(slot):
            if queues[first + sibling][QueueGene.PARENT] == queue[QueueGene.PARENT]:
                left -= max(queues[first + sibling][quota] - 1, 0)
        queue[quota] = min(queue[quota], left + 1)


@kernel
def _mend_object(queue: Table[int], is_queue: bool) -> None:
    """Each flavor has the same resources, and only a member of a cohort has limits."""
    covered = 0
    for fr in range(FLAVOR_RESOURCES):
        is_covered = queue[QueueGene.DESERVED + fr % AMOUNTS] > 0 and (fr < AMOUNTS or queue[QueueGene.FLAVORS] > 0)
        queue[QueueGene.DESERVED + fr] = max(queue[QueueGene.DESERVED + fr], 1) if is_covered else 0
        covered += is_covered
        if not (is_covered and queue[QueueGene.PARENT]):
            queue[QueueGene.CAPABILITY + fr] = queue[QueueGene.GUARANTEE + fr] = 0
    queue[QueueGene.FLAVORS] *= covered > 0
    queue[QueueGene.WHILE_BORROWING] *= queue[QueueGene.WITHIN_COHORT] > 0
    if not is_queue:
        queue[QueueGene.STOPPED] = 0
        for gene in range(QueueGene.STRICT_FIFO, QueueGene.FUNGIBILITY + 1):
            queue[gene] = 0


@kernel
def _mend_edits(s: Sketcher) -> None:
    """Drops those that change nothing, or leave a queue that would need mending."""
    is_begun = False
    for slot in range(EDITS):
        edit = edit_at(s, slot)
        if edit[EditGene.AFTER] > 0 and not is_begun:
            is_begun = True
            for queue in range(QUEUES):
                copy(queue_at(s, queue), s.edited[queue])
        if edit[EditGene.AFTER] == 0 or not _try_edit(s, edit):
            clear(edit)


@kernel
def _try_edit(s: Sketcher, edit: Table[int]) -> bool:
    queue, gene = s.edited[edit[EditGene.QUEUE]], edit[EditGene.GENE]
    before, queue[gene] = queue[gene], edit[EditGene.VALUE]
    for slot in range(QUEUES):
        copy(s.edited[slot], s.edited[QUEUES + slot])
    _mend_queues(s, s.edited, QUEUES)
    is_sound = before != queue[gene] and (
        gene == QueueGene.WEIGHT or gene == QueueGene.STOPPED or gene >= QueueGene.CAPABILITY
    )
    if s.rules.has_objects and gene >= QueueGene.DESERVED:
        is_sound &= before > 0 and queue[gene] > 0
    for slot in range(QUEUES):
        is_sound &= is_alike(s.edited[slot], s.edited[QUEUES + slot])
    if not is_sound:
        queue[gene] = before
    return is_sound


@kernel
def mend_jobs(s: Sketcher) -> None:
    present = 0
    for slot in range(JOBS):
        present += job_at(s, slot)[JobGene.PRESENT]
    job_at(s, 0)[JobGene.PRESENT] |= present == 0
    for slot in range(JOBS):
        job = job_at(s, slot)
        if job[JobGene.PRESENT]:
            _mend_job(s, slot)
        elif not s.task.draws:
            clear(job)
            for task in range(TASKS_A_JOB):
                clear(task_at(s, slot, task))


@kernel
def _mend_job(s: Sketcher, slot: int) -> None:
    job, first, last = job_at(s, slot), task_at(s, slot, 0), task_at(s, slot, 1)
    while not s.rules.has_cluster and not is_leaf(s.queues, s.task.row * QUEUES, job[JobGene.QUEUE]):
        job[JobGene.QUEUE] = (job[JobGene.QUEUE] + 1) % QUEUES
    if not first[TaskGene.PRESENT]:
        copy(last, first)
        first[TaskGene.PRESENT], last[TaskGene.PRESENT] = 1, 0
    if not last[TaskGene.PRESENT]:
        clear(last)
    elif s.rules.trainers_only:
        first[TaskGene.SLACK] = 0
    least = 0
    for task in (first, last):
        task[TaskGene.SLACK] = min(task[TaskGene.SLACK], task[TaskGene.MORE])
        task[TaskGene.AMOUNTS + GPU] *= task[TaskGene.QUARTERS] == 0
        task[TaskGene.AMOUNTS + OTHER] *= (
            len(s.units) > OTHER and task[TaskGene.OTHER_KIND] + OTHER != s.packing.pods_column
        )
        task[TaskGene.OTHER_KIND] *= task[TaskGene.AMOUNTS + OTHER] > 0
        least += task[TaskGene.PRESENT] + task[TaskGene.MORE] - task[TaskGene.SLACK]
    job[JobGene.LOOSE] = min(job[JobGene.LOOSE], least - 1) * last[TaskGene.PRESENT]
