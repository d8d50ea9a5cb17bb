"""What the invariants mean by "the same instant" when pods take time to terminate.

A *stimulus* is a submission, a change, a completion, or any instant that begins with no pod terminating. The instants
that follow it, at which pods only exit, would be part of its own if pods went at once. So they count as one with it.
"""

from lab.kernel.audit.state import Audit
from lab.kernel.jit import kernel


@kernel
def last_stimulus(a: Audit) -> int:
    """Without graces, every instant is one."""
    if len(a.inputs.graces) == 0:
        return a.position.now
    head, end_job = a.terminating.head, a.inputs.traces[a.position.trace].end_job
    while head.next_job < end_job and a.inputs.jobs[head.next_job].submit <= a.position.now:
        head.stimulus_at = max(head.stimulus_at, a.inputs.jobs[head.next_job].submit)
        head.next_job += 1
    return head.stimulus_at


@kernel
def note_stimulus(a: Audit) -> None:
    a.terminating.head.stimulus_at = a.position.now


@kernel
def note_unsettled(a: Audit) -> None:
    """The scheduler has given up, until the next stimulus."""
    a.position.unsettled_at, a.terminating.head.unsettled_since = a.position.now, last_stimulus(a)


@kernel
def is_terminating(a: Audit) -> bool:
    """Whether any pod is."""
    return a.terminating.head.pods > 0


@kernel
def has_settled(a: Audit) -> bool:
    """Whether all that follows from the last stimulus has happened, so that a job that waits will go on waiting."""
    return not is_terminating(a) and a.terminating.head.unsettled_since != last_stimulus(a)
