"""Lets preempt and reclaim repeat a failed turn without taking it. Its record is `FailedTurns`.

A waiting job fails in the same way cycle after cycle. Even so its turn leaves traces: pods are examined, and a gang
that falls short is nominated to the nodes that it got. `recording.py` writes those down. They hold while
- no pod of the job has changed, and the same pods may try;
- its queue gives the same answers;
- no node that it pipelined on has changed, and the victim index rules out every other node that has;
- in reclaim, the borrowers offer the same victims.
"""

from lab.kernel.jit import NEVER, NONE, Table, kernel
from lab.schedulers.volcano.kernel import tiers
from lab.schedulers.volcano.kernel.caches import recording, shortlist, victim_index
from lab.schedulers.volcano.kernel.caches.recording import node_bit, row_of_role, try_of, turn_of
from lab.schedulers.volcano.kernel.eviction_rules import may_try, queue_allows
from lab.schedulers.volcano.kernel.eviction_state import Scope, Turn
from lab.schedulers.volcano.kernel.framework.job_lists import mark_dirty
from lab.schedulers.volcano.kernel.session.jobs import is_at_rest, is_tracked
from lab.schedulers.volcano.kernel.state import Job, Status, Volcano


@kernel
def is_remembered(job: Job, scope: int) -> bool:
    """Whether the job is as it was when it last failed."""
    return job.failed_turns >> scope & 1 == 1 and is_at_rest(job)


@kernel
def can_repeat(s: Volcano, job: Job, scope: int, first_pod: int) -> bool:
    """Whether `repeat` does all that the job's turn would, and so for the rest of its job class."""
    if is_tracked(s, job) or not holds(s, job, scope, first_pod):
        return False
    turn = turn_of(s, job, scope)
    if turn.used_nodes != 0 and ((turn.nominates and job.is_in_job_class) or _leaves_more(s, job)):
        return False
    return scope != Scope.QUEUE or job.nominated == 0 or _tries_same_pods(s, turn)


@kernel
def _leaves_more(s: Volcano, job: Job) -> bool:
    """Whether pipelined pods would now be committed, or make a scalar present in their queue."""
    if s.conf.arguments.waiting_time != NEVER and tiers.is_pipelined(s, job):
        return True
    for resource in range(len(s.units) if s.evictions.failed_turns.recording.sees_presence else 0):
        if s.whole_request[job.row][resource] > 0 and s.accounts.allocated[job.queue][resource] == 0:
            return True
    return False


@kernel
def _tries_same_pods(s: Volcano, turn: Turn) -> bool:
    for row in range(turn.first_pod, turn.end_pod):
        pod = s.pods[row]
        if pod.nominated == NONE or pod.status != Status.PENDING:
            continue
        if may_try(s, pod, pod.examined_in == s.cycle.number) != try_of(s, row, Scope.QUEUE).is_examined:
            return False
    return True


@kernel
def holds(s: Volcano, job: Job, scope: int, first_pod: int) -> bool:
    """Whether the remembered pods would fare the same now."""
    if not is_remembered(job, scope):
        return False
    turn = turn_of(s, job, scope)
    if turn.first_pod != first_pod or turn.seen < s.evictions.node_log.head.cleared_at:
        return False
    if not _queue_agrees(s, job, scope):
        return False
    if not turn.has_searched:
        return True
    victim_index.refresh(s, scope)
    if scope == Scope.OTHER_QUEUES and turn.epoch != s.evictions.borrowers.head.epoch:
        return False
    return turn.seen == s.evictions.node_log.head.changes or _nodes_agree(s, job, scope, turn)


@kernel
def _queue_agrees(s: Volcano, job: Job, scope: int) -> bool:
    cache = s.evictions.failed_turns
    for role in range(job.first_role, job.end_role):
        row = row_of_role(job, role, scope)
        if cache.tries[row].was_allowed and not _would_allow(s, job, role, scope, cache.most_allowed[row]):
            return False
        if cache.tries[row].was_refused and _would_allow(s, job, role, scope, cache.least_refused[row]):
            return False
    return True


@kernel
def _would_allow(s: Volcano, job: Job, role: int, scope: int, moved: Table[int]) -> bool:
    recording.suppose(s, job.queue, moved, 1)
    allows = queue_allows(s, job.queue, s.roles[role].shape, scope)
    recording.suppose(s, job.queue, moved, -1)
    return allows


@kernel
def _nodes_agree(s: Volcano, job: Job, scope: int, turn: Turn) -> bool:
    log = s.evictions.node_log
    if log.head.changes - turn.seen > len(log.ring):
        return False
    for change in range(turn.seen, log.head.changes):
        node = log.ring[change & (len(log.ring) - 1)]
        entry = log.nodes[node]
        differs = entry.lasting_at >= turn.seen or entry.has_pipelined or turn.saw_pipelined
        if entry.changed_at == change and differs and _matters(s, job, scope, turn, node):
            return False
    recording.note_seen(s, turn)
    return True


@kernel
def _matters(s: Volcano, job: Job, scope: int, turn: Turn, node: int) -> bool:
    for row in range(turn.first_pod, turn.end_pod if turn.used_nodes & node_bit(node) != 0 else NONE):
        if try_of(s, row, scope).node == node and s.pods[row].status == Status.PENDING:
            return True
    for row in range(job.first_role, job.end_role):
        role = s.roles[row]
        if role.pending == 0 or victim_index.rules_out(s, job, role.shape, scope, node):
            continue
        if turn.used_nodes != 0 or scope == Scope.OTHER_QUEUES or not _queue_rules_out(s, job, row, scope, node):
            return True
    return False


@kernel
def _queue_rules_out(s: Volcano, job: Job, role: int, scope: int, node: int) -> bool:
    """If so, the turn now depends on that answer too."""
    recording.resume(s, job, scope)
    rules_out = shortlist.queue_rules_out(s, job, role, scope, node)
    recording.abandon(s)
    return rules_out


@kernel
def repeat(s: Volcano, job: Job, scope: int) -> None:
    turn = turn_of(s, job, scope)
    if job.nominated == 0 and turn.used_nodes == 0:
        return  # only of a nominated pod does it matter whether it was examined
    for row in range(turn.first_pod, turn.end_pod):
        pod, tried = s.pods[row], try_of(s, row, scope)
        if tried.is_examined and pod.status == Status.PENDING:
            pod.examined_in = s.cycle.number
            proposed = tried.node if tried.nominates else NONE
            if tried.node != NONE and (pod.proposed != NONE or (proposed != NONE and proposed != pod.nominated)):
                pod.proposed = proposed
                mark_dirty(s, job)
