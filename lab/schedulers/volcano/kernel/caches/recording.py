"""Writes down what a turn of preempt or reclaim does and depends on, so that `failed_turns.py` can repeat it.

A turn that depends on anything else is not remembered.
"""

from lab.kernel.engine.node_index import WORD
from lab.kernel.jit import NONE, Table, kernel
from lab.schedulers.volcano.kernel.caches import borrowers, victim_index
from lab.schedulers.volcano.kernel.conf import Is
from lab.schedulers.volcano.kernel.eviction_rules import queue_allows
from lab.schedulers.volcano.kernel.eviction_state import Scope, Try, Turn
from lab.schedulers.volcano.kernel.session.jobs import end_pod, is_at_rest
from lab.schedulers.volcano.kernel.session.node_log import is_logged
from lab.schedulers.volcano.kernel.session.nodes import size_of
from lab.schedulers.volcano.kernel.state import Job, Pod, Status, Volcano

SCOPES = len(Scope)
MOST_IN_ORDER = 3  # it takes more candidates than this for a tree's queue order to misplace two of one queue


@kernel
def turn_of(s: Volcano, job: Job, scope: int) -> Turn:
    return s.evictions.failed_turns.turns[job.first_pod * SCOPES + scope]


@kernel
def try_of(s: Volcano, pod: int, scope: int) -> Try:
    return s.evictions.failed_turns.tries[pod * SCOPES + scope]


@kernel
def row_of_role(job: Job, role: int, scope: int) -> int:
    return (job.first_pod + role - job.first_role) * SCOPES + scope


@kernel
def begin_unrecorded(s: Volcano, scope: int) -> None:
    """Readies the caches for a turn's searches."""
    s.evictions.shortlist.role = NONE
    if is_logged(s):
        victim_index.refresh(s, scope)


@kernel
def begin(s: Volcano, job: Job, scope: int, first_pod: int) -> None:
    begin_unrecorded(s, scope)
    cache = s.evictions.failed_turns
    if not (cache.recording.is_on and is_at_rest(job) and 0 < end_pod(job) * SCOPES <= len(cache.turns)):
        return
    resume(s, job, scope)
    job.failed_turns &= ~(1 << scope)
    turn = turn_of(s, job, scope)
    turn.first_pod, turn.end_pod, turn.used_nodes = first_pod, first_pod, 0
    turn.has_searched = turn.nominates = False
    for role in range(job.first_role, job.end_role):
        first = cache.tries[row_of_role(job, role, scope)]
        first.was_allowed = first.was_refused = False


@kernel
def resume(s: Volcano, job: Job, scope: int) -> None:
    cache = s.evictions.failed_turns
    cache.recording.job, cache.recording.scope = job.row, scope
    for resource in range(len(s.units)):
        cache.allocated[resource] = s.accounts.allocated[job.queue][resource]


@kernel
def abandon(s: Volcano) -> None:
    s.evictions.failed_turns.recording.job = NONE


@kernel
def end(s: Volcano, has_failed: bool) -> None:
    """Remembers a turn that has failed. Call this before its statement is discarded."""
    recording = s.evictions.failed_turns.recording
    if recording.job == NONE or not has_failed:
        recording.job = NONE
        return
    job, recording.job = s.jobs[recording.job], NONE
    job.failed_turns |= 1 << recording.scope
    turn = turn_of(s, job, recording.scope)
    turn.epoch = s.evictions.borrowers.head.epoch
    note_seen(s, turn)
    for index in range(s.cycle.operations):
        operation = s.operations[index]
        pod = s.pods[operation.pod]
        if pod.status == Status.PIPELINED:
            tried = try_of(s, pod.row, recording.scope)
            tried.node, tried.nominates = pod.node, operation.nominates and not s.switches.discard_forgets
            turn.used_nodes |= node_bit(pod.node)
            turn.nominates |= tried.nominates


@kernel
def node_bit(node: int) -> int:
    return 1 << node % WORD


@kernel
def note_seen(s: Volcano, turn: Turn) -> None:
    turn.seen, turn.saw_pipelined = s.evictions.node_log.head.changes, s.evictions.node_log.head.with_pipelined > 0


@kernel
def note_try(s: Volcano, pod: Pod, is_examined: bool) -> None:
    recording = s.evictions.failed_turns.recording
    if recording.job != NONE:
        turn, tried = turn_of(s, s.jobs[pod.job], recording.scope), try_of(s, pod.row, recording.scope)
        turn.end_pod, tried.node, tried.is_examined = pod.row + 1, NONE, is_examined
        turn.has_searched |= is_examined


@kernel
def ask_queue(s: Volcano, pod: Pod, scope: int) -> bool:
    """As `queue_allows`."""
    allows = queue_allows(s, s.jobs[pod.job].queue, pod.shape, scope)
    note_answer(s, pod.role, allows)
    return allows


@kernel
def note_answer(s: Volcano, role: int, allows: bool) -> None:
    """A queue that allows the most that it has allowed, and refuses the least, gives all these answers again."""
    cache = s.evictions.failed_turns
    if cache.recording.job == NONE:
        return
    job = s.jobs[cache.recording.job]
    row = row_of_role(job, role, cache.recording.scope)
    answers, bound = cache.tries[row], cache.most_allowed[row] if allows else cache.least_refused[row]
    is_first = not (answers.was_allowed if allows else answers.was_refused)
    answers.was_allowed, answers.was_refused = answers.was_allowed or allows, answers.was_refused or not allows
    for resource in range(len(bound)):
        moved = s.accounts.allocated[job.queue][resource] - cache.allocated[resource]
        if is_first or (moved > bound[resource]) == allows:
            bound[resource] = moved


@kernel
def suppose(s: Volcano, queue: int, amounts: Table[int], sign: int) -> None:
    """Moves what the queue has allocated, to ask it a question. Move it back before anything else."""
    while queue != NONE:
        allocated = s.accounts.allocated[queue]
        for resource in range(len(amounts)):
            allocated[resource] += sign * amounts[resource]
        queue = s.queues[queue].parent


@kernel
def note_offers(s: Volcano, plugin: int, wanted: Table[int]) -> None:
    """The plugin has just offered victims."""
    recording = s.evictions.failed_turns.recording
    if recording.job == NONE or recording.scope != Scope.OTHER_QUEUES:
        return
    if (s.conf.listed.tree and s.cycle.candidates > MOST_IN_ORDER) or (
        plugin == s.evictions.borrowers.head.plugin and not borrowers.watch_offers(s, wanted)
    ):
        abandon(s)


@kernel
def note_attempt(s: Volcano, pod: Pod, node: int, first_operation: int) -> None:
    """The pod has been tried on the node, which may have added operations to the statement."""
    recording, operations = s.evictions.failed_turns.recording, s.cycle.operations - first_operation
    if recording.job == NONE or operations == 0:
        return
    if pod.status != Status.PIPELINED:  # so its evictions stand, on a node that the turn does not list
        abandon(s)
    elif recording.scope == Scope.OTHER_QUEUES:
        if _has_victims_in_two_queues(s, first_operation) and not _needs_every_victim(s, pod, first_operation):
            abandon(s)  # the queues' shares have chosen among them
    elif s.switches.nomination == Is.BIND:
        slots = s.pod_limit[0]
        if (s.nodes[node].pods + operations) * s.sim.requests[pod.shape][slots] > size_of(s, node)[slots]:
            abandon(s)  # the turn may change whether a pod that is nominated to the node may try


@kernel
def _has_victims_in_two_queues(s: Volcano, first_operation: int) -> bool:
    evicted = s.cycle.operations - 1 - first_operation
    if evicted == 0:
        return False
    queue = _queue_of(s, s.operations[first_operation].pod)
    for index in range(first_operation + 1, first_operation + evicted):
        if _queue_of(s, s.operations[index].pod) != queue:
            return True
    for index in range(s.cycle.candidates):
        if _queue_of(s, s.candidates[index].pod) != queue:
            return True
    return False


@kernel
def _queue_of(s: Volcano, pod: int) -> int:
    return s.jobs[s.pods[pod].job].queue


@kernel
def _needs_every_victim(s: Volcano, pod: Pod, first_operation: int) -> bool:
    """Whether all the victims were evicted, and would have been in any order."""
    idle, gain, wanted = s.sim.cluster.free[pod.node], s.future_gain[pod.node], s.sim.requests[pod.shape]
    for index in range(first_operation, s.cycle.operations - 1):
        freed, is_needed = s.sim.requests[s.pods[s.operations[index].pod].shape], False
        for resource in range(len(freed)):
            is_needed |= wanted[resource] > 0 and freed[resource] - idle[resource] - gain[resource] >= s.slack[resource]
        if not is_needed:
            return False
    return s.cycle.candidates == 0
