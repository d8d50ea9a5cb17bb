"""Draws a case's nodes, queues, edits and jobs. Normalising afterwards corrects what a scheduler would refuse.

Each job's size is drawn near one of its queue's limits. Nothing here is aimed at a known bug.
"""

from lab.kernel.generator.choices import (
    AMOUNTS,
    EDITS,
    JOBS,
    NODES,
    OTHER,
    POD_COUNT,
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
    Taint,
    TaskChoice,
    ZoneRule,
)
from lab.kernel.generator.rng import below, below_if, has, near, one_in
from lab.kernel.generator.state import (
    CaseGenerator,
    LeafQueue,
    Limit,
    clear,
    copy,
    edit_at,
    is_leaf,
    job_at,
    node_at,
    queue_at,
    resource_quota_of,
    task_at,
)
from lab.kernel.inputs import CPU, GPU, MEMORY
from lab.kernel.jit import Table, kernel

AMPLE = 99
WITHOUT_NODES = 8  # stands for the cluster, and for a node
LAST_STEP = 6


@kernel
def draw_cluster(s: CaseGenerator) -> None:
    s.rng.focus = (GPU, GPU, GPU, GPU, CPU, CPU, MEMORY, OTHER if has(s, Feature.EXTENDED) else GPU)[below(s, 8)]
    _draw_nodes(s)
    queues = 2 + below(s, QUEUES - 1) if has(s, Feature.TREE) else 1 + below(s, 3)
    for slot in range(QUEUES):
        clear(queue_at(s, slot))
        if slot < queues:
            _draw_queue(s, slot)
    for slot in range(EDITS):
        clear(edit_at(s, slot))
        if has(s, Feature.QUEUE_CHANGES) and (slot == 0 or one_in(s, 3)):
            _draw_edit(s, edit_at(s, slot), below(s, queues))
    if s.rules.nests_quotas:
        _make_room_for_children(s)
    _draw_resource_quota(s, resource_quota_of(s))


@kernel
def _draw_nodes(s: CaseGenerator) -> None:
    nodes = 0 if has(s, Feature.NO_NODES) else (1, 1, 2, 2, 3)[below(s, 5)]
    for slot in range(NODES):
        node = node_at(s, slot)
        clear(node)
        if slot < nodes or (nodes > 0 and slot == SPARE and has(s, Feature.NODE_CHANGES) and one_in(s, 2)):
            if slot == 0 or has(s, Feature.UNLIKE_NODES):
                _draw_node(s, node, slot > 0)
            else:
                copy(node_at(s, 0), node)
            node[NodeChoice.ZONE] = below_if(s, Feature.SELECTORS, 3)
            node[NodeChoice.ADDED_AT] = 1 + below(s, LAST_STEP) if slot == SPARE else 0
            is_lost = has(s, Feature.NODE_CHANGES) and one_in(s, 3)
            node[NodeChoice.REMOVED_AFTER] = 1 + below(s, LAST_STEP) if is_lost else 0
            _draw_taint(s, node)


@kernel
def _draw_taint(s: CaseGenerator, node: Table[int]) -> None:
    node[NodeChoice.TAINT] = below_if(s, Feature.TAINTS, Taint.END)
    node[NodeChoice.TAINTED_AT] = below_if(s, Feature.TAINTS, LAST_STEP) * has(s, Feature.NODE_CHANGES)
    node[NodeChoice.TAINTED_FOR] = below_if(s, Feature.TAINTS, LAST_STEP) * has(s, Feature.NODE_CHANGES)


@kernel
def _draw_node(s: CaseGenerator, node: Table[int], may_lack_gpus: bool) -> None:
    has_gpus = (s.rng.focus == GPU and not may_lack_gpus) or not one_in(s, 3)
    node[NodeChoice.PRESENT] = 1
    node[NodeChoice.AMOUNTS + CPU] = (2, 4, 8, 16)[below(s, 4)]
    node[NodeChoice.AMOUNTS + GPU] = (1, 2, 3, 4, 4, 8)[below(s, 6)] * has_gpus
    node[NodeChoice.AMOUNTS + MEMORY] = (4, 8, 16, 64)[below(s, 2 if s.rng.focus == MEMORY else 4)]
    node[NodeChoice.AMOUNTS + OTHER] = below_if(s, Feature.EXTENDED, 5)
    node[NodeChoice.POD_LIMIT] = below_if(s, Feature.POD_LIMITS, 6)


@kernel
def total_of(s: CaseGenerator, resource: int) -> int:
    total = 0
    for slot in range(SPARE):
        total += node_at(s, slot)[NodeChoice.AMOUNTS + resource]
    return total if node_at(s, 0)[NodeChoice.PRESENT] else WITHOUT_NODES


@kernel
def _draw_queue(s: CaseGenerator, slot: int) -> None:
    queue = queue_at(s, slot)
    queue[QueueChoice.PRESENT] = 1
    if has(s, Feature.TREE) and slot > 0:
        queue[QueueChoice.PARENT] = 1 if one_in(s, 2) else below(s, slot + 1)
    queue[QueueChoice.WEIGHT] = below_if(s, Feature.WEIGHTS, 3)
    queue[QueueChoice.PRIORITY] = below_if(s, Feature.QUEUE_PRIORITIES, 2)
    queue[QueueChoice.UNRECLAIMABLE] = below_if(s, Feature.UNRECLAIMABLE, 3) == 1
    queue[QueueChoice.FLAVORS] = below_if(s, Feature.FLAVORS, 3)
    queue[QueueChoice.FUNGIBILITY] = below_if(s, Feature.FLAVORS, 4)
    queue[QueueChoice.STRICT_FIFO] = below_if(s, Feature.STRICT_FIFO, 2)
    queue[QueueChoice.WITHIN_QUEUE] = below_if(s, Feature.PREEMPTION, 3)
    queue[QueueChoice.WITHIN_COHORT] = min(below_if(s, Feature.PREEMPTION, 4), 2)
    queue[QueueChoice.WHILE_BORROWING] = below_if(s, Feature.PREEMPTION, 3) == 1
    flavors = 2 if queue[QueueChoice.FLAVORS] else 1
    for fr in range(flavors * AMOUNTS):
        resource = fr % AMOUNTS
        is_there = resource != OTHER or has(s, Feature.EXTENDED)
        if resource == s.rng.focus or (has(s, Feature.WIDE_QUOTAS) and is_there):
            _draw_quotas(s, queue, fr)
        elif s.rules.has_objects and is_there:
            queue[QueueChoice.DESERVED + fr] = AMPLE + 1


@kernel
def _draw_quotas(s: CaseGenerator, queue: Table[int], fr: int) -> None:
    total = total_of(s, fr % AMOUNTS)
    one, other = _draw_amount(s, total), _draw_amount(s, total)
    low, high = min(one, other), max(one, other)
    is_guaranteed = has(s, Feature.GUARANTEE) and one_in(s, 2)
    if has(s, Feature.CAPABILITY) and not one_in(s, 4):
        queue[QueueChoice.CAPABILITY + fr] = high + 1
    if (
        s.rules.has_objects
        or (has(s, Feature.DESERVED) and not one_in(s, 5))
        or (is_guaranteed and s.rules.nests_quotas)
    ):
        queue[QueueChoice.DESERVED + fr] = low + 1
    if is_guaranteed:
        queue[QueueChoice.GUARANTEE + fr] = (low if one_in(s, 2) else low // 2) + 1


@kernel
def _draw_amount(s: CaseGenerator, total: int) -> int:
    return 0 if one_in(s, 12) else near(s, total)


@kernel
def _draw_edit(s: CaseGenerator, edit: Table[int], slot: int) -> None:
    """Edits only what the case's features allow. Normalising drops an edit that changes nothing."""
    roll, choice, value = below(s, 8), QueueChoice.STOPPED + 0, below(s, 3)
    if roll == 1 and has(s, Feature.WEIGHTS):
        choice = QueueChoice.WEIGHT
    elif roll > 1:
        quota = below(s, 3)
        if not has(s, (Feature.CAPABILITY, Feature.GUARANTEE, Feature.DESERVED)[quota]):
            quota = 0 if has(s, Feature.CAPABILITY) else 1
        if has(s, (Feature.CAPABILITY, Feature.GUARANTEE, Feature.DESERVED)[quota]):
            choice = (QueueChoice.CAPABILITY, QueueChoice.GUARANTEE, QueueChoice.DESERVED)[quota] + s.rng.focus
            value = _draw_amount(s, total_of(s, s.rng.focus)) + 1
    edit[EditChoice.AFTER], edit[EditChoice.QUEUE] = 1 + below(s, 3), slot
    edit[EditChoice.CHOICE], edit[EditChoice.VALUE] = choice, value


@kernel
def _draw_resource_quota(s: CaseGenerator, quota: Table[int]) -> None:
    clear(quota)
    if has(s, Feature.RESOURCE_QUOTA):
        key = POD_COUNT if one_in(s, 3) else s.rng.focus
        total = s.rules.most_pods if key == POD_COUNT else total_of(s, key)
        quota[ResourceQuotaChoice.PRESENT], quota[ResourceQuotaChoice.KEY] = 1, key
        quota[ResourceQuotaChoice.HARD] = _draw_amount(s, total)
        quota[ResourceQuotaChoice.EDITED_AT] = below_if(s, Feature.QUEUE_CHANGES, LAST_STEP)
        quota[ResourceQuotaChoice.EDITED_HARD] = _draw_amount(s, total)


@kernel
def _make_room_for_children(s: CaseGenerator) -> None:
    """Raises each parent's quotas to the sum of its children's, or normalising would lower theirs, mostly to 0."""
    for slot in range(QUEUES - 2, -1, -1):
        parent = queue_at(s, slot)
        if is_leaf(s.queues, s.batch.row * QUEUES, slot):
            continue
        for resource in range(AMOUNTS):
            for quota in (QueueChoice.GUARANTEE, QueueChoice.DESERVED):
                total = 0
                for child in range(slot + 1, QUEUES):
                    if queue_at(s, child)[QueueChoice.PARENT] == slot + 1:
                        total += max(queue_at(s, child)[quota + resource] - 1, 0)
                parent[quota + resource] = max(parent[quota + resource], total + (total > 0))
            if parent[QueueChoice.CAPABILITY + resource] > 0:
                least = parent[QueueChoice.DESERVED + resource]
                parent[QueueChoice.CAPABILITY + resource] = max(parent[QueueChoice.CAPABILITY + resource], least)


@kernel
def summarise_cluster(s: CaseGenerator) -> None:
    """Fills in the summary of the normalised cluster, from which jobs are drawn."""
    summary, size = s.summary, s.summary.size
    size.leaves = size.limits = size.kinds = 0
    for slot in range(NODES):
        node = node_at(s, slot)
        if node[NodeChoice.PRESENT] or slot == 0:
            for resource in range(AMOUNTS):
                amount = node[NodeChoice.AMOUNTS + resource] if node[NodeChoice.PRESENT] else WITHOUT_NODES
                summary.kinds[size.kinds][resource] = amount
            summary.selectors[size.kinds] = node[NodeChoice.ZONE]
            size.kinds += 1
    for slot in range(QUEUES):
        if is_leaf(s.queues, s.batch.row * QUEUES, slot):
            leaf = summary.leaves[size.leaves]
            leaf.queue, leaf.first_limit = slot, size.limits
            _list_limits(s, queue_at(s, slot))
            leaf.end_limit, size.leaves = size.limits, size.leaves + 1


@kernel
def _list_limits(s: CaseGenerator, queue: Table[int]) -> None:
    focus = s.rng.focus
    _add_limit(s, focus, total_of(s, focus))
    _add_limit(s, CPU, total_of(s, CPU))
    for quota in (QueueChoice.CAPABILITY, QueueChoice.GUARANTEE, QueueChoice.DESERVED):
        if queue[quota + focus] > 0:
            _add_limit(s, focus, queue[quota + focus] - 1)


@kernel
def _add_limit(s: CaseGenerator, resource: int, amount: int) -> None:
    limit = s.summary.limits[s.summary.size.limits]
    limit.resource, limit.amount = resource, amount
    s.summary.size.limits += 1


TRIES = 4
FEW_PODS = 32  # more only where one node cannot hold a larger pod


@kernel
def choose_focus(s: CaseGenerator) -> None:
    """Picks the scarce resource on the user's cluster: one that has a limit, and preferably GPUs."""
    for _ in range(2):
        s.rng.focus = s.summary.limits[below(s, s.summary.size.limits)].resource
        if s.rng.focus == GPU:
            return


@kernel
def draw_jobs(s: CaseGenerator) -> None:
    """If there are many queues, the jobs go to only a few of them, so that they compete."""
    jobs, leaves = 2 + below(s, JOBS - 1 if one_in(s, 4) else 4), s.summary.size.leaves
    first, stride = below(s, leaves), 1 + below(s, leaves) if leaves > TRIES and one_in(s, 2) else 1
    for slot in range(JOBS):
        job = job_at(s, slot)
        if slot >= jobs and not job[JobChoice.PRESENT]:
            continue
        clear(job)
        for task in range(TASKS_A_JOB):
            clear(task_at(s, slot, task))
        if slot >= jobs:
            continue
        if slot > 0 and one_in(s, 4):
            _repeat(s, slot, below(s, slot))
        else:
            _draw_job(s, slot, s.summary.leaves[(first + stride * below(s, min(leaves, TRIES))) % leaves])
        _draw_times(s, job)


@kernel
def _repeat(s: CaseGenerator, slot: int, earlier: int) -> None:
    copy(job_at(s, earlier), job_at(s, slot))
    for task in range(TASKS_A_JOB):
        copy(task_at(s, earlier, task), task_at(s, slot, task))


@kernel
def _draw_times(s: CaseGenerator, job: Table[int]) -> None:
    job[JobChoice.SUBMIT] = below_if(s, Feature.LATE_JOBS, 6)
    job[JobChoice.DURATION] = below_if(s, Feature.DURATIONS, 8)
    job[JobChoice.ESTIMATE] = below_if(s, Feature.ESTIMATES, 8)
    job[JobChoice.CANCELLED_AFTER] = max(below_if(s, Feature.CANCELS, 12) - 7, 0)
    job[JobChoice.GRACE] = below_if(s, Feature.GRACES, 5)


@kernel
def _draw_job(s: CaseGenerator, slot: int, leaf: LeafQueue) -> None:
    job = job_at(s, slot)
    job[JobChoice.PRESENT], job[JobChoice.QUEUE] = 1, leaf.queue
    job[JobChoice.PRIORITY] = below_if(s, Feature.PRIORITIES, 3)
    job[JobChoice.GUEST] = below_if(s, Feature.NAMESPACES, 6) == 1
    job[JobChoice.BOUNDED] = below_if(s, Feature.RESOURCE_QUOTA, 2)
    job[JobChoice.PINNED] = below_if(s, Feature.PINNED, 3) == 1
    resource = CPU if has(s, Feature.CPU_ONLY) and one_in(s, 3) else s.rng.focus
    tasks = 1 + below_if(s, Feature.TASKS, TASKS_A_JOB)
    for task in range(tasks):
        _draw_task(s, task_at(s, slot, task), _choose_limit(s, leaf, resource), tasks)
    job[JobChoice.LOOSE] = below_if(s, Feature.LOOSE_GANGS, 3) if tasks > 1 else 0


@kernel
def _choose_limit(s: CaseGenerator, leaf: LeafQueue, resource: int) -> Limit:
    """Picks one of the queue's limits, in this resource if it has any."""
    limits = leaf.end_limit - leaf.first_limit
    first = below(s, limits)
    for offset in range(limits):
        limit = s.summary.limits[leaf.first_limit + (first + offset) % limits]
        if limit.resource == resource:
            return limit
    return s.summary.limits[leaf.first_limit + first]


@kernel
def _draw_task(s: CaseGenerator, task: Table[int], limit: Limit, tasks: int) -> None:
    kind, resource = below(s, s.summary.size.kinds), limit.resource
    for _ in range(TRIES):
        kind = kind if s.summary.kinds[kind][resource] > 0 else below(s, s.summary.size.kinds)
    node, total = max(s.summary.kinds[kind][resource], 1), near(s, limit.amount // tasks)
    size, pods = min(total, node), 1
    if has(s, Feature.GANGS) or has(s, Feature.ELASTIC):
        size = max((1, 1, 2, node // 2, node // 2 + 1, node)[below(s, 6)], total // FEW_PODS, 1)
        size = min(size, node, total)
        pods = min((total + size - 1) // size, s.rules.most_pods)
    task[TaskChoice.PRESENT], task[TaskChoice.MORE] = 1, pods - 1
    task[TaskChoice.SLACK] = below_if(s, Feature.ELASTIC, pods) if has(s, Feature.GANGS) else pods - 1
    task[TaskChoice.SELECTOR] = s.summary.selectors[kind] * (below_if(s, Feature.SELECTORS, 3) == 1)
    task[TaskChoice.AMOUNTS + CPU] = below_if(s, Feature.SIDE_REQUESTS, 3)
    task[TaskChoice.AMOUNTS + MEMORY] = below_if(s, Feature.SIDE_REQUESTS, 3)
    if not s.rules.has_cluster:
        task[TaskChoice.AMOUNTS + OTHER] = below_if(s, Feature.EXTENDED, 4) == 1
        task[TaskChoice.SELECTOR] += ZONES * below_if(s, Feature.TAINTS, 2)
        task[TaskChoice.ZONE_RULE] = below_if(s, Feature.NODE_AFFINITY, ZoneRule.END)
        task[TaskChoice.APART] = below_if(s, Feature.APART, Apart.END) * below_if(s, Feature.APART, 2)
    task[TaskChoice.AMOUNTS + min(resource, OTHER)] = size
    task[TaskChoice.OTHER_KIND] = max(resource - OTHER, 0)
    if resource == GPU and size == 1:
        task[TaskChoice.QUARTERS] = below_if(s, Feature.SHARING, 4)
    if below_if(s, Feature.BEST_EFFORT, 5) == 1:
        task[TaskChoice.QUARTERS] = 0
        for each in range(AMOUNTS):
            task[TaskChoice.AMOUNTS + each] = 0
